"""The covariance between two answers' marks, for the Gaussian processes."""

from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from termsim_engine import tuning
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.profiles import Indices, Profiles

Matrix = NDArray[np.float64]
Float = TypeVar("Float", bound=np.floating)

BLENDS = np.array(tuning.BLENDS)
# A class of up to this many answers is compared once, as a whole, which is quicker than piece by piece.
_COMPARED_WHOLE = 500


class Kernel:
    """The last `precedents` answers are from earlier classes.

    This class's marks follow theirs plus a drift of its own. Each blend is tried with each size of drift, so a few
    marks that depart from the earlier standard are enough to overrule it.
    """

    def __init__(self, profiles: Profiles, shares: Matrix, precedents: int = 0) -> None:
        self._profiles = profiles
        self._is_current = np.arange(len(shares)) < len(shares) - precedents
        self._drifts = np.array(tuning.DRIFTS if precedents else (), np.float32)
        lenience = tuning.LENIENCE_VARIANCE if profiles.credits.size else tuning.LENIENCE_VARIANCE_WITHOUT_STANDARD
        self._trends = np.column_stack(
            [
                np.full(len(shares), lenience**0.5),
                tuning.RUBRIC_VARIANCE**0.5 * (shares - shares.mean()),
                tuning.LENGTH_VARIANCE**0.5 * _standardized(profiles.lengths),
                tuning.TYPICALITY_VARIANCE**0.5 * _standardized(profiles.typicality),
                tuning.UNMATCHED_VARIANCE**0.5 * profiles.estimated * (1 - shares),
                np.sqrt(tuning.SOURCE_VARIANCES) * profiles.toward_earlier(shares),
            ]
        ).astype(np.float32)

    def between(self, rows: Indices, columns: Indices, blends: Matrix = BLENDS) -> Vectors:
        """A matrix of covariances for each model: each blend, at each size of drift."""
        shared = self._blended(rows, columns, blends) + self._trends[rows] @ self._trends[columns].T
        return self._with_drift(shared, self._is_current[rows, None] & self._is_current[columns])

    def _with_drift(self, shared: NDArray[Float], current: NDArray[np.bool_]) -> NDArray[Float]:
        if not len(self._drifts):
            return shared
        return np.concatenate([shared + drift * current * shared for drift in self._drifts])

    def likeness(self, rows: Indices, columns: Indices) -> Matrix:
        """Covariances by the first blend, without the trends that unlike answers share."""
        return self._blended(rows, columns, BLENDS[:1])[0].astype(np.float64)

    def _blended(self, rows: Indices, columns: Indices, blends: Matrix) -> Vectors:
        if len(self._trends) <= _COMPARED_WHOLE:
            similarities = self._all_similarities[:, rows][:, :, columns]
        else:
            similarities = self._similarities(rows, columns)
        return np.tensordot(blends.astype(np.float32), similarities, 1)

    @cached_property
    def _all_similarities(self) -> Vectors:
        everyone = np.arange(len(self._trends))
        return self._similarities(everyone, everyone)

    def _similarities(self, rows: Indices, columns: Indices) -> Vectors:
        meaning = self._profiles.meaning(rows, columns)
        return np.stack(
            [
                np.exp(-self._profiles.characters.gap(rows, columns) / tuning.CHARACTER_REACH),
                self._profiles.runs.overlap(rows, columns),
                meaning * (1 + meaning),
                np.exp(-self._profiles.credit_gap(rows, columns) / tuning.CREDIT_REACH),
            ]
        )

    def likeliest(self, rows: Indices, columns: Indices) -> Matrix:
        """Covariances by the first model alone."""
        return self.between(rows, columns, BLENDS[:1])[0].astype(np.float64)

    def variances(self, rows: Indices) -> Matrix:
        """The diagonals of `between(rows, rows)`."""
        ones, meaning = np.ones(len(rows)), (self._profiles.vectors[rows] ** 2).sum(1)
        shared = BLENDS @ [ones, self._profiles.runs.sizes[rows], 2 * meaning, ones] + (self._trends[rows] ** 2).sum(1)
        return self._with_drift(shared, self._is_current[rows])


def _standardized(values: NDArray[np.floating]) -> Matrix:
    return np.clip((values - values.mean()) / (values.std() + 1e-3), -3, 3).astype(np.float64)
