"""The open question, graded against its standard answers' scoring points."""

from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import (
    MAX_LIMITS,
    MAX_SCORE,
    MAX_SCORING_POINTS,
    MAX_STANDARD_ANSWERS,
    MAX_TEXT_CHARS,
    is_bounded,
)
from grading_site.exams.types.base import Kind
from grading_site.exams.types.rubric_form import RubricForm
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Question, StandardAnswer

if TYPE_CHECKING:
    from grading_site.exams import models


class Open(Kind):
    templates = "open"
    form = RubricForm
    is_open = True

    def check(self, spec: Question) -> None:
        super().check(spec)
        rubric = spec.rubric
        points = [point for answer in rubric.standard_answers for point in answer.points]
        if len(rubric.standard_answers) > MAX_STANDARD_ANSWERS or len(points) > MAX_SCORING_POINTS:
            message = _("A question can have at most %(answers)d standard answers and %(points)d scoring points.")
            raise Refusal(message % {"answers": MAX_STANDARD_ANSWERS, "points": MAX_SCORING_POINTS})
        for answer in rubric.standard_answers:
            checked_text(answer.text, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
            checked_text(" ".join(answer.notes), _("Notes for markers"), longest=MAX_TEXT_CHARS, required=False)
            _check_limits(answer)
        for point in points:
            wordings = " ".join((point.text, *point.accepted, *point.forfeiting, *(w.text for w in point.weaker)))
            checked_text(wordings, _("Scoring point"), longest=MAX_TEXT_CHARS)
        for amount in rubric.amounts:
            if not is_bounded(amount, MAX_SCORE):
                raise Refusal(_("A scoring point can be worth from 0 to %(most)s points.") % {"most": MAX_SCORE})
        if any(not each.text.strip() or each.earns > point.weight for point in points for each in point.weaker):
            raise Refusal(_("A weaker wording needs some text, and cannot earn more than its scoring point."))

    def stored_answer(self, spec: Question, text: str) -> str:
        return text

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        return {"max_chars": MAX_ANSWER_CHARS}


def _check_limits(answer: StandardAnswer) -> None:
    if len(answer.limits) > MAX_LIMITS:
        raise Refusal(_("A standard answer can have at most %(limit)d limits.") % {"limit": MAX_LIMITS})
    for limit in answer.limits:
        named = set(limit.points)
        if not named or len(named) < len(limit.points) or min(named) < 0 or max(named) >= len(answer.points):
            raise Refusal(_("A limit must name scoring points by their numbers, such as 2, 3."))
        if (limit.best_n, limit.cap, limit.cap_if_missed) == (None, None, None):
            raise Refusal(_("A limit names scoring points but says nothing of them."))
    for best_n in (answer.best_n, *(limit.best_n for limit in answer.limits)):
        if best_n is not None and best_n < 1:
            raise Refusal(_("At least one scoring point must count."))
        if (best_n or 0) > MAX_SCORING_POINTS:
            raise Refusal(_("At most %(limit)d scoring points can count.") % {"limit": MAX_SCORING_POINTS})
