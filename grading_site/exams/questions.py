"""Actions on questions. Every change to what is graded goes through a new rubric version."""

from dataclasses import replace

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.exams.answers import carry_answers_over
from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.lineage import trace_lineage
from grading_site.exams.models import Exam, Material, Question, RubricVersion, Section
from grading_site.exams.numbering import lock_exam, lock_unreleased, renumber
from grading_site.exams.pictures import claim_pictures
from grading_site.exams.slots import Moves, slots
from grading_site.exams.specs import check_spec, revised_spec
from grading_site.files.formatting import in_step
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring import rubric as engine

MAX_LABEL_CHARS = 20


@transaction.atomic
def add_question(
    exam: Exam,
    spec: engine.Question,
    *,
    author: User,
    explanation: str = "",
    label: str = "",
    under: Section | Material | None = None,
) -> Question:
    """Last `under` that section or material, or else last in the paper. Without a `label` it is numbered in turn."""
    lock_unreleased(exam)
    question = Question(exam=exam)
    _put_under(question, under or exam.sections.last())
    create_question(question, spec, author=author, explanation=explanation, label=label)
    renumber(exam)
    question.refresh_from_db()
    return question


def create_question(
    question: Question, spec: engine.Question, *, author: User, explanation: str, label: str
) -> Question:
    """Store a question that has only its place so far. The caller holds the exam's lock, and renumbers the paper."""
    spec = _storable(question, spec, author)
    question.position, question.sort_order = _count_with_room(question.exam) + 1, question.exam.questions.count() + 1
    question.custom_label, question.max_score = _checked_label(label), spec.max_score
    question.save()
    _adopt(question, spec, number=1, author=author, explanation=explanation)
    trace_lineage(question, spec, author=author)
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
    lock_exam(question.exam)
    locked = Question.objects.select_for_update(no_key=True).get(pk=question.pk)
    current = locked.rubric
    if current.number != based_on:
        raise Conflict(_("Someone else has just changed this question. Reload it to see their changes."))
    spec = _storable(locked, spec, author, current.spec)
    if spec.max_score != locked.max_score:
        lock_unreleased(question.exam)
    explanation = current.explanation if explanation is None else explanation
    trace_lineage(locked, spec, author=author)
    if (spec, explanation) == (current.spec, current.explanation):
        return current
    carry_answers_over(locked, spec, moves)
    return _adopt(question, spec, number=based_on + 1, author=author, explanation=explanation)


@transaction.atomic
def place_question(question: Question, *, under: Section | Material | None, label: str, author: User) -> None:
    """Give it another section or material, where it goes last, or another label. None is above the first section."""
    lock_exam(question.exam)
    question.refresh_from_db()
    if under != (question.material or question.section):
        lock_unreleased(question.exam)
        _put_under(question, under)
        question.sort_order = question.exam.questions.count() + 1
    question.custom_label = _checked_label(label)
    question.save()
    revise_question(question, question.rubric.spec, author=author, based_on=question.rubric.number)
    renumber(question.exam)
    question.refresh_from_db()


@transaction.atomic
def remove_question(question: Question) -> None:
    """It keeps its answers and marks, and can be restored."""
    if lock_unreleased(question.exam).published and not question.exam.paper().exclude(pk=question.pk).exists():
        raise Refusal(_("A published exam needs at least one question. Unpublish it first."))
    question.removed_at = timezone.now()
    question.save(update_fields=["removed_at"])
    renumber(question.exam)


@transaction.atomic
def restore_question(question: Question) -> None:
    lock_unreleased(question.exam)
    _count_with_room(question.exam)
    Question.objects.filter(pk=question.pk).update(removed_at=None)
    Material.objects.filter(questions=question).update(removed_at=None)
    renumber(question.exam)
    question.refresh_from_db()


def _put_under(question: Question, holder: Section | Material | None) -> None:
    if isinstance(holder, Material):
        question.section, question.material = holder.section, holder
    else:
        question.section, question.material = holder, None


def _count_with_room(exam: Exam) -> int:
    count = exam.paper().count()
    if count >= MAX_QUESTIONS:
        raise Refusal(_("A paper can have at most %(limit)d questions.") % {"limit": MAX_QUESTIONS})
    return count


def _checked_label(label: str) -> str:
    return checked_text(" ".join(label.split()), _("Number"), longest=MAX_LABEL_CHARS, required=False)


def _storable(
    question: Question, spec: engine.Question, author: User, old: engine.Question | None = None
) -> engine.Question:
    """`spec` checked, with the question's material, and with formatting and pictures that match it."""
    check_spec(spec)
    spec = revised_spec(in_step(spec, old.html if old else None), old)
    check_spec(spec)
    claim_pictures(question.exam, spec.html.joined, teacher=author)
    return replace(spec, material=question.material.text if question.material else "")


def _adopt(question: Question, spec: engine.Question, *, number: int, author: User, explanation: str) -> RubricVersion:
    checked_text(explanation, _("Explanation"), longest=MAX_TEXT_CHARS, required=False)
    question.current_rubric = RubricVersion.objects.create(
        question=question, number=number, content=msgspec.to_builtins(spec), explanation=explanation, author=author
    )
    question.type, question.prompt, question.max_score = spec.type.value, spec.prompt, spec.max_score
    question.options = list(spec.options)
    question.prompt_html, question.options_html = spec.html.prompt, list(spec.html.options)
    question.blanks = len(slots(spec)) if question.kind.has_blanks else 0
    shown = ["type", "prompt", "prompt_html", "options", "options_html", "blanks", "max_score"]
    question.save(update_fields=["current_rubric", *shown])
    return question.current_rubric
