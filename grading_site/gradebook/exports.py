"""The workbook for the registrar."""

from collections.abc import Iterator
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from grading_site.accounts.classes import NO_CLASS, classes_of
from grading_site.accounts.models import Student, User
from grading_site.files import writing
from grading_site.files.amounts import tidy
from grading_site.gradebook.cells import Cell, record_totals_seen, state_label
from grading_site.gradebook.models import Column
from grading_site.gradebook.scheme import Scheme
from grading_site.gradebook.totals import TermRow, term_rows

Line = list[writing.Cell]


def term_workbook(scheme: Scheme, students: QuerySet[Student], *, teacher: User) -> bytes:
    """Class by class. The first sheet's scores are numbers or empty, as a registrar's system takes no words there."""
    order = {name: place for place, name in enumerate(classes_of(students))}
    listed = sorted(students, key=lambda student: order[student.class_name or NO_CLASS])
    record_totals_seen(teacher, scheme.columns, listed)
    rows = term_rows(scheme, listed)
    who = [_("Student number"), _("Name"), _("Class")]
    totals: list[Line] = [[*who, *(category.name for category in scheme.categories), _("Term total"), _("Remarks")]]
    details: list[Line] = [[*who, *(f"{one.name} ({tidy(one.maximum)})" for one in scheme.columns), _("Late")]]
    for row in rows:
        cells = list(zip(scheme.columns, row.cells, strict=True))
        totals.append([*_who(row), *(score.points for score in row.categories), row.total, _("; ").join(row.remarks)])
        late = _("; ").join(column.name for column, cell in cells if cell.late)
        details.append([*_who(row), *(_value(column, cell) for column, cell in cells), late])
    sheets = {_("Term grades"): totals, _("Details"): details, _("Method"): list(_method(scheme))}
    return writing.write_xlsx(writing.Sheet(name, lines) for name, lines in sheets.items())


def _who(row: TermRow) -> Line:
    return [row.number, row.name, row.class_name]


def _value(column: Column, cell: Cell) -> Decimal | str:
    return state_label(cell.state, column) if cell.points is None else cell.points


def _method(scheme: Scheme) -> Iterator[Line]:
    yield [_("Category"), _("Percentage"), _("Column"), _("Maximum"), _("Weight")]
    for column in scheme.columns:
        category: Line = (
            [column.category.name, column.category.weight]
            if column.category
            else [pgettext("gradebook", "Not counted"), None]
        )
        yield [*category, column.name, column.maximum, column.weight]
    yield []
    yield [_("Rounding of the term total"), None, scheme.book.get_rounding_display()]
