"""What stands on a PDF's page, in points from its top left corner, and what is read from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from grading_site.files.lines import Line
from grading_site.files.runs import Run


@dataclass(eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def touches(self, other: "Box") -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )

    def has_middle_of(self, other: "Box") -> bool:
        across, down = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= across < self.right and self.top <= down < self.bottom


@dataclass(eq=False)
class Glyph(Box):
    """A character, a fraction or a picture. Text stands on `bottom`, and its height is its font's size."""

    run: Run
    follows_space: bool = False
    is_struck_out: bool = False
    is_drawn_formula: bool = False


@dataclass
class Paragraph:
    line: Line
    struck_out: str = ""
    has_drawn_formula: bool = False


@dataclass(eq=False)
class Phrase(Box):
    """Glyphs close together on one baseline, or a picture, or else a table that has been read as `rows`."""

    glyphs: list[Glyph] = field(default_factory=list)
    rows: list[Paragraph] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(glyph.run.text for glyph in self.glyphs)


@dataclass
class PdfText:
    """`scanned` numbers the pages that are only a picture. Recognised text lies unseen over such a picture."""

    pages: int
    paragraphs: list[Paragraph] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)
    is_recognised: bool = False
