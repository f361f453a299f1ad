"""Active learning: ask first for the uncertain answer whose mark would most reduce the class's variance."""

import numpy as np

from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.process import NOISES
from termsim_engine.scoring.profiles import Indices

_POOL = 500
_PLANNED = 100


def asking_order(kernel: Kernel, marked: Indices, unmarked: Indices, copies: Matrix, openness: Matrix) -> Indices:
    """`unmarked`, the most useful first. `openness` is each answer's chance of deserving neither all nor nothing.

    The first picks are planned on a sample, each as if those before it were marked. The rest follow by openness.
    """
    pool = unmarked[:_POOL]
    covariance = kernel.likeliest(pool, pool)
    if len(marked) and len(pool):
        across = kernel.likeliest(marked, pool)
        known = kernel.likeliest(marked, marked) + NOISES[0] * np.eye(len(marked))
        covariance -= across.T @ np.linalg.solve(known, across)
    covariance = covariance.astype(np.float32)
    worth, sizes = openness[pool] ** 2 + 1e-4, copies[pool].astype(np.float32)
    picks: list[int] = []
    for _ in range(min(_PLANNED, len(pool))):
        gains = worth * (sizes @ covariance**2) / (covariance.diagonal() + NOISES[0])
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        covariance -= np.outer(covariance[pick], covariance[pick] / (covariance[pick, pick] + NOISES[0]))
    rest = np.setdiff1d(unmarked, pool[picks])
    return np.concatenate([pool[picks], rest[np.argsort(-(copies * openness)[rest], kind="stable")]])
