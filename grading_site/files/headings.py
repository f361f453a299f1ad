"""Finding a table's header row, and what each column is."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import islice, zip_longest

from termsim_engine.text.normalize import fold

HEADER_WITHIN_ROWS = 50
MAX_HEADING_CHARS = 60
MAX_LOOSE_CHARS = 16
LOOSE = "…"

_DECORATION = re.compile(
    r"""^ (?:q\d+[.、:]?|\d+[.、)])? (?:请?(?:输入|填写))? (?:[您你]的|your)?  # as a survey asks for it
      | \(.*?\) | \[.*?\] | 【.*?】
      | (?:是|为)? [:?]+ $""",
    re.VERBOSE,
)
_SUBHEADING = re.compile(r"[a-h]|答案|作答|回答|得分|评分|answer|mark|score")


def heading_key(cell: str) -> str:
    return _key(cell) if len(cell) <= MAX_HEADING_CHARS else ""


@lru_cache(maxsize=4096)
def _key(cell: str) -> str:
    squeezed = re.sub(r"[\s*_\ufeff\u200b\"-]", "", fold(cell).casefold()).replace("’", "'")
    return _DECORATION.sub("", squeezed).rstrip(".")


@cache
def _words() -> dict[str, list[str]]:
    roles = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8"))
    return {role: [word if word[0] == LOOSE else _key(word) for word in words] for role, words in roles.items()}


@cache
def _all_words() -> frozenset[str]:
    return frozenset(word for words in _words().values() for word in words)


def _spellings(key: str) -> set[str]:
    """The key, and the loose words that it holds."""
    loose = (word for word in _loose_words() if word[1:] in key and len(key) <= MAX_LOOSE_CHARS and ":" not in key[-9:])
    return {key, *loose}


@cache
def _loose_words() -> list[str]:
    return [word for word in _all_words() if word[0] == LOOSE]


def count_known(row: Sequence[str]) -> int:
    """Loose words count only among other headings: a title may hold one too."""
    spellings = [_spellings(heading_key(cell)) if len(row) > 1 else {heading_key(cell)} for cell in row if cell]
    return sum(not _all_words().isdisjoint(each) for each in spellings)


@dataclass(frozen=True)
class Header:
    """`top` and `bottom` index its first and last row, from 0."""

    top: int
    bottom: int
    cells: Sequence[str]

    def columns(self, role: str) -> list[int]:
        """Every column headed by the role's surest word that is present."""
        return next((self._columns[word] for word in _words()[role] if word in self._columns), [])

    def column(self, role: str) -> int | None:
        return next(iter(self.columns(role)), None)

    def is_repeated_by(self, row: Sequence[str]) -> bool:
        return _filled(row) == self._filled

    @cached_property
    def _filled(self) -> list[str]:
        return _filled(self.cells)

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, key in enumerate(map(heading_key, self.cells)):
            for word in _spellings(key) if len(self._filled) > 1 else {key}:
                columns.setdefault(word, []).append(column)
        return columns


NO_HEADER = Header(-1, -1, ())


def find_header(rows: Sequence[Sequence[str]], *any_of: str) -> Header | None:
    """Of the first rows with a column in one of these roles, the one that looks most like a header."""
    filled = (Header(index, index, row) for index, row in enumerate(rows) if any(row))
    fitting = [header for header in islice(filled, HEADER_WITHIN_ROWS) if any(map(header.columns, any_of))]
    best = max(fitting, key=lambda header: count_known(header.cells), default=None)
    if best is None:
        return None
    column = next(column for role in any_of for column in best.columns(role))
    for top in (best.top - 1, best.top):
        if 0 <= top < len(rows) - 1 and _is_one_header(rows[top], rows[top + 1], column):
            return Header(top, top + 1, _stacked(rows[top], rows[top + 1]))
    return best


def _is_one_header(upper: Sequence[str], lower: Sequence[str], column: int) -> bool:
    """A header of two rows has its main headings merged downwards, which a CSV file leaves empty."""
    above, below = ("".join(row[column : column + 1]).strip() for row in (upper, lower))
    only_subheadings = any(lower) and all(map(_is_subheading, _filled(lower)))
    return bool(above) and (above == below or (not below and only_subheadings))


def _is_subheading(cell: str) -> bool:
    return bool(_SUBHEADING.fullmatch(heading_key(cell)) or re.fullmatch(r"[(（]\d\d?[)）]", cell))


def _stacked(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """第1题 over 答案 and 得分 gives 第1题答案 and 第1题得分."""
    cells, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not below or below == above:
            cells.append(above)
        else:
            stands_alone = count_known([below]) and not _is_subheading(below)
            cells.append(below if stands_alone else f"{group} {below}")
    return cells


def _filled(row: Sequence[str]) -> list[str]:
    return [text for cell in row if (text := cell.strip())]
