"""Grades for a class: the assessments, moved by the teacher's marks and rounded to the question's step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from statistics import median_low

from termsim_engine.learning.grade import Grade
from termsim_engine.learning.opinions import Opinion, Opinions
from termsim_engine.scoring.answers import Distinct, distinct_answers
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.rubric import Method, Question, QuestionType

_MOVERS_SHOWN = 3


def grade_class(
    question: Question, texts: Sequence[str], assessments: Sequence[Assessment], marks: Mapping[int, Decimal]
) -> list[Grade]:
    """A grade for each answer. `marks` is keyed by the answers' indices. No language resource is needed.

    A marked answer is graded as if neither it nor any identical answer were marked.
    """
    distinct = distinct_answers(texts)
    marked = {
        place: given
        for place, members in enumerate(distinct.members)
        if (given := [index for index in members if index in marks])
    }
    verdicts = {place: median_low(marks[index] for index in given) for place, given in marked.items()}
    learns = question.type is QuestionType.OPEN and question.method is Method.POINTS and question.max_score > 0
    opinions: list[Opinion] = []
    order = [place for place in range(len(distinct.texts)) if place not in marked]
    if learns and distinct.texts:
        shares = {place: float(mark / question.max_score) for place, mark in verdicts.items()}
        learnt = Opinions(question, distinct, assessments, shares)
        opinions, order = [learnt[place] for place in range(len(distinct.texts))], learnt.asking_order()
    grades = {index: _grade(Decimal(0), assessments[index]) for index in distinct.blanks}
    for place, members in enumerate(distinct.members):
        for index in members:
            assessment = assessments[index]
            if place in marked and index not in marks and (learns or assessment.points is None):
                grades[index] = _grade(verdicts[place], assessment, moved_by=tuple(marked[place][:_MOVERS_SHOWN]))
            elif learns:
                grades[index] = _learnt(question, opinions[place], assessment, marked)
            else:
                grades[index] = _grade(_to_step(assessment.points, question), assessment, assessment.doubts)
    places = {index: place for place, index in enumerate(_mark_order(order, distinct, grades, marks, learns), 1)}
    return [replace(grades[index], mark_order=places[index]) for index in range(len(texts))]


def _learnt(question: Question, opinion: Opinion, assessment: Assessment, marked: Mapping[int, list[int]]) -> Grade:
    points = None if opinion.share is None else Decimal(f"{opinion.share * float(question.max_score):.4f}")
    moved_by = tuple(marked[mover][0] for mover in opinion.movers)
    uncertainty = round(opinion.deviation * float(question.max_score), 3)
    return _grade(_to_step(points, question), assessment, opinion.doubts, moved_by, uncertainty)


def _grade(
    points: Decimal | None,
    assessment: Assessment,
    doubts: tuple[Doubt, ...] = (),
    moved_by: tuple[int, ...] = (),
    uncertainty: float = 0.0,
) -> Grade:
    adjustment = Decimal(0) if points is None else points - (assessment.points or 0)
    return Grade(
        points=points,
        adjustment=adjustment,
        uncertainty=uncertainty,
        needs_review=bool(doubts) or points is None,
        doubts=doubts,
        mark_order=0,
        moved_by=moved_by if adjustment or assessment.points is None else (),
    )


def _to_step(points: Decimal | None, question: Question) -> Decimal | None:
    """The nearest multiple of the step, or the maximum."""
    if points is None:
        return None
    steps = (max(points, Decimal(0)) / question.step).quantize(Decimal(1), ROUND_HALF_UP)
    top, stepped = question.max_score, steps * question.step
    return top if abs(top - points) <= abs(stepped - points) else min(stepped, top)


def _mark_order(
    asked: list[int], distinct: Distinct, grades: Mapping[int, Grade], marks: Mapping[int, Decimal], learns: bool
) -> list[int]:
    """Answers that would teach something, then their copies, then blanks, then those already marked."""
    firsts = [distinct.members[place][0] for place in asked]
    copies = (index for members in distinct.members for index in members)
    ranked = list(dict.fromkeys([*firsts, *copies, *distinct.blanks]))
    # Where marks teach nothing, the doubtful answers are the ones worth a look.
    return sorted(ranked, key=lambda index: (index in marks, not learns and not grades[index].needs_review))
