"""Category scores and term totals. All is worked out in exact fractions, and the total is rounded once."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.gradebook.cells import Cell, State, read_cells
from grading_site.gradebook.models import Column, Gradebook
from grading_site.gradebook.scheme import Scheme

_LEFT_OUT = (State.EXCUSED, State.NOT_SET)
_AWAITED = (State.DEFERRED, State.UNGRADED, State.UNRELEASED, State.NOT_DUE, State.WITHHELD)
_PLACES = {Gradebook.Rounding.TENTH.value: 1, Gradebook.Rounding.HUNDREDTH.value: 2}


@dataclass(frozen=True, slots=True)
class CategoryScore:
    """`points` is out of 100, to two places. It is 0 if all the work is missing, and null in any other state."""

    state: State
    points: Decimal | None


@dataclass(frozen=True, kw_only=True)
class TermRow:
    """`cells` follows the gradebook's columns, and `categories` its categories. `total` is null until it is final."""

    student_id: int
    number: str
    name: str
    class_name: str
    cells: tuple[Cell, ...]
    categories: tuple[CategoryScore, ...]
    total: Decimal | None
    remarks: tuple[str, ...]


def term_rows(scheme: Scheme, students: Sequence[Student], withheld: Collection[tuple[int, int]] = ()) -> list[TermRow]:
    cells = read_cells(scheme.columns, students, withheld)
    return [term_row(scheme, student, own) for student, own in zip(students, cells, strict=True)]


def term_row(scheme: Scheme, student: Student, cells: Sequence[Cell]) -> TermRow:
    scores, remarks, counted, final = [], [], [], True
    for category in scheme.categories:
        own = [pair for pair in zip(scheme.columns, cells, strict=True) if pair[0].category_id == category.pk]
        state, share = _category_share(own)
        scores.append(CategoryScore(state, None if share is None else _rounded(100 * share, 2)))
        if not category.weight:
            continue
        if share is not None:
            counted.append((Fraction(category.weight), share))
        elif category.required or state not in _LEFT_OUT:
            final = False
        if state is not State.SCORED:
            remarks.append(_remark(category.name, str(state.label)))
        remarks += [_remark(column.name, _("Incomplete")) for column, cell in own if cell.incomplete]
    total = _rounded_total(100 * _mean(counted), scheme.book) if final and counted else None
    return TermRow(
        student_id=student.pk,
        number=student.number,
        name=student.name,
        class_name=student.class_name,
        cells=tuple(cells),
        categories=tuple(scores),
        total=total,
        remarks=tuple(remarks),
    )


def _category_share(cells: Sequence[tuple[Column, Cell]]) -> tuple[State, Fraction | None]:
    """The weighted mean of the columns' shares of their maxima."""
    states = {cell.state for _column, cell in cells} or {State.UNGRADED}
    if awaited := next((state for state in _AWAITED if state in states), None):
        return awaited, None
    counted = [
        _weighted_share(column.weight, cell.points or 0, column.maximum)
        for column, cell in cells
        if cell.state not in _LEFT_OUT
    ]
    state = next(state for state in (State.SCORED, State.MISSING, *_LEFT_OUT) if state in states)
    return state, _mean(counted) if counted else None


@lru_cache(maxsize=4096)
def _weighted_share(weight: Decimal, points: Decimal, maximum: Decimal) -> tuple[Fraction, Fraction]:
    return Fraction(weight), Fraction(points) / Fraction(maximum)


def _mean(weighted: Sequence[tuple[Fraction, Fraction]]) -> Fraction:
    return Fraction(sum(weight * share for weight, share in weighted), sum(weight for weight, _share in weighted))


def _rounded_total(total: Fraction, book: Gradebook) -> Decimal:
    if book.rounding == Gradebook.Rounding.DOWN:
        return Decimal(math.floor(total))
    return _rounded(total, _PLACES.get(book.rounding, 0))


def _rounded(value: Fraction, places: int) -> Decimal:
    return Decimal(math.floor(value * 10**places + Fraction(1, 2))).scaleb(-places)


def _remark(subject: str, state: str) -> str:
    return _("%(subject)s: %(state)s") % {"subject": subject, "state": state}
