"""Classical test statistics. docs/reports.md has the formulas. An undefined figure is None, never 0.

Scores are whole hundredths of a point, so that sums and ties are exact. A table of them has a row for each student
and a column for each question, with NaN where the student has no answer.
"""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

OUTER_SHARE = 0.27
BANDS = 10


def band_counts(totals: Scores, maximum: int) -> list[int]:
    """How many totals fall in each tenth of the maximum. Only the last band holds its upper end."""
    bands = np.minimum(totals * BANDS // max(maximum, 1), BANDS - 1)
    return np.bincount(bands.astype(int), minlength=BANDS).tolist()


def score_gaps(table: Scores) -> list[float | None]:
    """For each question, the mean score of the top 27% of students by total, less that of the bottom 27%."""
    totals = np.nansum(table, axis=1)
    if len(np.unique(totals)) < 2:
        return [None] * table.shape[1]
    lowest, highest = _lowest(totals), _lowest(-totals)
    means = ((_weighted_mean(scores, highest), _weighted_mean(scores, lowest)) for scores in table.T)
    return [None if high is None or low is None else high - low for high, low in means]


def cronbach_alpha(table: Scores) -> float | None:
    """Over the students who have an answer to every question."""
    whole = table[~np.isnan(table).any(axis=1)]
    questions, totals = table.shape[1], whole.sum(axis=1)
    if questions < 2 or len(np.unique(totals)) < 2:
        return None
    return float(questions / (questions - 1) * (1 - whole.var(axis=0).sum() / totals.var()))


def _lowest(totals: Scores) -> Scores:
    """How far each student belongs to the bottom group. Those tied at its edge share the places that are left."""
    _, level, tied = np.unique(totals, return_inverse=True, return_counts=True)
    places = max(1, round(OUTER_SHARE * len(totals)))
    return np.clip((places - (tied.cumsum() - tied)) / tied, 0, 1)[level]


def _weighted_mean(scores: Scores, weights: Scores) -> float | None:
    given = ~np.isnan(scores)
    return float(np.average(scores[given], weights=weights[given])) if weights[given].any() else None
