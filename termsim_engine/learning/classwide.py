"""Grades for a class: the assessments, moved by the teacher's marks and rounded to the question's step."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from statistics import median_low
from typing import NamedTuple

from termsim_engine.learning.grade import Grade
from termsim_engine.learning.prediction import ClassPredictor
from termsim_engine.scoring.answers import DistinctAnswers, distinct_answers
from termsim_engine.scoring.capping import ceiling_of
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.objective import canonical_answer
from termsim_engine.scoring.rubric import Method, Question, QuestionType
from termsim_engine.scoring.threads import one_blas_thread

_MOVERS_SHOWN = 3


class _Decision(NamedTuple):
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
            decisions, asked = _learn(question, distinct, assessments, marked, agreed)
    else:
        decisions = {
            index: _Decision(_to_step(each.points, question), each.doubts) for index, each in enumerate(assessments)
        }
        # Where marks teach nothing, the doubtful answers are the ones worth a look.
        asked = [index for members in distinct.members for index in members if assessments[index].doubts]
    for place, given in marked.items():
        copies = (index for index in distinct.members[place] if index not in marks)
        twin = _Decision(agreed[place], moved_by=tuple(given[:_MOVERS_SHOWN]))
        decisions |= {index: twin for index in copies if learns or _is_undecided(assessments[index], is_open)}
    decisions |= dict.fromkeys(distinct.blanks, _Decision(Decimal(0)))
    places = {index: place for place, index in enumerate(_mark_order(asked, distinct, marks), 1)}
    return [_grade(decisions[index], assessment, places[index]) for index, assessment in enumerate(assessments)]


def _is_undecided(assessment: Assessment, is_open: bool) -> bool:
    """A closed answer is doubted only where the key cannot settle it, so one mark settles all who wrote it."""
    return assessment.points is None or (not is_open and bool(assessment.doubts))


def _learn(
    question: Question,
    distinct: DistinctAnswers,
    assessments: Sequence[Assessment],
    marked: Mapping[int, list[int]],
    agreed: Mapping[int, Decimal],
) -> tuple[dict[int, _Decision], list[int]]:
    """A decision for each answer but the blanks, and the answers to ask about, in order."""
    full = float(question.max_score)
    predictor = ClassPredictor(
        question, distinct, assessments, {place: float(mark) / full for place, mark in agreed.items()}
    )
    decisions: dict[int, _Decision] = {}
    for place, members in enumerate(distinct.members):
        prediction = predictor[place]
        points = _to_step(None if prediction.share is None else Decimal(f"{prediction.share * full:.3f}"), question)
        points = points and min(points, ceiling_of(question))
        moved_by = tuple(marked[mover][0] for mover in prediction.movers)
        decision = _Decision(points, prediction.doubts, moved_by, round(prediction.deviation * full, 2))
        decisions |= dict.fromkeys(members, decision)
    return decisions, [distinct.members[place][0] for place in predictor.asking_order()]


def _grade(decision: _Decision, assessment: Assessment, mark_order: int) -> Grade:
    adjustment = Decimal(0) if decision.points is None else decision.points - (assessment.points or 0)
    return Grade(
        points=decision.points,
        adjustment=adjustment,
        uncertainty=decision.uncertainty,
        needs_review=bool(decision.doubts) or decision.points is None,
        doubts=decision.doubts,
        mark_order=mark_order,
        moved_by=decision.moved_by if adjustment or assessment.points is None else (),
    )


def _to_step(points: Decimal | None, question: Question) -> Decimal | None:
    """The nearest multiple of the step, or the maximum."""
    if points is None:
        return None
    steps = (max(points, Decimal(0)) / question.step).quantize(Decimal(1), ROUND_HALF_UP)
    top, stepped = question.max_score, steps * question.step
    return top if abs(top - points) <= abs(stepped - points) else min(stepped, top)


def _mark_order(asked: list[int], distinct: DistinctAnswers, marks: Mapping[int, Decimal]) -> list[int]:
    """The answers asked about, then the other unmarked ones, then blanks, then those already marked."""
    everyone = (index for members in distinct.members for index in members)
    return sorted(dict.fromkeys([*asked, *everyone, *distinct.blanks]), key=marks.__contains__)
