"""When can the teacher stop? The error of the unmarked grades, from blind checks alone, as docs/trust.md explains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import fsum
from statistics import fmean

FEWEST_CHECKS = 10
# Marks between two checks, until there are that many and afterwards.
_BETWEEN_FIRST_CHECKS, _BETWEEN_LATER_CHECKS = 2, 5
CONFIDENCE = 0.9

# Half a pretended check, exact for the lower end and far out for the upper, keeps luck from passing for certainty.
_PRETENDED_WEIGHT = 0.5
_FAR_OUT = 0.5
_NEGLIGIBLE = 0.005


class Kind(Enum):
    """The desk asks about partial and doubtful grades first, so the rest is not mixed as the checks were."""

    PARTIAL = auto()
    DOUBTFUL = auto()
    PLAIN = auto()

    @classmethod
    def of(cls, share: float, doubtful: bool) -> "Kind":
        return cls.PARTIAL if 0 < share < 1 else cls.DOUBTFUL if doubtful else cls.PLAIN


@dataclass(frozen=True)
class Check:
    """How far a blind mark is from today's held-out grade, as a share of the maximum, and that grade's kind."""

    error: float
    kind: Kind


@dataclass(frozen=True)
class ExpectedError:
    """The mean absolute error and its interval."""

    mean: float
    low: float
    high: float


def check_is_due(marks_since_check: int, lacking: int) -> bool:
    """Every third answer is a blind check while the estimate is `lacking` some, and then every sixth."""
    return marks_since_check >= (_BETWEEN_FIRST_CHECKS if lacking else _BETWEEN_LATER_CHECKS)


def checks_to_come(marks: int, lacking: int) -> int:
    """How many blind checks go with so many other marks."""
    return lacking + max(marks - _BETWEEN_FIRST_CHECKS * lacking, 0) // _BETWEEN_LATER_CHECKS


def expected_error(checks: Sequence[Check], rest: Mapping[Kind, int]) -> ExpectedError | None:
    """`rest` counts the unmarked answers. In shares of the maximum, or None while it is too soon to tell."""
    if len(checks) < FEWEST_CHECKS or not sum(rest.values()):
        return None
    tail, usual = (1 - CONFIDENCE) / 2, fmean(check.error for check in checks)
    low = _quantile(*_posterior(checks, rest, pretended=0), tail)
    high = _quantile(*_posterior(checks, rest, pretended=max(_FAR_OUT, usual)), 1 - tail)
    mean, _ = _posterior(checks, rest, pretended=usual)
    # A few answers can all be exactly right, which a smooth distribution never allows.
    return ExpectedError(mean, 0.0 if low < _NEGLIGIBLE else min(low, mean), max(high, mean))


def _posterior(checks: Sequence[Check], rest: Mapping[Kind, int], *, pretended: float) -> tuple[float, float]:
    """The mean and variance of the rest's average error, by the Bayesian bootstrap within each kind."""
    everyone, mean, variance = sum(rest.values()), 0.0, 0.0
    for kind, size in rest.items():
        weighted = [(check.error, 1.0) for check in checks if check.kind is kind] + [(pretended, _PRETENDED_WEIGHT)]
        total = fsum(weight for _, weight in weighted)
        usual = fsum(error * weight for error, weight in weighted) / total
        spread = fsum((error - usual) ** 2 * weight for error, weight in weighted) / total
        mean += usual * size / everyone
        variance += spread * size * (total + size) / (total + 1) / everyone**2
    return mean, variance


def _quantile(mean: float, variance: float, share: float) -> float:
    """Of the beta distribution with these moments, which is skewed as errors are."""
    from scipy.special import betaincinv

    if variance < 1e-12:
        return mean
    strength = max(mean * (1 - mean) / variance - 1, 1e-3)
    return float(betaincinv(mean * strength, (1 - mean) * strength, share))
