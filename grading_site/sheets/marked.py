"""Marked sheets as a PDF: each scanned page with its scores on it and the comments beside it."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from grading_site.sheets.drawing import Canvas, wrapped
from grading_site.sheets.layout import COLUMN, Box
from grading_site.sheets.pdf import Layer, PdfPage, as_pdf
from grading_site.sheets.pictures import SCALE

RED = (0.75, 0, 0)
# The page is drawn smaller, to leave room for a heading above it and a column of comments on its right.
SHRINK = 0.8
TOP, MARGIN, LEADING = 20, 6, 4.2


@dataclass(frozen=True)
class Note:
    """The score of the answer in `box`, and what its marker said."""

    box: Box
    score: str
    comment: str = ""


@dataclass(frozen=True)
class MarkedPage:
    """`picture` is the JPEG that `read_page` gave."""

    picture: bytes
    heading: str
    notes: Sequence[Note] = ()


def marked_pdf(pages: Iterable[MarkedPage]) -> Iterator[bytes]:
    """Pieces of the file, made as they are asked for, so that only one page is ever held."""
    return as_pdf(each for page in pages for each in _lay_out(page))


def _lay_out(page: MarkedPage) -> Iterator[PdfPage]:
    """The page, and more if its comments do not fit beside it."""
    width, height = (side / SCALE for side in Image.open(io.BytesIO(page.picture)).size)
    heading = _red(page.heading, (12, 9, width - 24, 8), 5)
    layers = [Layer(page.picture, (0, TOP, width * SHRINK, height * SHRINK)), heading]
    comments: list[tuple[float, str]] = []
    for note in sorted(page.notes, key=lambda note: (note.box[0] > COLUMN, note.box[1], note.box[0])):
        x, y, across, _down = (SHRINK * side for side in note.box)
        reference = f"[{len(comments) + 1}]" if note.comment else ""
        # Rows of bubbles stand too close for any but small figures. A box's score goes above its right corner.
        size, rise = (2.5, 1.9) if note.box[3] < 8 else (3.2, 3.6)
        layers.append(_red(f"{note.score} {reference}", (x, TOP + y - rise, across, size * 1.2), size, align="r"))
        comments += [(TOP + y, f"{reference} {note.comment}")] if note.comment else []
    left, y = width * SHRINK - 2, 0.0
    for top, comment in comments:
        y = max(y + 2, top)
        for line in wrapped(comment, width - left - MARGIN - 3, 3):
            if y > height - 2 * MARGIN:
                yield (width, height), layers
                layers, y = [heading], TOP
            layers.append(_red(line, (left, y, width - left - MARGIN, LEADING), 3))
            y += LEADING
    yield (width, height), layers


def _red(text: str, box: Box, size: float, align: str = "l") -> Layer:
    canvas = Canvas("1", box[2:], 16)
    canvas.text(text, (0, 0, *box[2:]), size, align=align)
    return Layer(canvas.picture, box, RED)
