"""Marks that may be slips: far from the held-out grade, or out of line with the marks of like answers."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high, median_low

from termsim_engine import tuning

_OTHERS_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class MarkedAnswer:
    """In shares of the maximum. `grade` has not seen this mark, and `deviation` is its uncertainty.

    `outlying` is as the grade has it.
    """

    text: str
    mark: float
    grade: float | None
    deviation: float
    group: int | None
    outlying: bool = False


@dataclass(frozen=True)
class Look:
    """`index` and `unlike` are places among the marked answers."""

    index: int
    far: bool
    unlike: tuple[int, ...]


def second_looks(marked: Sequence[MarkedAnswer]) -> list[Look]:
    """The furthest from its grade first."""
    unlike = dict(_out_of_line(marked, [each.group for each in marked], tuning.LARGE_ERROR))
    unlike |= _out_of_line(marked, [each.text.strip() for each in marked], 1e-9)
    gaps = [0 if each.grade is None else abs(each.mark - each.grade) for each in marked]
    looks = []
    for index, each in enumerate(marked):
        far = len(marked) > tuning.MARKS_TO_JUDGE_BY and gaps[index] > max(
            tuning.LARGE_ERROR, tuning.SECOND_LOOK_DEVIATIONS * each.deviation
        )
        if far or each.outlying or index in unlike:
            looks.append(Look(index, far, unlike.get(index, ())))
    return sorted(looks, key=lambda look: -gaps[look.index])


def _out_of_line(
    marked: Sequence[MarkedAnswer], kinds: Sequence[Hashable], allowed: float
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each mark that is further than `allowed` from the middle one of its kind. An even split questions both sides."""
    members = defaultdict(list)
    for index, kind in enumerate(kinds):
        if kind is not None:
            members[kind].append(index)
    for alike in (indices for indices in members.values() if len(indices) > 1):
        marks = [marked[index].mark for index in alike]
        for middle in {median_low(marks), median_high(marks)}:
            usual = tuple(index for index in alike if marked[index].mark == middle)[:_OTHERS_NAMED]
            yield from ((index, usual) for index in alike if abs(marked[index].mark - middle) > allowed)
