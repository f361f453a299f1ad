"""Gaussian processes on the gap between mark and grade, averaged by how well each explains the marks.

The size of the gaps is integrated out, and a marked answer is left out of the weights as well as the fit, both in
closed form. So nothing that is said of an answer has seen its own mark.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from termsim_engine import tuning
from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.profiles import Indices

Mask = NDArray[np.bool_]

_ROWS_AT_ONCE = 1000
_MOVERS = 3
_NEIGHBOURS = 16


class Posterior(NamedTuple):
    """For each answer, the expected gap and its standard deviation, and which marked answers bear on it.

    `movers` are the answers that pull most, or -1. `neighbours` are places among the marks, at `distances`.
    """

    gaps: Matrix
    deviations: Matrix
    movers: Indices
    neighbours: Indices
    distances: Matrix


def posterior(kernel: Kernel, count: int, marked: Indices, gaps: Matrix, learnt: Mask) -> Posterior:
    """Row `j` of `learnt` says which marks the `j`th marked answer learns from, and its last row those for the rest.

    A mark that is not learnt from moves no gap. It still bears on the deviations and is among the neighbours,
    because if it is no slip, the grades near it are wrong.
    """
    if not len(marked):
        deviations = np.sqrt(tuning.PRIOR_VARIANCE * (kernel.variances(np.arange(count))[0] + tuning.NOISES[0]))
        nobody = np.zeros((count, 0), np.intp)
        return Posterior(np.zeros(count), deviations, nobody, nobody, np.zeros((count, 0)))
    ensemble, kept = _Ensemble(kernel, marked, gaps), learnt[-1]
    found = ensemble.everyone(count)
    if not kept.any():
        found = found._replace(gaps=np.zeros(count), movers=np.zeros((count, 0), np.intp))
    elif not kept.all():
        without = _Ensemble(kernel, marked[kept], gaps[kept]).everyone(count)
        found = found._replace(gaps=without.gaps, movers=without.movers)
    # These marks decide whether some other is an outlier, so their own answers learn from another set.
    for at in np.flatnonzero((learnt[:-1] != (kept & ~np.eye(len(kept), dtype=bool))).any(1)).tolist():
        found.gaps[marked[at]] = ensemble.held_out_with(at, ~learnt[at])
    return found


class _Ensemble:
    """Arrays run over the kernel's models, then noise levels, then answers."""

    def __init__(self, kernel: Kernel, marked: Indices, gaps: Matrix) -> None:
        self._kernel, self._marked, self._gaps = kernel, marked, gaps
        self._covariances = kernel.between(marked, marked)
        values, self._basis = np.linalg.eigh(self._covariances.astype(np.float64))
        self._noises = np.array(tuning.NOISES)[:, None]
        self._precisions = 1 / (np.maximum(values, 0)[:, None] + self._noises)
        self._dual_weights = (self._precisions * (gaps @ self._basis)[:, None]) @ self._basis.mT
        self._misfit = tuning.PRIOR_STRENGTH * tuning.PRIOR_VARIANCE + (self._dual_weights @ gaps)[..., None]
        self._log_volume = -np.log(self._precisions).sum(-1, keepdims=True)
        # The first model explains the moves: its weights, unlike the average's, depend on no mark.
        self._inverse = ((self._basis[0] * self._precisions[0, 0]) @ self._basis[0].T).astype(np.float32)
        self._quick_basis = self._basis.astype(np.float32)

    def everyone(self, count: int) -> Posterior:
        others = np.setdiff1d(np.arange(count), self._marked)
        batches = (others[start : start + _ROWS_AT_ONCE] for start in range(0, len(others), _ROWS_AT_ONCE))
        pieces = [self.held_out(), *map(self.predict, batches)]
        in_order = np.concatenate([self._marked, others]).argsort()
        return Posterior(*(np.concatenate(field)[in_order] for field in zip(*pieces, strict=True)))

    def predict(self, rows: Indices) -> Posterior:
        covariances = self._kernel.between(rows, self._marked)
        explained = self._precisions.astype(np.float32) @ ((covariances @ self._quick_basis) ** 2).mT
        spreads = np.maximum(self._kernel.variances(rows)[:, None] - explained, 0) + self._noises
        means = self._dual_weights.astype(np.float32) @ covariances.mT
        mean, deviation = _average(means, spreads, self._misfit, self._log_volume, len(self._marked))
        return Posterior(
            mean, deviation, self._movers(covariances[0] @ self._inverse, mean), *self._nearest(covariances[0])
        )

    def held_out(self) -> Posterior:
        diagonal = self._precisions @ (self._basis**2).mT
        mean, deviation = _average(
            self._gaps - self._dual_weights / diagonal,
            1 / diagonal,
            self._misfit - self._dual_weights**2 / diagonal,
            self._log_volume + np.log(diagonal),
            len(self._marked) - 1,
        )
        weights, covariances = -self._inverse / self._inverse.diagonal()[:, None], self._covariances[0].copy()
        np.fill_diagonal(weights, 0)
        np.fill_diagonal(covariances, -np.inf)
        return Posterior(mean, deviation, self._movers(weights, mean), *self._nearest(covariances))

    def held_out_with(self, at: int, unknown: Mask) -> float:
        """The gap of one marked answer, without any of the `unknown` marks, which include its own."""
        basis, own = self._basis[:, None, unknown], unknown[:at].sum()
        precision = (basis * self._precisions[:, :, None]) @ basis.mT
        covariance, weights = np.linalg.inv(precision), self._dual_weights[..., unknown, None]
        residuals = covariance @ weights
        mean, _ = _average(
            self._gaps[at] - residuals[:, :, own],
            covariance[:, :, own, own, None],
            self._misfit - (weights * residuals).sum(2),
            self._log_volume + np.linalg.slogdet(precision).logabsdet[..., None],
            len(self._marked) - unknown.sum(),
        )
        return float(mean[0])

    def _movers(self, weights: Vectors, mean: Matrix) -> Indices:
        """The like answers whose marks pull hardest in the direction that the grade moved."""
        pulls = np.maximum(weights, 0) * np.outer(np.sign(mean), self._gaps)
        movers = np.full((len(mean), _MOVERS), -1)
        rows = np.arange(len(mean))
        least = np.maximum(0.2 * pulls.max(1), 1e-6)
        for rank in range(_MOVERS):
            strongest = pulls.argmax(1)
            movers[:, rank] = np.where(pulls[rows, strongest] >= least, self._marked[strongest], -1)
            pulls[rows, strongest] = 0
        return movers

    def _nearest(self, covariances: Vectors) -> tuple[Indices, Matrix]:
        """Squared distances are given less the answer's own variance, which is the same to every neighbour."""
        distances = self._covariances[0].diagonal() - 2 * covariances
        count = min(_NEIGHBOURS, len(self._marked))
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        return nearest, np.take_along_axis(distances, nearest, 1).astype(np.float64)


def _average(means: Matrix, spreads: Matrix, misfit: Matrix, log_volume: Matrix, marks: int) -> tuple[Matrix, Matrix]:
    freedom = tuning.PRIOR_STRENGTH + marks
    weights = softmax(-0.5 * (log_volume + freedom * np.log(misfit)), axis=(0, 1))
    mean = (weights * means).sum((0, 1))
    variance = (weights * (spreads * misfit / freedom + (means - mean) ** 2)).sum((0, 1))
    return mean, np.sqrt(variance)
