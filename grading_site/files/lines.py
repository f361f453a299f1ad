"""A document as lines, whatever kind of file it came in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from grading_site.files.runs import Mark, Run, joined
from grading_site.files.values import Picture

# Around underlined words, which in a blank to fill are its answer. From Unicode's non-characters, so no text has them.
UNDERLINE_START, UNDERLINE_END = "\ufdd0", "\ufdd1"
# The `style` of a line in a text box.
TEXT_BOX = "textbox"
# The `style` of a line that is not in the document, and only carries doubts about the file as a whole.
FILE_NOTE = "note"
GAP = "______"


@dataclass(frozen=True)
class Line:
    """`text` is plain, and a reader may cut it. `runs` keeps the line as it was written."""

    text: str
    pictures: list[Picture] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    coloured: str = ""
    """The words that are in colour or highlighted."""
    listing: str | None = None
    """Names the automatic list that numbered the line."""
    cells: list[list["Line"]] = field(default_factory=list)
    """Set for a table's row."""
    place: int = 0
    """The line's position in the document."""
    runs: Sequence[Run] = ()
    widths: Sequence[int] = ()
    """How many columns each cell spans, if that is known."""
    style: str = ""
    """`h1` to `h6` for a heading, or else the name of the paragraph's style."""
    centred: bool = False

    @classmethod
    def row(cls, cells: list[list["Line"]], widths: Sequence[int] = ()) -> "Line":
        inner = [line for cell in cells for line in cell]
        return cls(
            "\t".join(map(_cell_text, cells)),
            [picture for line in inner for picture in line.pictures],
            [doubt for line in inner for doubt in line.doubts],
            "".join(line.coloured for line in inner),
            cells=cells,
            runs=[run for line in inner for run in (*line.formatted, Run("\t"))],
            widths=widths,
        )

    @property
    def formatted(self) -> Sequence[Run]:
        return self.runs or [Run(self.text)]

    @property
    def is_code(self) -> bool:
        return 2 * sum(len(run.text.strip()) for run in self.runs if Mark.CODE in run.marks) > len(self.text.strip())

    @property
    def cell_texts(self) -> list[str]:
        return [_cell_text(cell) for cell in self.cells]

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.pictures or self.doubts)


def plain(text: str) -> str:
    """Without the marks of underlining, and without what a database or a page cannot hold."""
    return re.sub(f"[{UNDERLINE_START}{UNDERLINE_END}\0\r]", "", text).replace("\xa0", " ").strip()


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """A line for each line break, which is a run of its own."""
    rows: list[list[Run]] = [[]]
    for run in runs:
        if run.text == "\n":
            rows.append([])
        else:
            rows[-1].append(run)
    return [_line(row) for row in rows]


def _line(written: list[Run]) -> Line:
    runs: list[Run] = []
    text = ""
    for is_underlined, group in groupby(joined(written), lambda run: run.is_underlined):
        stretch = list(group)
        words = "".join(run.text for run in stretch)
        if is_underlined and not words.strip(" _＿\t\u3000\xa0"):
            stretch = [Run(words := GAP)]
        elif is_underlined:
            words = f"{UNDERLINE_START}{words}{UNDERLINE_END}"
        runs += stretch
        text += words
    coloured = "".join(run.text for run in written if run.coloured)
    return Line(text, [run.picture for run in runs if run.picture], coloured=coloured, runs=runs)


def _cell_text(cell: list[Line]) -> str:
    return plain("\n".join(line.text for line in cell))
