"""Spreadsheets in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import xlsxwriter

from grading_site.files.values import Picture

Cell = str | int | float | Decimal | None

# Also text that already looks guarded, so that a reader can always take exactly one apostrophe off.
RUNS_AS_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


@dataclass(frozen=True)
class Sheet:
    """The first row is the header. Each picture comes with the index of the row that it stands beside."""

    name: str
    rows: Iterable[Sequence[Cell]]
    pictures: Sequence[tuple[int, Picture]] = ()


def write_xlsx(sheets: Iterable[Sheet]) -> bytes:
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for sheet in sheets:
            page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", str(sheet.name))[:31])
            page.freeze_panes(1, 0)
            widths: dict[int, int] = {}
            for y, row in enumerate(sheet.rows):
                for x, cell in enumerate(row):
                    if isinstance(cell, int | float | Decimal):
                        page.write_number(y, x, float(cell))
                    elif cell:
                        page.write_string(y, x, str(cell), None if y else bold)
                    if y < 100:
                        widths[x] = max(widths.get(x, 8), len(str(cell).encode("gb18030", "replace")))
            for x, width in widths.items():
                page.set_column(x, x, min(width + 2, 60))
            for y, picture in sheet.pictures:
                page.insert_image(y, len(widths), "picture", {"image_data": io.BytesIO(picture.data)})
    return output.getvalue()


def write_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{cell}" if isinstance(cell, str) and RUNS_AS_FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return output.getvalue().encode("utf-8-sig")
