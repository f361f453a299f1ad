"""Strokes that are not characters. A recogniser reads struck-out words as live, so they are found in the picture."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from grading_site.sheets.ink import Pixels, blots

STEP = 4
"""A level stroke rises or falls by at most one pixel in this many."""
SLOPES = (0.0, 0.35, -0.35)
# In heights of the line's characters. A character's own strokes are hardly longer than one.
STRIKE_LENGTH = 1.5
TANGLE_LENGTH = 1.8
CHAIN_LENGTH = 3
RULE_LENGTH = 5
WANDER = 1.5
"""Pixels. Strokes of neighbouring characters can join up to `CHAIN_LENGTH`, but not as straight as this."""


def level_strokes(ink: Pixels, least: float) -> Iterator[tuple[NDArray, NDArray]]:
    """The columns and rows of each unbroken, nearly level stroke that is at least `least` pixels long."""
    height, width = ink.shape
    solid: Pixels = ink[:, : width // STEP * STEP].reshape(height, -1, STEP).min(axis=2)
    # The longest stroke that ends in each cell, with a border of none.
    lengths = np.zeros((height + 2, solid.shape[1] + 1), int)
    for x, column in enumerate(solid.T):
        before = lengths[:, x]
        lengths[1:-1, x + 1] = column * (1 + np.maximum(before[1:-1], np.maximum(before[:-2], before[2:])))
    while lengths.max() * STEP >= least:
        y, x = map(int, np.unravel_index(lengths.argmax(), lengths.shape))
        rows = []
        while lengths[y, x]:
            rows.append(y - 1)
            lengths[max(y - 4, 0) : y + 5, x] = 0
            x -= 1
            y = max((y, y - 1, y + 1), key=lengths[:, x].__getitem__)
        if len(rows) * STEP >= least:
            yield np.arange(x * STEP, (x + len(rows)) * STEP), np.repeat(rows[::-1], STEP)


def struck_spans(strip: Pixels, top: float, bottom: float) -> list[tuple[int, int]]:
    """The columns that are struck through or blotted out, in a line whose characters lie between two rows."""
    ink = _cores(strip)
    (height, width), size, spans = ink.shape, bottom - top, []
    for slope in SLOPES:
        # Shearing makes a sloping stroke level.
        drop = max(-slope, 0) * width
        shear, size_after = np.array([[1, 0, 0], [slope, 1, drop]]), (width, height + round(abs(slope) * width))
        for columns, rows in level_strokes(cv2.warpAffine(ink, shear, size_after), STRIKE_LENGTH * size):
            path = rows - slope * columns - drop
            if _is_strike(ink[:, columns], path, top, size):
                spans.append((int(columns[0]), int(columns[-1])))
    side = max(round(size * 0.6), 3)
    blotted = cv2.blur(ink.astype(np.float32), (side + side // 2, side)).max(axis=0) > 0.85
    return spans + [(int(x), int(x) + 1) for x in np.flatnonzero(blotted)]


def tangled_spans(strip: Pixels, top: float, bottom: float) -> list[tuple[int, int]]:
    """The columns where one piece of ink joins several characters: a scribble over them, or only a running hand."""
    pieces = blots(_cores(strip)[round(top) : round(top + 0.8 * (bottom - top))])
    return [(x, x + width) for x, _y, width, *_rest in pieces.tolist() if width > TANGLE_LENGTH * (bottom - top)]


def _cores(strip: Pixels) -> Pixels:
    """The darker half of the sharpened ink, since the blurred edges of characters run into each other."""
    sharp = cv2.addWeighted(strip, 3, cv2.GaussianBlur(strip, (0, 0), 1.5), -2, 0)
    return (sharp < cv2.threshold(sharp, 0, 255, cv2.THRESH_OTSU)[0] - 10).astype(np.uint8)


def _is_strike(ink: Pixels, path: NDArray, top: float, size: float) -> bool:
    offsets = (np.arange(len(ink))[:, None] - path) / size
    above, below = (ink[(side > 0.15) & (side < 0.6)].sum() for side in (-offsets, offsets))
    # An underline has ink on one side only, and a dash on neither.
    is_through = min(above, below) > max(0.2 * max(above, below), 0.02 * size * len(path))
    is_inside = top + 0.15 * size < np.median(path) < top + 0.8 * size
    columns = np.arange(len(path))
    is_straight = np.std(path - np.polyval(np.polyfit(columns, path, 2), columns)) < WANDER
    return bool(is_through and is_inside and (is_straight or len(path) > CHAIN_LENGTH * size))


def without_rules(ink: Pixels, size: float) -> Pixels:
    """The ink without underlines and the paper's own ruled lines."""
    rules = np.zeros_like(ink)
    for columns, path in level_strokes(ink, RULE_LENGTH * size):
        rules[path, columns] = 1
    return ink & (1 - cv2.dilate(rules, np.ones((11, 2 * STEP + 1), np.uint8)))
