"""The covariance between two answers' marks, for the Gaussian processes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from termsim_engine import tuning
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.profiles import Indices, Profiles

Matrix = NDArray[np.float64]

BLENDS = np.array(tuning.BLENDS)
# A class of up to this many answers is compared once, as a whole, which is quicker than piece by piece.
_COMPARED_WHOLE = 500


class Kernel:
    def __init__(self, profiles: Profiles, shares: Matrix) -> None:
        self._profiles = profiles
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
        """A matrix of covariances for each blend."""
        return self._blended(rows, columns, blends) + self._trends[rows] @ self._trends[columns].T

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
        """Covariances by the first blend alone."""
        return self.between(rows, columns, BLENDS[:1])[0].astype(np.float64)

    def variances(self, rows: Indices) -> Matrix:
        """The diagonals of `between(rows, rows)`."""
        ones, meaning = np.ones(len(rows)), (self._profiles.vectors[rows] ** 2).sum(1)
        return BLENDS @ [ones, self._profiles.runs.sizes[rows], 2 * meaning, ones] + (self._trends[rows] ** 2).sum(1)


def _standardized(values: NDArray[np.floating]) -> Matrix:
    return np.clip((values - values.mean()) / (values.std() + 1e-3), -3, 3).astype(np.float64)
