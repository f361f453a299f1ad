"""The open question, graded against its standard answers' scoring points."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import MAX_SCORE, MAX_SCORING_POINTS, MAX_STANDARD_ANSWERS, MAX_TEXT_CHARS, is_bounded
from grading_site.exams.types.base import Kind
from grading_site.exams.types.rubric_form import RubricForm
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Question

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
            if answer.best_n is not None and answer.best_n < 1:
                raise Refusal(_("At least one scoring point must count."))
            if (answer.best_n or 0) > MAX_SCORING_POINTS:
                raise Refusal(_("At most %(limit)d scoring points can count.") % {"limit": MAX_SCORING_POINTS})
        for point in points:
            wordings = " ".join((point.text, *point.accepted, *point.forfeiting))
            checked_text(wordings, _("Scoring point"), longest=MAX_TEXT_CHARS)
        for amount in [point.weight for point in points] + [Decimal(0) if rubric.cap is None else rubric.cap]:
            if not is_bounded(amount, MAX_SCORE):
                raise Refusal(_("A scoring point can be worth from 0 to %(most)s points.") % {"most": MAX_SCORE})

    def stored_answer(self, spec: Question, text: str) -> str:
        return text

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        return {"max_chars": MAX_ANSWER_CHARS}
