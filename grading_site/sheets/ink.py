"""Telling ink from paper."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grading_site.sheets.drawing import in_pixels
from grading_site.sheets.layout import Box
from grading_site.sheets.pictures import SCALE

Pixels = NDArray
"""A grey picture, from 0 for black to 255, or a mask."""

# Light pencil is darker than this, and most show-through is lighter.
INK_LEVEL = 212
SPECK = 1.2 * SCALE

# Each worker is one process on one core.
cv2.setNumThreads(1)


def part(pixels: Pixels, box: Box, margin: float = 0, scale: float = SCALE) -> Pixels:
    """A view of the box, widened by `margin` millimetres."""
    x, y, width, height = box
    left, top, right, bottom = in_pixels((x - margin, y - margin, width + 2 * margin, height + 2 * margin), scale)
    return pixels[max(top, 0) : bottom, max(left, 0) : right]


def corners_of(box: Box) -> NDArray:
    """Clockwise from the top left."""
    x, y, width, height = box
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], np.float32)


def evenly_lit(grey: Pixels) -> Pixels:
    """The picture divided by the brightness of its paper, which removes shadows and tints."""
    small = cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    near, far = (cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)) for side in (13, 51))
    # The near estimate follows a shadow's edge. The far one keeps a large blot from passing for a shadow.
    paper = np.maximum(near, (far * 0.45).astype(np.uint8))
    return cv2.divide(grey, cv2.resize(paper, grey.shape[::-1]), scale=255)


def ink_of(grey: Pixels) -> Pixels:
    """A mask of an evenly lit picture's ink. Unlike a narrow shadow, ink is very dark or has sharp edges."""
    grey = cv2.GaussianBlur(grey, (3, 3), 0)
    is_sharp = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)) > 25
    return ((grey < INK_LEVEL) & (is_sharp | (grey < 110))).astype(np.uint8)


def blots(mask: Pixels, least: float = SPECK) -> NDArray:
    """The connected pieces that are at least `least` pixels long, as rows of x, y, width, height and area."""
    stats = cv2.connectedComponentsWithStats(mask)[2][1:]
    return stats[stats[:, 2:4].max(axis=1) >= least]


def is_outlined(grey: Pixels, box: Box) -> bool:
    """Whether the box's printed frame is all there. If not, it is covered, folded away or out of the picture."""
    around, reach = part(grey, box, 0.75) < INK_LEVEL - 10, round(1.5 * SCALE)
    sides = [around[:reach].T, around[-reach:].T, around[:, :reach], around[:, -reach:]]
    # A duplicator's faded line has gaps, which may take up much of one short side.
    shares = [side[reach // 2 : -reach // 2].any(axis=1).mean() for side in sides]
    return bool(min(shares) > 0.4 and np.mean(shares) > 0.75)
