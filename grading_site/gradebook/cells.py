"""What stands in each cell of a gradebook."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from grading_site.accounts.models import Student
from grading_site.chunking import CHUNK_SIZE
from grading_site.files.score_sheets import Word
from grading_site.gradebook.models import Column, TypedScore
from grading_site.reports.grade_sheet import Status
from grading_site.reports.totals import Total, exam_totals


class State(TextChoices):
    SCORED = "scored", _("Scored")
    MISSING = "missing", _("Absent")
    DEFERRED = "deferred", _("Deferred")
    EXCUSED = "excused", _("Excused")
    NOT_SET = "not_set", _("Not set for this class")
    NOT_DUE = "not_due", _("Not yet due")
    UNGRADED = "ungraded", _("No score yet")
    UNRELEASED = "unreleased", _("Not released yet")


_AT_HOMEWORK = {
    State.MISSING: pgettext_lazy("homework", "Missing"),
    State.DEFERRED: pgettext_lazy("homework", "Deferred"),
    State.EXCUSED: pgettext_lazy("homework", "Excused"),
}
_STATES = {
    Status.ABSENT: State.MISSING,
    Status.NOT_STARTED: State.NOT_DUE,
    Status.SITTING: State.NOT_DUE,
    Status.DEFERRED: State.DEFERRED,
    Status.EXCUSED: State.EXCUSED,
    Status.UNGRADED: State.UNGRADED,
    Status.UNRELEASED: State.UNRELEASED,
    Status.SCORED: State.SCORED,
}


@dataclass(frozen=True, slots=True)
class Cell:
    """Only a scored cell has `points`. `typed` is what a teacher entered, and is null where a paper gives the score.

    An `incomplete` paper has no answer on record to some question.
    """

    state: State
    points: Decimal | None = None
    typed: str | None = None
    late: bool = False
    incomplete: bool = False


def state_label(state: State, column: Column) -> str:
    return str(_AT_HOMEWORK.get(state, state.label) if column.exam and column.exam.homework else state.label)


def read_cells(columns: Sequence[Column], students: Sequence[Student]) -> Iterator[list[Cell]]:
    """Each column's cells, in the students' order."""
    typed: dict[int, dict[int, str]] = defaultdict(dict)
    scores = TypedScore.objects.filter(column__in=[column.pk for column in columns if column.pk])
    if len(students) <= CHUNK_SIZE:
        scores = scores.filter(student__in=students)
    for column_id, student_id, text in scores.values_list("column", "student", "text"):
        typed[column_id][student_id] = text
    for column in columns:
        yield list(_cells(column, students, typed[column.pk]))


def _cells(column: Column, students: Sequence[Student], typed: Mapping[int, str]) -> Iterator[Cell]:
    totals = exam_totals(column.exam, students) if column.exam else {}
    empty = Cell(State.MISSING if column.empty_is_missing else State.UNGRADED, typed="")
    for student in students:
        text = typed.get(student.pk, "")
        if column.exam:
            yield _exam_cell(totals[student.pk], text, is_set=column.exam.is_set_for(student.class_name))
        else:
            yield _typed_cell(text) if text else empty


def _exam_cell(total: Total, text: str, *, is_set: bool) -> Cell:
    """A paper wins over typed points, they over an excuse, and that over a typed word."""
    state = State.MISSING if total.overdue else _STATES[total.standing]
    if total.has_paper:
        return Cell(state, total.points, late=total.late, incomplete=total.incomplete)
    if state in (State.DEFERRED, State.EXCUSED) and text in ("", Word.MISSING):
        text = state.value
    return _typed_cell(text) if text else Cell(state if is_set else State.NOT_SET, typed="")


@lru_cache(maxsize=4096)
def _typed_cell(text: str) -> Cell:
    return Cell(State(text), typed=text) if text.isalpha() else Cell(State.SCORED, Decimal(text), text)
