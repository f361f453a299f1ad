"""Actions on questions. Every change to what is graded goes through a new rubric version."""

import re
from collections.abc import Collection, Sequence

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Exam, Picture, Question, RubricVersion
from grading_site.exams.specs import MAX_BLANKS, MAX_TEXT_CHARS
from grading_site.exams.specs import check_spec as check_spec
from grading_site.files import values
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.blanks import key_blanks

MAX_PICTURES = 50
_BLANK = re.compile(r"[_＿]{2,}|[(（]\s*[)）]")


@transaction.atomic
def add_question(
    exam: Exam, spec: engine.Question, *, author: User, explanation: str = "", pictures: Sequence[values.Picture] = ()
) -> Question:
    check_spec(spec)
    _lock_unreleased(exam)
    question = Question.objects.create(exam=exam, position=_count_with_room(exam) + 1, max_score=spec.max_score)
    if pictures:
        change_pictures(question, add=pictures)
    _adopt(question, spec, number=1, author=author, explanation=explanation)
    return question


@transaction.atomic
def revise_question(
    question: Question, spec: engine.Question, *, author: User, based_on: int, explanation: str | None = None
) -> RubricVersion:
    """Answers and marks stay, and the workers regrade. `based_on` is the version that the author was looking at."""
    check_spec(spec)
    if spec.max_score != question.max_score:
        _lock_unreleased(question.exam)
    current = Question.objects.select_for_update(no_key=True).get(pk=question.pk).rubric
    if current.number != based_on:
        raise Conflict(_("Someone else has just changed this question. Reload it to see their changes."))
    explanation = current.explanation if explanation is None else explanation
    if (spec, explanation) == (current.spec, current.explanation):
        return current
    _check_answers_keep_their_meaning(question, current.spec, spec)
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
    _renumber(question, to)


@transaction.atomic
def remove_question(question: Question) -> None:
    """It keeps its answers and marks, and can be restored."""
    if _lock_unreleased(question.exam).published and not question.exam.paper().exclude(pk=question.pk).exists():
        raise Refusal(_("A published exam needs at least one question. Unpublish it first."))
    question.removed_at = timezone.now()
    question.save(update_fields=["removed_at"])
    _renumber(question, question.position)


@transaction.atomic
def restore_question(question: Question) -> None:
    _lock_unreleased(question.exam)
    _count_with_room(question.exam)
    question.removed_at = None
    question.save(update_fields=["removed_at"])
    _renumber(question, question.position)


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


def _renumber(moved: Question, position: int) -> None:
    """Number the paper from 1 without gaps, with `moved` at `position` if it is in the paper."""
    paper = list(moved.exam.paper().only("exam", "position"))
    if moved in paper:
        paper.insert(max(position - 1, 0), paper.pop(paper.index(moved)))
        moved.position = paper.index(moved) + 1
    changed = [Question(pk=one.pk, position=place) for place, one in enumerate(paper, 1) if one.position != place]
    Question.objects.bulk_update(changed, ["position"])


def _check_answers_keep_their_meaning(question: Question, old: engine.Question, new: engine.Question) -> None:
    """An answer is stored as letters or lines, which mean something only under the same type and option order."""
    # An attempt under way may hold answers that have yet to arrive.
    writing = question.exam.being_written()
    if not writing and not question.answers.exclude(text="").exists():
        return
    if new.type is not old.type and (old.type, new.type) != (engine.QuestionType.SINGLE, engine.QuestionType.MULTIPLE):
        raise Refusal(_("Students have answered this question, so its type is fixed. Remove it and add another."))
    moved = any(now != was and now in old.options for was, now in zip(old.options, new.options, strict=False))
    if moved or len(new.options) < len(old.options):
        raise Refusal(
            _("Students have chosen by letter, so options can be reworded or added, but not moved or removed.")
        )
    if writing and _blanks(new) < _blanks(old):
        raise Refusal(_("Students are writing, so a blank cannot be taken away now."))


def _blanks(spec: engine.Question) -> int:
    if spec.type is not engine.QuestionType.BLANK:
        return 0
    keyed = len(key_blanks(spec.key)) if spec.key else 0
    return keyed or min(len(_BLANK.findall(spec.prompt)), MAX_BLANKS) or 1


def _adopt(question: Question, spec: engine.Question, *, number: int, author: User, explanation: str) -> RubricVersion:
    checked_text(explanation, _("Explanation"), longest=MAX_TEXT_CHARS, required=False)
    question.current_rubric = RubricVersion.objects.create(
        question=question, number=number, content=msgspec.to_builtins(spec), explanation=explanation, author=author
    )
    question.type, question.prompt, question.max_score = spec.type.value, spec.prompt, spec.max_score
    question.options, question.blanks = list(spec.options), _blanks(spec)
    question.save(update_fields=["current_rubric", "type", "prompt", "max_score", "options", "blanks"])
    return question.current_rubric
