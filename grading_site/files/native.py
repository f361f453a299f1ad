"""Reads workbooks and binary Word files in a process of their own: `python -m grading_site.files.native`.

The libraries are native code. A damaged file, or one cell in a sheet's far corner, can make them abort or ask for
gigabytes, which no `except` could survive.
"""

import io
import re
import sys
import tempfile
import zipfile
from datetime import datetime, time
from pathlib import Path

import msgspec

MAX_MEMORY = 1536 * 2**20
EXACT_DIGITS = 15


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # A spreadsheet keeps 15 digits. A longer number is ruined already, and must look it.
        return f"{value:.5E}" if abs(value) >= 10**EXACT_DIGITS else f"{value:.{EXACT_DIGITS}g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def workbook(data: bytes, max_cells: int) -> list[tuple[str, list[list[str]] | None]]:
    """Each visible sheet's name and rows, with None for the rows once there are too many cells."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(data))
    sheets: list[tuple[str, list[list[str]] | None]] = []
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=knows_merges)
        last_row, last_column = sheet.end or (0, 0)
        max_cells -= (last_row + 1) * (last_column + 1)
        if max_cells < 0:
            return [(about.name, None)]
        rows = [[cell_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        # A cell merged downwards, such as a question type or a student number, holds for each of its rows.
        for (top, left), (bottom, _right) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        sheets.append((about.name, rows))
    _restore_leading_zeros(data, {name: rows for name, rows in sheets if rows})
    return sheets


def _restore_leading_zeros(data: bytes, sheets: dict[str, list[list[str]]]) -> None:
    """A number in the format 00000 shows as 00123. calamine gives no formats, so openpyxl looks when there is one."""
    if not zipfile.is_zipfile(source := io.BytesIO(data)):
        return
    archive = zipfile.ZipFile(source)
    if "xl/styles.xml" not in archive.namelist() or not re.search(rb'formatCode="00+"', archive.read("xl/styles.xml")):
        return
    import openpyxl

    book = openpyxl.load_workbook(source, read_only=True, data_only=True)
    for name, rows in sheets.items():
        for row, cells in zip(rows, book[name].iter_rows(min_row=1, min_col=1, max_col=len(rows[0])), strict=False):
            for column, cell in enumerate(cells):
                if row[column].isdecimal() and cell.data_type == "n" and re.fullmatch("00+", cell.number_format or ""):
                    row[column] = row[column].zfill(len(cell.number_format))


def doc_as_docx(data: bytes) -> bytes:
    from office_oxide import Document

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.docx")
        Document.from_bytes(data, "doc").save_as(str(path))
        return path.read_bytes()


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        limit = MAX_MEMORY if inherited == resource.RLIM_INFINITY else min(inherited, MAX_MEMORY)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    given = sys.stdin.buffer.read()
    result = doc_as_docx(given) if sys.argv[1] == "doc" else msgspec.msgpack.encode(workbook(given, int(sys.argv[2])))
    sys.stdout.buffer.write(result)
