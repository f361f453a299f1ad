"""Any kind of table file as grids."""

from dataclasses import replace
from itertools import groupby

from django.utils.translation import gettext as _

from grading_site.files.delimited import delimited_rows
from grading_site.files.documents import document_lines
from grading_site.files.isolation import read_apart
from grading_site.files.kinds import Kind, kind_of
from grading_site.files.limits import MAX_CELLS, MAX_TABLE_CHARS
from grading_site.files.lines import Line
from grading_site.files.markup import is_markup, root_name
from grading_site.files.markup_tables import html_tables, xml_grids
from grading_site.files.notices import Notices
from grading_site.files.rows import Allowance, Grid
from grading_site.files.webpages import page_text


def read_grids(data: bytes, notices: Notices) -> list[Grid]:
    """The sheets or tables that are not empty."""
    match kind_of(data):
        case Kind.WORKBOOK:
            return workbook_grids(data, notices)
        case Kind.TEXT:
            return text_grids(page_text(data))
    notices.about_file(lines := document_lines(data))
    return _document_grids(lines)


def workbook_grids(data: bytes, notices: Notices) -> list[Grid]:
    allowance, grids = Allowance(), []
    for name, rows in read_apart(data, "workbook", str(MAX_CELLS), str(MAX_TABLE_CHARS)):
        if rows is None:
            notices.add(_("Sheet “%(sheet)s” is hidden, and was left out.") % {"sheet": name})
        else:
            grids.append(Grid(list(map(allowance.take, rows)), name))
    return _not_empty(grids)


def text_grids(text: str) -> list[Grid]:
    if root_name(text) == "Workbook":
        return _not_empty(xml_grids(text))
    if is_markup(text, "table|html"):
        return _joined(html_tables(text))
    return _not_empty([Grid(delimited_rows(text), delimited=True)])


def _document_grids(lines: list[Line]) -> list[Grid]:
    allowance = Allowance()
    runs = groupby(lines, lambda line: bool(line.cells))
    tables = [[allowance.take(line.cell_texts) for line in rows] for is_table, rows in runs if is_table]
    return _joined(tables) or text_grids("\n".join(line.text for line in lines))


def _joined(tables: list[list[list[str]]]) -> list[Grid]:
    """Tables of one width are one table, cut between pages or below a fixed header."""
    alike = groupby(tables, lambda rows: max(map(len, rows), default=0))
    joined = ([row for rows in run for row in rows] for _width, run in alike)
    return _not_empty([Grid(rows, str(number)) for number, rows in enumerate(joined, 1)])


def _not_empty(grids: list[Grid]) -> list[Grid]:
    grids = [grid for grid in grids if any(cell.strip() for row in grid.rows for cell in row)]
    return [replace(grid, one_of_several=len(grids) > 1) for grid in grids]
