"""Logistic regression from a rubric clause's features to the share of it that an answer earns.

There are two logistic curves. In a list of names (线粒体、叶绿体) a near miss is a wrong answer, while a statement
may be put in quite other words. Their coefficients, in `credit.json`, are written by `benchmarks/fit_credit.py`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from termsim_engine import tuning

CURVES = ("statement", "name")


class Measures(NamedTuple):
    sure: float  # the share of the part's terms found as they are, or as sure synonyms
    replaced: float  # the share whose place another word has taken
    meaning: float  # the encoder's likeness to the best span still free, less what the question gives away
    behind: float  # how much better that span suits another point
    gist: float  # the same likeness, of the whole answer to the whole standard answer
    on_question: float  # the whole answer's likeness to the question
    spare: float  # how much the student wrote that no other point has used
    spare_on_topic: float  # the same, as far as the answer is on the topic
    bias: float
    is_name: float  # how far the curve for names applies
    on_topic: float  # the strongest sign, of any kind, that the answer is about this

    @property
    def is_on_topic(self) -> bool:
        return self.on_topic > tuning.OFF_TOPIC

    @property
    def leaves_room(self) -> bool:
        """Whether there are words that could be saying this part in a way that the measures miss."""
        return self.spare > 0 and self.is_on_topic and self.is_name < 1


FITTED = Measures._fields[:-2]


@cache
def fitted() -> NDArray[np.float64]:
    named = json.loads((files(__package__) / "credit.json").read_text(encoding="utf-8"))
    return np.array([[named[curve][name] for name in FITTED] for curve in CURVES])


def credits(measures: ArrayLike, coefficients: NDArray[np.float64]) -> NDArray[np.float64]:
    """A credit from 0 to 1 for each row of measures."""
    rows = np.reshape(measures, (-1, len(Measures._fields)))
    values, is_name, on_topic = rows[:, :-2], rows[:, -2], rows[:, -1]
    curve = 1 / (1 + np.exp(-(is_name * (values @ coefficients[1]) + (1 - is_name) * (values @ coefficients[0]))))
    gate = np.clip((on_topic - tuning.OFF_TOPIC) / (tuning.ON_TOPIC - tuning.OFF_TOPIC), 0, 1)
    return gate * np.clip((curve - tuning.CREDIT_MARGIN) / (1 - 2 * tuning.CREDIT_MARGIN), 0, 1)
