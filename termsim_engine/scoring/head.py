"""Logistic regression from the inference model's reading of a clause, and the words' measures of it, to a judgement.

Its coefficients, in `head.json`, are written by `benchmarks/fit_head.py`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]

OUTPUTS = ("stated", "contradicted")
# A clause earns nothing up to the first chance of being stated, and all from the second.
ABSENT, STATED = 0.15, 0.7
CONTRADICTED = 0.8


class Signals(NamedTuple):
    """What the head weighs besides the hidden state. `credit.Measures` explains the first seven."""

    sure: float
    meaning: float
    behind: float
    gist: float
    on_question: float
    spare_on_topic: float
    is_name: float
    by_words: float  # the clause's credit by words alone
    fit: float  # how well greedy matching placed its terms
    changed: float  # the answer recites it with one term changed
    lacks_value: float  # it holds a value that the answer does not give
    given: float  # the share of its terms that the question gives away
    size: float  # its number of words, as a logarithm
    rivals: float  # how many clauses of other points want the same span, as a logarithm
    entailment_logit: float  # the model's own logits, less that for neutral
    contradiction_logit: float
    entailed: float  # the model's own chance of entailment
    name_entailed: float  # the same, as far as the clause is a name in a list
    point_entailed: float  # that chance, and the credit by words, over the clause's point
    point_by_words: float
    answer_entailed: float  # and over the whole standard answer
    answer_by_words: float
    answer_contradicted: float  # the share of the standard answer that the rules found contradicted


def inputs(signals: Signals, state: NDArray[np.float32], *, english: bool) -> Array:
    """A bias and the signals, then both again for a clause in English, then the hidden state."""
    row = np.array([1, *signals], float)
    return np.concatenate([row, row * english, state])


def chances(rows: Array, coefficients: Array) -> Array:
    """A column for each of OUTPUTS."""
    return expit(rows @ coefficients.T)


def credit_for(stated: Array) -> Array:
    return np.clip((stated - ABSENT) / (STATED - ABSENT), 0, 1)


@cache
def fitted() -> Array:
    named = json.loads((files(__package__) / "head.json").read_text(encoding="utf-8"))
    return np.array([named[output] for output in OUTPUTS])
