"""Grades for a class: the assessments, moved by the teacher's marks and rounded to the question's step."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from statistics import median_low
from typing import NamedTuple

from termsim_engine.learning.grade import Grade
from termsim_engine.learning.opinions import Opinions
from termsim_engine.scoring.answers import Distinct, distinct_answers
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.objective import canonical_answer
from termsim_engine.scoring.rubric import Method, Question, QuestionType
from termsim_engine.scoring.threads import one_blas_thread

_MOVERS_SHOWN = 3


class _Ruling(NamedTuple):
    points: Decimal | None
    doubts: tuple[Doubt, ...] = ()
    moved_by: tuple[int, ...] = ()
    uncertainty: float = 0.0


def grade_class(
    question: Question, texts: Sequence[str], assessments: Sequence[Assessment], marks: Mapping[int, Decimal]
) -> list[Grade]:
    """A grade for each answer. `marks` is keyed by the answers' indices. No language resource is needed.

    A marked answer is graded as if neither it nor any identical answer were marked.
    """
    is_open = question.type is QuestionType.OPEN
    distinct = distinct_answers(texts) if is_open else distinct_answers(texts, partial(canonical_answer, question))
    marked = {
        place: given
        for place, members in enumerate(distinct.members)
        if (given := [index for index in members if index in marks])
    }
    agreed = {place: median_low(marks[index] for index in given) for place, given in marked.items()}
    learns = is_open and question.method is Method.POINTS and question.max_score > 0
    if learns and distinct.texts:
        with one_blas_thread():
            rulings, asked = _learn(question, distinct, assessments, marked, agreed)
    else:
        rulings = {
            index: _Ruling(_to_step(each.points, question), each.doubts) for index, each in enumerate(assessments)
        }
        # Where marks teach nothing, the doubtful answers are the ones worth a look.
        asked = [index for members in distinct.members for index in members if assessments[index].doubts]
    for place, given in marked.items():
        copies = (index for index in distinct.members[place] if index not in marks)
        twin = _Ruling(agreed[place], moved_by=tuple(given[:_MOVERS_SHOWN]))
        rulings |= {index: twin for index in copies if learns or _is_undecided(assessments[index], is_open)}
    rulings |= dict.fromkeys(distinct.blanks, _Ruling(Decimal(0)))
    places = {index: place for place, index in enumerate(_mark_order(asked, distinct, marks), 1)}
    return [_grade(rulings[index], assessment, places[index]) for index, assessment in enumerate(assessments)]


def _is_undecided(assessment: Assessment, is_open: bool) -> bool:
    """A closed answer is doubted only where the key cannot settle it, so one mark settles all who wrote it."""
    return assessment.points is None or (not is_open and bool(assessment.doubts))


def _learn(
    question: Question,
    distinct: Distinct,
    assessments: Sequence[Assessment],
    marked: Mapping[int, list[int]],
    agreed: Mapping[int, Decimal],
) -> tuple[dict[int, _Ruling], list[int]]:
    """A ruling for each answer but the blanks, and the answers to ask about, in order."""
    full = float(question.max_score)
    opinions = Opinions(question, distinct, assessments, {place: float(mark) / full for place, mark in agreed.items()})
    rulings: dict[int, _Ruling] = {}
    for place, members in enumerate(distinct.members):
        opinion = opinions[place]
        points = _to_step(None if opinion.share is None else Decimal(f"{opinion.share * full:.3f}"), question)
        if points and question.rubric.cap is not None:
            points = min(points, question.rubric.cap)
        moved_by = tuple(marked[mover][0] for mover in opinion.movers)
        ruling = _Ruling(points, opinion.doubts, moved_by, round(opinion.deviation * full, 2))
        rulings |= dict.fromkeys(members, ruling)
    return rulings, [distinct.members[place][0] for place in opinions.asking_order()]


def _grade(ruling: _Ruling, assessment: Assessment, mark_order: int) -> Grade:
    adjustment = Decimal(0) if ruling.points is None else ruling.points - (assessment.points or 0)
    return Grade(
        points=ruling.points,
        adjustment=adjustment,
        uncertainty=ruling.uncertainty,
        needs_review=bool(ruling.doubts) or ruling.points is None,
        doubts=ruling.doubts,
        mark_order=mark_order,
        moved_by=ruling.moved_by if adjustment or assessment.points is None else (),
    )


def _to_step(points: Decimal | None, question: Question) -> Decimal | None:
    """The nearest multiple of the step, or the maximum."""
    if points is None:
        return None
    steps = (max(points, Decimal(0)) / question.step).quantize(Decimal(1), ROUND_HALF_UP)
    top, stepped = question.max_score, steps * question.step
    return top if abs(top - points) <= abs(stepped - points) else min(stepped, top)


def _mark_order(asked: list[int], distinct: Distinct, marks: Mapping[int, Decimal]) -> list[int]:
    """The answers asked about, then the other unmarked ones, then blanks, then those already marked."""
    everyone = (index for members in distinct.members for index in members)
    return sorted(dict.fromkeys([*asked, *everyone, *distinct.blanks]), key=marks.__contains__)
