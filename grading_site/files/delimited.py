"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _

from grading_site.files.headings import HEADER_WITHIN_ROWS, count_known
from grading_site.files.limits import MAX_COLUMNS, MAX_FILE_BYTES
from grading_site.files.rows import Allowance, Row
from grading_site.files.writing import RUNS_AS_FORMULA

SEPARATORS = ",\t;|，；、 \u3000"
SPACES = " \u3000"
SAMPLE_CHARS = 100_000

_SPACE_AFTER_QUOTE = re.compile(r'" ++(?=[,;\t|\r\n]|$)')

csv.field_size_limit(MAX_FILE_BYTES)


def first_rows(text: str) -> tuple[str, list[list[str]]]:
    """The separator that shows the most known headings, or else splits the most rows, and the first rows by it."""

    def sample(separator: str) -> list[list[str]]:
        rows = (row[:MAX_COLUMNS] for row in _rows(text[:SAMPLE_CHARS], separator, padded=True) if any(row))
        return list(islice(rows, HEADER_WITHIN_ROWS))

    def fit(choice: tuple[str, list[list[str]]]) -> tuple[int, bool, int]:
        separator, rows = choice
        if separator in SPACES:
            # Headings in two languages have spaces within them.
            rows = [row for row in rows if not re.search("[,;\t]", "".join(row))]
        split_rows = sum(len(row) > 1 for row in rows)
        return max(map(count_known, rows), default=0), separator not in SPACES and split_rows > 0, split_rows

    return max(((separator, sample(separator)) for separator in SEPARATORS), key=fit)


def delimited_rows(text: str) -> list[list[str]]:
    separator, sample = first_rows(text)
    header = max(sample, key=count_known, default=[])
    # Spaces after a separator are padding if the header has them; otherwise they are part of what was typed.
    padded = separator == " " or any(
        f"{separator} {quote}{cell}" in text[:SAMPLE_CHARS] for cell in header[1:2] if cell for quote in ("", '"')
    )
    allowance = Allowance()
    rows = [_unguarded(allowance.take(row)) for row in _rows(text, separator, padded=padded)]
    if separator in SPACES:
        rows = [_by_spaces(row, len(header)) for row in rows]
    if any("\n" in cell or "\r" in cell for row in rows for cell in row):
        _check_quotes(text, separator, padded=padded)
    return rows


def _rows(text: str, separator: str, *, padded: bool, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded, strict=strict)


def _unguarded(row: list[str]) -> list[str]:
    """Without the apostrophe by which an export keeps text from running as a formula."""
    return [cell[1:] if cell[:1] == "'" and RUNS_AS_FORMULA.match(cell) else cell for cell in row]


def _by_spaces(row: list[str], columns: int) -> list[str]:
    """In a typed list, a name in the last column may itself hold spaces."""
    cells = [cell for cell in row if cell]
    return [*cells[: columns - 1], " ".join(cells[columns - 1 :])] if len(cells) > columns > 1 else cells


def _check_quotes(text: str, separator: str, *, padded: bool) -> None:
    """A quote that is never closed swallows the rows after it."""
    good = 0
    try:
        for _row in _rows(_SPACE_AFTER_QUOTE.sub('"', text), separator, padded=padded, strict=True):
            good += 1
    except csv.Error as error:
        raise Row([], good + 1).refuse(_("A quotation mark is not closed, or not doubled.")) from error
