"""How likely a learnt grade is to be far from the mark that the teacher would give.

The coefficients in `review.json` are written by `benchmarks/fit_review.py`.
"""

import json
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit, ndtr, softmax

from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.process import Posterior
from termsim_engine.scoring.profiles import Indices

LARGE_ERROR = 0.3 - 1e-9
# Above this chance of a large error, a grade goes to review.
RISKY = 0.105
RISK_FEATURES = (
    "bias",
    "tails",  # the chance by the posterior alone, as a logarithm
    "deviation",
    "grade",
    "neighbours_differ",  # how often like answers were marked far from this grade
    "neighbours_missed",  # how far out the grader was on like answers
    "peers_differ",  # the same two, of answers with about the same grade
    "peers_missed",
)
_NEIGHBOURHOOD = 1 / 3
_PEER_REACH = 0.1


def risk_features(expected: Posterior, means: Matrix, grades: Matrix, marked: Indices, given: Matrix) -> Matrix:
    """A row of `RISK_FEATURES` for each answer. `grades` are the `means` as rounded; it needs two marks or more."""
    below = ndtr((grades - LARGE_ERROR - means) / expected.deviations) * (grades > LARGE_ERROR)
    above = ndtr((means - grades - LARGE_ERROR) / expected.deviations) * (grades < 1 - LARGE_ERROR)
    missed = np.abs(grades[marked] - given)
    neighbours = softmax(-expected.distances / _NEIGHBOURHOOD, axis=1)
    levels, level_of = np.unique(grades, return_inverse=True)
    peers = softmax(-np.abs(levels[:, None] - grades[marked]) / _PEER_REACH, axis=1)
    return np.column_stack(
        [
            np.ones(len(means)),
            np.log(below + above + 1e-3),
            np.log(expected.deviations),
            grades,
            (neighbours * (np.abs(grades[:, None] - given[expected.neighbours]) > LARGE_ERROR)).sum(1),
            (neighbours * missed[expected.neighbours]).sum(1),
            (peers * (np.abs(levels[:, None] - given) > LARGE_ERROR)).sum(1)[level_of],
            (peers @ missed)[level_of],
        ]
    )


def risks(rows: Matrix) -> Matrix:
    return expit(rows @ _fitted())


@cache
def _fitted() -> Matrix:
    named = json.loads((files(__package__) / "review.json").read_text(encoding="utf-8"))
    return np.array([named[name] for name in RISK_FEATURES])
