"""The benchmark's dealings with the database: the school beforehand, and the audit afterwards.

Import it only once Django is set up. The questions and phrases are model-written.
"""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.contrib.auth.hashers import make_password
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from grading_site.accounts.models import Course, Student, User
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion
from grading_site.grading.assessing import pending_answers
from grading_site.grading.models import Assessment, Grade, Judging, QuestionState
from grading_site.jobs.models import Worker
from termsim_engine.scoring.rubric import QuestionType

TEACHER = "teacher"
PASSWORD = "exam-day-on-loopback"
SUBJECTS = ["森林", "树木的根", "落叶层", "大片的树林", "林中的植物", "山上的植被", "茂密的树冠", "这些绿地"]
HEDGES = ["可以", "能够", "还会", "有助于", "一年四季都在", "在雨季能", "慢慢地", "不能"]
EFFECTS = ["涵养水源", "保持水土", "调节气候", "净化空气", "挡住风沙", "给动物提供住处", "吸收二氧化碳", "减少洪水"]
OPEN = PaperQuestion(
    type=QuestionType.OPEN,
    prompt="森林对环境有哪些作用？",
    reference="（1）涵养水源；（2）保持水土；（3）调节气候；（4）为动物提供栖息地。",
)
OPTIONS = ("松树", "柳树", "柏树", "银杏")
CLOSED = [
    PaperQuestion(type=QuestionType.SINGLE, prompt="哪种树是被子植物？", options=OPTIONS, reference="B"),
    PaperQuestion(type=QuestionType.MULTIPLE, prompt="哪些树四季常绿？", options=OPTIONS, reference="AC"),
    PaperQuestion(type=QuestionType.TRUE_FALSE, prompt="竹子是草本植物。", reference="true"),
    PaperQuestion(type=QuestionType.BLANK, prompt="树干中运输水分的是____。", reference="导管"),
]
PAPER = [*CLOSED, *CLOSED, OPEN, OPEN]
GUESSES = {
    QuestionType.SINGLE: ["A", "B", "C", "D"],
    QuestionType.MULTIPLE: ["AC", "A", "ABC", "BD"],
    QuestionType.TRUE_FALSE: ["true", "false"],
    QuestionType.BLANK: ["导管", "筛管", "木质部"],
}
# Has the database itself note every assessment that is stored, so that grading an answer twice would show.
TALLY = {
    "sqlite": "CREATE TRIGGER tally AFTER INSERT ON grading_assessment BEGIN {}; END",
    "postgresql": "CREATE RULE tally AS ON INSERT TO grading_assessment DO ALSO {}",
}


@dataclass(frozen=True)
class School:
    numbers: list[str]
    exam_id: int
    questions: list[tuple[int, PaperQuestion]]
    earlier_exam_id: int


@dataclass(frozen=True)
class Promise:
    """The last text that the site acknowledged for one answer, and how many saves it acknowledged in all."""

    text: str
    saves: int


def write_more(question: PaperQuestion, text: str, chance: random.Random) -> str:
    """Always a change, so that each save must add one to the answer's revision."""
    if question.type is QuestionType.OPEN:
        return text + "".join(map(chance.choice, [SUBJECTS, HEDGES, EFFECTS])) + "。"
    return chance.choice([guess for guess in GUESSES[question.type] if guess != text])


@transaction.atomic
def found_school(students: int, *, shuffle: bool = False) -> School:
    # One hash for all saves minutes here. Each sign-in still pays for checking it.
    password = make_password(PASSWORD)
    teacher = User.objects.create(username=TEACHER, role=User.Role.TEACHER, password=password)
    course = Course.objects.create(name="生物")
    course.teachers.add(teacher)
    numbers = [f"{index:06d}" for index in range(students)]
    users = User.objects.bulk_create(User(username=n, role=User.Role.STUDENT, password=password) for n in numbers)
    Student.objects.bulk_create(
        Student(course=course, number=user.username, position=index, user=user) for index, user in enumerate(users)
    )
    shuffling = {"shuffles_questions": shuffle, "shuffles_options": shuffle}
    exam = Exam.objects.create(course=course, title="期中考试", published=True, time_limit=90, **shuffling)
    questions = [(add_question(exam, to_spec(each, Decimal(4)), author=teacher).pk, each) for each in PAPER]
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE tally (answer_id bigint)")
        cursor.execute(TALLY[connection.vendor].format("INSERT INTO tally VALUES (NEW.answer_id)"))
    return School(numbers, exam.pk, questions, Exam.objects.create(course=course, title="单元测验").pk)


@transaction.atomic
def hand_in_earlier_exam(school: School, answers: int) -> None:
    """At least that many open answers, to keep the workers busy."""
    exam, chance = Exam.objects.get(pk=school.earlier_exam_id), random.Random(0)
    attempts = Attempt.objects.bulk_create(
        Attempt(exam=exam, student=student, submitted_at=timezone.now(), ending=Attempt.Ending.IMPORT)
        for student in exam.course.students.all()
    )
    for _ in range(0, answers, len(attempts)):
        question = add_question(exam, to_spec(OPEN, Decimal(4)), author=exam.course.teachers.get())
        Answer.objects.bulk_create(
            Answer(attempt=attempt, question=question, text=text, revision=1, pending=True)
            for attempt in attempts
            for text in ["".join(write_more(OPEN, "", chance) for _ in range(4))]
        )


@transaction.atomic
def close_exam_at(school: School, deadline: datetime) -> None:
    """As if that had been its close all along."""
    Exam.objects.filter(pk=school.exam_id).update(closes_at=deadline)
    Attempt.objects.filter(exam=school.exam_id).update(deadline=deadline)


def workers_ready() -> int:
    return Worker.alive().count()


def workers_judge() -> bool:
    return Worker.alive().exclude(careful_version="").exists()


def answers_judged() -> int:
    return Assessment.objects.filter(judging__in=[Judging.STAGED, Judging.DONE]).count()


def busy_worker_pids() -> set[int]:
    names = pending_answers().exclude(claimed_by=None).values_list("claimed_by__name", flat=True)
    return {int(name.rpartition(":")[2]) for name in names}


def earlier_answers_left(school: School) -> int:
    """Those that wait for either pass."""
    waiting = Q(pending=True) | Q(assessment__judging=Judging.WAITING)
    return Answer.objects.filter(waiting, question__exam=school.earlier_exam_id).count()


def grading_is_done() -> bool:
    states = QuestionState.objects.values_list("learned", "changes")
    return not pending_answers().exists() and all(learned == changes for learned, changes in states)


def audit(school: School, promises: dict[tuple[str, int], Promise], receipts: set[str]) -> dict[str, int]:
    """A later save would hide a lost one's text, but not its missing revision."""
    rows = Answer.objects.filter(question__exam=school.exam_id).values_list(
        "attempt__student__number", "question", "text", "revision"
    )
    stored = {(number, question): Promise(text, revision) for number, question, text, revision in rows}
    lost = 0
    for key, promise in promises.items():
        found = stored.get(key, Promise("", 0))
        lost += max(promise.saves - found.saves, found.text != promise.text)
    submitted = Attempt.objects.filter(exam=school.exam_id).exclude(submitted_at=None)
    with connection.cursor() as cursor:
        cursor.execute("SELECT answer_id FROM tally")
        times_graded = Counter(cursor.fetchall())
    answers = Answer.objects.count()
    return {
        "acknowledged": sum(promise.saves for promise in promises.values()),
        "lost": lost + len(receipts - set(submitted.values_list("student__number", flat=True))),
        "submitted": submitted.count(),
        "answers": answers,
        "ungraded": answers - Grade.objects.filter(points__isnull=False, answer__pending=False).count(),
        "graded_twice": sum(times > 1 for times in times_graded.values()),
    }
