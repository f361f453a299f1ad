"""Reading one scanned page: which it is, whose, its bubbles, and where its ink lies."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from grading_site.sheets.bubbles import read_bubbles
from grading_site.sheets.drawing import as_jpeg
from grading_site.sheets.ink import Pixels, blots, ink_of, is_outlined, part
from grading_site.sheets.layout import COLUMN, HEADER_HEIGHT, SIZES, TOP, Area, Box, Layout, Page, corner_marks, union
from grading_site.sheets.pictures import PHOTO_SIDE, SCALE
from grading_site.sheets.printing import footer_box, title_box
from grading_site.sheets.registration import register, template
from grading_site.sheets.values import PageReading, Problem, Reason, Writing

FRAME = 0.9
"""Millimetres on either side of a box's edge that are taken for its printed frame."""
# Square millimetres: less ink than a small character has.
STRAY_INK = 4
CLUSTER = 7
"""Millimetres: the side of a square in which specks may be the remains of one character."""


def read_page(picture: Image.Image, layouts: Sequence[Layout]) -> tuple[PageReading, bytes]:
    """The reading, and a JPEG to keep: the straightened page, or the picture as it came if it is not one."""
    picture = picture.convert("L")
    registered = register(np.asarray(picture), layouts)
    if isinstance(registered, Problem):
        picture.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
        return PageReading(problem=registered), as_jpeg(picture)
    layout, page, grey = registered
    ink = ink_of(grey)
    number, choices = read_bubbles(grey, template(layout, page.number), page)
    strays = _stray_ink(ink, layout, page)
    writings = [_writing(area, grey, ink, strays.get(area.box, [])) for area in page.areas]
    choices = [
        replace(choice, doubt=choice.doubt or Reason.OUTSIDE) if page.box_of(choice.question) in strays else choice
        for choice in choices
    ]
    reading = PageReading(
        code=layout.code,
        page=page.number,
        number=number,
        choices=tuple(choices),
        writings=tuple(writings),
        stray=None in strays,
        signature=_signature(ink, page),
    )
    return reading, as_jpeg(Image.fromarray(grey))


def _writing(area: Area, grey: Pixels, ink: Pixels, strays: list[Box]) -> Writing:
    x, y, width, height = area.box
    # On a curled page, a long frame sags into its box.
    inside = part(ink, area.box, -FRAME if area.blank else -2)
    pieces = blots(inside)
    # Most of a box is usually empty, and is not shown.
    used = float((pieces[:, 1] + pieces[:, 3]).max()) / SCALE + 6 if len(pieces) else height
    return Writing(
        question=area.question,
        box=area.box,
        view=union([(x, y, width, min(max(used, 12), height)), *strays], margin=2),
        inked=len(pieces) > 0 or _has_remains(inside, ink),
        outside=bool(strays),
        hidden=not is_outlined(grey, area.box),
        blank=area.blank,
    )


def _has_remains(inside: Pixels, page_ink: Pixels) -> bool:
    """Whether specks lie closer than dirt does in the margin. A black-and-white scan leaves no more of light pencil."""
    margin = part(page_ink, (7, 25, 6, 245))
    usual = len(blots(margin, 0)) / margin.size * (CLUSTER * SCALE) ** 2
    specks, counts = blots(inside, 0), np.zeros(inside.shape, np.float32)
    counts[specks[:, 1], specks[:, 0]] = 1
    densest = cv2.boxFilter(counts, -1, (CLUSTER * SCALE,) * 2, normalize=False, borderType=cv2.BORDER_CONSTANT).max()
    return bool(densest >= 3 + 4 * usual)


def _stray_ink(ink: Pixels, layout: Layout, page: Page) -> dict[Box | None, list[Box]]:
    """Ink where none belongs, by the nearest answer's box, or under None on a page that has no answers."""
    width, height = SIZES[layout.size]
    answers = [area.box for area in page.areas] + [page.box_of(q) for q in {b.question for b in page.bubbles}]
    printed = [title_box(layout), footer_box(layout), *corner_marks(layout, page.number).values()]
    # Beside and above the name, students add their class or seat.
    printed += [(0, 0, COLUMN, TOP + HEADER_HEIGHT)] if page.name else []
    stray = np.zeros_like(ink)
    # Scanners leave shadows at the edges.
    part(stray, (0, 0, width, height), -6)[:] = part(ink, (0, 0, width, height), -6)
    for box in answers + printed:
        part(stray, box, FRAME + 0.3)[:] = 0
    for caption in page.captions:
        letters = (part(template(layout, page.number), caption.box, 1.5) < 200).astype(np.uint8)
        part(stray, caption.box, 1.5)[cv2.dilate(letters, np.ones((2 * SCALE, 2 * SCALE), np.uint8)) > 0] = 0
    found, areas = defaultdict(list), defaultdict[Box | None, float](float)
    for x, y, across, down, area in (blots(stray) / SCALE).tolist():
        # A long thin line is a fold, a scanner's streak or a frame.
        if max(across, down) > 15 and min(across, down) < 1 + max(across, down) / 30:
            continue
        nearest = min(answers, key=lambda box: _distance(box, x + across / 2, y + down / 2), default=None)
        found[nearest].append((x, y, across, down))
        areas[nearest] += area / SCALE
    return {box: pieces for box, pieces in found.items() if areas[box] >= STRAY_INK}


def _distance(box: Box, x: float, y: float) -> float:
    """Ink above a box counts as farther, since writing overflows downwards."""
    left, top, width, height = box
    return float(np.hypot(max(left - x, x - left - width, 0), max(3 * (top - y), y - top - height, 0)))


def _signature(ink: Pixels, page: Page) -> str:
    """A bit for each small square in the boxes and the name: whether it has more ink than those beside it."""
    written = np.zeros_like(ink)
    boxes = [area.box for area in page.areas]
    if page.name:
        x, y, width, height = page.name
        boxes.append((x + 10, y, width - 10, height))
    for box in boxes:
        part(written, box, -1.5)[:] = part(ink, box, -1.5) * 255
    density = cv2.resize(cv2.blur(written, (7, 7)), None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA)
    cells = cv2.subtract(density, cv2.blur(density, (5, 1))) > 10
    return base64.b64encode(zlib.compress(np.packbits(cells).tobytes())).decode()
