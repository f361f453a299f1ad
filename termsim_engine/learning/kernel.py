"""How far one answer's mark tells of another's."""

import numpy as np
from numpy.typing import NDArray

from termsim_engine.scoring.profiles import Indices, Profiles

Matrix = NDArray[np.float64]

# Each row is one guess at what this teacher goes by: wording, meaning, or the parts of the rubric earned.
BLENDS = np.array([[0.5, 0.3, 0.2], [0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.25, 0.15, 0.6]])
LENIENCE = 0.5
SLOPE = 3.0
TRAITS = 0.05
CREDIT_REACH = 0.15
MEANING_REACH = 1.0


class Kernel:
    """A blend of likenesses, plus trends: the teacher's lenience, trust in the rubric, and taste for length."""

    def __init__(self, profiles: Profiles, shares: Matrix) -> None:
        self._profiles = profiles
        typicality = profiles.grams @ np.asarray(profiles.grams.mean(axis=0))
        self.traits = np.column_stack([_standardized(profiles.lengths), _standardized(typicality)])
        self._trends = np.column_stack(
            [np.full(len(shares), LENIENCE**0.5), SLOPE**0.5 * (shares - shares.mean()), TRAITS**0.5 * self.traits]
        )

    def between(self, rows: Indices, columns: Indices) -> Matrix:
        """A matrix of covariances for each blend."""
        likenesses = [
            self._profiles.wording(rows, columns),
            np.exp((self._profiles.meaning(rows, columns) - 1) / MEANING_REACH),
            np.exp(-self._profiles.credit_gap(rows, columns) / CREDIT_REACH),
        ]
        return np.tensordot(BLENDS, likenesses, 1) + self._trends[rows] @ self._trends[columns].T

    def variance(self, rows: Indices) -> Matrix:
        return 1 + (self._trends[rows] ** 2).sum(1)


def _standardized(values: NDArray[np.floating]) -> Matrix:
    return np.clip((values - values.mean()) / (values.std() + 1e-3), -3, 3).astype(np.float64)
