"""Finding a table's header row, and what each column is."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from termsim_engine.text.normalize import normalize

HEADER_WITHIN_ROWS = 50
MAX_HEADING_CHARS = 60

_DECORATION = re.compile(
    r"^(?:\d+[.、)])?(?:请(?:输入|填写))?(?:[您你]的|your)?|\(.*?\)|\[.*?\]|【.*?】|(?:是|为)?[:?]+$"
)


def heading_key(cell: str) -> str:
    if len(cell) > MAX_HEADING_CHARS:
        return ""
    squeezed = re.sub(r"[\s*_\ufeff\u200b\"]", "", normalize(cell).text.casefold()).replace("’", "'")
    return _DECORATION.sub("", squeezed).rstrip(".")


@cache
def _words() -> dict[str, list[str]]:
    roles = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8"))
    return {role: [heading_key(word) for word in words] for role, words in roles.items()}


def count_known(row: Sequence[str]) -> int:
    return sum(any(key in words for words in _words().values()) for key in map(heading_key, row))


@dataclass(frozen=True)
class Header:
    """`index` is the row's, from 0."""

    index: int
    cells: Sequence[str]

    def columns(self, role: str) -> list[int]:
        """Every column headed by the role's surest word that is present."""
        keys = [heading_key(cell) for cell in self.cells]
        word = next((word for word in _words()[role] if word in keys), None)
        return [column for column, key in enumerate(keys) if key == word]

    def column(self, role: str) -> int | None:
        return next(iter(self.columns(role)), None)

    def is_repeated_by(self, row: Sequence[str]) -> bool:
        return [cell.strip() for cell in row if cell.strip()] == [cell.strip() for cell in self.cells if cell.strip()]


def find_header(rows: Sequence[Sequence[str]], *any_of: str) -> Header | None:
    """Of the first rows with a column in one of these roles, the one that looks most like a header."""
    headers = [Header(index, row) for index, row in enumerate(rows[:HEADER_WITHIN_ROWS])]
    fitting = [header for header in headers if any(header.columns(role) for role in any_of)]
    return max(fitting, key=lambda header: count_known(header.cells), default=None)


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
