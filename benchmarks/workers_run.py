"""The measurements of workers.py. Import it only once Django is set up."""

import argparse
import csv
import io
import itertools
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path

import psutil
from django.db.models import F
from exam_day_records import grading_is_done, workers_ready
from exam_day_run import percentile_ms
from exam_day_servers import Server

from grading_site.accounts.courses import create_course
from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam
from grading_site.grading.careful.judging import answers_to_judge
from grading_site.grading.marking import NewMark, Replaces, record_marks
from grading_site.grading.models import Grade, Mark, QuestionState
from grading_site.grading.rubrics.trials import start_trial
from grading_site.grading.scores import submitted_answers
from grading_site.imports.actions import File, upload_paper, upload_responses
from grading_site.imports.models import Upload
from grading_site.imports.papers import confirm_paper
from grading_site.imports.responses.actions import confirm_responses
from grading_site.jobs.models import Job

CLASS_ANSWERS = 1_000
QUIET_SECONDS = 30
GIVE_UP_SECONDS = 1_800
CLAUSE = re.compile(r"[^\s，。；,;]{2,}")


def measure(options: argparse.Namespace, site: Server, workers: int) -> Iterator[tuple[str, object]]:
    wait_for(lambda: workers_ready() == workers, every=0.5)
    teacher, processes = Teacher(options.folder), site.children("celery")
    # The class that the teacher marks. Grading it also warms the workers up.
    marked = teacher.upload(CLASS_ANSWERS)
    store(marked)
    wait_for(grading_is_done, every=0.5)

    timed = teacher.upload(options.graded)
    wait_for(lambda: not busy(timed))
    started, cpu_before = time.monotonic(), cpu_seconds(processes)
    store(timed)
    wait_for(grading_is_done, every=0.5)
    seconds = time.monotonic() - started
    yield "answers_a_second", round(Grade.objects.filter(answer__question__exam=timed.exam).count() / seconds, 1)
    yield "cores_used_by_workers", round((cpu_seconds(processes) - cpu_before) / seconds, 2)

    phase = "careful_pass" if answers_to_judge().exists() else "idle"
    yield from teacher.work(marked.exam, phase, lasting(QUIET_SECONDS))
    large = teacher.upload(options.imported)
    yield from teacher.work(marked.exam, "reading", lambda: busy(large))
    confirm_responses(large)
    yield from teacher.work(marked.exam, "storing", lambda: busy(large))
    # Until one whole question is graded and grouped, which is every kind of step that the rest would take.
    finished = QuestionState.objects.filter(question__exam=large.exam, changes__gt=0, learned=F("changes"))
    yield from teacher.work(marked.exam, "grading", lambda: not finished.exists())
    yield "worker_mb", [megabytes(process) for process in processes]
    yield "web_mb", megabytes(*site.children("granian"))


class Teacher:
    def __init__(self, folder: Path) -> None:
        self.user = User.objects.get_or_create(username="teacher", role=User.Role.TEACHER)[0]
        self.paper = File("paper.csv", (folder / "paper.csv").read_bytes())
        with (folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        self.characters = re.findall("[一-鿿]", "".join(row["答案"] for row in self.rows))
        self.chance = random.Random(0)

    def vary(self, text: str) -> str:
        """A stray character in every clause, so that no cache has seen it."""

        def slip(clause: re.Match[str]) -> str:
            at = self.chance.randrange(len(clause[0]))
            return clause[0][:at] + self.chance.choice(self.characters) + clause[0][at:]

        return CLAUSE.sub(slip, text)

    def upload(self, answers: int) -> Upload:
        """Starts that many answers on their way into a new exam."""
        copies = ((copy, row) for copy in itertools.count() for row in self.rows)
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["学号", "题号", "答案"])
        for copy, row in itertools.islice(copies, answers):
            writer.writerow([f"{copy}-{row['学号']}", row["题号"], self.vary(row["答案"])])
        paper = upload_paper(create_course("Course", teacher=self.user), self.paper, teacher=self.user)
        wait_for(lambda: not busy(paper))
        return upload_responses(confirm_paper(paper), File("answers.csv", text.getvalue().encode()), teacher=self.user)

    def work(self, exam: Exam, phase: str, goes_on: Callable[[], bool]) -> Iterator[tuple[str, str]]:
        """Tries an answer and gives a mark in turn, at uneven moments, for as long as the phase lasts."""
        answers = list(submitted_answers(question__exam=exam).exclude(text="").select_related("question"))
        waits, started = defaultdict(list), time.monotonic()
        for action in itertools.cycle([self.try_answer, self.mark]):
            time.sleep(self.chance.uniform(0.1, 0.7))
            if not goes_on():
                break
            waits[action.__name__].append(action(self.chance.choice(answers)))
        yield f"{phase}_seconds", f"{time.monotonic() - started:.0f}"
        for name, seconds in waits.items():
            median, longest = (percentile_ms(seconds, percent) for percent in (50, 100))
            yield f"{phase}_{name}_ms", f"median {median}, longest {longest}, of {len(seconds)}"

    def try_answer(self, answer: Answer) -> float:
        started = time.monotonic()
        job = start_trial(answer.question.rubric.spec, self.vary(answer.text), teacher=self.user)
        wait_for(Job.objects.filter(pk=job.pk, state=Job.State.DONE).exists)
        return time.monotonic() - started

    def mark(self, answer: Answer) -> float:
        """Until the class's other grades have followed."""
        started, points = time.monotonic(), Decimal(self.chance.randint(0, int(answer.question.max_score)))
        mark = NewMark(answer_id=answer.pk, points=points, replaces=Replaces.ANY)
        record_marks(answer.question, [mark], teacher=self.user, source=Mark.Source.SINGLE, saw_grade=True)
        wait_for(QuestionState.objects.filter(pk=answer.question_id, learned=F("changes")).exists)
        return time.monotonic() - started


def store(upload: Upload) -> None:
    wait_for(lambda: not busy(upload))
    confirm_responses(upload)
    wait_for(lambda: not busy(upload), every=0.25)


def busy(upload: Upload) -> bool:
    current = Upload.objects.select_related("job").get(pk=upload.pk)
    if current.state == Upload.State.FAILED:
        raise SystemExit(current.job.error)
    return current.busy


def lasting(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def wait_for(condition: Callable[[], bool], every: float = 0.02) -> None:
    in_time = lasting(GIVE_UP_SECONDS)
    while not condition():
        if not in_time():
            raise SystemExit("The workers did not finish.")
        time.sleep(every)


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def megabytes(process: psutil.Process) -> int:
    return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]) // 2**20
