"""Grading answers that are not stored, for `caifen grade` and for other systems. No model is imported."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING

from grading_site.files.values import Response
from grading_site.grading.wording import group_name
from grading_site.sheets.values import is_whole
from termsim_engine.learning.apportioning import apportion
from termsim_engine.learning.grade import Grade
from termsim_engine.scoring.evidence import Assessment, Doubt, PointEvidence
from termsim_engine.scoring.rubric import Question

if TYPE_CHECKING:
    from termsim_engine.grader import Grader


@dataclass(frozen=True)
class AnsweredQuestion:
    """`number` is the position in the paper, from 1. `misread` has, by index, why a scanned answer is in doubt."""

    number: int
    question: Question
    responses: tuple[Response, ...]
    misread: Mapping[int, Sequence[str]] = field(default_factory=dict)

    @property
    def texts(self) -> list[str]:
        return [response.text for response in self.responses]

    @property
    def marks(self) -> dict[int, Decimal]:
        return {index: response.mark for index, response in enumerate(self.responses) if response.mark is not None}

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


def results_of(asked: AnsweredQuestion, assessments: list[Assessment], grader: "Grader") -> Iterator[Result]:
    from termsim_engine.grader import grade_class

    grades = grade_class(asked.question, asked.texts, assessments, asked.marks, referred=asked.referred)
    for index, reasons in asked.misread.items():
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
