"""How much of what the scoring points earn counts, under "any N of these", the caps and a wrong conclusion."""

from collections.abc import Collection, Sequence
from decimal import Decimal

from termsim_engine.scoring.rubric import Limit, Question, StandardAnswer


def ceiling_of(question: Question) -> Decimal:
    """The most that any answer can earn."""
    cap = question.rubric.cap
    return question.max_score if cap is None else min(cap, question.max_score)


def standard_at(question: Question, index: int) -> StandardAnswer:
    """An empty one if there is none, as for a closed question."""
    return next(iter(question.rubric.standard_answers[index:]), StandardAnswer(text="", points=()))


def counted(
    earned: Sequence[Decimal], standard: StandardAnswer, ceiling: Decimal, wrong: Collection[int] = ()
) -> list[Decimal]:
    """What each point adds to the score. `wrong` has the indices of the points that the answer contradicts."""
    amounts = dict(enumerate(earned))
    if any(point.decisive and index in wrong for index, point in enumerate(standard.points)):
        ceiling = Decimal(0)
    for limit in standard.limits:
        if limit.cap_if_missed is not None and not any(map(amounts.get, limit.points)):
            ceiling = min(ceiling, limit.cap_if_missed)
    for limit in (*standard.limits, Limit(points=tuple(amounts), best_n=standard.best_n, cap=ceiling)):
        left = Decimal("Infinity") if limit.cap is None else limit.cap
        # The largest count first, and a later one adds only what is left.
        for rank, index in enumerate(sorted(amounts.keys() & limit.points, key=lambda at: (-amounts[at], at))):
            amounts[index] = min(amounts[index], left) if limit.best_n is None or rank < limit.best_n else Decimal(0)
            left -= amounts[index]
    return list(amounts.values())


def counted_ticks(
    weights: Sequence[Decimal], ticked: Collection[int], standard: StandardAnswer, ceiling: Decimal
) -> list[Decimal]:
    """The same for the points that a teacher has ticked, by index. A decisive point left unticked is wrong."""
    earned = [weight * (index in ticked) for index, weight in enumerate(weights)]
    return counted(earned, standard, ceiling, set(range(len(weights))).difference(ticked))


def all_count(weights: Sequence[Decimal], standard: StandardAnswer, ceiling: Decimal) -> bool:
    """Whether any ticks simply add up."""
    has_rules = standard.limits or any(point.decisive for point in standard.points)
    return not has_rules and counted(weights, standard, ceiling) == list(weights)


def full_credit(standard: StandardAnswer, ceiling: Decimal) -> Decimal:
    """What an answer earns by meeting every point."""
    return sum(counted([point.weight for point in standard.points], standard, ceiling), Decimal(0))
