"""Any kind of table file as rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import msgspec
from django.utils.translation import gettext as _

from grading_site.files.headings import HEADER_WITHIN_ROWS, Header, count_known
from grading_site.files.isolation import read_apart, too_many_cells
from grading_site.files.kinds import Kind, kind_of
from grading_site.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from grading_site.files.markup import Element, html_text, is_markup, parse_html, parse_xml
from grading_site.files.text import decode
from grading_site.files.values import BadFile
from grading_site.files.writing import RUNS_AS_FORMULA

SEPARATORS = ",\t;|，； "
_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Row:
    """`place` names the row for a message. A column that the row or the table lacks reads as empty."""

    cells: list[str]
    number: int
    sheet: str

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def about(self, message: str) -> str:
        place = _("Sheet “%(sheet)s”, row %(row)d: %(message)s") if self.sheet else _("Row %(row)d: %(message)s")
        return place % {"sheet": self.sheet, "row": self.number, "message": message}

    def refuse(self, message: str) -> BadFile:
        return BadFile(self.about(message))

    @property
    def preview(self) -> str:
        return " ".join(" ".join(self.cells).split())[:40]


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    name: str = ""
    delimited: bool = False
    one_of_several: bool = False

    def below(self, header: Header) -> Iterator[Row]:
        """The rows that hold something, without the header's repeats on later pages."""
        for index in range(header.index + 1, len(self.rows)):
            row = Row(self.rows[index], index + 1, self.name if self.one_of_several else "")
            if not "".join(row.cells).strip() or header.is_repeated_by(row.cells):
                continue
            if self.delimited and header.cells and "".join(row.cells[len(header.cells) :]).strip():
                raise row.refuse(_("It has more cells than the header. Put text that holds the separator in quotes."))
            yield row


def read_grids(data: bytes) -> list[Grid]:
    """The sheets or tables that are not empty."""
    match kind_of(data):
        case Kind.WORKBOOK:
            grids = _workbook(data)
        case Kind.TEXT:
            grids = text_grids(decode(data))
        case kind:
            from grading_site.files.word.document import word_tables

            grids = [Grid(rows, str(number)) for number, rows in enumerate(word_tables(data, kind), 1)]
    grids = [grid for grid in grids if any(cell.strip() for row in grid.rows for cell in row)]
    if sum(len(grid.rows) for grid in grids) > MAX_ROWS + HEADER_WITHIN_ROWS:
        raise _too_many_rows()
    if any(len(row) > MAX_COLUMNS for grid in grids for row in grid.rows):
        raise too_many_cells()
    return [replace(grid, one_of_several=len(grids) > 1) for grid in grids]


def text_grids(text: str) -> list[Grid]:
    if is_markup(text, r"<(\w+:)?Worksheet\b[^>]*Name="):
        return [Grid(_xml_rows(s), s.get(f"{_SHEET}Name", "")) for s in parse_xml(text).iter(f"{_SHEET}Worksheet")]
    if is_markup(text, r"<table\b"):
        tables = [table for table in parse_html(text).iter("table") if table.find(".//table") is None]
        return [Grid(_html_rows(table), str(number)) for number, table in enumerate(tables, 1)]
    return [Grid(_delimited_rows(text), delimited=True)]


def _too_many_rows() -> BadFile:
    return BadFile(_("A file can have at most %(limit)d rows.") % {"limit": MAX_ROWS})


def _workbook(data: bytes) -> list[Grid]:
    sheets = msgspec.msgpack.decode(read_apart(data, "workbook", str(MAX_CELLS)))
    if any(rows is None for _name, rows in sheets):
        raise too_many_cells()
    return [Grid(rows, name) for name, rows in sheets]


def first_rows(text: str) -> tuple[str, list[list[str]]]:
    """The separator that shows the most known headings, or else splits the most rows, and the first rows by it."""

    def split(separator: str) -> list[list[str]]:
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator, skipinitialspace=True)
        return [row[:MAX_COLUMNS] for row in islice(reader, HEADER_WITHIN_ROWS)]

    def fit(choice: tuple[str, list[list[str]]]) -> tuple[int, bool, int]:
        separator, rows = choice
        split_rows = sum(len(row) > 1 for row in rows)
        return max(map(count_known, rows), default=0), separator != " " and split_rows > 0, split_rows

    return max(((separator, split(separator)) for separator in SEPARATORS), key=fit)


def _delimited_rows(text: str) -> list[list[str]]:
    separator, sample = first_rows(text)
    header = max(sample, key=count_known, default=[])
    # Spaces after a separator are padding if the header has them; otherwise they are part of what was typed.
    padded = separator == " " or any(f"{separator} {cell}" in text[:100_000] for cell in header[1:2] if cell)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)
    rows: list[list[str]] = []
    cells = 0
    for row in reader:
        rows.append([cell[1:] if cell[:1] == "'" and RUNS_AS_FORMULA.match(cell) else cell for cell in row])
        if len(rows) > MAX_ROWS + HEADER_WITHIN_ROWS:
            raise _too_many_rows()
        if (cells := cells + len(row)) > MAX_CELLS:
            raise too_many_cells()
    if len(rows) < reader.line_num:
        _check_quotes(text, separator, padded)
    return rows


def _check_quotes(text: str, separator: str, padded: bool) -> None:
    """A quote that is never closed swallows the rows after it."""
    good = 0
    text = re.sub(r'"[ ]+(?=[,;\t|\r\n]|$)', '"', text)
    try:
        for _row in csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded, strict=True
        ):
            good += 1
    except csv.Error as error:
        raise Row([], good + 1, "").refuse(_("A quotation mark is not closed, or not doubled.")) from error


def _count(value: str | None, default: int, limit: int) -> int:
    if value is None or not re.fullmatch("[0-9]{1,9}", value):
        return default
    if int(value) > limit:
        raise too_many_cells()
    return int(value)


def _xml_rows(sheet: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    cells = 0
    for element in sheet.iter(f"{_SHEET}Row"):
        rows += [[]] * (_count(element.get(f"{_SHEET}Index"), 0, MAX_ROWS) - 1 - len(rows))
        row: list[str] = []
        for cell in element.iter(f"{_SHEET}Cell"):
            row += [""] * (_count(cell.get(f"{_SHEET}Index"), 0, MAX_COLUMNS) - 1 - len(row))
            row.append("".join(str(text) for data in cell.findall(f"{_SHEET}Data") for text in data.itertext()))
            row += [""] * _count(cell.get(f"{_SHEET}MergeAcross"), 0, MAX_COLUMNS)
            if cells + len(row) > MAX_CELLS:
                raise too_many_cells()
        cells += len(row)
        rows.append(row)
    return rows


def _html_rows(table: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    spanning: dict[int, tuple[str, int]] = {}
    cells = 0
    for index, element in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in [*element.iter("td", "th"), None]:
            while (above := spanning.get(len(row))) and above[1] > index:
                row.append(above[0])
            if cell is not None:
                spanning[len(row)] = (text := html_text(cell), index + _count(cell.get("rowspan"), 1, MAX_ROWS))
                row += [text, *[""] * (_count(cell.get("colspan"), 1, MAX_COLUMNS) - 1)]
            if cells + len(row) > MAX_CELLS:
                raise too_many_cells()
        cells += len(row)
        rows.append(row)
    return rows
