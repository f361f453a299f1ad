"""Grading answers that are not stored, for `caifen grade` and for other systems. No model is imported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING

from grading_site.files.values import Response
from grading_site.grading.wording import group_name
from grading_site.sheets.values import Reason, is_whole
from termsim_engine.learning.apportioning import apportion
from termsim_engine.learning.grade import Grade
from termsim_engine.scoring.evidence import Assessment, Doubt, PointEvidence
from termsim_engine.scoring.rubric import Question, QuestionType

if TYPE_CHECKING:
    from termsim_engine.grader import Grader


@dataclass(frozen=True)
class AnsweredQuestion:
    """`number` is the position in the paper, from 1."""

    number: int
    question: Question
    responses: tuple[Response, ...]

    @property
    def texts(self) -> list[str]:
        return [response.text for response in self.responses]

    @property
    def marks(self) -> dict[int, Decimal]:
        return {index: response.mark for index, response in enumerate(self.responses) if response.mark is not None}

    @property
    def misread(self) -> dict[int, list[str]]:
        """By index, the reasons to doubt a scanned answer. A wording that is not known counts as a grave one."""
        reasons = {reason.label: reason for reason in Reason}
        return {
            index: [reasons.get(doubt, doubt) for doubt in response.scan_doubts]
            for index, response in enumerate(self.responses)
            if response.scan_doubts
        }

    @property
    def referred(self) -> dict[int, Doubt]:
        return dict.fromkeys(self.misread, Doubt.HANDWRITING)


@dataclass(frozen=True, kw_only=True)
class Result:
    """`score` is the mark if there is one, or else the grade: what the evidence earned, plus `adjustment`.

    An `outlying` mark may be a slip, and has moved no other grade.
    """

    question: int
    student: str
    text: str
    score: Decimal | None
    max_score: Decimal
    mark: Decimal | None
    outlying: bool
    grade: Decimal | None
    needs_review: bool
    doubts: tuple[Doubt, ...]
    uncertainty: float
    group: int
    group_name: str
    representative: bool
    mark_order: int
    evidence: tuple[PointEvidence, ...]
    adjustment: Decimal
    moved_by: list[str]


def despite_doubt(grade: Grade, reasons: Sequence[str]) -> Grade:
    """A doubtful grade can be accepted in bulk, so a misread answer gets none that could be a 0 or miss part of it."""
    return grade if grade.points and is_whole(reasons) else replace(grade, points=None)


def mark_teaches(question: Question, reasons: Sequence[str]) -> bool:
    """A mark is for the picture, so it teaches only if the transcript is near enough, as a blank's never is."""
    return not reasons or (question.type is QuestionType.OPEN and is_whole(reasons))


def results_of(asked: AnsweredQuestion, assessments: list[Assessment], grader: "Grader") -> Iterator[Result]:
    from termsim_engine.grader import grade_class

    misread = asked.misread
    marks = {at: mark for at, mark in asked.marks.items() if mark_teaches(asked.question, misread.get(at, ()))}
    grades = grade_class(asked.question, asked.texts, assessments, marks, referred=asked.referred)
    for index, reasons in misread.items():
        grades[index] = despite_doubt(grades[index], reasons)
    groups = grader.group(asked.question, asked.texts, assessments)
    group_of = {member: (number, group) for number, group in enumerate(groups, 1) for member in group.members}
    for index, (response, assessment, given) in enumerate(zip(asked.responses, assessments, grades, strict=True)):
        number, group = group_of[index]
        shared = apportion(asked.question, assessment, given.points)
        yield Result(
            question=asked.number,
            student=response.student,
            text=response.text,
            score=given.points if response.mark is None else response.mark,
            max_score=asked.question.max_score,
            mark=response.mark,
            outlying=given.outlying,
            grade=given.points,
            needs_review=given.needs_review and response.mark is None,
            doubts=given.doubts,
            uncertainty=round(given.uncertainty, 2),
            group=number,
            group_name=group_name(group.has, group.lacks, group.phrase),
            representative=index == group.representative,
            mark_order=given.mark_order,
            evidence=shared.evidence,
            adjustment=shared.adjustment,
            moved_by=[asked.responses[other].student for other in given.moved_by],
        )
