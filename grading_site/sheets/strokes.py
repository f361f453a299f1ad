"""Strokes that are not characters. A recogniser reads struck-out words as live, so they are found in the picture."""

from collections.abc import Iterator

import cv2
import numpy as np

from grading_site.sheets.ink import Pixels

STEP = 4
"""A level stroke rises or falls by at most one pixel in this many."""
# In heights of the line's characters. A character's own strokes are hardly longer than one.
STRIKE_LENGTH = 1.5
RULE_LENGTH = 5
WANDER = 1.5


def level_strokes(ink: Pixels, least: float) -> Iterator[tuple[int, np.ndarray]]:
    """Each unbroken, nearly level stroke that is `least` pixels long: where it begins, and its row in each column."""
    height, width = ink.shape
    solid = ink[:, : width // STEP * STEP].reshape(height, -1, STEP).all(axis=2)
    lengths = np.zeros((height + 2, solid.shape[1] + 1), int)
    for x, column in enumerate(solid.T):
        before = lengths[:, x]
        lengths[1:-1, x + 1] = column * (1 + np.maximum(before[1:-1], np.maximum(before[:-2], before[2:])))
    while lengths.max() * STEP >= least:
        y, end = map(int, np.unravel_index(lengths.argmax(), lengths.shape))
        start, rows = end - int(lengths[y, end]), []
        for x in range(end, start, -1):
            y = max((y, y - 1, y + 1), key=lambda row: lengths[min(row, height + 1), x])
            rows.append(y - 1)
        for x, row in zip(range(end, start, -1), rows, strict=True):
            lengths[max(row - 5, 0) : row + 8, x] = 0
        yield start * STEP, np.repeat(rows[::-1], STEP)


def struck_spans(strip: Pixels, top: float, bottom: float) -> list[tuple[int, int]]:
    """The columns that are struck through or blotted out, in a line whose characters lie between two rows."""
    # Only the strokes' cores, since blurred characters run into each other.
    ink = (strip < cv2.threshold(strip, 0, 255, cv2.THRESH_OTSU)[0] - 10).astype(np.uint8)
    size, spans, rows = bottom - top, [], np.arange(len(ink))[:, None]
    for start, path in level_strokes(ink, STRIKE_LENGTH * size):
        columns = np.arange(len(path))
        offsets = (rows - path) / size
        under = ink[:, start + columns]
        above, below = (under[(side > 0.15) & (side < 0.6)].sum() for side in (-offsets, offsets))
        # An underline has ink on one side only, and a dash on neither.
        is_through = min(above, below) > max(0.2 * max(above, below), 0.02 * size * len(path))
        is_inside = top + 0.15 * size < np.median(path) < bottom - 0.2 * size
        # A chain of the characters' own strokes wanders.
        is_straight = np.std(path - np.polyval(np.polyfit(columns, path, 2), columns)) < WANDER
        if is_through and is_inside and is_straight:
            spans.append((start, start + len(path)))
    side = max(round(size * 0.6), 3)
    blotted = cv2.blur(ink.astype(np.float32), (side + side // 2, side)).max(axis=0) > 0.85
    return spans + [(int(x), int(x) + 1) for x in np.flatnonzero(blotted)]


def without_rules(ink: Pixels, size: float) -> Pixels:
    """The ink without underlines and the paper's own ruled lines."""
    rules = np.zeros_like(ink)
    for start, path in level_strokes(ink, RULE_LENGTH * size):
        rules[path.clip(0, len(ink) - 1), np.arange(start, start + len(path))] = 1
    return ink & (1 - cv2.dilate(rules, np.ones((11, 2 * STEP + 1), np.uint8)))
