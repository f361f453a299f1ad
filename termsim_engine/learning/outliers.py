"""Marks that may be slips, which are not learnt from until the teacher confirms them or other marks agree."""

import numpy as np

from termsim_engine import tuning
from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.process import Mask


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
    if has_standard:
        allowed = np.minimum(tuning.OUTLYING_DEVIATIONS * deviations, tuning.ALWAYS_OUTLYING)
    else:
        allowed = tuning.OUTLYING_DEVIATIONS_WITHOUT_STANDARD * deviations
    far = np.abs(residuals) > np.where(appeals, tuning.LARGE_ERROR, np.maximum(tuning.OUTLYING, allowed))
    against = np.abs(gaps) > tuning.LARGE_ERROR if has_standard else others >= tuning.MARKS_TO_JUDGE_BY
    return known & far & against & ~confirmed & ~_supported(covariances, gaps)


def _residuals(covariances: Matrix, gaps: Matrix, known: Mask) -> tuple[Matrix, Matrix]:
    """Each mark's distance from its prediction by the other marks known in that row, and the prediction's deviation."""
    inverse = np.linalg.inv(covariances + tuning.NOISES[0] * np.eye(len(gaps)))
    weights, diagonal = inverse @ gaps, inverse.diagonal()
    misfits = tuning.PRIOR_STRENGTH * tuning.PRIOR_VARIANCE + weights @ gaps - np.r_[weights**2 / diagonal, 0][:, None]
    # Forgetting one mark is a rank-one update of the inverse.
    row_weights = np.vstack([weights - inverse * (weights / diagonal)[:, None], weights]) * known
    precisions = np.where(known, np.vstack([diagonal - inverse**2 / diagonal[:, None], diagonal]), 1)
    scales = (misfits - row_weights**2 / precisions) / (tuning.PRIOR_STRENGTH + known.sum(1, keepdims=True) - 1)
    return row_weights / precisions, np.sqrt(scales / precisions)


def _supported(covariances: Matrix, gaps: Matrix) -> Mask:
    count = len(gaps)
    distances = covariances.diagonal() - 2 * covariances
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argsort(1, kind="stable")[:, : min(tuning.WITNESSES + 1, count - 1)]
    known = nearest != np.arange(count + 1)[:, None, None]
    agrees = np.abs(gaps[nearest] - gaps[:, None]) < tuning.LARGE_ERROR
    return (agrees & known & (known.cumsum(2) <= tuning.WITNESSES)).any(2)
