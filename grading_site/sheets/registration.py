"""Finding which page a picture shows, and straightening it."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator

from grading_site.sheets.ink import Pixels, blots, corners_of, evenly_lit, ink_of, part
from grading_site.sheets.layout import SIZES, Box, Layout, Page, corner_marks, union
from grading_site.sheets.pictures import SCALE
from grading_site.sheets.printing import draw_page
from grading_site.sheets.values import Problem

MARKS_NEEDED = 3
# Millimetres by which the corner marks may disagree, and by which a bent page may be out between them.
MARKS_TOLERANCE = 2.0
REACH = 3.0


def register(grey: Pixels, layouts: Sequence[Layout]) -> tuple[Layout, Page, Pixels] | Problem:
    """The page that `grey` shows, straightened and evenly lit."""
    found = _find_marks(grey)
    ids = [marker for marker, _corners in found]
    candidates = [(layout, page, corner_marks(layout, page.number)) for layout in layouts for page in layout.pages]
    counts = [len(marks.keys() & ids) for *_which, marks in candidates]
    if max(counts, default=0) < MARKS_NEEDED:
        if len({marker // 250 for marker in ids}) >= MARKS_NEEDED:
            return Problem.FOREIGN
        return Problem.BLANK if not ids and _is_empty(grey) else Problem.UNRECOGNISED
    # With two pages in one picture, reading one would lose the other.
    if counts.count(max(counts)) > 1 or len(ids) - max(counts) >= MARKS_NEEDED:
        return Problem.UNRECOGNISED
    layout, page, marks = candidates[counts.index(max(counts))]
    seen = np.concatenate([corners for marker, corners in found if marker in marks])
    printed = np.concatenate([corners_of(marks[marker]) for marker in ids if marker in marks]) * SCALE - 0.5
    transform = cv2.findHomography(seen, printed)[0]
    if (
        transform is None
        or abs(cv2.perspectiveTransform(seen[None], transform) - printed).max() > MARKS_TOLERANCE * SCALE
    ):
        return Problem.UNRECOGNISED
    size = [side * SCALE for side in SIZES[layout.size]]
    flat = cv2.warpPerspective(
        grey, transform, size, flags=cv2.INTER_CUBIC, borderValue=float(np.median(grey[::8, ::8]))
    )
    return layout, page, _unbent(evenly_lit(flat), layout, page)


@lru_cache(maxsize=8)
def template(layout: Layout, number: int) -> Pixels:
    """The page with nothing written on it."""
    return np.asarray(draw_page(layout, layout.pages[number - 1], 2 * SCALE).reduce(2))


def _find_marks(grey: Pixels) -> list[tuple[int, NDArray]]:
    """Each marker's id and corners. A small copy is quick to search, and usually enough."""
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.minMarkerPerimeterRate = 0.04
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_6X6_1000), settings)
    best: list[tuple[int, NDArray]] = []
    for side in (1200, 1800, 2600):
        zoom = side / max(grey.shape)
        if min(grey.shape) * zoom < 100:
            continue
        small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
        corners, ids, _rejected = detector.detectMarkers(small)
        if len(corners) > len(best):
            best = [(int(i), (c[0] + 0.5) / zoom - 0.5) for i, c in zip(ids.ravel(), corners, strict=True)]
        if len(best) >= 4:
            break
    return best


def _is_empty(grey: Pixels) -> bool:
    """Whether it is bright paper with nothing on it but at its edges, where scanners leave shadows."""
    page = cv2.resize(grey, (1680, 1680), interpolation=cv2.INTER_AREA)[50:-50, 50:-50]
    return bool(np.median(page) > 160) and not len(blots(ink_of(evenly_lit(page)), 2 * SCALE))


def _unbent(grey: Pixels, layout: Layout, page: Page) -> Pixels:
    """Paper curls and feeders slip, so printed parts are looked for near their places and the page is bent to fit."""
    scale = SCALE / 2
    seen, printed = (cv2.pyrDown(each) for each in (grey, template(layout, page.number)))
    centres, shifts = [], []
    for box in _landmarks(layout, page):
        scores = cv2.matchTemplate(part(seen, box, REACH, scale), part(printed, box, 0, scale), cv2.TM_CCOEFF_NORMED)
        _worst, best, _where, at = cv2.minMaxLoc(scores)
        if best > 0.5:
            centres.append(corners_of(box).mean(axis=0))
            shifts.append((np.array(at) / scale - REACH) * SCALE)
    if len(centres) < 6 or abs(np.array(shifts)).max() <= 2:
        return grey
    height, width = grey.shape
    grid = (np.stack(np.meshgrid(np.arange(width // 40), np.arange(height // 40)), axis=-1) + 0.5) * 40 / SCALE
    field = RBFInterpolator(centres, shifts, smoothing=500)(grid.reshape(-1, 2)).reshape(grid.shape)
    moves = cv2.resize(field.astype(np.float32), (width, height))
    return cv2.remap(grey, moves, None, cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP, borderValue=255)


def _landmarks(layout: Layout, page: Page) -> list[Box]:
    """Printed parts whose place is plain in both directions."""
    boxes = list(corner_marks(layout, page.number).values())
    boxes += [page.box_of(question) for question in {bubble.question for bubble in page.bubbles}]
    for first in range(0, len(page.digits), 40):
        boxes.append(union(digit.box for digit in page.digits[first : first + 40]))
    for frame in filter(None, [page.name, *(area.box for area in page.areas)]):
        boxes += [(x - 3, y - 3, 6, 6) for x, y in corners_of(frame).tolist()]
    return [union([box], margin=1) for box in boxes]
