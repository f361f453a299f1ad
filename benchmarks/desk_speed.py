"""Time the marking pages for a large class: `python benchmarks/desk_speed.py [--students N] [--questions N]`.

Answers and grades are made up and stored in a temporary database, with one answer in five marked. No worker runs.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from decimal import Decimal
from statistics import median
from typing import Any

import django
import msgspec
from marked_sets import open_question

from termsim_engine.scoring.evidence import Assessment, Outcome, PointEvidence

SPEC = open_question("根有哪些功能？", "（1）吸收水分；（2）固定植株；（3）储存营养物质。", Decimal(6))
MARKED_EVERY = 5
GROUP_SIZE = 6


def build(students: int, questions: int) -> tuple[Any, Any]:
    from django.utils import timezone

    from grading_site.accounts.models import Course, Student, User
    from grading_site.attempts.models import Attempt
    from grading_site.exams.models import Exam
    from grading_site.exams.questions import add_question

    teacher = User.objects.create(username="teacher", role=User.Role.TEACHER)
    course = Course.objects.create(name="Course")
    course.teachers.add(teacher)
    exam = Exam.objects.create(course=course, title="Exam")
    roster = Student.objects.bulk_create(Student(course=course, number=str(n), position=n) for n in range(students))
    sat = Attempt.objects.bulk_create(Attempt(exam=exam, student=each, submitted_at=timezone.now()) for each in roster)
    for _ in range(questions):
        answer_and_grade(add_question(exam, SPEC, author=teacher), sat, teacher)
    return teacher, exam


def answer_and_grade(question: Any, attempts: list[Any], teacher: Any) -> None:
    from grading_site.attempts.models import Answer
    from grading_site.grading import models
    from grading_site.grading.marking import NewMark, record_marks

    chance = random.Random(question.pk)
    texts = ("".join(chance.choices("根吸收水分固定植株储存营养物质，", k=60)) for _ in attempts)
    answers = Answer.objects.bulk_create(
        Answer(attempt=attempt, question=question, text=text) for attempt, text in zip(attempts, texts, strict=True)
    )
    points = SPEC.rubric.standard_answers[0].points
    evidence = tuple(PointEvidence(text=p.text, weight=p.weight, earned=p.weight, outcome=Outcome.MET) for p in points)
    content = msgspec.to_builtins(Assessment(points=SPEC.max_score, evidence=evidence))
    models.QuestionState.objects.create(question=question, rubric=question.rubric)
    models.Assessment.objects.bulk_create(
        models.Assessment(answer=answer, rubric=question.rubric, content=content) for answer in answers
    )
    groups = models.Group.objects.bulk_create(
        models.Group(question=question, representative=answer, size=GROUP_SIZE) for answer in answers[::GROUP_SIZE]
    )
    models.Grade.objects.bulk_create(
        models.Grade(
            answer=answer,
            points=chance.randint(0, 6),
            adjustment=0,
            uncertainty=1,
            needs_review=chance.random() < 0.2,
            mark_order=place + 1,
            group=groups[place // GROUP_SIZE],
        )
        for place, answer in enumerate(answers)
    )
    marks = [NewMark(answer_id=each.pk, points=Decimal(chance.randint(0, 6))) for each in answers[::MARKED_EVERY]]
    record_marks(question, marks, teacher=teacher, source=models.Mark.Source.IMPORT, saw_grade=False)


def report(name: str, request: Callable[[], Any], times: int) -> None:
    request()
    spent = []
    for _ in range(times):
        start = time.thread_time()
        assert request().status_code == 200
        spent.append(1000 * (time.thread_time() - start))
    print(f"{name}: median {median(spent):.0f} ms of CPU, slowest {max(spent):.0f}", flush=True)


def measure(students: int, questions: int) -> None:
    from django.core.management import call_command
    from django.db import connection, transaction
    from django.test import Client
    from django.urls import reverse

    from grading_site.grading.models import DeskState

    call_command("migrate", verbosity=0)
    with transaction.atomic():
        teacher, exam = build(students, questions)
    question, client = exam.paper().first(), Client(headers={"host": "localhost"})
    client.force_login(teacher)
    desk = reverse("grading:desk", args=[question.pk])

    def mark() -> Any:
        form = {"answer": DeskState.objects.get().holding_id, "revision": 0, "points": 3}
        return client.post(desk, form, headers={"HX-Request": "true"})

    client.get(desk)
    report("a mark and the next answer", mark, 32)
    pages = [("overview", exam, {}), *((name, question.answers.first(), {}) for name in ("answer", "group"))]
    pages += [(name, question, {}) for name in ("desk", "status", "groups", "answers")]
    pages += [("answers", question, {"point": "0-1-met", "text": "根"}), ("desk", question, {"queue": "needed"})]
    for name, subject, query in pages:
        url = reverse(f"grading:{name}", args=[subject.pk], query=query)
        report(url, lambda url=url: client.get(url), 3)
    connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=3000)
    parser.add_argument("--questions", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CAIFEN_DATA=folder, DJANGO_SETTINGS_MODULE="grading_site.settings.site")
        # Never the site's own database or broker.
        for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
            os.environ.pop(name, None)
        django.setup()
        measure(arguments.students, arguments.questions)


if __name__ == "__main__":
    main()
