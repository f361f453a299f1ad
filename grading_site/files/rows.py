"""A table as rows of text, whatever kind of file it came in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading_site.files.headings import HEADER_WITHIN_ROWS, Header
from grading_site.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_TABLE_CHARS, too_many_cells, too_many_rows
from grading_site.files.values import BadFile


@dataclass(frozen=True)
class Row:
    """A column that the row or the table lacks reads as empty. `sheet` is set if messages must name it."""

    cells: list[str]
    number: int
    sheet: str = ""

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def about(self, message: str) -> str:
        place = _("Sheet “%(sheet)s”, row %(row)d: %(message)s") if self.sheet else _("Row %(row)d: %(message)s")
        return place % {"sheet": self.sheet, "row": self.number, "message": message}

    def refuse(self, message: str) -> BadFile:
        return BadFile(self.about(message))


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    name: str = ""
    delimited: bool = False
    one_of_several: bool = False

    def below(self, header: Header, is_header: Callable[[list[str]], bool] = lambda _row: False) -> Iterator[Row]:
        """The rows that hold something, without the header's repeats on later pages. New headers are among them."""
        for index in range(header.bottom + 1, len(self.rows)):
            row = Row(self.rows[index], index + 1, self.name if self.one_of_several else "")
            if not "".join(row.cells).strip() or header.is_repeated_by(row.cells):
                continue
            if is_header(row.cells):
                header = Header(index, index, row.cells)
            if self.delimited and header.cells and "".join(row.cells[len(header.cells) :]).strip():
                raise row.refuse(_("It has more cells than the header. Put text that holds the separator in quotes."))
            yield row


class Allowance:
    """Counts one file's rows as they are read, so that a file past the limits is refused before it fills memory."""

    def __init__(self) -> None:
        self._rows = self._cells = self._chars = 0

    def take(self, row: list[str]) -> list[str]:
        self._rows += 1
        self._cells += len(row)
        self._chars += sum(map(len, row))
        if self._rows > MAX_ROWS + HEADER_WITHIN_ROWS:
            raise too_many_rows()
        if len(row) > MAX_COLUMNS or self._cells > MAX_CELLS or self._chars > MAX_TABLE_CHARS:
            raise too_many_cells()
        return row
