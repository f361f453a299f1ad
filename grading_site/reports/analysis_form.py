"""The figures of the registrar's 试卷分析 form that the paper analysis lacks: grade bands, and totals by section."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import pgettext_lazy

from grading_site.exams.models import Question
from grading_site.reports.analysis import EXCELLENT_PERCENT, PASS_PERCENT
from grading_site.reports.grade_sheet import StudentRow
from grading_site.reports.sections import counted_scores, sections_of

# Each band's lower edge, in percent of the maximum.
BANDS = {
    EXCELLENT_PERCENT: pgettext_lazy("grade band", "Excellent"),
    80: pgettext_lazy("grade band", "Good"),
    70: pgettext_lazy("grade band", "Fair"),
    PASS_PERCENT: pgettext_lazy("grade band", "Pass"),
    0: pgettext_lazy("grade band", "Fail"),
}


@dataclass(frozen=True)
class GradeBand:
    """Totals from `low` up to, but not including, `high`. The top band has no `high`."""

    name: str
    low: Decimal
    high: Decimal | None
    count: int

    @property
    def edges(self) -> str:
        low = f"{self.low.normalize():f}≤" if self.low else ""
        return f"x≥{self.low.normalize():f}" if self.high is None else f"{low}x<{self.high.normalize():f}"


@dataclass(frozen=True)
class SectionTotals:
    label: str
    max_score: Decimal
    mean: Decimal
    highest: Decimal
    lowest: Decimal

    @property
    def rate(self) -> Decimal:
        return self.mean / self.max_score


def grade_bands(totals: Sequence[Decimal], maximum: Decimal) -> list[GradeBand]:
    """Neither edges nor totals are rounded."""
    lows = [maximum * percent / 100 for percent in BANDS]
    return [
        GradeBand(str(name), low, high, sum(low <= total and (high is None or total < high) for total in totals))
        for name, low, high in zip(BANDS.values(), lows, [None, *lows], strict=False)
    ]


def section_totals(questions: Sequence[Question], scored: Sequence[StudentRow]) -> list[SectionTotals]:
    """A question with no answer on record adds nothing, as in the total, so the means add up to the paper's."""
    students, totals = [counted_scores(questions, row) for row in scored], []
    for section in sections_of(questions):
        sums = [section.subtotal(scores).points or Decimal(0) for scores in students]
        mean = sum(sums, Decimal(0)) / len(sums)
        totals.append(SectionTotals(section.label, section.max_score, mean, max(sums), min(sums)))
    return totals
