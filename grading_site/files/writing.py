"""Spreadsheets in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from grading_site.files.values import Picture

Cell = str | int | float | Decimal | None

# Also text that already looks guarded, so that a reader can always take exactly one apostrophe off.
RUNS_AS_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
ROWS_MEASURED = 100
MAX_CELL_CHARS = 32_767

_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\']")
# XlsxWriter copies such a string into the file as XML, unescaped.
_LOOKS_LIKE_RICH_TEXT = re.compile("<r>.*</r>", re.DOTALL)


@dataclass(frozen=True)
class Sheet:
    """The first row is the header, under any title. A picture comes with the index of the row that it stands beside."""

    name: str
    rows: Iterable[Sequence[Cell]]
    pictures: Sequence[tuple[int, Picture]] = ()
    title: str = ""
    hidden: Sequence[int] = ()
    """The indexes of hidden columns."""
    note: str = ""
    """A row between the title and the header."""


def write_xlsx(sheets: Iterable[Sheet]) -> bytes:
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        for sheet in sheets:
            _write_sheet(book, sheet)
    return output.getvalue()


def _write_sheet(book: xlsxwriter.Workbook, sheet: Sheet) -> None:
    bold = book.add_format({"bold": True})
    name = _NOT_IN_NAMES.sub(" ", str(sheet.name))[:31]
    if name.lower() in {taken.lower() for taken in book.sheetnames}:
        name = f"{name[:24]} ({len(book.sheetnames) + 1})"
    page = book.add_worksheet(name)
    above = [(text, style) for text, style in ((sheet.title, bold), (sheet.note, None)) if text]
    for y, (text, style) in enumerate(above):
        _write_text(page, y, 0, text, style)
    top = len(above)
    page.freeze_panes(top + 1, 0)
    widths: dict[int, int] = {}
    for y, row in enumerate(sheet.rows):
        for x, cell in enumerate(row):
            if isinstance(cell, int | float | Decimal):
                page.write_number(top + y, x, float(cell))
            elif cell:
                _write_text(page, top + y, x, str(cell), None if y else bold)
            if y < ROWS_MEASURED:
                # In GB18030 a Chinese character takes two bytes, as it takes two columns.
                widths[x] = max(widths.get(x, 8), len(str(cell).encode("gb18030", "replace")))
    for x, width in widths.items():
        page.set_column(x, x, min(width + 2, 60), None, {"hidden": x in sheet.hidden})
    for y, picture in sheet.pictures:
        page.insert_image(top + y, len(widths), "picture", {"image_data": io.BytesIO(picture.data)})


def _write_text(page: Worksheet, y: int, x: int, text: str, style: Format | None) -> None:
    if _LOOKS_LIKE_RICH_TEXT.fullmatch(text):
        page.write_rich_string(y, x, text[:1], text[1:2], text[2:])
    else:
        page.write_string(y, x, text, style)


def write_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{cell}" if isinstance(cell, str) and RUNS_AS_FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return output.getvalue().encode("utf-8-sig")
