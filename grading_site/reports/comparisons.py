"""Pairing each mark with a grade. No grade used here had seen the mark that it is compared with."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.db.models import BigIntegerField, Case, FilteredRelation, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from grading_site.attempts.models import on_current_text
from grading_site.grading.blind_checks import blind_checks
from grading_site.grading.models import Mark
from grading_site.grading.scores import HAS_CURRENT_MARK, submitted_answers, with_scores


class Kind(StrEnum):
    """How a mark was made, the most reliable way first. Kinds are never pooled."""

    BLIND = "blind"
    INDEPENDENT = "independent"
    SEEN = "seen"
    GROUP = "group"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`rubric_only` is today's grade by the rubric, before any learning from marks."""

    answer_id: int
    question_id: int
    student_number: str
    teacher_id: int
    kind: Kind
    max_score: Decimal
    teacher: Decimal
    machine: Decimal
    rubric_only: Decimal | None

    @property
    def error(self) -> Decimal:
        return self.teacher - self.machine


def marked_answers() -> QuerySet[Any]:
    """The answers whose present text has a mark, each once, annotated with the following.

    - `kind`, `mark` and `marker`: of the latest mark. A blind check that was corrected later still counts as it was
      given, since dropping those that a second look changed would leave only the agreeable ones.
    - `prediction`: what the machine said before the answer's first mark or, if it had said nothing, today's held-out
      grade. A group's members have all taught the machine the same decision, so they have no held-out grade.
    """
    # Only an answer's first mark can hold a grade, so this joins at most one row.
    has_prediction = Q(marks__machine_points__isnull=False) & on_current_text("marks")
    last_check = blind_checks().filter(answer=OuterRef("pk"))[:1]
    was_checked = Q(first__source=Mark.Source.CHECK) | Q(standing__mark__source=Mark.Source.CHECK)
    blind = Q(blind_points__isnull=False)
    in_a_group = Q(standing__mark__source=Mark.Source.GROUP)
    answers = submitted_answers().filter(HAS_CURRENT_MARK)
    return (
        with_scores(answers)
        .annotate(first=FilteredRelation("marks", condition=has_prediction))
        .alias(blind_points=Case(When(was_checked, then=Subquery(last_check.values("points")))))
        .annotate(
            kind=Case(
                When(blind, then=Value(Kind.BLIND.value)),
                When(in_a_group, then=Value(Kind.GROUP.value)),
                When(Q(standing__mark__saw_grade=True) | Q(first__saw_grade=True), then=Value(Kind.SEEN.value)),
                default=Value(Kind.INDEPENDENT.value),
            ),
            mark=Coalesce("blind_points", "standing__mark__points"),
            marker=Case(
                When(blind, then=Subquery(last_check.values("teacher"))),
                default="standing__mark__teacher",
                output_field=BigIntegerField(),
            ),
            prediction=Coalesce("first__machine_points", Case(When(~in_a_group, then="machine_points"))),
        )
    )


def read_comparisons(answers: QuerySet[Any]) -> list[Comparison]:
    """Of `marked_answers` that have a prediction. Points are held to the maximum, in case that was lowered."""
    columns = ("pk", "question", "attempt__student__number", "marker", "kind", "question__max_score")
    rows = answers.values_list(*columns, "mark", "prediction", "assessment__points")
    return [
        Comparison(
            answer_id=pk,
            question_id=question_id,
            student_number=number,
            teacher_id=marker,
            kind=Kind(kind),
            max_score=most,
            teacher=min(mark, most),
            machine=min(prediction, most),
            rubric_only=rubric_only,
        )
        for pk, question_id, number, marker, kind, most, mark, prediction, rubric_only in rows
    ]
