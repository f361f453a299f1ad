"""Actions on exams."""

from datetime import datetime
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.classes import classes_of, in_order
from grading_site.accounts.models import Course, User
from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.exams.papers import paper_of
from grading_site.exams.transfer import append_questions, paper_values
from grading_site.refusals import Refusal

MAX_MINUTES = 7 * 24 * 60


class Settings(TypedDict, total=False):
    title: str
    instructions: str
    opens_at: datetime | None
    closes_at: datetime | None
    time_limit: int | None
    takes_photos: bool
    shuffles_questions: bool
    shuffles_options: bool
    homework: bool
    due_at: datetime | None
    classes: list[str]


def create_exam(course: Course, **settings: Unpack[Settings]) -> Exam:
    """Students see nothing of it until it is published."""
    exam = Exam(course=course, **settings)
    exam.classes = _checked_classes(Exam(course=course), exam.classes)
    _check_settings(exam)
    exam.save()
    return exam


@transaction.atomic
def change_exam(exam: Exam, **changes: Unpack[Settings]) -> None:
    """Only the settings given are written, so that a colleague's change to another is kept."""
    exam.refresh_from_db(from_queryset=Exam.objects.select_for_update(no_key=True))
    if changes.get("homework", exam.homework) != exam.homework:
        if exam.attempts(manager="with_set_aside").filter(submitted_at=None).exists():
            raise Refusal(_("While students are writing, an exam cannot become homework, nor homework an exam."))
        changes.setdefault("time_limit", None)
        changes.setdefault("due_at", None)
    if "classes" in changes:
        changes["classes"] = _checked_classes(exam, changes["classes"])
    stored = list(changes)
    if changes.get("classes", exam.classes) != exam.classes:
        exam.moved = {}
        stored.append("moved")
    for name, value in changes.items():
        setattr(exam, name, value)
    _check_settings(exam)
    exam.save(update_fields=stored)


@transaction.atomic
def publish_exam(exam: Exam, *, without_keys: bool = False) -> None:
    """Let the roster see it, and sit it within its window. `without_keys` accepts questions that cannot be graded."""
    paper = paper_of(exam)
    if not paper.questions:
        raise Refusal(_("Add at least one question before publishing."))
    if paper.lacking_options:
        message = _("Students could not answer these questions, which have fewer than two options: %(numbers)s")
        raise Refusal(message % {"numbers": ", ".join(map(str, paper.lacking_options))})
    if paper.lacking_keys and not without_keys:
        message = _("These questions have no key or standard answer: %(numbers)s")
        raise Refusal(message % {"numbers": ", ".join(map(str, paper.lacking_keys))})
    exam.published = True
    exam.save(update_fields=["published"])


@transaction.atomic
def unpublish_exam(exam: Exam) -> None:
    _check_nobody_is_writing(exam)
    exam.published = False
    exam.save(update_fields=["published"])


@transaction.atomic
def delete_exam(exam: Exam) -> None:
    """It is only hidden, from teachers and students alike; `restore_exam` brings everything back."""
    _check_nobody_is_writing(exam)
    exam.deleted_at = timezone.now()
    exam.save(update_fields=["deleted_at"])


def restore_exam(exam: Exam) -> None:
    exam.deleted_at = None
    exam.save(update_fields=["deleted_at"])


@transaction.atomic
def copy_exam(exam: Exam, *, course: Course, title: str, author: User) -> Exam:
    """The paper and its rubrics, unpublished, with no window and no answers. In another course it is for everyone."""
    kept = ("instructions", "time_limit", "takes_photos", "shuffles_questions", "shuffles_options", "homework")
    settings = {name: getattr(exam, name) for name in kept}
    copy = create_exam(course, title=title, **settings)
    if course == exam.course:
        copy.classes = exam.classes
        copy.save(update_fields=["classes"])
    lock_exam(exam)
    paper, originals = paper_values(exam), list(exam.paper().select_related("lineage"))
    append_questions(copy, paper.questions, empty_sections=paper.empty_sections, author=author, originals=originals)
    return copy


def classes_on_offer(exam: Exam) -> list[str]:
    """The course's classes, and any that the exam is set for but has no students left."""
    return in_order([*classes_of(exam.course.students.filter(active=True)), *exam.classes])


def _checked_classes(exam: Exam, names: list[str]) -> list[str]:
    if names and (unknown := set(names).difference(classes_on_offer(exam))):
        raise Refusal(_("This course has no class %(name)s.") % {"name": min(unknown)})
    return in_order(names)


def _check_nobody_is_writing(exam: Exam) -> None:
    if exam.being_written():
        raise Refusal(_("Students are still writing. Wait for them, or submit their papers on the Sitting tab."))


def _check_settings(exam: Exam) -> None:
    exam.title = checked_text(exam.title, _("Title"), longest=200)
    exam.instructions = checked_text(exam.instructions, _("Instructions"), longest=10_000, required=False)
    if any(moment and not 2000 <= moment.year <= 2999 for moment in (exam.opens_at, exam.due_at, exam.closes_at)):
        raise Refusal(_("Check the year of the opening and closing times."))
    if exam.opens_at and exam.closes_at and exam.closes_at <= exam.opens_at:
        raise Refusal(_("The exam must close after it opens."))
    if exam.time_limit if exam.homework else exam.due_at:
        raise Refusal(_("Only an exam has a time limit, and only homework a due date."))
    if exam.due_at and not (exam.opens_at or exam.due_at) <= exam.due_at <= (exam.closes_at or exam.due_at):
        raise Refusal(_("The due date must come after the opening, and before the last day for late work."))
    if exam.time_limit is not None and not 1 <= exam.time_limit <= MAX_MINUTES:
        raise Refusal(_("The time limit must be from 1 to %(limit)d minutes.") % {"limit": MAX_MINUTES})
