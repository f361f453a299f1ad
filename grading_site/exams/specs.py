"""What makes a question acceptable, and what an edit does to its rubric."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, pairwise

from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import (
    MAX_OPTION_CHARS,
    MAX_OPTIONS,
    MAX_PLACES,
    MAX_SCORE,
    MAX_TEXT_CHARS,
    MAX_TOLERANCE,
    is_bounded,
)
from grading_site.exams.types import kind_of
from grading_site.files.specs import standard_text
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, rubric_warnings
from termsim_engine.scoring.rubric import Question, QuestionType, Rubric, StandardAnswer

CHOICES = (QuestionType.SINGLE, QuestionType.MULTIPLE)


def check_spec(spec: Question) -> None:
    """Refuse what could not be stored, shown or graded. A key or standard answer may be missing."""
    checked_text(spec.prompt, _("Question text"), longest=MAX_TEXT_CHARS, required=False)
    _check_amount(spec.max_score, _("Points"))
    _check_amount(spec.step, _("Step"))
    if len(spec.options) > MAX_OPTIONS:
        raise Refusal(_("A question can have at most %(limit)d options.") % {"limit": MAX_OPTIONS})
    for option in spec.options:
        checked_text(option, _("Options"), longest=MAX_OPTION_CHARS, required=False)
    if spec.key:
        checked_text(spec.key.text, _("Key"), longest=MAX_TEXT_CHARS, required=False)
        if not is_bounded(spec.key.tolerance, MAX_TOLERANCE):
            message = _("The tolerance must be a number from 0 to %(most)s, with at most %(places)d decimal places.")
            raise Refusal(message % {"most": MAX_TOLERANCE, "places": MAX_PLACES})
    kind_of(spec.type).check(spec)


def revised_spec(spec: Question, old: Question | None = None) -> Question:
    """`spec` as it is stored in place of `old`."""
    return kind_of(spec.type).revised(spec, old)


def _check_amount(amount: Decimal, label: str) -> None:
    if not (is_bounded(amount, MAX_SCORE) and amount >= CENT and amount == round(amount, 2)):
        message = _("“%(label)s” must be from %(least)s to %(most)s, with at most two decimal places.")
        raise Refusal(message % {"label": label, "least": CENT, "most": MAX_SCORE})


def edited_rubric(old: Question, *, prompt: str, text: str, max_score: Decimal) -> Rubric:
    """A standard answer that is unchanged keeps its scoring points, in proportion; any other is drafted afresh."""
    kept = _rescaled(old.rubric, max_score / old.max_score)
    draft = draft_rubric(prompt, text, max_score)
    if text == standard_text(old.rubric):
        # A rubric that nobody has touched follows the question, unless the text itself spells out the old weights.
        faults = rubric_warnings(replace(old, max_score=max_score, rubric=draft))
        return draft if old.rubric == _draft_of(old) and RubricWarning.DOES_NOT_ADD_UP not in faults else kept
    by_hand = {answer.text for answer in _edited_by_hand(old)}
    keep = {answer.text: answer for answer in kept.standard_answers if answer.text in by_hand}
    answers = tuple(keep.get(answer.text, answer) for answer in draft.standard_answers)
    return Rubric(standard_answers=answers, cap=draft.cap if old.rubric.cap == _draft_of(old).cap else kept.cap)


def loses_hand_edits(old: Question, new: Question) -> bool:
    remaining = {answer.text for answer in new.rubric.standard_answers}
    return any(answer.text not in remaining for answer in _edited_by_hand(old))


def _draft_of(spec: Question) -> Rubric:
    return draft_rubric(spec.prompt, standard_text(spec.rubric), spec.max_score)


def _edited_by_hand(spec: Question) -> Iterator[StandardAnswer]:
    drafted = _draft_of(spec).standard_answers
    return (answer for answer in spec.rubric.standard_answers if answer not in drafted)


def _rescaled(rubric: Rubric, ratio: Decimal) -> Rubric:
    if ratio == 1:
        return rubric

    def scaled(amount: Decimal) -> Decimal:
        return tidy((amount * ratio).quantize(CENT))

    def scaled_answer(answer: StandardAnswer) -> StandardAnswer:
        # Rounding the running total keeps the sum exact.
        totals = map(scaled, accumulate((point.weight for point in answer.points), initial=Decimal(0)))
        weights = (tidy(after - before) for before, after in pairwise(totals))
        points = tuple(replace(point, weight=weight) for point, weight in zip(answer.points, weights, strict=True))
        return replace(answer, points=points)

    answers = tuple(map(scaled_answer, rubric.standard_answers))
    return Rubric(standard_answers=answers, cap=rubric.cap and scaled(rubric.cap))
