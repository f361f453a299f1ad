"""Grades for a class: the assessments, moved by the teacher's marks and rounded to the question's step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from statistics import median_high, median_low
from typing import NamedTuple

from termsim_engine import tuning
from termsim_engine.learning.apportioning import to_step
from termsim_engine.learning.grade import Grade, MarkDetails, Precedent
from termsim_engine.learning.prediction import ClassPredictor
from termsim_engine.learning.ticks import as_ticked
from termsim_engine.scoring.answers import DistinctAnswers, distinct_answers
from termsim_engine.scoring.capping import ceiling_of
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.objective import canonical_answer
from termsim_engine.scoring.rubric import Question, QuestionType, learns_from_marks
from termsim_engine.scoring.threads import one_blas_thread

_MOVERS_SHOWN = 3


class _Decision(NamedTuple):
    points: Decimal | None
    doubts: tuple[Doubt, ...] = ()
    moved_by: tuple[int, ...] = ()
    uncertainty: float = 0.0
    outlying: bool = False
    taught: Mapping[str, bool] = {}


def grade_class(
    question: Question,
    texts: Sequence[str],
    assessments: Sequence[Assessment],
    marks: Mapping[int, Decimal],
    details: Mapping[int, MarkDetails] | None = None,
    referred: Mapping[int, Doubt] | None = None,
    precedents: Sequence[Precedent] = (),
) -> list[Grade]:
    """A grade for each answer. `marks`, `details` and `referred` are keyed by the answers' indices.

    `referred` answers go to the teacher first, for a reason that their text does not show.
    `precedents` teach as marks do, until this class's marks disagree with them. No grade refers to one.

    A marked answer is graded as if neither it nor any identical answer were marked. An outlying mark moves no
    grade until it is confirmed or other marks agree with it. No language resource is needed.
    """
    is_open = question.type is QuestionType.OPEN
    distinct = distinct_answers(texts) if is_open else distinct_answers(texts, partial(canonical_answer, question))
    marked = {
        place: given
        for place, members in enumerate(distinct.members)
        if (given := [index for index in members if index in marks])
    }
    settled = {
        place: _settle(
            [(marks[index], (details or {}).get(index, MarkDetails())) for index in given], assessments[given[0]]
        )
        for place, given in marked.items()
    }
    learns = learns_from_marks(question)
    if learns and distinct.texts:
        with one_blas_thread():
            decisions, asked = _learn(question, distinct, assessments, marked, settled, precedents)
        for place, given in marked.items():
            outvoted = (
                at for at in given if abs(marks[at] - settled[place][0]) / question.max_score > tuning.LARGE_ERROR
            )
            decisions |= {at: decisions[at]._replace(outlying=True) for at in outvoted}
    else:
        decisions = {
            index: _Decision(_to_step(each.points, question), each.doubts) for index, each in enumerate(assessments)
        }
        # Where marks teach nothing, the doubtful answers are the ones worth a look.
        asked = [index for members in distinct.members for index in members if assessments[index].doubts]
    for place, given in marked.items():
        if not (movers := [index for index in given if not decisions[index].outlying]):
            continue
        mark, about = settled[place]
        copies = (index for index in distinct.members[place] if index not in marks)
        taught = {} if about.ticks is None else as_ticked(assessments[given[0]], about.ticks)
        twin = _Decision(mark, moved_by=tuple(movers[:_MOVERS_SHOWN]), taught=taught)
        decisions |= {index: twin for index in copies if learns or _is_undecided(assessments[index], is_open)}
    decisions |= dict.fromkeys(distinct.blanks, _Decision(Decimal(0)))
    for index, reason in (referred or {}).items():
        decisions[index] = decisions[index]._replace(doubts=(reason, *decisions[index].doubts))
    places = {index: place for place, index in enumerate(_mark_order([*(referred or ()), *asked], distinct, marks), 1)}
    return [_grade(decisions[index], assessment, places[index]) for index, assessment in enumerate(assessments)]


def _settle(given: Sequence[tuple[Decimal, MarkDetails]], assessment: Assessment) -> tuple[Decimal, MarkDetails]:
    """The one mark that speaks for identical answers: the middle one, or of two, the nearer to the assessment.

    Confirmed marks outrank the rest, and a mark that was given twice confirms itself.
    """
    marks = [mark for mark, about in given if about.confirmed] or [mark for mark, _ in given]
    middle = min(median_low(marks), median_high(marks), key=lambda mark: abs(mark - (assessment.points or 0)))
    first, *repeats = sorted((about for mark, about in given if mark == middle), key=lambda about: about.ticks is None)
    return middle, replace(first, confirmed=True) if repeats else first


def _is_undecided(assessment: Assessment, is_open: bool) -> bool:
    """A closed answer is doubted only where the key cannot settle it, so one mark settles all who wrote it."""
    return assessment.points is None or (not is_open and bool(assessment.doubts))


def _learn(
    question: Question,
    distinct: DistinctAnswers,
    assessments: Sequence[Assessment],
    marked: Mapping[int, list[int]],
    settled: Mapping[int, tuple[Decimal, MarkDetails]],
    precedents: Sequence[Precedent],
) -> tuple[dict[int, _Decision], list[int]]:
    """A decision for each answer but the blanks, and the answers to ask about, in order."""
    full = float(question.max_score)
    shares = {place: float(mark) / full for place, (mark, _) in settled.items()}
    details = {place: about for place, (_, about) in settled.items()}
    predictor = ClassPredictor(question, distinct, assessments, shares, details, precedents)
    decisions: dict[int, _Decision] = {}
    for place, members in enumerate(distinct.members):
        prediction = predictor[place]
        points = _to_step(None if prediction.share is None else Decimal(f"{prediction.share * full:.3f}"), question)
        points = points and min(points, ceiling_of(question))
        moved_by = tuple(marked[mover][0] for mover in prediction.movers)
        uncertainty = round(prediction.deviation * full, 2)
        decision = _Decision(points, prediction.doubts, moved_by, uncertainty, taught=prediction.taught)
        decisions |= dict.fromkeys(members, decision)
    for place in predictor.outliers:
        decisions |= {index: decisions[index]._replace(outlying=True) for index in marked[place]}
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
        outlying=decision.outlying,
        taught=decision.taught,
    )


def _to_step(points: Decimal | None, question: Question) -> Decimal | None:
    return None if points is None else to_step(points, question)


def _mark_order(asked: list[int], distinct: DistinctAnswers, marks: Mapping[int, Decimal]) -> list[int]:
    """The answers asked about, then the other unmarked ones, then blanks, then those already marked."""
    everyone = (index for members in distinct.members for index in members)
    return sorted(dict.fromkeys([*asked, *everyone, *distinct.blanks]), key=marks.__contains__)
