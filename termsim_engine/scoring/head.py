"""Logistic regression from the inference model's reading of a clause, and the words' measures of it, to a judgement.

Its coefficients, in `head.json`, are written by `benchmarks/fit_head.py`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

Array = NDArray[np.float64]

OUTPUTS = ("stated", "contradicted")
# A clause earns nothing up to the first chance of being stated, and all from the second.
ABSENT, STATED = 0.3, 0.76
CONTRADICTED = 0.8
# Hardly any labelled clauses are in English, so there the words' credit keeps this much of the say.
WORDS_IN_ENGLISH = 0.5
# The model misses what a long answer says. Between these lengths the words gain this much say, where they give more.
LONG, WORDS_WHEN_LONG = (80, 150), 0.5
# A grade is doubted past MOST_RISK: the head's indecision over the clauses, plus these times its distance from the
# words' grade and its nearness to half marks.
DISAGREEMENT, MIDDLING, MOST_RISK = 0.5, 0.3, 0.85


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


def inputs(signals: Signals, state: NDArray[np.float32], *, english: bool) -> Array:
    """A bias and the signals, then both again for a clause in English, then the hidden state."""
    row = np.array([1, *signals], float)
    return np.concatenate([row, row * english, state])


def chances(rows: Array, coefficients: Array) -> Array:
    """A column for each of OUTPUTS."""
    return expit(rows @ coefficients.T)


def credits(rows: Array, stated: Array, answer_lengths: ArrayLike) -> Array:
    """What each row's clause earns, from 0 to 1, given its chance of being stated."""
    by_words, english = rows[:, 1 + Signals._fields.index("by_words")], rows[:, 1 + len(Signals._fields)]
    by_head = np.clip((stated - ABSENT) / (STATED - ABSENT), 0, 1)
    when_long = np.interp(np.asarray(answer_lengths), LONG, (0, WORDS_WHEN_LONG)) * (by_words > by_head)
    return by_head + np.where(english, WORDS_IN_ENGLISH, when_long) * (by_words - by_head)


def is_unsure(indecision: float, grade: float, by_words: float) -> bool:
    return indecision + DISAGREEMENT * abs(grade - by_words) + MIDDLING * spread(grade) > MOST_RISK


def spread(share: float) -> float:
    """1 at a half, falling to 0 at nothing and at all."""
    return 4 * share * (1 - share)


@cache
def fitted() -> Array:
    named = json.loads((files(__package__) / "head.json").read_text(encoding="utf-8"))
    return np.array([named[output] for output in OUTPUTS])
