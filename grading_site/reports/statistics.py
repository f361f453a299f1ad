"""Classical test statistics. docs/reports.md has the formulas. An undefined figure is None, never 0.

Scores are whole hundredths of a point, so that sums and ties are exact. A table of them has a row for each student
and a column for each question, with NaN where the student has no answer.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from grading_site.rounding import round_half_up

Scores = NDArray[np.float64]

GROUP_SHARE = 0.27
MAX_BANDS = 15


def band_width(maximum: int) -> int:
    """The narrowest of 0.5, 1, 2, 5, 10, 20, 50… points that covers the maximum in `MAX_BANDS` bands."""
    widths = (step * 10**power for power in count(1) for step in (5, 10, 20))
    return next(width for width in widths if width * MAX_BANDS >= maximum)


def band_counts(totals: Scores, maximum: int) -> list[int]:
    """How many totals fall in each band. Only the last band holds its upper end."""
    width = band_width(maximum)
    last = max(maximum - 1, 0) // width
    return np.bincount(np.minimum(totals // width, last).astype(int), minlength=last + 1).tolist()


def upper_lower_differences(table: Scores, totals: Scores | None = None) -> list[float | None]:
    """For each column, the mean of the top 27% of students by total, less that of the bottom 27%.

    The totals are the rows' sums unless they are given.
    """
    totals = np.nansum(table, axis=1) if totals is None else totals
    if len(np.unique(totals)) < 2:
        return [None] * table.shape[1]
    lowest, highest = _lower_group_weights(totals), _lower_group_weights(-totals)
    means = ((_weighted_mean(scores, highest), _weighted_mean(scores, lowest)) for scores in table.T)
    return [None if high is None or low is None else high - low for high, low in means]


def cronbach_alpha(table: Scores) -> float | None:
    """Each column is an item. Only the students who have a score for every item count."""
    whole = table[~np.isnan(table).any(axis=1)]
    questions, totals = table.shape[1], whole.sum(axis=1)
    if questions < 2 or len(np.unique(totals)) < 2:
        return None
    return float(questions / (questions - 1) * (1 - whole.var(axis=0).sum() / totals.var()))


def _lower_group_weights(totals: Scores) -> Scores:
    """How far each student belongs to the bottom group. Those tied at its edge share the places that are left."""
    _, level, tied = np.unique(totals, return_inverse=True, return_counts=True)
    places = max(1, int(round_half_up(GROUP_SHARE * len(totals), 0)))
    return np.clip((places - (tied.cumsum() - tied)) / tied, 0, 1)[level]


def _weighted_mean(scores: Scores, weights: Scores) -> float | None:
    given = ~np.isnan(scores)
    return float(np.average(scores[given], weights=weights[given])) if weights[given].any() else None
