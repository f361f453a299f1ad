"""Marked sheets as a PDF: each scanned page with its scores on it and the comments beside it."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from grading_site.sheets.drawing import Canvas, as_pdf
from grading_site.sheets.layout import Box
from grading_site.sheets.pictures import SCALE

RED = "#c00000"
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
    return as_pdf(drawn for page in pages for drawn in _draw(page))


def _draw(page: MarkedPage) -> Iterator[tuple[Image.Image, tuple[float, float]]]:
    """The page, and more if its comments do not fit beside it."""
    scan = Image.open(io.BytesIO(page.picture))
    size = width, height = scan.width / SCALE, scan.height / SCALE

    def headed() -> Canvas:
        canvas = Canvas("RGB", size, 7)
        canvas.text(page.heading, (12, 9, width - 24, 8), 5, colour=RED)
        return canvas

    canvas = headed()
    canvas.paste(scan, (0, TOP, width * SHRINK, height * SHRINK), Image.Resampling.BILINEAR)
    comments = []
    for note in sorted(page.notes, key=lambda note: (note.box[0] > 210, note.box[1], note.box[0])):
        x, y, across, _down = (SHRINK * side for side in note.box)
        # Bubbles stand too close for anything but small figures between their rows.
        is_low = note.box[3] < 8
        place = (x, TOP + y - 1.7, across - 1, 2.6) if is_low else (x, TOP + y + 1, across - 1.5, 3.6)
        score = f"{note.score} [{len(comments) + 1}]" if note.comment else note.score
        canvas.text(score, place, 2.6 if is_low else 3.8, align="r", colour=RED)
        comments += [(TOP + y, f"[{len(comments) + 1}] {note.comment}")] if note.comment else []
    left, y = width * SHRINK - 2, 0.0
    for top, comment in comments:
        y = max(y + 2, top)
        for line in canvas.wrapped(comment, width - left - MARGIN - 3, 3):
            if y > height - 2 * MARGIN:
                yield canvas.picture, size
                canvas, y = headed(), TOP
            canvas.text(line, (left, y, width - left - MARGIN, LEADING), 3, colour=RED)
            y += LEADING
    yield canvas.picture, size
