"""One file's way in, for importing.py."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

import psutil
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse
from exam_day_run import percentile_ms, wait_until
from exam_day_servers import START_SECONDS

from grading_site.accounts.courses import create_course
from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.actions import create_exam, delete_exam
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion
from grading_site.grading.models import Mark
from grading_site.imports.models import Upload
from grading_site.jobs.models import Worker
from termsim_engine.scoring.rubric import QuestionType

QUESTIONS = 10
MARK_EVERY = 5
CLAUSES = ["涵养水源", "防止水土流失", "净化空气", "调节气候", "给动物提供住处", "防风固沙", "提供木材"]


def measure(rows: int, *, kill_worker: bool) -> dict[str, object]:
    wait_until(Worker.alive().exists, START_SECONDS)
    teacher = User.objects.get_or_create(username="teacher", role=User.Role.TEACHER)[0]
    exam, file, client = _exam(teacher), _file(rows), Client()
    client.force_login(teacher)
    worker = psutil.Process(int(Worker.alive().get().name.rpartition(":")[2]))
    with _another_writer(teacher) as waits:
        cpu_before, started = sum(worker.cpu_times()[:4]), time.monotonic()
        page = client.post(reverse("imports:responses", args=[exam.pk]), {"file": file})["Location"]
        _follow(exam)
        read = time.monotonic()
        client.get(page)
        shown = time.monotonic()
        client.post(page)
        updates = _follow(exam, kill=worker if kill_worker else None)
        stored = time.monotonic()
    counts = (
        Answer.objects.filter(question__exam=exam).count(),
        Mark.objects.filter(answer__question__exam=exam).count(),
    )
    # A deleted exam is not graded, so the next file has the worker to itself.
    delete_exam(exam)
    return {
        "rows": rows,
        "read_s": round(read - started, 1),
        "preview_ms": round(1000 * (shown - read)),
        "store_s": round(stored - shown, 1),
        "worker_cpu_s": None if kill_worker else round(sum(worker.cpu_times()[:4]) - cpu_before, 1),
        "worker_died": not worker.is_running(),
        "progress_updates": updates,
        **{f"other_write_p{rank}_ms": percentile_ms(waits, rank) for rank in (50, 99, 100)},
        "complete": counts == (rows, len(range(0, rows, MARK_EVERY))),
    }


def _exam(teacher: User) -> Exam:
    exam = create_exam(create_course("地理", teacher=teacher), title="森林")
    question = PaperQuestion(type=QuestionType.OPEN, prompt="森林有什么作用？", reference="；".join(CLAUSES[:3]))
    for _ in range(QUESTIONS):
        add_question(exam, to_spec(question, Decimal(6)), author=teacher)
    return exam


def _file(rows: int) -> SimpleUploadedFile:
    chance, lines = random.Random(rows), ["学号,题号,答案,教师评分"]
    marked = set(chance.sample(range(rows), len(range(0, rows, MARK_EVERY))))
    for row in range(rows):
        text, mark = "，".join(chance.sample(CLAUSES, 4)), chance.randint(0, 6) if row in marked else ""
        lines.append(f"{row // QUESTIONS:08},{row % QUESTIONS + 1},{text},{mark}")
    return SimpleUploadedFile("answers.csv", "\n".join(lines).encode())


def _follow(exam: Exam, kill: psutil.Process | None = None) -> int:
    """Wait as the page does, and count the different figures that it would show."""
    shown = set()
    while (upload := Upload.objects.select_related("job").get(exam=exam)).busy:
        shown.add(upload.job.done)
        if kill and 2 * upload.job.done > upload.job.total:
            kill.kill()
            kill = None
        time.sleep(0.2)
    if upload.state == Upload.State.FAILED:
        raise SystemExit(upload.job.error)
    return len(shown)


@contextmanager
def _another_writer(user: User) -> Iterator[list[float]]:
    waits: list[float] = []
    stop = threading.Event()

    def write() -> None:
        while not stop.wait(0.05):
            started = time.monotonic()
            User.objects.filter(pk=user.pk).update(name=str(len(waits)))
            waits.append(time.monotonic() - started)
        connection.close()

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield waits
    finally:
        stop.set()
        thread.join()
