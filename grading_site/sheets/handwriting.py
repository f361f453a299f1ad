"""Transcribing handwriting with RapidOCR. It never sees the key, so a wrong character is not read as the right one."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR

from grading_site.sheets.drawing import in_pixels
from grading_site.sheets.ink import Pixels, blots, corners_of, evenly_lit, ink_of, part
from grading_site.sheets.layout import Box
from grading_site.sheets.pictures import SCALE
from grading_site.sheets.reading import FRAME
from grading_site.sheets.strokes import struck_spans, tangled_spans, without_rules
from grading_site.sheets.values import Reason, Transcript, Writing

SURE = 0.8
"""The recogniser's score under which a character may be wrong."""
UNSURE_SHARE = 0.08
"""The share of such characters at which an answer is doubted. In a short answer, one is enough."""
PHOTO_SIDE = 1600
PADDING = 24
NOWHERE: Box = (0, 0, 0, 0)


@dataclass(frozen=True)
class _Character:
    text: str
    score: float
    corners: NDArray
    struck: bool = False

    @property
    def x(self) -> float:
        return float(self.corners[:, 0].mean())

    @property
    def y(self) -> float:
        return float(self.corners[:, 1].mean())


@dataclass
class _Line:
    """`size` is the height of its characters, in pixels."""

    characters: list[_Character]
    size: float
    scribbled: bool = False

    @property
    def left(self) -> float:
        return self.characters[0].x

    @property
    def right(self) -> float:
        return self.characters[-1].x

    def y_at(self, x: float) -> float:
        return min(self.characters, key=lambda character: abs(character.x - x)).y


def read_writing(page: bytes, writing: Writing) -> Transcript:
    """The transcript of one box of a page that `read_page` gave, placed in `crop(page, writing.view)`."""
    transcript = Transcript()
    if writing.inked:
        grey = np.asarray(Image.open(io.BytesIO(page)))
        inside = np.full_like(grey, 255)
        part(inside, writing.box, -FRAME)[:] = part(grey, writing.box, -FRAME)
        left, top, right, bottom = in_pixels(writing.view, SCALE)
        transcript = _transcribe(inside[top:bottom, left:right], 7 * SCALE, one_line=writing.blank)
    reasons = [Reason.OUTSIDE] * writing.outside + [Reason.HIDDEN] * writing.hidden
    return replace(transcript, reasons=(*transcript.reasons, *reasons))


def read_photo(photo: bytes) -> Transcript:
    """The transcript of a picture that `clean_photo` gave."""
    picture = Image.open(io.BytesIO(photo)).convert("L")
    picture.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
    if min(picture.size) < PADDING:
        return Transcript(reasons=(Reason.UNREAD,))
    return _transcribe(evenly_lit(np.asarray(picture)), PHOTO_SIDE / 12, one_line=False)


@cache
def _engine() -> Callable[..., Any]:
    # Given its models' paths, RapidOCR downloads nothing.
    models = files("rapidocr") / "models"
    settings = {
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
        "Det.limit_type": "max",
        "Det.limit_side_len": 2000,
        "Det.unclip_ratio": 1.3,
        "Rec.rec_batch_num": 1,
        "Global.use_cls": False,
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }
    return RapidOCR(params=settings)


def _transcribe(grey: Pixels, largest: float, *, one_line: bool) -> Transcript:
    """Of a picture that is known to hold something, so that finding no text is itself a doubt.

    `largest` is the height of large writing, by which a drawing is known even if it is read as one huge letter.
    """
    height, width = grey.shape
    pieces = blots(ink_of(grey))
    if not len(pieces):
        return Transcript(reasons=(Reason.UNREAD,))
    (left, top), (right, bottom) = pieces[:, :2].min(axis=0), (pieces[:, :2] + pieces[:, 2:4]).max(axis=0)
    grey = np.pad(grey, PADDING, constant_values=255)[top : bottom + 2 * PADDING, left : right + 2 * PADDING]
    ink = ink_of(grey)
    found = [line for corners in _find_lines(grey, one_line) if (line := _read_line(grey, ink, corners))]
    if not found:
        return Transcript(reasons=(Reason.UNREAD,))
    lines, inserted = _with_insertions(_rows(found))
    characters = [character for line in lines for character in line.characters]
    size = float(np.median([line.size for line in found for _character in line.characters]))
    scores = [character.score for character in characters if character.text.isalnum() and not character.struck]
    checks = {
        Reason.STRUCK_OUT: any(each.struck for each in characters) or any(line.scribbled for line in found),
        Reason.INSERTION: inserted,
        Reason.UNSURE: sum(score < SURE for score in scores) >= UNSURE_SHARE * len(scores),
        **_other_ink(without_rules(ink, size), characters, size, largest),
    }
    text, boxes, margin = "", [], max(line.right for line in lines)
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        live = [character for character in line.characters if not character.struck]
        for character in live:
            x, y, across, down = cv2.boundingRect(character.corners + np.array([left, top], np.float32) - PADDING)
            text += character.text
            boxes.append(tuple(round(v, 4) for v in (x / width, y / height, across / width, down / height)))
        if live and following:
            # A line that runs to the right margin goes on in the next; one that stops short was ended on purpose.
            goes_on = one_line or line.right > max(margin - 2.5 * size, 0.6 * width - left)
            gap = " " * (text[-1] + following.characters[0].text).isascii() if goes_on else "\n"
            text, boxes = text + gap, boxes + [NOWHERE] * len(gap)
    return Transcript(text, tuple(boxes), tuple(reason for reason, holds in checks.items() if holds))


def _find_lines(grey: Pixels, one_line: bool) -> list[NDArray]:
    """The corners of each run of text. The detector overlooks a lone character, which the recogniser can still read."""
    height, width = grey.shape
    found = _engine()(grey, use_det=True, use_rec=False).boxes
    runs = [] if found is None else list(found)
    is_stacked = one_line and any(a[:, 1].mean() > b[:, 1].max() for a in runs for b in runs)
    if (one_line and not is_stacked) or (not runs and height < 20 * SCALE):
        tall = height - 2 * PADDING
        edge = max(PADDING - max(tall // 6 + 2, (5 * SCALE - tall) // 2), 0)
        return [corners_of((edge, edge, width - 2 * edge, height - 2 * edge))]
    return runs


def _read_line(grey: Pixels, ink: Pixels, corners: NDArray) -> _Line | None:
    width, height = (max(int(np.linalg.norm(corners[at] - corners[0])), 8) for at in (1, 3))
    to_line = cv2.getPerspectiveTransform(corners.astype(np.float32), corners_of((0, 0, width, height)))
    strip = cv2.warpPerspective(grey, to_line, (width, height), flags=cv2.INTER_CUBIC, borderValue=255)
    result = _engine()(strip, use_det=False, use_rec=True, return_word_box=True)
    if not getattr(result, "txts", None) or not (text := result.txts[0]).strip():
        return None
    info, strip_ink = result.word_results[0], cv2.warpPerspective(ink, to_line, (width, height))
    top, bottom = np.quantile(np.nonzero(strip_ink)[0], [0.02, 0.98]) if strip_ink.any() else (0, height)
    size = max(float(bottom - top), 8)
    # The recogniser gives the column at which it saw each character, spaces aside.
    centres = (np.concatenate(info.word_cols) + 0.5) * width / info.line_txt_len
    middles = (centres[1:] + centres[:-1]) / 2
    starts = np.maximum(np.r_[0, middles], centres - 0.75 * size)
    ends = np.minimum(np.r_[middles, width], centres + 0.75 * size)
    spans, to_picture = struck_spans(strip, top, top + size), np.linalg.inv(to_line)
    places = iter(zip(starts, ends, strict=True))
    characters: list[_Character] = []
    for at, (character, score) in enumerate(zip(text, info.confs, strict=True)):
        if not character.isspace():
            start, end = next(places)
            box = corners_of((start, top, end - start, bottom - top))[None]
            margin = (end - start) / 3
            struck = any(first < end - margin and last > start + margin for first, last in spans)
            characters.append(_Character(character, score, cv2.perspectiveTransform(box, to_picture)[0], struck))
        elif characters and (characters[-1].text + text[at + 1 : at + 2]).isascii() and text[at + 1 : at + 2].strip():
            characters.append(replace(characters[-1], text=" "))
    scores = np.array([character.score for character in characters if character.text != " "])
    tangles = [scores[(centres > first) & (centres < last)] for first, last in tangled_spans(strip, top, top + size)]
    return _Line(characters, size, scribbled=any(not len(each) or each.min() < SURE for each in tangles))


def _rows(runs: list[_Line]) -> list[_Line]:
    """Runs that stand side by side joined, from the top down."""
    rows: list[_Line] = []
    for run in sorted(runs, key=lambda run: run.left):
        beside = (row for row in rows if row.right < run.left + run.size)
        row = min(beside, key=lambda row: abs(row.characters[-1].y - run.characters[0].y), default=None)
        if row and abs(row.characters[-1].y - run.characters[0].y) < 0.5 * max(row.size, run.size):
            if (row.characters[-1].text + run.characters[0].text).isascii():
                row.characters.append(replace(row.characters[-1], text=" "))
            row.characters += run.characters
        else:
            rows.append(_Line(list(run.characters), run.size))
    return sorted(rows, key=lambda row: row.characters[0].y)


def _with_insertions(rows: list[_Line]) -> tuple[list[_Line], bool]:
    """A few words squeezed in above a line go into it where they stand. Also whether there were any."""
    lines: list[_Line] = []
    for row in reversed(rows):
        below = lines[-1] if lines else None
        if below and _is_inserted(row, below):
            at = sum(character.x < row.left for character in below.characters)
            below.characters[at:at] = row.characters
        else:
            lines.append(row)
    return lines[::-1], len(lines) < len(rows)


def _is_inserted(row: _Line, below: _Line) -> bool:
    is_indented, is_smaller = row.left > below.left + 1.3 * below.size, row.size < 0.75 * below.size
    is_short = row.left < below.right and len(row.characters) <= max(len(below.characters) / 2, 4)
    gap = (below.y_at(row.left) - row.characters[0].y) / below.size
    return is_short and ((is_indented and gap < 2) or (is_smaller and gap < 1.2))


def _other_ink(ink: Pixels, characters: list[_Character], size: float, largest: float) -> dict[Reason, bool]:
    """Whether there are strokes too large for writing, and ink that no character accounts for."""
    read = np.zeros_like(ink)
    for character in characters:
        cv2.fillConvexPoly(read, character.corners.round().astype(np.int32), 1)
    usual = (ink & read).sum() / len(characters)
    reach = round(size * 0.5) | 1
    unread = blots(ink & (1 - cv2.dilate(read, np.ones((reach, reach), np.uint8))), 0.35 * size)
    # What is flat is the rest of a ruled line.
    unread = unread[unread[:, 3] > 0.25 * size]
    is_drawn = bool((blots(ink)[:, 3] > 2.8 * min(size, largest)).any())
    return {Reason.DIAGRAM: is_drawn, Reason.UNREAD: not is_drawn and bool(unread[:, 4].sum() > 0.4 * usual)}
