"""Predict each distinct answer's mark, as a share of the maximum, from its assessment, the class and the marks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from termsim_engine.learning import review
from termsim_engine.learning.asking import asking_order
from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.process import posterior
from termsim_engine.scoring.answers import DistinctAnswers
from termsim_engine.scoring.evidence import Assessment, Doubt, Outcome
from termsim_engine.scoring.profiles import Indices, Profiles, profile
from termsim_engine.scoring.rubric import Question

_WORDING, _TYPICALITY = 0.7, 2.0
SMALLEST_CLASS = 10
_UNSHRINK, _UNSHRINK_WITHOUT_STANDARD = 0.25, 0.55
_MOST_MARKS_LEARNT = 600
_MARKS_TO_JUDGE_RISK = 5
_MARKS_TO_SETTLE_A_DOUBT = 3


@dataclass(frozen=True)
class Prediction:
    """`share` is None with nothing to go by. `movers` are places among the distinct answers."""

    share: float | None
    deviation: float
    doubts: tuple[Doubt, ...]
    movers: tuple[int, ...]


class ClassPredictor:
    """No answer's share has seen its own mark. `marks` are shares, by place among the distinct answers."""

    def __init__(
        self,
        question: Question,
        distinct: DistinctAnswers,
        assessments: Sequence[Assessment],
        marks: Mapping[int, float],
    ) -> None:
        self._distinct, self._marks = distinct, marks
        self._step = float(question.step / question.max_score)
        self._assessed = assessed = [assessments[members[0]] for members in distinct.members]
        self._has_standard = all(each.points is not None for each in assessed)
        shares = np.array(
            [0.5 if each.points is None else float(each.points / question.max_score) for each in assessed]
        )
        profiles = profile(distinct.texts, assessed)
        prior = _with_consensus(shares, profiles, assessed) if self._has_standard else shares
        self._kernel = Kernel(profiles, prior)
        self._marked = marked = np.array(sorted(marks)[:_MOST_MARKS_LEARNT], np.intp)
        self._given = given = np.array([marks[place] for place in marked])
        self._others = len(marked) - np.isin(np.arange(len(assessed)), marked)
        self._posterior = posterior(self._kernel, len(assessed), marked, given - prior[marked])
        means = prior + self._posterior.gaps
        spread = _UNSHRINK if self._has_standard else _UNSHRINK_WITHOUT_STANDARD
        means += spread * profiles.estimated * _shrinkage(means, marked, given, self._others)
        self._means = _held_at_the_ends(means, np.where(profiles.estimated, np.nan, shares), marked, given)

    def __getitem__(self, place: int) -> Prediction:
        return Prediction(
            share=float(self._means[place]) if self._others[place] or self._has_standard else None,
            deviation=float(self._posterior.deviations[place]),
            doubts=self._doubts(place),
            movers=tuple(mover for mover in self._posterior.movers[place].tolist() if mover >= 0),
        )

    def asking_order(self) -> list[int]:
        """The places of the unmarked answers, the most useful to mark first."""
        means, deviations = self._means, self._posterior.deviations
        unmarked = np.array([place for place in range(len(means)) if place not in self._marks], np.intp)
        copies = np.array([len(members) for members in self._distinct.members], float)
        openness = ndtr((1 - means) / deviations) - ndtr(-means / deviations)
        return asking_order(self._kernel, self._marked, unmarked, copies, openness).tolist()

    @cached_property
    def grades(self) -> Matrix:
        return np.clip(np.round(self._means / self._step) * self._step, 0, 1)

    @cached_property
    def risk_features(self) -> Matrix:
        return review.risk_features(self._posterior, self._means, self.grades, self._marked, self._given)

    @cached_property
    def _risky(self) -> list[bool]:
        return (review.risks(self.risk_features) > review.RISKY).tolist()

    @cached_property
    def _doubts_marked(self) -> Counter[Doubt]:
        return Counter(doubt for place in self._marked for doubt in self._assessed[place].doubts)

    def _doubts(self, place: int) -> tuple[Doubt, ...]:
        assessment, others = self._assessed[place], self._others[place]
        own = len(self._marked) - others
        doubts = [doubt for doubt in assessment.doubts if _stands(doubt, self._doubts_marked[doubt] - own)]
        if others >= _MARKS_TO_JUDGE_RISK:
            doubts += [Doubt.UNCERTAIN] * self._risky[place]
        elif others or self._has_standard:
            doubts += [Doubt.UNCERTAIN] * _is_a_guess(assessment)
        return tuple(dict.fromkeys(doubts))


def _with_consensus(shares: Matrix, profiles: Profiles, assessed: Sequence[Assessment]) -> Matrix:
    """Raise an estimated share if the answer reads like the class's best, which makes it likelier to be right.

    None is lifted past what those best answers earned, so a class that is all wrong gains nothing.
    """
    if len(shares) < SMALLEST_CLASS:
        return shares
    support = _WORDING * profiles.runs.likeness_to_others(shares**2) + _TYPICALITY * profiles.typicality
    open_to_it = [not any(point.outcome is Outcome.CONTRADICTED for point in each.evidence) for each in assessed]
    room = np.maximum(shares.max() - shares, 0) * np.sqrt(profiles.estimated) * open_to_it
    return np.maximum(shares + room * np.minimum(support, 1), 0)


def _is_a_guess(assessment: Assessment) -> bool:
    """Whether it is a low grade that rests mostly on points partly met. Used until there are marks to judge by."""
    if assessment.points is None:
        return True
    whole = sum(point.weight for point in assessment.evidence)
    partly = sum(point.weight for point in assessment.evidence if point.outcome is Outcome.PARTLY)
    return 2 * partly > whole and 10 * assessment.points < 6 * whole


def _held_at_the_ends(means: Matrix, shares: Matrix, marked: Indices, given: Matrix) -> Matrix:
    """Limit how far a plain full or zero score moves: no further than the teacher has moved another like it."""
    for end in (0, 1):
        moves = np.where(shares[marked] == end, np.abs(given - end), 0)
        second, first = np.sort(np.r_[0, 0, moves])[-2:]
        reach = np.full(len(means), first)
        reach[marked[moves == first]] = second
        inward = (means - end) * (1 - 2 * end)
        means = np.where((shares == end) & (inward > reach), np.abs(end - reach), means)
    return means


def _shrinkage(means: Matrix, marked: Indices, given: Matrix, others: Indices) -> Matrix:
    """How far the regression has shrunk each prediction toward the mean mark. Adding some of it back undoes that."""
    totals = np.full(len(means), given.sum())
    totals[marked] -= given
    return others / (others + 10) * (means - totals / np.maximum(others, 1))


def _stands(doubt: Doubt, marked_alike: int) -> bool:
    """Whether a doubt still holds. It is dropped once the teacher has marked a few answers that raised it."""
    return doubt is Doubt.PERSON_ONLY or marked_alike < (1 if doubt is Doubt.NO_STANDARD else _MARKS_TO_SETTLE_A_DOUBT)
