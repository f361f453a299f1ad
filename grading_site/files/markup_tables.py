"""The Excel 2003 XML and the HTML that registrars' systems name .xls."""

from collections.abc import Iterator

from grading_site.files.limits import MAX_COLUMNS, MAX_ROWS, too_many_cells
from grading_site.files.markup import Element, attribute, parse_html, parse_xml, whole_number
from grading_site.files.rows import Allowance, Grid
from grading_site.files.webpages import html_text


def xml_grids(text: str) -> list[Grid]:
    allowance = Allowance()
    sheets = parse_xml(text).findall("{*}Worksheet")
    return [Grid(list(map(allowance.take, _xml_rows(sheet))), attribute(sheet, "Name")) for sheet in sheets]


def html_tables(text: str) -> list[list[list[str]]]:
    """Tables that hold other tables only lay out the page."""
    allowance = Allowance()
    tables = [table for table in parse_html(text).iter("table") if table.find(".//table") is None]
    return [list(map(allowance.take, _html_rows(table))) for table in tables]


class _Layout:
    """Places cells in rows. One that spans rows holds for each of them."""

    def __init__(self) -> None:
        self._row: list[str] = []
        self._index = 0
        self._spanning: dict[int, tuple[str, int]] = {}

    def add(self, text: str, *, across: int, down: int, column: int = 0) -> None:
        if max(column, len(self._row)) + across > MAX_COLUMNS:
            raise too_many_cells()
        self._skip_to(column)
        self._spanning[len(self._row)] = (text, self._index + down)
        for offset in range(1, across) if down > 1 else ():
            self._spanning[len(self._row) + offset] = ("", self._index + down)
        self._row += [text, *[""] * (across - 1)]

    def end_row(self) -> list[str]:
        self._skip_to(0)
        row, self._row = self._row, []
        self._index += 1
        return row

    def _skip_to(self, column: int) -> None:
        while True:
            text, until = self._spanning.get(len(self._row), ("", 0))
            if until <= self._index and len(self._row) >= column:
                return
            self._row.append(text if until > self._index else "")


def _xml_rows(sheet: Element) -> Iterator[list[str]]:
    layout, count = _Layout(), 0
    for row in sheet.iterfind("{*}Table/{*}Row"):
        number = max(count + 1, min(_number(row, "Index"), 2 * MAX_ROWS))
        yield from (layout.end_row() for _skipped in range(count + 1, number))
        for cell in row.iterfind("{*}Cell"):
            text = "".join(str(text) for data in cell.iterfind("{*}Data") for text in data.itertext())
            across, down = _number(cell, "MergeAcross") + 1, _number(cell, "MergeDown") + 1
            layout.add(text, across=across, down=down, column=_number(cell, "Index") - 1)
        count = number
        yield layout.end_row()


def _html_rows(table: Element) -> Iterator[list[str]]:
    layout = _Layout()
    for row in table.iter("tr"):
        for cell in (cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row):
            layout.add(html_text(cell), across=_number(cell, "colspan") or 1, down=_number(cell, "rowspan"))
        yield layout.end_row()


def _number(element: Element, name: str) -> int:
    return whole_number(attribute(element, name))
