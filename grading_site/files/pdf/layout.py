"""A PDF's pages in reading order: column by column, without their headers, footers and seal lines."""

import re
from collections import Counter, deque
from dataclasses import replace
from itertools import chain
from statistics import median
from typing import NamedTuple

import pypdfium2

from grading_site.files.limits import MAX_PDF_PAGES
from grading_site.files.pdf.flow import OPENING, RAGGED, paragraphs, rows_of
from grading_site.files.pdf.pages import Page
from grading_site.files.pdf.strokes import contents
from grading_site.files.pdf.values import Box, PdfText, Phrase

# A scanner's program may stamp its name on the page.
MAX_SCAN_GLYPHS = 40
MARGIN_SHARE = 0.12
MIN_COLUMN_EMS = 12
MAX_CROSSING_SHARE = 0.1
# A column whose longest line is shorter than this share of its room has no wrapped line.
FULL_SHARE = 0.6

_PAGE_NUMBER = re.compile(r"第#页|共#页|^[-—–·]*#(?:/#)?[-—–·]*$|(?i:page#)")


class _Edge(NamedTuple):
    """A page's first or last row, if that is in the margin, and how it compares with the page's text."""

    row: Phrase
    is_small: bool
    is_apart: bool


def read_text(data: bytes) -> PdfText:
    document = pypdfium2.PdfDocument(data)
    text = PdfText(len(document))
    waiting = deque(map(Page, document) if len(document) <= MAX_PDF_PAGES else ())
    images, pages = Counter(key for page in waiting for key in page.images), []
    for number in range(1, len(waiting) + 1):
        # A page that is done with frees its picture.
        page = waiting.popleft()
        is_picture = sum(box.width * box.height for box in page.images.values()) > page.width * page.height / 2
        if is_picture and len(page.glyphs) <= MAX_SCAN_GLYPHS:
            text.scanned.append(number)
            continue
        text.is_recognised |= is_picture and page.has_unseen_text
        page.images = {key: box for key, box in page.images.items() if not _recurs(images[key], text.pages)}
        pages.append((contents(page), Box(0, 0, page.width, page.height)))
    # A header or a footer may have two lines.
    for _line in range(2):
        pages = _without_furniture(pages)
    columns = [column for phrases, sheet in pages for column in _columns(_without_seal_line(phrases, sheet), sheet)]
    text.paragraphs = paragraphs(columns)
    return text


def _without_furniture(pages: list[tuple[list[Phrase], Box]]) -> list[tuple[list[Phrase], Box]]:
    """A page's first or last row goes if it has the page's number, or is unlike the text and recurs in one place.

    On a single page nothing recurs, so it must be both smaller than the text and apart from it.
    """
    edges = [_edge_rows(phrases, sheet) for phrases, sheet in pages]
    recurring = Counter(_signature(edge.row) for rows in edges for edge in rows if edge.is_small or edge.is_apart)
    furniture = {
        glyph
        for row, is_small, is_apart in chain(*edges)
        if (len(pages) == 1 and is_small and is_apart and not OPENING.match(row.text))
        or _PAGE_NUMBER.search(_signature(row)[0])
        or _recurs(recurring[_signature(row)], len(pages))
        for glyph in row.glyphs
    }
    return [([each for each in phrases if furniture.isdisjoint(each.glyphs)], sheet) for phrases, sheet in pages]


def _recurs(times: int, pages: int) -> bool:
    """Odd and even pages may differ, and so may the first."""
    return times >= max(2, pages // 3)


def _edge_rows(phrases: list[Phrase], sheet: Box) -> list[_Edge]:
    if len(rows := rows_of(phrases)) < 2:
        return [_Edge(row, False, True) for row in rows if row.top > (1 - MARGIN_SHARE) * sheet.height]
    size = median(row.height for row in rows)
    outer = [(rows[0], rows[0].top, rows[1].top - rows[0].bottom)]
    outer += [(rows[-1], sheet.height - rows[-1].bottom, rows[-1].top - rows[-2].bottom)]
    return [
        _Edge(row, row.height < 0.95 * size, gap > 1.4 * size)
        for row, margin, gap in outer
        if margin < MARGIN_SHARE * sheet.height and row.text
    ]


def _signature(row: Phrase) -> tuple[str, int]:
    return re.sub(r"\d+", "#", row.text), round(row.bottom / 4)


def _without_seal_line(phrases: list[Phrase], sheet: Box) -> list[Phrase]:
    """密封线 runs down a margin a character at a time, outside all the other text."""
    body = [
        each
        for each in phrases
        if len(each.text) != 1 or each.text.isascii() or each.text.isdigit() or each.text in "，。、；："
    ]
    if not body:
        return phrases
    text, margin = Box.around(body), MARGIN_SHARE * sheet.width
    left, right = min(text.left, margin), max(text.right, sheet.width - margin)
    return [each for each in phrases if each.right > left and each.left < right]


def _columns(phrases: list[Phrase], room: Box) -> list[tuple[list[Phrase], Box]]:
    """Rows that cross the gutter, such as a title's, cut the columns into bands, which are read one by one."""
    if not phrases:
        return []
    if (gutter := _gutter(phrases, room)) is None:
        text = _margins(rows := rows_of(phrases))
        # A wide sheet's text may all be in its first column.
        is_wrapped = text.width > FULL_SHARE * min(room.width, room.height / 2**0.5)
        return [(rows, text if is_wrapped else room)]
    crossing = [each for each in phrases if each.left < gutter < each.right]
    rest = [each for each in phrases if not any(abs(each.bottom - row.bottom) < 1 for row in crossing)]
    sides = (
        _columns([each for each in rest if each.right <= gutter], Box(room.left, 0, gutter, room.bottom)),
        _columns([each for each in rest if each.left >= gutter], Box(gutter, 0, room.right, room.bottom)),
    )
    across, columns, top = rows_of([each for each in phrases if each not in rest]), [], 0.0
    for row in (*across, None):
        bottom = row.bottom if row else float("inf")
        for rows, column in (each for side in sides for each in side):
            columns.append(([each for each in rows if top <= each.bottom < bottom], column))
        columns += [([row], Box.around(phrases))] if row else []
        top = bottom
    return columns


def _margins(rows: list[Phrase]) -> Box:
    """Where most of the long lines end. A table or hanging punctuation may stand out beyond that."""
    box = Box.around([row for row in rows if row.text] or rows)
    ends = [row.right for row in rows if row.text and row.right > box.right - RAGGED * row.height]
    return replace(box, right=median(ends or [box.right]))


def _gutter(phrases: list[Phrase], room: Box) -> float | None:
    """Options also stand in columns, but stems cross those, and they are short."""
    long = [each for each in phrases if each.text and each.width > MIN_COLUMN_EMS * each.height]
    places = [each.left - 1 for each in phrases if 0.28 < (each.left - room.left) / room.width < 0.72]

    def crossings(place: float) -> int:
        return sum(each.left < place < each.right + each.height / 2 * bool(each.text) for each in phrases)

    for place in sorted({round(place) for place in places}, key=lambda place: (crossings(place), place)):
        before, after = sum(each.right < place for each in long), sum(each.left > place for each in long)
        # A wide sheet's last column may hold only a few short lines.
        is_fold = room.left == 0 and room.width > room.height and not crossings(place)
        if before >= 2 and (is_fold or (after >= 2 and crossings(place) <= MAX_CROSSING_SHARE * (before + after))):
            return place
    return None
