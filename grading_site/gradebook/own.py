"""What a student sees of their courses' gradebooks."""

from dataclasses import dataclass
from decimal import Decimal

from grading_site.accounts.models import Student, User
from grading_site.gradebook.cells import Cell, State, read_cells, state_label
from grading_site.gradebook.scheme import read_scheme
from grading_site.gradebook.totals import term_row


@dataclass(frozen=True, kw_only=True)
class OwnScore:
    """`exam_id` is set if the student has a marked paper to open. `label` is the state in words."""

    title: str
    exam_id: int | None
    state: State
    label: str
    points: Decimal | None
    max_score: Decimal
    late: bool


@dataclass(frozen=True, kw_only=True)
class OwnCategory:
    name: str
    weight: Decimal
    state: State
    points: Decimal | None


@dataclass(frozen=True, kw_only=True)
class OwnGrades:
    """`categories` is empty, and `total` null, unless the teacher shows term totals."""

    course_id: int
    course: str
    scores: tuple[OwnScore, ...]
    categories: tuple[OwnCategory, ...]
    total: Decimal | None


def own_grades(user: User) -> list[OwnGrades]:
    """The newest course first."""
    students = user.roster_rows.filter(active=True, course__deleted_at=None).select_related("course")
    return [_grades(student) for student in students.order_by("-course")]


def _grades(student: Student) -> OwnGrades:
    scheme = read_scheme(student.course)
    columns = [column for column in scheme.columns if column.released or scheme.book.shows_totals]
    [read] = read_cells(columns, [student])
    # Totals are worked out from what the student can see, so none can give away a score that they cannot.
    cells = [
        cell if column.released or cell.state is State.NOT_SET else Cell(State.UNRELEASED)
        for column, cell in zip(columns, read, strict=True)
    ]
    scores = tuple(
        OwnScore(
            title=column.name,
            exam_id=column.exam_id if cell.typed is None else None,
            state=cell.state,
            label=state_label(cell.state, column),
            points=cell.points,
            max_score=column.maximum,
            late=cell.late,
        )
        for column, cell in zip(columns, cells, strict=True)
        if column.released and cell.state is not State.NOT_SET
    )
    row = term_row(scheme, student, cells) if scheme.book.shows_totals else None
    categories = tuple(
        OwnCategory(name=category.name, weight=category.weight, state=score.state, points=score.points)
        for category, score in zip(scheme.categories, row.categories if row else (), strict=False)
        if category.weight
    )
    return OwnGrades(
        course_id=student.course_id,
        course=student.course.name,
        scores=scores,
        categories=categories,
        total=row.total if row else None,
    )
