"""The class that `serve --demo` opens on."""

import random
import tomllib
from decimal import Decimal
from importlib.resources import files
from typing import Any

from django.db import transaction
from django.utils import timezone, translation

from grading_site.accounts.models import Course, Student, User
from grading_site.attempts.deadlines import submit_attempt
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam, Question
from grading_site.exams.transfer import append_questions
from grading_site.files.values import PaperQuestion, Section
from grading_site.gradebook.entering import store_scores
from grading_site.gradebook.scheme import open_scheme
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from termsim_engine.scoring.rubric import QuestionType


@transaction.atomic
def create_demo() -> None:
    """One exam that has been sat and partly marked, and one that is open. Later runs keep what was done meanwhile."""
    if User.objects.exists():
        return
    sample = tomllib.loads(files(__name__).joinpath("class.toml").read_text("utf-8"))
    answers = [_answers(question) for question in sample["questions"]]
    _user("admin", "示例管理员", User.Role.ADMIN)
    teacher = _user("teacher", "示例教师", User.Role.TEACHER)
    course = Course.objects.create(name=sample["course"])
    course.teachers.add(teacher)
    roster = [
        Student.objects.create(
            course=course,
            number=f"0803{place:02}",
            name=f"学生{place:02}",
            class_name=f"{2 - place % 2}班",
            position=place,
        )
        for place in range(1, len(answers[0]) + sample["absent"] + 1)
    ]
    roster[4].user = _user("student", roster[4].name, User.Role.STUDENT, created_by=teacher)
    roster[4].save()

    sat = Exam.objects.create(course=course, title=sample["title"], published=True, closes_at=timezone.now())
    questions = _set_paper(sat, sample, teacher)
    attempts = [Attempt.objects.create(exam=sat, student=student) for student in roster[: len(answers[0])]]
    marks: dict[Question, list[NewMark]] = {}
    for question, given in zip(questions, answers, strict=True):
        for attempt, (text, mark) in zip(attempts, given, strict=True):
            answer = Answer.objects.create(attempt=attempt, question=question, text=text, revision=1)
            if mark is not None:
                marks.setdefault(question, []).append(NewMark(answer_id=answer.pk, points=Decimal(mark)))
    for attempt in attempts:
        submit_attempt(attempt, Attempt.Ending.STUDENT)
    for question, new_marks in marks.items():
        record_marks(question, new_marks, teacher=teacher, source=Mark.Source.IMPORT, saw_grade=False)

    coming = Exam.objects.create(
        course=course,
        title=sample["next_title"],
        instructions=sample["next_instructions"],
        published=True,
        time_limit=20,
    )
    _set_paper(coming, sample, teacher)
    _fill_gradebook(course, roster, left_out=coming)


@translation.override("zh-hans")
def _fill_gradebook(course: Course, roster: list[Student], *, left_out: Exam) -> None:
    """With made-up scores, and a final that is deferred for one student and missed by another."""
    draw, categories = random.Random(0), open_scheme(course).categories
    course.columns.filter(exam=left_out).update(category=None)
    for title, category in zip(("课堂表现", "期中考试", "期末考试"), categories, strict=True):
        column = course.columns.create(title=title, category=category, shown=not category.required)
        store_scores(column, {student.pk: str(draw.randint(55, 98)) for student in roster})
    store_scores(column, {roster[2].pk: "deferred", roster[-1].pk: "missing"})


def _user(username: str, name: str, role: User.Role, created_by: User | None = None) -> User:
    user = User(username=username, name=name, role=role, created_by=created_by)
    user.set_unusable_password()
    user.save()
    return user


def _set_paper(exam: Exam, sample: dict[str, Any], teacher: User) -> list[Question]:
    questions, section, material = [], None, ""
    for item in sample["questions"]:
        if "section" in item:
            section, material = Section(heading=item["section"]), ""
        material = item.get("material", material)
        questions.append(
            PaperQuestion(
                type=QuestionType(item["type"]),
                prompt=item["prompt"],
                reference=item["reference"],
                options=tuple(item.get("options", ())),
                max_score=Decimal(item["points"]),
                label=item.get("label", ""),
                section=section,
                material=material,
            )
        )
    return append_questions(exam, questions, author=teacher)


def _answers(question: dict[str, Any]) -> list[tuple[str, int | None]]:
    if question["type"] != QuestionType.OPEN:
        return [(text.replace("/", "\n"), None) for text in question["answers"].split()]
    return [(item, None) if isinstance(item, str) else (item[0], item[1]) for item in question["answers"]]
