"""An answer with its evidence, ready for templates/grading/evidence.html."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from django.utils.translation import gettext as _

from grading_site.exams.types import kind_of
from grading_site.grading.wording import DOUBTS, MATCH_KINDS, OUTCOMES
from termsim_engine.scoring.evidence import Assessment, Doubt, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.rubric import QuestionType

SIGNS = {Outcome.MET: "✓", Outcome.PARTLY: "◐", Outcome.MISSED: "○", Outcome.CONTRADICTED: "✗"}


@dataclass(frozen=True)
class ShownMatch:
    said: str
    wanted: str
    how: str


@dataclass(frozen=True, kw_only=True)
class ShownPoint:
    """`matches` leaves out the words that are simply the same, which the highlight already shows.

    The machine does not judge a `person_only` point, so it is neither met nor missed.
    """

    number: int
    text: str
    weight: Decimal
    earned: Decimal
    outcome: str
    label: str
    sign: str
    doubt: str
    person_only: bool
    same_words: bool
    matches: tuple[ShownMatch, ...]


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
    total: Decimal | None


def show_evidence(
    text: str,
    assessment: Assessment | None,
    adjustment: Decimal | None = None,
    *,
    question_type: str = QuestionType.OPEN,
) -> Evidence:
    """`adjustment` is what learning and rounding added to the assessment, so that the parts add up to the grade."""
    found = assessment.evidence if assessment else ()
    text = kind_of(question_type).readable_answer(text)
    points = [_shown(number, point, text, question_type) for number, point in enumerate(found, 1)]
    owners: list[ShownPoint | None] = [None] * len(text)
    # Words are painted after whole clauses, so that a clause's match does not hide another point's words.
    spans = [
        (match.start, match.end, shown) for point, shown in zip(found, points, strict=True) for match in point.matches
    ]
    for start, end, shown in sorted(spans, key=lambda span: span[0] - span[1]):
        owners[start:end] = [shown] * len(text[start:end])
    runs = groupby(zip(text, owners, strict=True), key=lambda pair: pair[1])
    earned = assessment.points if assessment else None
    return Evidence(
        pieces=[Piece("".join(char for char, _owner in run), owner) for owner, run in runs],
        points=points,
        adjustment=adjustment or Decimal(0),
        total=None if earned is None else earned + (adjustment or 0),
    )


def _shown(number: int, point: PointEvidence, text: str, question_type: str) -> ShownPoint:
    person_only = point.doubt is Doubt.PERSON_ONLY
    loose = (match for match in point.matches if match.kind is not MatchKind.SAME)
    matches = (
        ShownMatch(text[m.start : m.end], "" if m.wanted == point.text else m.wanted, str(MATCH_KINDS[m.kind]))
        for m in loose
    )
    return ShownPoint(
        number=number,
        text=kind_of(question_type).readable_key_text(point.text),
        weight=point.weight,
        earned=point.earned,
        outcome="unjudged" if person_only else point.outcome.value,
        label=_("For the teacher to judge") if person_only else str(OUTCOMES[point.outcome]),
        sign="?" if person_only else SIGNS[point.outcome],
        doubt=str(DOUBTS[point.doubt]) if point.doubt and not person_only else "",
        person_only=person_only,
        same_words=any(match.kind is MatchKind.SAME for match in point.matches),
        matches=tuple(dict.fromkeys(matches)),
    )
