"""Reading the bubbles of a straightened page."""

from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from grading_site.sheets.ink import INK_LEVEL, Pixels, is_outlined, part
from grading_site.sheets.layout import Box, Page
from grading_site.sheets.pictures import SCALE
from grading_site.sheets.values import Choice, Reason

# A bubble's fill runs from 0, as printed, to 1, all black.
EMPTY = 0.08
LIGHT = 0.2
FILLED = 0.35
# Shares of the fill of the same student's other bubbles.
FIRM = 0.65
RESIDUE = 0.4
STROKE = 0.25
"""Square millimetres of added ink that make a stroke, on a cleanly printed page."""


@dataclass(frozen=True)
class _Mark:
    """It is `crossed` if strokes stick out above and below it, as those of a cross or a ring do.

    It is `touched` if it has any ink that was not printed: a thin tick, a dot or a ring hardly darkens a bubble.
    """

    sign: str
    fill: float
    hidden: bool
    crossed: bool = False
    touched: bool = False


def read_bubbles(grey: Pixels, printed: Pixels, page: Page) -> tuple[str, list[Choice]]:
    """The student number and the choices."""
    fills = _fills(grey, printed, [digit.box for digit in page.digits] + [bubble.box for bubble in page.bubbles])
    # A light mark counts only where enough others show that this student's pencil is light.
    marked = [fill for fill in fills.values() if fill >= LIGHT]
    firm = max(LIGHT if len(marked) > 4 else FILLED, FIRM * float(np.median(marked or [0])))
    number = ""
    for _place, digits in groupby(page.digits, lambda digit: digit.place):
        text, doubt = _decide([_Mark(str(d.digit), fills[d.box], not is_outlined(grey, d.box)) for d in digits], firm)
        number += "?" if doubt else text or " "
    added = {box: _added_ink(grey, printed, box) for box in fills} if page.bubbles else {}
    # Heavy print and black-and-white scans thicken every frame.
    least = STROKE + 2 * float(np.median([added[box] for box in added if fills[box] < EMPTY] or [0]))
    choices = []
    for (question, several), bubbles in groupby(page.bubbles, lambda bubble: (bubble.question, bubble.several)):
        marks = [
            _Mark(b.option, fills[b.box], not is_outlined(grey, b.box), _is_crossed(grey, b.box), added[b.box] > least)
            for b in bubbles
        ]
        choices.append(Choice(question, *_decide(marks, firm, several=several)))
    return number.strip(), choices


def _fills(grey: Pixels, printed: Pixels, boxes: list[Box]) -> dict[Box, float]:
    """How much darker each bubble is than its printed letter makes it, allowing for how heavily the page is printed."""
    if not boxes:
        return {}
    seen, letters = (np.array([1 - cv2.mean(part(p, box, -0.6))[0] / 255 for box in boxes]) for p in (grey, printed))
    usual = min(float(np.quantile(seen - letters, 0.3)), 0.2)
    bare = letters + float(np.median((seen - letters)[seen - letters < usual + EMPTY].tolist() or [0]))
    return dict(zip(boxes, ((seen - bare) / (1 - bare)).tolist(), strict=True))


def _added_ink(grey: Pixels, printed: Pixels, box: Box) -> float:
    """The square millimetres in and around a bubble that are darker than its print."""
    bare, near = (cv2.GaussianBlur(each, (3, 3), 0) for each in (part(printed, box, 0.75), part(grey, box, 1)))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(near, bare, cv2.TM_CCOEFF_NORMED))[3]
    seen = near[y : y + bare.shape[0], x : x + bare.shape[1]]
    return float((cv2.subtract(cv2.erode(bare, np.ones((3, 3), np.uint8)), seen) > 40).sum()) / SCALE**2


def _is_crossed(grey: Pixels, box: Box) -> bool:
    """Thin strokes count, and anything that reaches far out. A fill that only spills over does not."""
    dark = (cv2.blur(part(grey, box, 1.75), (2, 2)) < INK_LEVEL - 10).astype(np.uint8)
    thin, out = cv2.morphologyEx(dark, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8)), round(0.9 * SCALE)
    sides = [(thin[:out], dark[:2]), (thin[-out:], dark[-2:])]
    return all(strokes.mean() > 0.02 or edge.mean() > 0.2 for strokes, edge in sides)


def _decide(marks: list[_Mark], firm: float, *, several: bool = False) -> tuple[str, Reason | None]:
    filled = [mark for mark in marks if mark.fill >= firm]
    partial = [mark for mark in marks if EMPTY <= mark.fill < firm or (mark.touched and not filled)]
    likely = [mark for mark in filled if not mark.crossed] or filled or partial
    darkest = max(likely, key=lambda mark: mark.fill, default=None)
    text = "".join(mark.sign for mark in likely) if several else darkest.sign if darkest else ""
    if any(mark.hidden for mark in marks):
        return text, Reason.HIDDEN
    if any(mark.crossed for mark in filled):
        return text, Reason.CROSSED_OUT
    if len(filled) > 1 and not several:
        return text, Reason.DOUBLE
    if (partial and not filled) or any(mark.crossed for mark in marks):
        return text, Reason.FAINT
    # Where only one may be chosen, a trace beside a firm mark was rubbed out. Where several may, it might be meant.
    if any(several or mark.fill > RESIDUE * filled[0].fill for mark in partial):
        return text, Reason.RUBBED_OUT
    return text, None
