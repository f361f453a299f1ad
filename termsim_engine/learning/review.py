"""How likely a learnt grade is to be far from the mark that the teacher would give.

The coefficients in `review.json` are written by `benchmarks/fit_review.py`.
"""

import json
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit, ndtr, softmax

from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.scoring.profiles import Indices

LARGE_ERROR = 0.3 - 1e-9
# Above this chance of a large error, a grade goes to review.
RISKY = 0.09
SIGNS = (
    "bias",
    "tails",  # the chance by the forecast alone, as a logarithm
    "deviation",
    "grade",
    "neighbours_differ",  # how often like answers were marked far from this grade
    "neighbours_missed",  # how far out the grader was on like answers
    "peers_differ",  # the same two, of answers with about the same grade
    "peers_missed",
)
_NEIGHBOURHOOD = 1 / 3
_PEER_REACH = 0.1
_ROWS_AT_ONCE = 1000


def signs(kernel: Kernel, means: Matrix, deviations: Matrix, grades: Matrix, marked: Indices, given: Matrix) -> Matrix:
    """A row of `SIGNS` for each answer. `grades` are the `means` as rounded; there must be two marks or more."""
    below = ndtr((grades - LARGE_ERROR - means) / deviations) * (grades > LARGE_ERROR)
    above = ndtr((means - grades - LARGE_ERROR) / deviations) * (grades < 1 - LARGE_ERROR)
    batches = np.array_split(np.arange(len(means)), -(-len(means) // _ROWS_AT_ONCE))
    local = np.vstack([_among_the_marked(kernel, rows, grades, marked, given) for rows in batches])
    return np.column_stack([np.ones(len(means)), np.log(below + above + 1e-3), np.log(deviations), grades, local])


def risks(rows: Matrix) -> Matrix:
    return expit(rows @ _fitted())


def _among_the_marked(kernel: Kernel, rows: Indices, grades: Matrix, marked: Indices, given: Matrix) -> Matrix:
    itself = np.where(rows[:, None] == marked, -np.inf, 0)
    distances = kernel.variances(marked)[0] - 2 * kernel.likeliest(rows, marked)
    neighbours = softmax(itself - distances / _NEIGHBOURHOOD, axis=1)
    peers = softmax(itself - np.abs(grades[rows, None] - grades[marked]) / _PEER_REACH, axis=1)
    differ, missed = np.abs(grades[rows, None] - given) > LARGE_ERROR, np.abs(grades[marked] - given)
    return np.column_stack([(weights * sign).sum(1) for weights in (neighbours, peers) for sign in (differ, missed)])


@cache
def _fitted() -> Matrix:
    named = json.loads((files(__package__) / "review.json").read_text(encoding="utf-8"))
    return np.array([named[name] for name in SIGNS])
