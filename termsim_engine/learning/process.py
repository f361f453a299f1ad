"""Gaussian processes on the gap between mark and grade, averaged by how well each explains the marks.

The size of the gaps is integrated out, and a marked answer is left out of the weights as well as the fit, both in closed
form. So nothing that is said of an answer has seen its own mark.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.scoring.profiles import Indices

NOISES = (0.08, 0.03, 0.2)
PRIOR_VARIANCE = 0.04
PRIOR_STRENGTH = 4.0
_ROWS_AT_ONCE = 1000
_MOVERS = 3


@dataclass(frozen=True)
class Forecast:
    """For each answer: the expected gap, its standard deviation, and the marked answers that pull most, or -1."""

    gaps: Matrix
    deviations: Matrix
    movers: Indices


def forecast(kernel: Kernel, count: int, marked: Indices, gaps: Matrix) -> Forecast:
    result = Forecast(np.zeros(count), np.zeros(count), np.full((count, _MOVERS), -1))
    if not len(marked):
        result.deviations[:] = np.sqrt(PRIOR_VARIANCE * (kernel.variances(np.arange(count))[0] + NOISES[0]))
        return result
    ensemble = _Ensemble(kernel, marked, gaps)
    result.gaps[marked], result.deviations[marked], result.movers[marked] = ensemble.held_out()
    others = np.setdiff1d(np.arange(count), marked)
    for start in range(0, len(others), _ROWS_AT_ONCE):
        rows = others[start : start + _ROWS_AT_ONCE]
        result.gaps[rows], result.deviations[rows], result.movers[rows] = ensemble.predict(rows)
    return result


class _Ensemble:
    """Arrays run over blends, then noise levels, then answers."""

    def __init__(self, kernel: Kernel, marked: Indices, gaps: Matrix) -> None:
        self._kernel, self._marked, self._gaps = kernel, marked, gaps
        values, self._basis = np.linalg.eigh(kernel.between(marked, marked))
        self._noises = np.array(NOISES)[:, None]
        self._precisions = 1 / (np.maximum(values, 0)[:, None] + self._noises)
        self._pulls = (self._precisions * (gaps @ self._basis)[:, None]) @ self._basis.mT
        self._misfit = PRIOR_STRENGTH * PRIOR_VARIANCE + (self._pulls @ gaps)[..., None]
        self._log_volume = -np.log(self._precisions).sum(-1, keepdims=True)
        # The first model explains the moves: its weights, unlike the average's, depend on no mark.
        self._inverse = (self._basis[0] * self._precisions[0, 0]) @ self._basis[0].T

    def predict(self, rows: Indices) -> tuple[Matrix, Matrix, Indices]:
        covariances = self._kernel.between(rows, self._marked)
        explained = self._precisions @ ((covariances @ self._basis) ** 2).mT
        spreads = np.maximum(self._kernel.variances(rows)[:, None] - explained, 0) + self._noises
        mean, deviation = _average(
            self._pulls @ covariances.mT, spreads, self._misfit, self._log_volume, len(self._marked)
        )
        return mean, deviation, self._movers(covariances[0] @ self._inverse, mean)

    def held_out(self) -> tuple[Matrix, Matrix, Indices]:
        diagonal = self._precisions @ (self._basis**2).mT
        mean, deviation = _average(
            self._gaps - self._pulls / diagonal,
            1 / diagonal,
            self._misfit - self._pulls**2 / diagonal,
            self._log_volume + np.log(diagonal),
            len(self._marked) - 1,
        )
        weights = -self._inverse / self._inverse.diagonal()[:, None]
        np.fill_diagonal(weights, 0)
        return mean, deviation, self._movers(weights, mean)

    def _movers(self, weights: Matrix, mean: Matrix) -> Indices:
        """The like answers whose marks pull hardest in the direction that the grade moved."""
        pulls = np.maximum(weights, 0) * self._gaps * np.sign(mean)[:, None]
        movers = np.full((len(mean), _MOVERS), -1)
        rows = np.arange(len(mean))
        least = np.maximum(0.2 * pulls.max(1), 1e-6)
        for rank in range(_MOVERS):
            strongest = pulls.argmax(1)
            movers[:, rank] = np.where(pulls[rows, strongest] >= least, self._marked[strongest], -1)
            pulls[rows, strongest] = 0
        return movers


def _average(means: Matrix, spreads: Matrix, misfit: Matrix, log_volume: Matrix, marks: int) -> tuple[Matrix, Matrix]:
    freedom = PRIOR_STRENGTH + marks
    weights = softmax(-0.5 * (log_volume + freedom * np.log(misfit)), axis=(0, 1))
    mean = (weights * means).sum((0, 1))
    variance = (weights * (spreads * misfit / freedom + (means - mean) ** 2)).sum((0, 1))
    return mean, np.sqrt(variance)
