"""A document as lines, whatever kind of file it came in."""

import re
from dataclasses import dataclass, field

from grading_site.files.values import Picture

# Around underlined words, which in a blank to fill are its answer. From Unicode's non-characters, so no text has them.
UNDERLINE_START, UNDERLINE_END = "\ufdd0", "\ufdd1"
# The `listing` of a line that has an automatic number, when the file does not say which.
LOST_NUMBER = "?"


@dataclass(frozen=True)
class Line:
    text: str
    pictures: list[Picture] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    coloured: str = ""
    """The words that are red or highlighted."""
    listing: str | None = None
    """Names the automatic list that numbered the line."""
    cells: list[list["Line"]] = field(default_factory=list)
    """Set for a table's row."""
    place: int = 0
    """The line's position in the document."""

    @classmethod
    def row(cls, cells: list[list["Line"]]) -> "Line":
        inner = [line for cell in cells for line in cell]
        return cls(
            "\t".join(map(_cell_text, cells)),
            [picture for line in inner for picture in line.pictures],
            [doubt for line in inner for doubt in line.doubts],
            "".join(line.coloured for line in inner),
            cells=cells,
        )

    @property
    def cell_texts(self) -> list[str]:
        return [_cell_text(cell) for cell in self.cells]

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.pictures or self.doubts)


def plain(text: str) -> str:
    """Without the marks of underlining, and without what a database or a page cannot hold."""
    return re.sub(f"[{UNDERLINE_START}{UNDERLINE_END}\0\r]", "", text).replace("\xa0", " ").strip()


def underlined(text: str) -> str:
    """Underlined spaces are a blank."""
    return f"{UNDERLINE_START}{text}{UNDERLINE_END}" if text.strip(" _＿\t\u3000\xa0") else "______"


def _cell_text(cell: list[Line]) -> str:
    return plain("\n".join(line.text for line in cell))
