"""How much of what the scoring points earn counts, under "any N of these", the rubric's cap and the maximum."""

from collections.abc import Sequence
from decimal import Decimal

from termsim_engine.scoring.rubric import Question, StandardAnswer


def ceiling_of(question: Question) -> Decimal:
    """The most that any answer can earn."""
    cap = question.rubric.cap
    return question.max_score if cap is None else min(cap, question.max_score)


def counted(earned: Sequence[Decimal], best_n: int | None, ceiling: Decimal) -> list[Decimal]:
    """What each point adds to the score. The largest count first, and a later one adds only what is left."""
    amounts = [Decimal(0)] * len(earned)
    for index in sorted(range(len(earned)), key=lambda index: -earned[index])[:best_n]:
        amounts[index] = min(earned[index], ceiling)
        ceiling -= amounts[index]
    return amounts


def full_credit(standard: StandardAnswer, ceiling: Decimal) -> Decimal:
    """What an answer earns by meeting every point."""
    return sum(counted([point.weight for point in standard.points], standard.best_n, ceiling), Decimal(0))
