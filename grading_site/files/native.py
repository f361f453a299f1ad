"""Reads workbooks, binary Word files and PDFs in a process of their own: `python -m grading_site.files.native`.

A damaged file, or one cell in a sheet's far corner, can make their libraries abort or ask for gigabytes, which no
`except` could survive.
"""

import io
import re
import sys
import zipfile
from collections.abc import Callable
from datetime import datetime, time

import msgspec

MAX_MEMORY = 2**30
EXACT_DIGITS = 15

Rows = list[list[str]]

# Zeros in front, or a percentage: written out, or as the built-in formats 9 and 10.
_TELLING_FORMAT = re.compile(rb'formatCode="(?:00+|0[.0]*%)"|numFmtId="(?:9|10)"')


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # A spreadsheet keeps 15 digits. A longer number is ruined already, and must look it.
        return f"{value:.5E}" if abs(value) >= 10**EXACT_DIGITS else f"{value:.{EXACT_DIGITS}g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def workbook(data: bytes, max_cells: int, max_chars: int) -> list[tuple[str, Rows | None]]:
    """Each sheet's name and rows, with None for the rows of a hidden one. Raises MemoryError past the limits."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(data))
    # calamine cannot tell the merged cells of an OpenDocument sheet.
    knows_merges = b"opendocument.spreadsheet" not in data[:100]
    sheets: list[tuple[str, Rows | None]] = []
    for about in (about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet):
        if about.visible != SheetVisibleEnum.Visible:
            sheets.append((about.name, None))
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=knows_merges)
        last_row, last_column = sheet.end or (0, 0)
        merges = (knows_merges and sheet.merged_cell_ranges) or []
        max_cells -= (last_row + 1) * (last_column + 1)
        if max_cells < 0 or sum(min(bottom, last_row) - top for (top, _), (bottom, _) in merges) > max_cells:
            raise MemoryError
        rows = [[cell_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        # A cell merged downwards, such as a question type or a student number, holds for each of its rows.
        for (top, left), (bottom, _right) in merges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        if (max_chars := max_chars - sum(len(cell) for row in rows for cell in row)) < 0:
            raise MemoryError
        sheets.append((about.name, rows))
    if _has_telling_formats(data):
        _apply_formats(data, {name: rows for name, rows in sheets if rows})
    return sheets


def _has_telling_formats(data: bytes) -> bool:
    if not data.startswith(b"PK") or "xl/styles.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return False
    styles = archive.read("xl/styles.xml")
    # Every workbook has a named style for percentages, used or not.
    in_use = styles.partition(b"<cellStyleXfs")[0] + styles.partition(b"<cellXfs")[2]
    return _TELLING_FORMAT.search(in_use) is not None


def _apply_formats(data: bytes, sheets: dict[str, Rows]) -> None:
    """123 may show as 00123, and 0.5 as 50%. calamine gives no formats, so the slower openpyxl looks."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for name, rows in sheets.items():
        shown = book[name].iter_rows(min_row=1, min_col=1, max_row=len(rows), max_col=len(rows[0]))
        for row, cells in zip(rows, shown, strict=False):
            for column, cell in enumerate(cells):
                if cell.data_type != "n" or cell.value is None:
                    continue
                if re.fullmatch("00+", cell.number_format) and row[column].isdecimal():
                    row[column] = row[column].zfill(len(cell.number_format))
                elif cell.number_format.endswith("%"):
                    row[column] = f"{cell_text(cell.value * 100)}%"


def binary_document(data: bytes) -> object:
    from grading_site.files.word.conversion import to_docx

    return to_docx(data)


def pdf_text(data: bytes) -> object:
    from grading_site.files.pdf.layout import read_text

    return read_text(data)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        limit = MAX_MEMORY if inherited == resource.RLIM_INFINITY else min(inherited, MAX_MEMORY)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    _limit_memory()
    given = sys.stdin.buffer.read()
    readers: dict[str, Callable[..., object]] = {"workbook": workbook, "doc": binary_document, "pdf": pdf_text}
    result = readers[sys.argv[1]](given, *map(int, sys.argv[2:]))
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))
