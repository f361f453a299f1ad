"""What the class and the teacher's marks make of each distinct answer, in shares of the maximum."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from termsim_engine.learning.asking import asking_order
from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.process import forecast
from termsim_engine.scoring.answers import Distinct
from termsim_engine.scoring.evidence import Assessment, Doubt, Outcome
from termsim_engine.scoring.profiles import Indices, Profiles, profile

CONSENSUS = 1.5
SS = 0.25
SPREAD = 0.45
RISKY = 0.1
_FURTHEST_PULL = 0.2
_SMALLEST_CLASS = 10
_MOST_MARKS_LEARNT = 600
_MARKS_TO_JUDGE_RISK = 5
_MARKS_TO_SETTLE_A_DOUBT = 3
_LARGE_ERROR = 0.28


@dataclass(frozen=True)
class Opinion:
    """`share` is None with nothing to go by. `movers` are places among the distinct answers."""

    share: float | None
    deviation: float
    doubts: tuple[Doubt, ...]
    movers: tuple[int, ...]


def form_opinions(
    distinct: Distinct, assessed: Sequence[Assessment], marks: Mapping[int, float], max_score: float
) -> tuple[list[Opinion], list[int]]:
    """An opinion of each distinct answer that has not seen its own mark, and the unmarked ones in order of asking."""
    profiles = profile(distinct.texts, assessed)
    has_standard = all(each.points is not None for each in assessed)
    shares = np.array([0.5 if each.points is None else float(each.points) / max_score for each in assessed])
    estimated = np.array([each.estimated for each in profiles.features])
    prior = _with_consensus(shares, estimated, profiles) if has_standard else shares
    kernel = Kernel(profiles, prior)
    marked = np.array(sorted(marks)[:_MOST_MARKS_LEARNT], np.intp)
    given = np.array([marks[place] for place in marked])
    expected = forecast(kernel, len(assessed), marked, given - prior[marked])
    others = np.full(len(assessed), len(marked))
    others[marked] -= 1
    means = prior + expected.gaps
    means += (SS if has_standard else SPREAD) * estimated * _from_the_average(means, marked, given, others)
    means = _held_at_the_ends(means, np.where(estimated, np.nan, shares), marked, given)
    risks = _risk(means, expected.deviations)
    seen = Counter(doubt for place in marked for doubt in assessed[place].doubts)
    opinions = []
    for place, assessment in enumerate(assessed):
        own = len(marked) - others[place]
        doubts = [doubt for doubt in assessment.doubts if _stands(doubt, seen[doubt] - own)]
        if others[place] >= _MARKS_TO_JUDGE_RISK:
            doubts += [Doubt.UNCERTAIN] * bool(risks[place] > RISKY)
        elif others[place] or has_standard:
            doubts += [Doubt.UNCERTAIN] * _is_a_guess(assessment)
        opinions.append(
            Opinion(
                share=float(means[place]) if others[place] or has_standard else None,
                deviation=float(expected.deviations[place]),
                doubts=tuple(dict.fromkeys(doubts)),
                movers=tuple(int(mover) for mover in expected.movers[place] if mover >= 0),
            )
        )
    unmarked = np.array([place for place in range(len(assessed)) if place not in marks], np.intp)
    copies = np.array([len(members) for members in distinct.members], float)
    openness = ndtr((1 - means) / expected.deviations) - ndtr(-means / expected.deviations)
    return opinions, asking_order(kernel, marked, unmarked, copies, openness).tolist()


def _with_consensus(shares: Matrix, estimated: Matrix, profiles: Profiles) -> Matrix:
    """Where the rubric is unsure, an answer that says what the class says is likelier to be right than an odd one.

    The pulls average nothing over the class, and never touch a point that is plainly met, missed or contradicted.
    """
    if len(shares) < _SMALLEST_CLASS:
        return shares
    pulls = np.clip(CONSENSUS * profiles.typicality, -_FURTHEST_PULL, _FURTHEST_PULL)
    return np.clip(shares + pulls * estimated, 0, 1)


def _unsure_share(assessment: Assessment) -> float:
    whole = sum(point.weight for point in assessment.evidence)
    unsure = sum(point.weight for point in assessment.evidence if point.outcome is Outcome.PARTLY)
    return float(unsure / whole) if whole else 0


def _is_a_guess(assessment: Assessment) -> bool:
    """Before there are marks to judge by: nothing is plainly met, yet the answer is not plainly wrong."""
    if assessment.points is None:
        return True
    whole = sum(point.weight for point in assessment.evidence)
    return _unsure_share(assessment) > 0.5 and assessment.points < whole * 6 / 10


def _held_at_the_ends(means: Matrix, shares: Matrix, marked: Indices, given: Matrix) -> Matrix:
    """An answer that plainly earned all, or nothing, moves no further than the teacher has moved another such answer."""
    for end in (0, 1):
        moves = np.where(shares[marked] == end, np.abs(given - end), 0)
        second, first = np.sort(np.r_[0, 0, moves])[-2:]
        reach = np.full(len(means), first)
        reach[marked[moves == first]] = second
        inward = (means - end) * (1 - 2 * end)
        means = np.where((shares == end) & (inward > reach), np.abs(end - reach), means)
    return means


def _from_the_average(means: Matrix, marked: Indices, given: Matrix, others: Indices) -> Matrix:
    """Predictions huddle round the average mark. Adding some of this, more as marks come in, restores their spread."""
    totals = np.full(len(means), given.sum())
    totals[marked] -= given
    centres = totals / np.maximum(others, 1)
    return others / (others + 10) * (means - centres)


def _risk(means: Matrix, deviations: Matrix) -> Matrix:
    """The chance that the mark would be far from the grade, given that it cannot leave the scale."""
    grades = np.clip(means, 0, 1)
    below = ndtr((grades - _LARGE_ERROR - means) / deviations) * (grades > _LARGE_ERROR)
    return below + ndtr((means - grades - _LARGE_ERROR) / deviations) * (grades < 1 - _LARGE_ERROR)


def _stands(doubt: Doubt, marked_alike: int) -> bool:
    """A doubt is dropped once the teacher has marked a few answers that raised it."""
    return doubt is Doubt.PERSON_ONLY or marked_alike < (1 if doubt is Doubt.NO_STANDARD else _MARKS_TO_SETTLE_A_DOUBT)
