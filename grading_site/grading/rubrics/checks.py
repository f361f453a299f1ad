"""Whether a rubric adds up, said while it is being typed."""

from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from termsim_engine.scoring.capping import ceiling_of, full_credit
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings
from termsim_engine.scoring.rubric import Question, StandardAnswer

WARNINGS = {
    RubricWarning.UNFINISHED: _("A standard answer seems to break off. Is all of it there?"),
    RubricWarning.DOES_NOT_ADD_UP: _("The weights do not add up to the question's points."),
    RubricWarning.NO_STANDARD: _("With no key or standard answer, the machine can only follow your marks."),
    RubricWarning.UNSURE_DRAFT: _("Some of this draft is a guess. Check the scoring points; saving confirms them."),
}


@dataclass(frozen=True)
class Sum:
    """One standard answer's weights, and the most that they can earn under the best N, the cap and the maximum."""

    weights: Decimal
    reachable: Decimal


def sums_of(spec: Question) -> list[Sum]:
    return [_sum(standard, spec) for standard in spec.rubric.standard_answers]


def warnings_of(spec: Question) -> list[str]:
    return [str(WARNINGS[warning]) for warning in rubric_warnings(spec)]


def _sum(standard: StandardAnswer, spec: Question) -> Sum:
    return Sum(sum((point.weight for point in standard.points), Decimal(0)), full_credit(standard, ceiling_of(spec)))
