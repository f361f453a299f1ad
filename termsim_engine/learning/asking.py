"""Which answer to mark next: the one whose mark would most reduce the uncertainty of the whole class."""

import numpy as np

from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.process import NOISES
from termsim_engine.scoring.profiles import Indices

_POOL = 500
_PLANNED = 100


def asking_order(kernel: Kernel, marked: Indices, unmarked: Indices, stakes: Matrix) -> Indices:
    """`unmarked`, the most useful first. `stakes` says how much each answer's uncertainty matters.

    The first picks are planned on a sample, each as if the ones before it were marked. The rest follow by their stakes.
    """
    pool = unmarked[:_POOL]
    covariance = kernel.between(pool, pool)[0]
    if len(marked) and len(pool):
        across = kernel.between(marked, pool)[0]
        known = kernel.between(marked, marked)[0] + NOISES[0] * np.eye(len(marked))
        covariance -= across.T @ np.linalg.solve(known, across)
    picks: list[int] = []
    for _ in range(min(_PLANNED, len(pool))):
        gains = np.einsum("i,ij,ij->j", stakes[pool], covariance, covariance) / (covariance.diagonal() + NOISES[0])
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        covariance -= np.outer(covariance[pick], covariance[pick] / (covariance[pick, pick] + NOISES[0]))
    rest = np.setdiff1d(unmarked, pool[picks])
    return np.concatenate([pool[picks], rest[np.argsort(-stakes[rest], kind="stable")]])
