"""Where everything stands on an answer sheet. Lengths are in millimetres from the page's top left corner."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from itertools import groupby
from math import ceil
from string import ascii_uppercase

import msgspec
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile, PaperQuestion
from termsim_engine.scoring.keys import count_blanks, key_blanks, wordings
from termsim_engine.scoring.rubric import Key, QuestionType

Box = tuple[float, float, float, float]
"""x, y, width and height."""

SIZES = {"A4": (210, 297), "A3": (420, 297)}
DEFAULT_DIGITS = 10
MAX_DIGITS = 20
MAX_LINES = 100
MAX_SHEET_PAGES = 40

# An A3 page is two A4 columns side by side.
COLUMN = 210
LEFT, WIDTH, TOP, BOTTOM = 15, 180, 22, 275
HEADER_HEIGHT = 54
LINE = 9
BUBBLE_WIDTH, BUBBLE_HEIGHT, BUBBLE_PITCH = 4.6, 3.0, 6.2
# As many lines as fit under a header. A taller box goes on in the next column.
UNBROKEN_LINES = 20
SHORT_BLANK_CHARS = 10


@dataclass(frozen=True)
class Digit:
    place: int
    digit: int
    box: Box


@dataclass(frozen=True)
class Bubble:
    """`option` is a letter, `true` or `false`. With `several`, more than one of the question's may be filled."""

    question: int
    option: str
    box: Box
    several: bool = False


@dataclass(frozen=True)
class Area:
    """A box to write in: one blank, or an open question's lines."""

    question: int
    box: Box
    blank: bool = False


@dataclass(frozen=True)
class Caption:
    text: str
    box: Box


@dataclass(frozen=True, kw_only=True)
class Page:
    """The back of a two-sided sheet has no `name` and no `digits`."""

    number: int
    name: Box | None = None
    digits: tuple[Digit, ...] = ()
    bubbles: tuple[Bubble, ...] = ()
    areas: tuple[Area, ...] = ()
    captions: tuple[Caption, ...] = ()

    @property
    def identity(self) -> Box | None:
        """The part that says whose the sheet is."""
        return union([self.name, *(digit.box for digit in self.digits)], margin=2) if self.name else None

    @property
    def questions(self) -> list[int]:
        return sorted({bubble.question for bubble in self.bubbles} | {area.question for area in self.areas})

    def box_of(self, question: int) -> Box:
        boxes = [bubble.box for bubble in self.bubbles if bubble.question == question]
        return union(boxes, margin=1.5) if boxes else union(a.box for a in self.areas if a.question == question)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """All that is needed to print a sheet or to read it, so that it outlives edits to its paper.

    `code` is a digest of the rest. A question is its position in the paper, from 1, when the sheet was planned.
    """

    code: str
    title: str
    size: str
    two_sided: bool
    digits: int
    pages: tuple[Page, ...]


def union(boxes: Iterable[Box], margin: float = 0) -> Box:
    lefts, tops, rights, bottoms = zip(*((x, y, x + w, y + h) for x, y, w, h in boxes), strict=True)
    x, y = min(lefts) - margin, min(tops) - margin
    return x, y, max(rights) + margin - x, max(bottoms) + margin - y


def corner_marks(layout: Layout, page: int) -> dict[int, Box]:
    """The page's four ArUco markers, by id. Any three of them tell the layout and the page.

    Each corner has its own 250 ids. Sheets are on paper and in stored layouts, so none of this can ever change.
    """
    width, height = SIZES[layout.size]
    corners = [(8, 8), (width - 18, 8), (width - 18, height - 18), (8, height - 18)]
    digest = sha256(layout.code.encode()).digest()
    return {250 * at + (digest[at] + page) % 250: (x, y, 10, 10) for at, (x, y) in enumerate(corners)}


def default_lines(points: Decimal | None) -> int:
    return min(2 + ceil((points or 10) * Decimal("0.8")), 40)


def plan_sheet(
    questions: Sequence[PaperQuestion],
    *,
    title: str = "",
    salt: str = "",
    digits: int = DEFAULT_DIGITS,
    size: str = "A4",
    two_sided: bool = False,
    lines: Mapping[int, int] | None = None,
) -> Layout:
    """`salt` tells apart exams whose sheets look alike. `lines` sets the height of open questions' boxes."""
    lines = lines or {}
    if not 1 <= digits <= MAX_DIGITS or not all(1 <= count <= MAX_LINES for count in lines.values()):
        message = _("A student number can have 1 to %(digits)d digits, and a box 1 to %(lines)d lines.")
        raise BadFile(message % {"digits": MAX_DIGITS, "lines": MAX_LINES})
    flow = _Flow(SIZES[size][0] // COLUMN, two_sided, digits)
    for section, members in groupby(enumerate(questions, 1), lambda each: each[1].section):
        labelled = [(position, question, question.label or str(position)) for position, question in members]
        flow.start_section(section.heading if section else "", [label for *_rest, label in labelled])
        for position, question, label in labelled:
            if question.type is QuestionType.OPEN:
                flow.add_box(position, label, lines.get(position) or default_lines(question.max_score))
            elif question.type is QuestionType.BLANK:
                flow.add_blanks(position, label, question)
            else:
                flow.add_bubbles(position, label, question)
    if two_sided and len(flow.pages) % 2:
        flow.pages.append(Page(number=len(flow.pages) + 1))
    layout = Layout(code="", title=title, size=size, two_sided=two_sided, digits=digits, pages=tuple(flow.pages))
    return replace(layout, code=sha256(msgspec.json.encode([salt, layout])).hexdigest()[:12])


def _box(x: float, y: float, width: float, height: float) -> Box:
    return round(float(x), 2), round(float(y), 2), round(float(width), 2), round(float(height), 2)


class _Flow:
    """Sets cells from left to right in rows, rows in columns, and columns on pages."""

    def __init__(self, columns: int, two_sided: bool, digits: int) -> None:
        self.pages: list[Page] = []
        self._columns, self._two_sided, self._digits = columns, two_sided, digits
        self._column = -1
        self._x = self._y = self._row_height = self._label_width = 0.0
        self._heading = ""
        self._next_column()

    def start_section(self, heading: str, labels: Sequence[str]) -> None:
        self._next_row()
        self._heading = heading
        self._label_width = min(max(sum(2 if c.isascii() else 3.5 for c in label) for label in labels) + 2, 16)

    def add_bubbles(self, position: int, label: str, question: PaperQuestion) -> None:
        is_verdict = question.type is QuestionType.TRUE_FALSE
        options = ["true", "false"] if is_verdict else list(ascii_uppercase[: len(question.options) or 4])
        x, y = self._cell(min(self._label_width + len(options) * BUBBLE_PITCH + 5, WIDTH), 7)
        several, left = question.type is QuestionType.MULTIPLE, x + self._label_width + 1
        bubbles = [
            Bubble(position, option, _box(left + at * BUBBLE_PITCH, y + 2, BUBBLE_WIDTH, BUBBLE_HEIGHT), several)
            for at, option in enumerate(options)
        ]
        self._add(Caption(label, _box(x, y + 1.5, self._label_width, 4)), bubbles=bubbles)

    def add_blanks(self, position: int, label: str, question: PaperQuestion) -> None:
        keys = key_blanks(Key(text=question.reference))
        count = max(len(keys), count_blanks(question.prompt) if len(keys) < 2 else 0, 1)
        is_short = all(len(wordings(key)[0]) <= SHORT_BLANK_CHARS for key in keys)
        width, indent = WIDTH / 2 if is_short else WIDTH, self._label_width + 6
        for at in range(count):
            x, y = self._cell(width, 16)
            number = "" if count == 1 else chr(ord("①") + at) if at < 20 else f"({at + 1})"
            area = Area(position, _box(x + indent, y + 2, width - indent - 2, 12), blank=True)
            self._add(Caption(f"{label} {number}".strip(), _box(x, y + 6, indent - 1.5, 4)), areas=[area])

    def add_box(self, position: int, label: str, lines: int) -> None:
        self._next_row()
        while lines:
            room = int((BOTTOM - self._y - 16) // LINE)
            here = lines if lines <= UNBROKEN_LINES else min(lines, room if room >= 5 else UNBROKEN_LINES)
            x, y = self._cell(WIDTH, here * LINE + 8)
            area = Area(position, _box(x, y + 6, WIDTH, here * LINE))
            lines -= here
            self._add(Caption(label, _box(x, y + 1, 30, 4)), areas=[area])
            self._next_row()
            label = label.removesuffix(" …") + " …"

    def _cell(self, width: float, height: float) -> tuple[float, float]:
        """The top left corner of the next free place. A heading stays with its section's first cell."""
        if self._x + width > WIDTH or height != self._row_height:
            self._next_row()
        if self._y + height + (8 if self._heading else 0) > BOTTOM:
            self._next_column()
        left = LEFT + self._column % self._columns * COLUMN
        if self._heading:
            self._add(Caption(self._heading, _box(left, self._y + 2, WIDTH, 5)))
            self._y, self._heading = self._y + 8, ""
        self._x, self._row_height = self._x + width, height
        return left + self._x - width, self._y

    def _next_row(self) -> None:
        self._x, self._y, self._row_height = 0, self._y + self._row_height, 0

    def _next_column(self) -> None:
        self._column, self._x, self._y = self._column + 1, 0, TOP
        if self._column % self._columns:
            return
        page = Page(number=len(self.pages) + 1)
        if page.number > MAX_SHEET_PAGES:
            raise BadFile(_("An answer sheet can have at most %(limit)d pages.") % {"limit": MAX_SHEET_PAGES})
        if page.number % 2 or not self._two_sided:
            left = LEFT + WIDTH - self._digits * BUBBLE_PITCH
            grid = tuple(
                Digit(
                    at + 1, digit, _box(left + at * BUBBLE_PITCH, TOP + 10 + digit * 4.4, BUBBLE_WIDTH, BUBBLE_HEIGHT)
                )
                for at in range(self._digits)
                for digit in range(10)
            )
            page = replace(page, name=_box(LEFT, TOP + 1, 52, 15), digits=grid)
            self._y += HEADER_HEIGHT
        self.pages.append(page)

    def _add(self, caption: Caption, bubbles: Sequence[Bubble] = (), areas: Sequence[Area] = ()) -> None:
        page = self.pages[-1]
        self.pages[-1] = replace(
            page, captions=(*page.captions, caption), bubbles=(*page.bubbles, *bubbles), areas=(*page.areas, *areas)
        )
