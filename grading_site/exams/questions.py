"""Actions on questions. Every change to what is graded goes through a new rubric version."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.exams.answers import carry_answers_over
from grading_site.exams.models import Exam, Picture, Question, RubricVersion
from grading_site.exams.slots import Moves, slots
from grading_site.exams.specs import MAX_TEXT_CHARS, revised_spec
from grading_site.exams.specs import check_spec as check_spec
from grading_site.files import values
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring import rubric as engine

MAX_PICTURES = 50


@transaction.atomic
def add_question(
    exam: Exam, spec: engine.Question, *, author: User, explanation: str = "", pictures: Sequence[values.Picture] = ()
) -> Question:
    spec = revised_spec(spec)
    check_spec(spec)
    _lock_unreleased(exam)
    question = Question.objects.create(exam=exam, position=_count_with_room(exam) + 1, max_score=spec.max_score)
    if pictures:
        change_pictures(question, add=pictures)
    _adopt(question, spec, number=1, author=author, explanation=explanation)
    return question


@transaction.atomic
def revise_question(
    question: Question,
    spec: engine.Question,
    *,
    author: User,
    based_on: int,
    explanation: str | None = None,
    moves: Moves | None = None,
) -> RubricVersion:
    """Answers and marks stay, and the workers regrade. `based_on` is the version that the author was looking at.

    Answers follow their options and blanks, to where `moves` says or else to where they seem to have gone.
    """
    spec = revised_spec(spec, question.rubric.spec)
    check_spec(spec)
    if spec.max_score != question.max_score:
        _lock_unreleased(question.exam)
    locked = Question.objects.select_for_update(no_key=True).get(pk=question.pk)
    current = locked.rubric
    if current.number != based_on:
        raise Conflict(_("Someone else has just changed this question. Reload it to see their changes."))
    explanation = current.explanation if explanation is None else explanation
    if (spec, explanation) == (current.spec, current.explanation):
        return current
    carry_answers_over(locked, spec, moves)
    return _adopt(question, spec, number=based_on + 1, author=author, explanation=explanation)


@transaction.atomic
def change_pictures(question: Question, *, add: Sequence[values.Picture] = (), remove: Collection[int] = ()) -> None:
    question.pictures.filter(pk__in=remove).delete()
    if question.pictures.count() + len(add) > MAX_PICTURES:
        raise Refusal(_("A question can have at most %(limit)d pictures.") % {"limit": MAX_PICTURES})
    Picture.objects.bulk_create(Picture(question=question, content_type=p.content_type, data=p.data) for p in add)


@transaction.atomic
def move_question(question: Question, *, to: int) -> None:
    """`to` is a position from 1. Answers belong to the question, so they move with it."""
    _lock(question.exam)
    order = [one for one in _full_order(question.exam) if one != question]
    following = [one for one in order if not one.removed_at][max(to - 1, 0) :]
    question.refresh_from_db(fields=["removed_at"])
    order.insert(order.index(following[0]) if following else len(order), question)
    _renumber(order)


@transaction.atomic
def remove_question(question: Question) -> None:
    """It keeps its answers and marks, and can be restored."""
    if _lock_unreleased(question.exam).published and not question.exam.paper().exclude(pk=question.pk).exists():
        raise Refusal(_("A published exam needs at least one question. Unpublish it first."))
    _set_removed(question, timezone.now())


@transaction.atomic
def restore_question(question: Question) -> None:
    _lock_unreleased(question.exam)
    _count_with_room(question.exam)
    _set_removed(question, None)


def _lock(exam: Exam) -> Exam:
    return Exam.objects.select_for_update(no_key=True).get(pk=exam.pk)


def _lock_unreleased(exam: Exam) -> Exam:
    exam = _lock(exam)
    if exam.released_at:
        raise Refusal(_("The scores are released, so the paper's questions and points are fixed."))
    return exam


def _count_with_room(exam: Exam) -> int:
    count = exam.paper().count()
    if count >= MAX_QUESTIONS:
        raise Refusal(_("A paper can have at most %(limit)d questions.") % {"limit": MAX_QUESTIONS})
    return count


def _set_removed(question: Question, removed_at: datetime | None) -> None:
    order = _full_order(question.exam)
    order[order.index(question)] = question
    question.removed_at = removed_at
    question.save(update_fields=["removed_at"])
    _renumber(order)


def _full_order(exam: Exam) -> list[Question]:
    """The paper as it would be with every removal undone, the latest first."""
    questions = exam.questions.only("exam", "position", "removed_at")
    order = [one for one in questions if not one.removed_at]
    for removed in reversed(_removals(questions)):
        order.insert(removed.position - 1, removed)
    return order


def _removals(questions: Iterable[Question]) -> list[Question]:
    return sorted((one for one in questions if one.removed_at), key=lambda one: (one.removed_at, one.pk))


def _renumber(order: list[Question]) -> None:
    """Store the positions from which `_full_order` gives `order`. The paper is numbered from 1 without gaps."""
    left = list(order)
    for removed in _removals(order):
        removed.position = left.index(removed) + 1
        left.remove(removed)
    for position, question in enumerate(left, 1):
        question.position = position
    stored = dict(order[0].exam.questions.values_list("pk", "position"))
    Question.objects.bulk_update([one for one in order if one.position != stored[one.pk]], ["position"])


def _adopt(question: Question, spec: engine.Question, *, number: int, author: User, explanation: str) -> RubricVersion:
    checked_text(explanation, _("Explanation"), longest=MAX_TEXT_CHARS, required=False)
    question.current_rubric = RubricVersion.objects.create(
        question=question, number=number, content=msgspec.to_builtins(spec), explanation=explanation, author=author
    )
    question.type, question.prompt, question.max_score = spec.type.value, spec.prompt, spec.max_score
    question.options = list(spec.options)
    question.blanks = len(slots(spec)) if spec.type is engine.QuestionType.BLANK else 0
    question.save(update_fields=["current_rubric", "type", "prompt", "max_score", "options", "blanks"])
    return question.current_rubric
