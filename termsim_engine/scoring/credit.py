"""From what was measured of a part to the share of it that an answer earns.

The coefficients in `credit.json` are written by `benchmarks/fit_credit.py`.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

# The ends of the curve are flattened, so that a clear match earns all and a faint one nothing.
_MARGIN = 0.1


class Measures(NamedTuple):
    bias: float
    cover: float  # the share of the part's terms found, in any form
    exact: float  # the share found word for word
    replaced: float  # the share whose place another word has taken
    point_cover: float  # `cover` over the part's whole point
    cosine: float  # the encoder's likeness to the best span that is still free
    behind: float  # how much better that span suits another point
    point_cosine: float
    answer_cosine: float  # the whole answer against the whole standard answer
    spare: float  # how much the student wrote that no other point has used
    on_topic: float
    brevity: float  # near 1 for a bare name, which must be given and not just approached
    detail: float  # how much the standard answer says: teachers ask for less of a long one


@cache
def fitted() -> NDArray[np.float64]:
    named = json.loads((files(__package__) / "credit.json").read_text(encoding="utf-8"))
    return np.array([named[name] for name in Measures._fields])


def credits(
    measures: Sequence[Measures] | NDArray[np.float64], coefficients: NDArray[np.float64]
) -> NDArray[np.float64]:
    curve = expit(np.reshape(measures, (-1, len(coefficients))) @ coefficients)
    return np.clip((curve - _MARGIN) / (1 - 2 * _MARGIN), 0, 1)
