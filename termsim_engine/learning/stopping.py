"""When can the teacher stop? The error of the unmarked grades, from blind checks alone. docs/trust.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

FEWEST_CHECKS = 10
PLENTY_OF_CHECKS = 30
CONFIDENCE = 0.9

# Half a pretended check of each kind keeps a run of exact grades from passing for certainty.
_PRIOR_WEIGHT = 0.5
_PRIOR_ERRORS = (0.0, 0.5)


@dataclass(frozen=True)
class Check:
    """How far a blind mark is from today's held-out grade, as a share of the maximum, and whether that is doubtful."""

    error: float
    doubtful: bool


@dataclass(frozen=True)
class ExpectedError:
    """The mean absolute error and its interval."""

    mean: float
    low: float
    high: float


def check_is_due(marks_since_check: int, checks: int) -> bool:
    """Every third answer is a blind check and, once there are plenty, every sixth."""
    return marks_since_check >= (2 if checks < PLENTY_OF_CHECKS else 5)


def expected_error(checks: Sequence[Check], *, sure: int, doubtful: int) -> ExpectedError | None:
    """For `sure` and `doubtful` unmarked answers, in shares of the maximum. None while it is too soon to tell.

    Marking takes the hard answers out first, so each kind of check speaks only for what is left of its kind.
    """
    from scipy.special import betaincinv

    rest = sure + doubtful
    if len(checks) < FEWEST_CHECKS or not rest:
        return None
    mean = variance = 0.0
    for kind, size in ((False, sure), (True, doubtful)):
        if size:
            kind_mean, kind_variance = _forecast([check.error for check in checks if check.doubtful == kind], size)
            mean += size / rest * kind_mean
            variance += (size / rest) ** 2 * kind_variance
    strength = mean * (1 - mean) / variance - 1
    low, high = betaincinv(mean * strength, (1 - mean) * strength, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return ExpectedError(mean, float(low), float(high))


def _forecast(errors: Sequence[float], size: int) -> tuple[float, float]:
    """The mean and variance of the average of `size` more errors like these, by the Bayesian bootstrap."""
    weighted = [(error, 1.0) for error in errors] + [(error, _PRIOR_WEIGHT) for error in _PRIOR_ERRORS]
    total = fsum(weight for _, weight in weighted)
    mean = fsum(error * weight for error, weight in weighted) / total
    spread = fsum((error - mean) ** 2 * weight for error, weight in weighted) / total
    return mean, spread * (total + size) / (size * (total + 1))
