"""Marks that may be slips, which are not learnt from until the teacher confirms them or other marks agree."""

import numpy as np

from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.process import NOISES, PRIOR_STRENGTH, PRIOR_VARIANCE, Mask
from termsim_engine.learning.second_look import FAR, MARKS_TO_JUDGE_BY

# An outlier is this share of the maximum, and this many standard deviations, from what the other marks suggest.
OUTLYING, OUTLYING_DEVIATIONS = 0.5 - 1e-9, 2.5
# With no rubric to speak against a mark, it has to be further out.
OUTLYING_DEVIATIONS_WITHOUT_STANDARD = 3.5
# A mark is supported if one of this many nearest marked answers departs from the rubric by about as much.
WITNESSES = 3


def outlying(covariances: Matrix, gaps: Matrix, *, confirmed: Mask, appeals: Mask, has_standard: bool) -> Mask:
    """Row `j` says which marks are outliers when mark `j` is unknown, and a last row when all are known.

    `gaps` are the marks less the rubric's grades. An appeal decides one student's case, so it is an outlier
    whenever it is far out, however unsure the grade was.
    """
    count = len(gaps)
    if not count:
        return np.zeros((1, 0), bool)
    known = ~np.eye(count + 1, count, dtype=bool)
    others = known.sum(1, keepdims=True) - 1
    residuals, deviations = _residuals(covariances, gaps, known)
    allowed = (OUTLYING_DEVIATIONS if has_standard else OUTLYING_DEVIATIONS_WITHOUT_STANDARD) * deviations
    far = np.abs(residuals) > np.where(appeals, FAR, np.maximum(OUTLYING, allowed))
    against = np.abs(gaps) > FAR if has_standard else others >= MARKS_TO_JUDGE_BY
    return known & far & against & ~confirmed & ~_supported(covariances, gaps)


def _residuals(covariances: Matrix, gaps: Matrix, known: Mask) -> tuple[Matrix, Matrix]:
    """Each mark's distance from its prediction by the other marks known in that row, and the prediction's deviation."""
    inverse = np.linalg.inv(covariances + NOISES[0] * np.eye(len(gaps)))
    weights, diagonal = inverse @ gaps, inverse.diagonal()
    misfits = PRIOR_STRENGTH * PRIOR_VARIANCE + weights @ gaps - np.r_[weights**2 / diagonal, 0][:, None]
    # Forgetting one mark is a rank-one update of the inverse.
    row_weights = np.vstack([weights - inverse * (weights / diagonal)[:, None], weights]) * known
    precisions = np.where(known, np.vstack([diagonal - inverse**2 / diagonal[:, None], diagonal]), 1)
    scales = (misfits - row_weights**2 / precisions) / (PRIOR_STRENGTH + known.sum(1, keepdims=True) - 1)
    return row_weights / precisions, np.sqrt(scales / precisions)


def _supported(covariances: Matrix, gaps: Matrix) -> Mask:
    count = len(gaps)
    distances = covariances.diagonal() - 2 * covariances
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argsort(1, kind="stable")[:, : min(WITNESSES + 1, count - 1)]
    known = nearest != np.arange(count + 1)[:, None, None]
    agrees = np.abs(gaps[nearest] - gaps[:, None]) < FAR
    return (agrees & known & (known.cumsum(2) <= WITNESSES)).any(2)
