"""An answer with its evidence, ready for templates/grading/evidence.html."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from django.utils.translation import gettext as _

from grading_site.exams.types import kind_of
from grading_site.grading.models import Assessment, Grade
from grading_site.grading.wording import DOUBTS, OUTCOMES, adjustment_reason, reason_for
from termsim_engine.learning.apportioning import Apportionment, apportion
from termsim_engine.scoring.evidence import Doubt, Outcome, PointEvidence
from termsim_engine.scoring.rubric import QuestionType

SIGNS = {Outcome.MET: "✓", Outcome.PARTLY: "◐", Outcome.MISSED: "○", Outcome.CONTRADICTED: "✗"}


@dataclass(frozen=True, kw_only=True)
class ShownPoint:
    """The machine does not judge a `person_only` point, so it is neither met nor missed."""

    number: int
    text: str
    weight: Decimal
    earned: Decimal
    outcome: str
    label: str
    sign: str
    doubt: str
    person_only: bool
    reason: str


@dataclass(frozen=True)
class Piece:
    """A stretch of the student's text, and the point that it counted for."""

    text: str
    point: ShownPoint | None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    pieces: list[Piece]
    points: list[ShownPoint]
    adjustment: Decimal
    adjustment_reason: str

    @property
    def total(self) -> Decimal:
        return sum((point.earned for point in self.points), self.adjustment)


def apportion_stored(assessment: Assessment, grade: Grade | None) -> Apportionment:
    """A stored grade shared among its points, under the rubric that the answer was assessed by."""
    points, taught = (grade.points, grade.taught) if grade else (None, None)
    return apportion(assessment.rubric.spec, assessment.value, points, taught)


def show_evidence(text: str, shared: Apportionment | None, *, question_type: str = QuestionType.OPEN) -> Evidence:
    shared = shared or Apportionment(())
    found, text = shared.evidence, kind_of(question_type).readable_answer(text)
    points = [
        _shown(number, point, text, question_type, taught=point in shared.taught)
        for number, point in enumerate(found, 1)
    ]
    owners: list[ShownPoint | None] = [None] * len(text)
    # Words are painted after whole clauses, so that a clause's match does not hide another point's words.
    spans = [
        (match.start, match.end, shown) for point, shown in zip(found, points, strict=True) for match in point.matches
    ]
    for start, end, shown in sorted(spans, key=lambda span: span[0] - span[1]):
        owners[start:end] = [shown] * len(text[start:end])
    runs = groupby(zip(text, owners, strict=True), key=lambda pair: pair[1])
    return Evidence(
        pieces=[Piece("".join(char for char, _owner in run), owner) for owner, run in runs],
        points=points,
        adjustment=shared.adjustment,
        adjustment_reason=adjustment_reason(shared.is_rounding),
    )


def _shown(number: int, point: PointEvidence, text: str, question_type: str, *, taught: bool) -> ShownPoint:
    person_only = point.doubt is Doubt.PERSON_ONLY and not point.earned
    label = _("For the teacher to judge") if person_only else str(OUTCOMES[point.outcome])
    if taught:
        reason = _("%(outcome)s, as the teacher judged this point in similar answers") % {"outcome": label}
    else:
        reason = reason_for(point, text if kind_of(question_type).is_open else "")
    return ShownPoint(
        number=number,
        text=kind_of(question_type).readable_key_text(point.text),
        weight=point.weight,
        earned=point.earned,
        outcome="unjudged" if person_only else point.outcome.value,
        label=label,
        sign="?" if person_only else SIGNS[point.outcome],
        doubt=str(DOUBTS[point.doubt]) if point.doubt and point.doubt is not Doubt.PERSON_ONLY else "",
        person_only=person_only,
        reason=reason,
    )
