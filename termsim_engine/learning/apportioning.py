"""A grade shared out among its scoring points, each in the question's step or as its whole weight.

The grade is rounded once and then shared out, because rounding each point alone would add up the errors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from termsim_engine.scoring.capping import ceiling_of, counted, standard_at
from termsim_engine.scoring.evidence import Assessment, Doubt, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Question

_NOTHING = Decimal(0)


@dataclass(frozen=True)
class Apportionment:
    """What `evidence` earned plus `adjustment` is the grade.

    The adjustment is the part that no point can account for. Marks cause it, or if `is_rounding`, weights that are
    not multiples of the step. `taught` holds the points whose outcome ticks have changed.
    """

    evidence: tuple[PointEvidence, ...]
    adjustment: Decimal = _NOTHING
    is_rounding: bool = False
    taught: frozenset[PointEvidence] = frozenset()


class _Bounds(NamedTuple):
    least: Decimal
    expected: Decimal
    most: Decimal


def apportion(
    question: Question, assessment: Assessment, grade: Decimal | None, taught: Mapping[str, bool] | None = None
) -> Apportionment:
    """Share out `grade`, or if it is None, the assessment's own points. `taught` is the grade's.

    Points that are partly met take up the difference. One that is met or missed moves only if ticks have taught it,
    and a contradicted one never earns.
    """
    total = to_step(assessment.points or _NOTHING, question) if grade is None else grade
    points, step = assessment.evidence, question.step
    bounds = [_bounds(point, step, (taught or {}).get(point.text)) for point in points]
    floors = [_floor(each.expected, point, step) for each, point in zip(bounds, points, strict=True)]
    amounts = within_limits(question, assessment, floors)
    while moved := _one_step_nearer(question, assessment, bounds, amounts, total):
        amounts = moved
    earned = sum(amounts, _NOTHING)
    evidence = tuple(map(_with_amount, points, amounts, bounds))
    changed = (new for old, new in zip(points, evidence, strict=True) if new.outcome is not old.outcome)
    return Apportionment(
        evidence=evidence,
        taught=frozenset(point for point in changed if point.text in (taught or {})),
        adjustment=_NOTHING if grade is None else grade - earned,
        is_rounding=earned != total == to_step(earned, question),
    )


def reach_of(question: Question, assessment: Assessment) -> tuple[Decimal, Decimal]:
    """The least and the most that the points can account for, with no ticks."""
    bounds = [_bounds(point, question.step, None) for point in assessment.evidence]
    most = within_limits(question, assessment, [each.most for each in bounds])
    return sum((each.least for each in bounds), _NOTHING), sum(most, _NOTHING)


def within_limits(question: Question, assessment: Assessment, amounts: Sequence[Decimal]) -> list[Decimal]:
    """What counts of an amount for each of the assessment's points."""
    wrong = {index for index, point in enumerate(assessment.evidence) if point.outcome is Outcome.CONTRADICTED}
    return counted(amounts, standard_at(question, assessment.standard_answer), ceiling_of(question), wrong)


def to_step(points: Decimal, question: Question) -> Decimal:
    """The nearest multiple of the step, or the maximum."""
    steps = (max(points, _NOTHING) / question.step).quantize(Decimal(1), ROUND_HALF_UP)
    top, stepped = question.max_score, steps * question.step
    return top if abs(top - points) <= abs(stepped - points) else min(stepped, top)


def _bounds(point: PointEvidence, step: Decimal, taught: bool | None) -> _Bounds:
    least = _floor(point.earned, point, step)
    most = least if least == point.earned else min(least + step, point.weight)
    if point.outcome is Outcome.PARTLY:
        least, most = _NOTHING, point.weight if point.doubt in (None, Doubt.UNCERTAIN) else most
    if taught is None or point.outcome is Outcome.CONTRADICTED:
        return _Bounds(least, point.earned, most)
    return _Bounds(least, point.weight, point.weight) if taught else _Bounds(_NOTHING, _NOTHING, most)


def _floor(amount: Decimal, point: PointEvidence, step: Decimal) -> Decimal:
    return point.weight if amount >= point.weight else amount // step * step


def _one_step_nearer(
    question: Question, assessment: Assessment, bounds: Sequence[_Bounds], amounts: list[Decimal], total: Decimal
) -> list[Decimal] | None:
    """Move the point that is furthest from its due, if any brings the sum nearer. Sums in whole steps come first."""
    gap, step = total - sum(amounts), question.step
    moves = []
    for index, (amount, (least, expected, most)) in enumerate(zip(amounts, bounds, strict=True)):
        if gap > 0:
            moved = max(amount, min(amount // step * step + step, most))
        else:
            moved = min(amount, max(amount - (amount % step or step), least))
        if abs(left := gap - (moved - amount)) < abs(gap):
            moves.append((bool(left % step), (amount - expected) * gap, index, moved))
    for *_, index, moved in sorted(moves):
        tried = [*amounts[:index], moved, *amounts[index + 1 :]]
        if within_limits(question, assessment, tried) == tried:
            return tried
    return None


def _with_amount(point: PointEvidence, amount: Decimal, bounds: _Bounds) -> PointEvidence:
    """A point that is met stays so when a limit keeps it from earning."""
    if amount == point.earned or (point.outcome is Outcome.MET and bounds.expected):
        return replace(point, earned=amount)
    outcome = Outcome.MET if amount == point.weight else Outcome.PARTLY if amount else Outcome.MISSED
    return replace(point, earned=amount, outcome=outcome)
