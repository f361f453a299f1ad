"""How likely a grade is to be far from the mark that the teacher would give: one model, with marks or without.

The coefficients in `review.json` are written by `benchmarks/fit_review.py`.
"""

import json
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit, ndtr

from termsim_engine import tuning
from termsim_engine.learning.kernel import Matrix
from termsim_engine.learning.process import Mask, Posterior
from termsim_engine.scoring.head import spread
from termsim_engine.scoring.profiles import Indices, Profiles

_FAR_AWAY = 1e3


def risk_features(
    profiles: Profiles, expected: Posterior, means: Matrix, grades: Matrix, marked: Indices, given: Matrix
) -> dict[str, Matrix]:
    """A column for each coefficient. `grades` are the `means` as rounded. No answer's own mark is looked at.

    Signs in the assessment count while there are few marks, and signs in the marks take over from them.
    """
    own = np.arange(len(means))[:, None] == marked
    taught = share_taught(len(marked) - own.sum(1))
    by_words_alone = np.array([each.by_words is None for each in profiles.features])
    of_assessment = {
        "indecision": np.array([each.indecision for each in profiles.features]),
        "middling": spread(grades),
        "disagreement": np.abs(profiles.toward_earlier(grades)).max(1),
        "estimated": profiles.estimated,
        "estimated_by_words": profiles.estimated * by_words_alone,
    }
    below = ndtr((grades - tuning.LARGE_ERROR - means) / expected.deviations) * (grades > tuning.LARGE_ERROR)
    above = ndtr((means - grades - tuning.LARGE_ERROR) / expected.deviations) * (grades < 1 - tuning.LARGE_ERROR)
    differs = np.abs(grades[:, None] - given) > tuning.LARGE_ERROR
    nearest = expected.distances.min(1, keepdims=True, initial=_FAR_AWAY)
    neighbours = np.exp((nearest - expected.distances) / tuning.NEIGHBOUR_REACH)
    neighbours /= np.maximum(neighbours.sum(1, keepdims=True), 1)
    peers = np.exp(-np.abs(grades[:, None] - grades[marked]) / tuning.PEER_REACH) * ~own
    peers /= peers.sum(1, keepdims=True) + 1
    of_marks = {
        "taught": np.ones(len(means)),
        "tails": np.log(below + above + 1e-3),  # the chance by the posterior alone
        "deviation": np.log(expected.deviations),
        "grade": grades,
        # How often like answers were marked far from this grade.
        "neighbours_differ": (neighbours * np.take_along_axis(differs, expected.neighbours, 1)).sum(1),
        # The same of answers with about the same grade, and how far out the grader was on those.
        "peers_differ": (peers * differs).sum(1),
        "peers_missed": peers @ np.abs(grades[marked] - given),
    }
    return (
        {"bias": np.ones(len(means))}
        | {name: values * (1 - taught) for name, values in of_assessment.items()}
        | {name: values * taught for name, values in of_marks.items()}
    )


def share_taught(marks: Indices) -> Matrix:
    return marks / (marks + tuning.HALF_TAUGHT)


def is_risky(chances: Matrix, taught: Matrix) -> Mask:
    """At first much of the risk is the teacher's unknown lenience, which any few marks remove, so more is allowed."""
    return chances > np.interp(taught, (0, tuning.WELL_TAUGHT), tuning.RISKY)


def risks(features: dict[str, Matrix]) -> Matrix:
    return expit(sum(coefficient * features[name] for name, coefficient in _fitted().items()))


@cache
def _fitted() -> dict[str, float]:
    return json.loads((files(__package__) / "review.json").read_text(encoding="utf-8"))
