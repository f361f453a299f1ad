"""How closely the machine's grades follow a teacher's marks. docs/reports.md has the formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import fsum, sqrt

LEAST_CORRELATION = 0.70
MOST_SHIFT = 0.15
ENOUGH_TO_JUDGE = 30


class Weakness(StrEnum):
    QWK = "qwk"
    R = "r"
    SHIFT = "shift"


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """A figure that is undefined is None, never 0. `bias` and `smd` are positive when the teacher gives more."""

    n: int = 0
    r: float | None = None
    qwk: float | None = None
    mae: float | None = None
    bias: float | None = None
    smd: float | None = None

    @property
    def can_be_judged(self) -> bool:
        return self.n >= ENOUGH_TO_JUDGE

    @property
    def weaknesses(self) -> tuple[Weakness, ...]:
        """The usual thresholds for automated scoring (Williamson, Xi and Breyer, 2012)."""
        failed = {
            Weakness.QWK: self.qwk is not None and self.qwk < LEAST_CORRELATION,
            Weakness.R: self.r is not None and self.r < LEAST_CORRELATION,
            Weakness.SHIFT: self.smd is not None and abs(self.smd) > MOST_SHIFT,
        }
        return tuple(weakness for weakness in Weakness if failed[weakness] and self.can_be_judged)


def measure_agreement(counts: Mapping[tuple[float, float], int]) -> Agreement:
    """`counts` says how often each (mark, grade) occurs, as `Counter(pairs)` does."""
    cells = [(mark, grade, count) for (mark, grade), count in counts.items() if count]
    if not cells:
        return Agreement()
    n = sum(count for _, _, count in cells)
    marks = _centred([(mark, count) for mark, _, count in cells], n)
    grades = _centred([(grade, count) for _, grade, count in cells], n)
    centred = [(mark, grade, count) for mark, grade, (_, _, count) in zip(marks, grades, cells, strict=True)]
    mark_variance = fsum(mark**2 * count for mark, _, count in centred) / n
    grade_variance = fsum(grade**2 * count for _, grade, count in centred) / n
    covariance = fsum(mark * grade * count for mark, grade, count in centred) / n
    bias = fsum((mark - grade) * count for mark, grade, count in cells) / n
    spreads = sqrt(mark_variance * grade_variance)
    by_chance = mark_variance + grade_variance + bias**2
    return Agreement(
        n=n,
        r=max(-1.0, min(1.0, covariance / spreads)) if spreads else None,
        qwk=2 * covariance / by_chance if by_chance and n > 1 else None,
        mae=fsum(abs(mark - grade) * count for mark, grade, count in cells) / n,
        bias=bias,
        smd=bias / sqrt(mark_variance) if mark_variance else None,
    )


def _centred(values: list[tuple[float, int]], n: int) -> list[float]:
    # Measured from one of the values, so that equal values have a variance of exactly 0 and no rounding dust.
    origin = values[0][0]
    mean = fsum((value - origin) * count for value, count in values) / n
    return [value - origin - mean for value, _ in values]
