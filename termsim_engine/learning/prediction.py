"""Predict each distinct answer's mark, as a share of the maximum, from its assessment, the class and the marks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from termsim_engine import tuning
from termsim_engine.learning import review
from termsim_engine.learning.apportioning import reach_of
from termsim_engine.learning.asking import asking_order
from termsim_engine.learning.grade import MarkDetails, Precedent
from termsim_engine.learning.kernel import Kernel, Matrix
from termsim_engine.learning.outliers import outlying
from termsim_engine.learning.process import Mask, posterior
from termsim_engine.learning.ticks import taught_points
from termsim_engine.scoring.answers import DistinctAnswers, distinct_answers
from termsim_engine.scoring.evidence import Assessment, Doubt, Outcome
from termsim_engine.scoring.features import unpack
from termsim_engine.scoring.profiles import Profiles, profile
from termsim_engine.scoring.rubric import Question

_MOST_MARKS_LEARNT = 600


@dataclass(frozen=True)
class Prediction:
    """`share` is None with nothing to go by. `movers` are places among the distinct answers."""

    share: float | None
    deviation: float
    doubts: tuple[Doubt, ...]
    movers: tuple[int, ...]
    taught: Mapping[str, bool]


class ClassPredictor:
    """No answer's share has seen its own mark. `marks` are shares, by place among the distinct answers.

    `outliers` are the places whose marks may be slips. They can put a grade in doubt, but move none.
    `precedents` take the places after the class's own. They teach as marks do, but are never named as movers.
    """

    def __init__(
        self,
        question: Question,
        distinct: DistinctAnswers,
        assessments: Sequence[Assessment],
        marks: Mapping[int, float],
        details: Mapping[int, MarkDetails] | None = None,
        precedents: Sequence[Precedent] = (),
    ) -> None:
        own = sorted(marks)[:_MOST_MARKS_LEARNT]
        precedents = [each for each in precedents if not _is_overruled(question, each)]
        earlier = distinct_answers([each.text for each in precedents])
        room = _MOST_MARKS_LEARNT - len(own)
        inherited = {at: precedents[same[0]] for at, same in enumerate(earlier.members[:room], len(distinct.texts))}
        self._distinct, self._marks = distinct, marks
        self._step = float(question.step / question.max_score)
        self._assessed = assessed = [assessments[members[0]] for members in distinct.members]
        assessed += [each.assessment for each in inherited.values()]
        self._has_standard = all(each.points is not None for each in assessed)
        shares = np.array(
            [0.5 if each.points is None else float(each.points / question.max_score) for each in assessed]
        )
        self._profiles = profiles = profile(distinct.texts + earlier.texts[:room], assessed)
        prior = _with_consensus(question, shares, profiles, assessed) if self._has_standard else shares
        self._kernel = Kernel(profiles, prior, len(inherited))
        self._toward_words = profiles.toward_earlier(shares)[:, 0]
        marked = np.array([*own, *inherited], np.intp)
        given = np.array([*(marks[place] for place in own), *(each.share for each in inherited.values())])
        about = [(details or {}).get(place, MarkDetails()) for place in own]
        about += [MarkDetails(confirmed=True, ticks=each.ticks) for each in inherited.values()]
        gaps = given - prior[marked]
        covariances = self._kernel.likeliest(marked, marked)
        learnt = ~np.eye(len(marked) + 1, len(marked), dtype=bool) & ~self._slips(covariances, gaps, about, len(own))
        self._marked, self._given, self.outliers = marked, given, set(marked[~learnt[-1]].tolist())
        # Each answer's row of `learnt`.
        rows = np.full(len(assessed), -1)
        rows[marked] = np.arange(len(marked))
        self._others = others = learnt.sum(1)[rows]
        self._posterior = posterior(self._kernel, len(assessed), marked, gaps, learnt)
        means = prior + self._posterior.gaps
        # The regression shrinks each prediction toward the mean mark. Adding some of that back undoes it.
        shrinkage = others / (others + 10) * (means - (learnt @ given)[rows] / np.maximum(others, 1))
        unshrink = tuning.UNSHRINK if self._has_standard else tuning.UNSHRINK_WITHOUT_STANDARD
        means += unshrink * profiles.estimated * shrinkage
        denied = np.array([_contradicts(each) for each in assessed])
        for end, is_plain in ((0, denied), (0, profiles.estimated == 0), (1, profiles.estimated == 0)):
            plain = (shares == end) & is_plain
            # A plain full, zero or contradicting answer moves no further than the teacher has moved another like it.
            reach = (learnt * plain[marked] * np.abs(given - end)).max(1, initial=0)[rows]
            means = np.where(plain & ((means - end) * (1 - 2 * end) > reach), np.abs(end - reach), means)
        self._means = means
        ticks = {
            place: each.ticks
            for place, each in zip(marked.tolist(), about, strict=True)
            if each.ticks is not None and place not in self.outliers
        }
        self._taught = taught_points(self._kernel, assessed, ticks)

    def _slips(self, covariances: Matrix, gaps: Matrix, about: Sequence[MarkDetails], own: int) -> Mask:
        """As `outlying`. The class's `own` marks come first, and precedents can clear one but never outvote it."""

        def among(count: int) -> Mask:
            return outlying(
                covariances[:count, :count],
                gaps[:count],
                confirmed=np.array([each.confirmed for each in about[:count]], bool),
                appeals=np.array([each.appeal for each in about[:count]], bool),
                has_standard=self._has_standard,
            )

        slips = among(len(gaps))
        if own < len(gaps):
            slips[:, :own] &= among(own)[np.minimum(np.arange(len(slips)), own)]
        return slips

    def __getitem__(self, place: int) -> Prediction:
        return Prediction(
            share=float(self._means[place]) if self._others[place] or self._has_standard else None,
            deviation=float(self._posterior.deviations[place]),
            doubts=self._doubts(place),
            movers=tuple(mover for mover in self._posterior.movers[place].tolist() if mover in self._marks),
            taught=self._taught[place],
        )

    def asking_order(self) -> list[int]:
        """The places of the unmarked answers: the doubted first, and by the error that a mark would remove."""
        # A careful grade is often all or nothing. Where the words disagree with it, the answer is still worth a mark.
        means, deviations = self._means + self._toward_words / 2, self._posterior.deviations
        openness = ndtr((1 - means) / deviations) - ndtr(-means / deviations)
        copies = np.array([len(members) for members in self._distinct.members], float)
        unmarked = np.array([place for place in range(len(copies)) if place not in self._marks], np.intp)
        doubted = np.array([bool(self._doubts(place)) for place in range(len(copies))])
        return asking_order(self._kernel, self._marked, unmarked, copies, openness, doubted).tolist()

    @cached_property
    def grades(self) -> Matrix:
        return np.clip(np.round(self._means / self._step) * self._step, 0, 1)

    @cached_property
    def risk_features(self) -> dict[str, Matrix]:
        expected = self._posterior
        return review.risk_features(self._profiles, expected, self._means, self.grades, self._marked, self._given)

    @cached_property
    def _risky(self) -> list[bool]:
        risky = review.is_risky(review.risks(self.risk_features), self.risk_features["taught"])
        # With no standard answer, a few marks are too little to go by.
        return (risky | (self._others < tuning.MARKS_TO_JUDGE_BY * (not self._has_standard))).tolist()

    @cached_property
    def _doubts_marked(self) -> Counter[Doubt]:
        return Counter(doubt for place in self._marked for doubt in self._assessed[place].doubts)

    def _doubts(self, place: int) -> tuple[Doubt, ...]:
        assessment, own = self._assessed[place], place in self._marks
        doubts = [doubt for doubt in assessment.doubts if _stands(doubt, self._doubts_marked[doubt] - own)]
        if (self._risky[place] and (self._others[place] or self._has_standard)) or place in self.outliers:
            doubts.append(Doubt.UNCERTAIN)
        return tuple(dict.fromkeys(doubts))


def _with_consensus(question: Question, shares: Matrix, profiles: Profiles, assessed: Sequence[Assessment]) -> Matrix:
    """Raise an estimated share if the answer reads like the class's best, which makes it likelier to be right.

    None is lifted past what those best answers earned, so a class that is all wrong gains nothing. Nor does any
    move further than its partly met points can account for.
    """
    if len(shares) < tuning.SMALLEST_CLASS:
        return shares
    support = (
        tuning.SUPPORT_FROM_WORDING * profiles.runs.likeness_to_others(shares**2)
        + tuning.SUPPORT_FROM_MEANING * profiles.typicality
    )
    open_to_it = [not _contradicts(each) for each in assessed]
    room = np.maximum(shares.max() - shares, 0) * np.sqrt(profiles.estimated) * open_to_it
    least, most = np.array([reach_of(question, each) for each in assessed], float).T / float(question.max_score)
    return np.clip(shares + room * np.minimum(support, 1), np.minimum(least, shares), np.maximum(most, shares))


def _is_overruled(question: Question, precedent: Precedent) -> bool:
    """An edit of the rubric is the teacher's later word. Earlier marks would undo it, where it departs from them."""
    assessment, before = precedent.assessment, precedent.earlier_grade
    if before is None or assessment.points is None:
        return False
    by_words = unpack(assessment.features).by_words
    after = float(assessment.points / question.max_score) if by_words is None else by_words
    return abs(after - precedent.share) - abs(before - precedent.share) > tuning.OVERRULED


def _contradicts(assessment: Assessment) -> bool:
    return any(point.outcome is Outcome.CONTRADICTED for point in assessment.evidence)


def _stands(doubt: Doubt, marked_alike: int) -> bool:
    """Whether a doubt still holds. It is dropped once the teacher has marked a few answers that raised it."""
    if doubt in (Doubt.PERSON_ONLY, Doubt.UNCHECKED_RUBRIC):
        return True
    return marked_alike < (1 if doubt is Doubt.NO_STANDARD else tuning.MARKS_TO_SETTLE_A_DOUBT)
