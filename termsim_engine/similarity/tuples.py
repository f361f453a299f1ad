"""Sentence similarity by dependency five-tuples (Niu and Xiong)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termsim_engine.text.trees import Arc

WEIGHTS = (16, 8, 4, 2, 1)
FULL = sum(WEIGHTS)

Matrix = NDArray[np.float32]
# The similarity of each of some words to each of some others.
Likeness = Callable[[Sequence[str], Sequence[str]], Matrix]


@dataclass(frozen=True)
class TupleMatch:
    """Each pair holds an arc's position in the first sentence, one in the second, and their similarity."""

    value: float
    pairs: list[tuple[int, int, float]]


def equality(first: Sequence[str], second: Sequence[str]) -> Matrix:
    return (np.array(first, str)[:, None] == np.array(second, str)).astype(np.float32)


def arc_similarities(first: Sequence[Arc], second: Sequence[Arc], words: Likeness = equality) -> Matrix:
    """`words` compares the two word fields. The paper's own rule is equality."""
    total = np.zeros((len(first), len(second)), np.float32)
    for field, (weight, compare) in enumerate(zip(WEIGHTS, (words, words, equality, equality, equality), strict=True)):
        total += weight * compare([arc[field] for arc in first], [arc[field] for arc in second])
    total /= FULL
    return total


def match_tuples(similarities: Matrix, *, one_to_one: bool = False) -> TupleMatch:
    """Each arc of the smaller sentence takes its best match, and their sum is divided by the larger's size.

    The paper's worked example lets an arc serve twice, while its definition does not.
    """
    rows, columns = similarities.shape
    if not rows or not columns:
        return TupleMatch(0.0, [])
    if one_to_one:
        from scipy.optimize import linear_sum_assignment

        ones, others = linear_sum_assignment(similarities, maximize=True)
    elif rows <= columns:
        ones, others = np.arange(rows), similarities.argmax(axis=1)
    else:
        ones, others = similarities.argmax(axis=0), np.arange(columns)
    values = similarities[ones, others].tolist()
    pairs = list(zip(ones.tolist(), others.tolist(), values, strict=True))
    return TupleMatch(sum(values) / max(rows, columns), pairs)
