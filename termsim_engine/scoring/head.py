"""Logistic regression from the inference model's reading of a clause, and the words' measures of it, to a judgement.

Its coefficients, in `head.json`, are written by `benchmarks/fit_head.py`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from termsim_engine import tuning

Array = NDArray[np.float64]
Share = TypeVar("Share", float, Array)

OUTPUTS = ("stated", "contradicted")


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
    answer_by_words: float  # the credit by words over the whole standard answer
    answer_contradicted: float  # the share of the standard answer that the rules found contradicted


def inputs(signals: Signals, state: NDArray[np.float32], usual: NDArray[np.float32], *, english: bool) -> Array:
    """A bias and the signals, then both again for a clause in English, then the hidden state and the `usual` one.

    That is the mean over the answer's clauses, which tells whether it is an answer to this question at all.
    """
    row = np.array([1, *signals], float)
    return np.concatenate([row, row * english, state, usual])


def chances(rows: Array, coefficients: Array) -> Array:
    """A column for each of OUTPUTS."""
    return expit(rows @ coefficients.T)


def credits(rows: Array, stated: Array, answer_lengths: ArrayLike) -> Array:
    """What each row's clause earns, from 0 to 1, given its chance of being stated."""
    by_words, english = rows[:, 1 + Signals._fields.index("by_words")], rows[:, 1 + len(Signals._fields)]
    by_head = np.clip((stated - tuning.ABSENT) / (tuning.STATED - tuning.ABSENT), 0, 1)
    when_long = np.interp(np.asarray(answer_lengths), tuning.LONG_ANSWER, (0, tuning.WORDS_WHEN_LONG))
    when_long *= by_words > by_head
    return by_head + np.where(english, tuning.WORDS_IN_ENGLISH, when_long) * (by_words - by_head)


def spread(share: Share) -> Share:
    """1 at a half, falling to 0 at nothing and at all."""
    return 4 * share * (1 - share)


@cache
def fitted() -> Array:
    named = json.loads((files(__package__) / "head.json").read_text(encoding="utf-8"))
    return np.array([named[output] for output in OUTPUTS])
