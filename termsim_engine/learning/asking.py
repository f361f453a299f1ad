"""Active learning: ask first for the mark that would remove most squared error, its own answer's and the class's."""

import numpy as np

from termsim_engine import tuning
from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.process import Mask
from termsim_engine.scoring.profiles import Indices

_POOL = 500
_PLANNED = 100


def asking_order(
    kernel: Kernel, marked: Indices, unmarked: Indices, copies: Matrix, openness: Matrix, doubted: Mask
) -> Indices:
    """`unmarked`, the `doubted` first. `openness` is each answer's chance of deserving neither all nor nothing.

    The first picks are planned on a sample, each as if those before it were marked. The rest follow by openness.
    """
    pool = unmarked[:_POOL]
    covariance = kernel.likeliest(pool, pool)
    if len(marked) and len(pool):
        across = kernel.likeliest(marked, pool)
        known = kernel.likeliest(marked, marked) + tuning.NOISES[0] * np.eye(len(marked))
        covariance -= across.T @ np.linalg.solve(known, across)
    covariance = covariance.astype(np.float32)
    worth, sizes = openness[pool] ** 2 + 1e-4, copies[pool].astype(np.float32)
    waiting, picks = np.ones(len(pool), bool), []
    for _ in range(min(_PLANNED, len(pool))):
        gains = worth * (sizes @ covariance**2) / (covariance.diagonal() + tuning.NOISES[0])
        first = waiting & doubted[pool]
        picks.append(pick := int(np.where(first if first.any() else waiting, gains, -1).argmax()))
        waiting[pick] = False
        covariance -= np.outer(covariance[pick], covariance[pick] / (covariance[pick, pick] + tuning.NOISES[0]))
    rest = np.setdiff1d(unmarked, pool[picks])
    order = np.concatenate([pool[picks], rest[np.argsort(-copies[rest] * openness[rest], kind="stable")]])
    return order[np.argsort(~doubted[order], kind="stable")]
