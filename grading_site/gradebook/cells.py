"""What stands in each cell of a gradebook."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from django.db.models import Count, Max, TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from grading_site.accounts.models import Student, User
from grading_site.chunking import chunks
from grading_site.exams.models import Question
from grading_site.files.score_sheets import Word
from grading_site.gradebook.models import Column, TypedScore
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.scores import submitted_answers
from grading_site.reports.totals import Status, Total, exam_totals, read_scores


class State(TextChoices):
    SCORED = "scored", _("Scored")
    MISSING = "missing", _("Absent")
    DEFERRED = "deferred", _("Deferred")
    EXCUSED = "excused", _("Excused")
    NOT_SET = "not_set", _("Not set for this class")
    NOT_DUE = "not_due", _("Not yet due")
    UNGRADED = "ungraded", _("No score yet")
    UNRELEASED = "unreleased", _("Not released yet")
    WITHHELD = "withheld", _("To be checked")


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


def read_cells(
    columns: Sequence[Column], students: Sequence[Student], withheld: Collection[tuple[int, int]] = ()
) -> Iterator[list[Cell]]:
    """Each student's cells, in the columns' order. `withheld` is from `record_totals_seen`."""
    exams = [column.exam for column in columns if column.exam]
    for some in chunks(students):
        stored = TypedScore.objects.filter(column__in=[column.pk for column in columns if column.pk], student__in=some)
        typed = {row[:2]: row[2] for row in stored.values_list("column", "student", "text")}
        totals = dict(zip(exams, exam_totals(exams, some, read_scores(exams, some)), strict=True))
        for at, student in enumerate(some):
            cells = []
            for column in columns:
                text, exam = typed.get((column.pk, student.pk), ""), column.exam
                if exam is None:
                    empty = State.MISSING if column.empty_is_missing else State.UNGRADED
                    cells.append(_typed_cell(text) if text else Cell(empty, typed=""))
                elif (exam.pk, student.pk) in withheld:
                    cells.append(Cell(State.WITHHELD))
                else:
                    cells.append(
                        _exam_cell(totals[exam][at], text, is_set=exam.expects(student.pk, student.class_name))
                    )
            yield cells


def record_totals_seen(
    teacher: User, columns: Sequence[Column], students: Sequence[Student], *, spare_reserve: bool = False
) -> set[tuple[int, int]]:
    """`record_grades_seen` for papers with only one open answer, whose totals give its grade away.

    Returns the exam's and the student's id for each total that must be withheld.
    """
    exams = [column.exam for column in columns if column.exam and not column.released]
    papers: dict[int, tuple[int, int]] = {}
    for some in chunks(students):
        answers = submitted_answers(
            attempt__exam__in=exams, attempt__student__in=some, question__type=Question.Type.OPEN
        )
        lone = answers.values_list("attempt__exam", "attempt__student").annotate(only=Max("pk"), count=Count("pk"))
        papers |= {pk: (exam_id, student_id) for exam_id, student_id, pk, _one in lone.filter(count=1)}
    return {papers[pk] for pk in record_grades_seen(teacher, papers, spare_reserve=spare_reserve)}


def _exam_cell(total: Total, text: str, *, is_set: bool) -> Cell:
    """A paper wins over typed points, they over an excuse, and that over a typed word."""
    state = State.MISSING if total.overdue else _STATES[total.standing]
    if total.attempt_id:
        return Cell(state, total.points, late=total.late, incomplete=total.incomplete)
    if state in (State.DEFERRED, State.EXCUSED) and text in ("", Word.MISSING):
        text = state.value
    return _typed_cell(text) if text else Cell(state if is_set else State.NOT_SET, typed="")


@lru_cache(maxsize=4096)
def _typed_cell(text: str) -> Cell:
    return Cell(State(text), typed=text) if text.isalpha() else Cell(State.SCORED, Decimal(text), text)
