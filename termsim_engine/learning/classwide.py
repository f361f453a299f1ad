"""Grades for a class: the assessments, moved by the teacher's marks and rounded as the teacher rounds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from statistics import median_low

import numpy as np

from termsim_engine.learning.asking import asking_order
from termsim_engine.learning.grade import Grade
from termsim_engine.learning.kernel import Kernel
from termsim_engine.learning.process import forecast
from termsim_engine.scoring.answers import Distinct, distinct_answers
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.profiles import profile
from termsim_engine.scoring.rubric import Method, Question, QuestionType

_MOST_MARKS_LEARNT = 600


@dataclass(frozen=True)
class _Opinion:
    points: Decimal | None
    uncertainty: float = 0
    doubts: tuple[Doubt, ...] = ()
    moved_by: tuple[int, ...] = ()


def grade_class(
    question: Question, texts: Sequence[str], assessments: Sequence[Assessment], marks: Mapping[int, Decimal]
) -> list[Grade]:
    """A grade for each answer. `marks` is keyed by the answers' indices. No language resource is needed."""
    distinct = distinct_answers(texts)
    marked = {
        place: given
        for place, members in enumerate(distinct.members)
        if (given := [index for index in members if index in marks])
    }
    verdicts = {place: median_low(marks[index] for index in given) for place, given in marked.items()}
    learns = question.type is QuestionType.OPEN and question.method is Method.POINTS
    opinions = [_Opinion(Decimal(0))] * len(texts)
    learnt, order = [], [place for place in range(len(distinct.texts)) if place not in marked]
    if learns and distinct.texts:
        learnt, order = _learn(question, distinct, assessments, verdicts)
    for place, members in enumerate(distinct.members):
        for index in members:
            if place in marked and index not in marks and (learns or assessments[index].points is None):
                opinions[index] = _Opinion(verdicts[place], moved_by=tuple(marked[place][:3]))
            elif learns:
                opinion = learnt[place]
                movers = tuple(marked[mover][0] for mover in opinion.moved_by)
                opinions[index] = _Opinion(opinion.points, opinion.uncertainty, opinion.doubts, movers)
            else:
                opinions[index] = _as_assessed(question, assessments[index])
    asked = [distinct.members[place][0] for place in order]
    places = _mark_order(asked, distinct, marks, len(texts))
    return [_grade(*each) for each in zip(opinions, assessments, places, strict=True)]


def _learn(question: Question, distinct: Distinct, assessments: Sequence[Assessment], verdicts: Mapping[int, Decimal]):
    assessed = [assessments[members[0]] for members in distinct.members]
    full = float(question.max_score) or 1
    shares = np.array([0.5 if each.points is None else float(each.points) / full for each in assessed])
    kernel = Kernel(profile(distinct.texts, assessed), shares)
    marked = np.array(sorted(verdicts)[:_MOST_MARKS_LEARNT], np.intp)
    gaps = np.array([float(verdicts[place]) / full for place in marked]) - shares[marked]
    expected = forecast(kernel, len(assessed), marked, gaps)
    opinions = []
    for place, each in enumerate(assessed):
        others = len(verdicts) - (place in verdicts)
        if not others:
            opinions.append(_as_assessed(question, each))
            continue
        points = _to_step(Decimal(float(shares[place] + expected.gaps[place]) * full), question)
        movers = tuple(int(mover) for mover in expected.movers[place] if mover >= 0)
        doubts = tuple(doubt for doubt in each.doubts if doubt is not Doubt.NO_STANDARD)
        opinions.append(_Opinion(points, round(float(expected.deviations[place]) * full, 3), doubts, movers))
    unmarked = np.array([place for place in range(len(assessed)) if place not in verdicts], np.intp)
    stakes = np.array([len(members) for members in distinct.members], float)
    return opinions, asking_order(kernel, marked, unmarked, stakes).tolist()


def _as_assessed(question: Question, assessment: Assessment) -> _Opinion:
    points = None if assessment.points is None else _to_step(assessment.points, question)
    return _Opinion(points, doubts=assessment.doubts)


def _to_step(points: Decimal, question: Question) -> Decimal:
    stepped = (max(points, Decimal(0)) / question.step).quantize(Decimal(1), ROUND_HALF_UP) * question.step
    return (
        question.max_score
        if abs(question.max_score - points) <= abs(stepped - points)
        else min(stepped, question.max_score)
    )


def _mark_order(asked: list[int], distinct: Distinct, marks: Mapping[int, Decimal], count: int) -> list[int]:
    """Answers that would teach something, then their copies, then blanks, then those already marked."""
    copies = (index for members in distinct.members for index in members)
    ranked = sorted(dict.fromkeys([*asked, *copies, *distinct.blanks]), key=marks.__contains__)
    places = [0] * count
    for place, index in enumerate(ranked, 1):
        places[index] = place
    return places


def _grade(opinion: _Opinion, assessment: Assessment, mark_order: int) -> Grade:
    adjustment = Decimal(0) if opinion.points is None else opinion.points - (assessment.points or 0)
    return Grade(
        points=opinion.points,
        adjustment=adjustment,
        uncertainty=opinion.uncertainty,
        needs_review=bool(opinion.doubts) or opinion.points is None,
        doubts=opinion.doubts,
        mark_order=mark_order,
        moved_by=opinion.moved_by if adjustment else (),
    )
