"""What makes a question acceptable."""

from decimal import Decimal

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
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import CENT
from termsim_engine.scoring.rubric import Question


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
        if spec.key.partial_credit.has_amount or spec.key.partial_points:
            _check_amount(spec.key.partial_points, _("Points for an incomplete answer"))
            if spec.key.partial_points >= spec.max_score:
                raise Refusal(_("An incomplete answer must earn less than the question's points."))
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
