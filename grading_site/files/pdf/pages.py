"""What PDFium finds on a page: glyphs, straight rules, other shapes and images."""

import ctypes
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from grading_site.files.pdf.values import Box, Glyph
from grading_site.files.runs import Mark, Run, is_colour
from grading_site.files.symbols import UNREAD, as_shown
from grading_site.files.values import Picture
from termsim_engine.text.normalize import fold

PIXELS_A_POINT = 2
MAX_RENDERED_SIDE = 4_000
MAX_RULE_THICKNESS = 3
MAX_HIGHLIGHT_HEIGHT = 30

Point = tuple[float, float]


class Page:
    """Turned so that most of its text is upright. Other text, such as a seal line or a watermark, is left out."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text = page, page.get_textpage()
        angles = [
            round(math.degrees(raw.FPDFText_GetCharAngle(self._text, at))) for at in range(self._text.count_chars())
        ]
        self._turn = next((angle for angle, _count in Counter(angles).most_common() if angle % 90 == 0), 0) % 360
        page.set_rotation(-self._turn % 360)
        self.width, self.height = page.get_size()
        left, bottom, right, top = page.get_bbox()
        self._view = pypdfium2.PdfMatrix(
            *{
                0: (1, 0, 0, -1, -left, top),
                90: (0, 1, 1, 0, -bottom, -left),
                180: (-1, 0, 0, 1, right, -bottom),
                270: (0, -1, -1, 0, top, right),
            }[page.get_rotation()]
        )
        self.has_unseen_text = False
        self.glyphs = list(self._glyphs([at for at, angle in enumerate(angles) if self._is_upright(at, angle)]))
        self.rules: list[Box] = []
        self.shapes: list[Box] = []
        self.images: dict[tuple[int, ...], Box] = {}
        """By place and size in bytes, which are the same for a logo on every page."""
        for each in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]):
            self._add(each)

    def picture(self, box: Box) -> Picture:
        """That part of the page as it is printed."""
        scale = self._rendered.width / self.width
        left, top, right, bottom = (round(side * scale) for side in (box.left, box.top, box.right, box.bottom))
        self._rendered.crop((left, top, right + 1, bottom + 1)).save(data := io.BytesIO(), "PNG")
        return Picture(content_type="image/png", data=data.getvalue())

    @cached_property
    def _rendered(self) -> Image.Image:
        scale = min(PIXELS_A_POINT, MAX_RENDERED_SIDE / max(self.width, self.height))
        return self._page.render(scale=scale, draw_annots=False).to_pil()

    def _is_upright(self, index: int, angle: int) -> bool:
        """PDFium's angle counts the slant of a made-up italic too, so then the baseline's direction decides."""
        if angle == self._turn:
            return True
        raw.FPDFText_GetMatrix(self._text, index, matrix := raw.FS_MATRIX())
        return round(-math.degrees(math.atan2(matrix.b, matrix.a))) % 360 == self._turn

    def _glyphs(self, indexes: list[int]) -> Iterator[Glyph]:
        text, follows_space, page = self._text, False, Box(0, 0, self.width, self.height)
        matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(200)
        for at in (at for at in indexes if not raw.FPDFText_IsGenerated(text, at)):
            code = raw.FPDFText_GetUnicode(text, at)
            if code < 0xD800 and chr(code).isspace():
                follows_space = True
                continue
            raw.FPDFText_GetMatrix(text, at, matrix)
            raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
            size = raw.FPDFText_GetFontSize(text, at) * math.hypot(matrix.c, matrix.d)
            left, baseline = self._view.on_point(*_returned(raw.FPDFText_GetCharOrigin, ctypes.c_double, 2, text, at))
            right = _box_of(self._view.on_rect(*text.get_charbox(at, loose=True))).right
            mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, at))
            self.has_unseen_text |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            is_bold = b"Bold" in name.value or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
            colour = bytes(_returned(raw.FPDFText_GetFillColor, ctypes.c_uint, 4, text, at)[:3]).hex()
            run = Run(self._character(at, code), frozenset([Mark.BOLD] * is_bold), is_colour(colour))
            if (
                page.has_middle_of(glyph := Glyph(left, baseline - size, right, baseline, run, follows_space))
                and size > 1
            ):
                yield glyph
            follows_space = False

    def _character(self, index: int, code: int) -> str:
        if raw.FPDFText_IsHyphen(self._text, index):
            return "-"
        if 0xD800 <= code < 0xDC00:
            # The first half of a character, whose second half adds nothing.
            low = raw.FPDFText_GetUnicode(self._text, index + 1) & 0x3FF
            return unicodedata.normalize("NFKC", chr(0x10000 + (code - 0xD800 << 10) + low))
        if raw.FPDFText_HasUnicodeMapError(self._text, index) or not 32 <= code <= 0x10FFFF:
            return UNREAD
        # Some fonts give a character as the radical that looks like it.
        return "" if 0xDC00 <= code < 0xE000 else re.sub("[⺀-⿕]", lambda m: fold(m[0]), as_shown(chr(code), ""))

    def _add(self, drawn: pypdfium2.PdfObject) -> None:
        matrix, outer = drawn.get_matrix(), drawn.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        matrix = matrix.multiply(self._view)
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            box = _box_of(matrix.on_rect(0, 0, 1, 1))
            box = Box(max(box.left, 0), max(box.top, 0), min(box.right, self.width), min(box.bottom, self.height))
            if min(box.width, box.height) > MAX_RULE_THICKNESS:
                self.images[round(box.left), round(box.top), raw.FPDFImageObj_GetImageDataRaw(drawn, None, 0)] = box
            return
        _fill, is_stroked = _returned(raw.FPDFPath_GetDrawMode, ctypes.c_int, 2, drawn)
        colour = bytes(_returned(raw.FPDFPageObj_GetFillColor, ctypes.c_uint, 4, drawn)[:3]).hex()
        for points in _outlines(drawn, matrix):
            edges = [_box_of((*start, *end)) for start, end in pairwise(points)]
            box = Box.around(edges)
            if min(box.width, box.height) <= MAX_RULE_THICKNESS:
                self.rules += [box] if is_stroked or colour != "ffffff" else []
            elif any(min(edge.width, edge.height) > 0.5 for edge in edges):
                self.shapes.append(box)
            elif is_stroked:
                self.rules += edges
            elif is_colour(colour) and box.height < MAX_HIGHLIGHT_HEIGHT:
                for glyph in filter(box.has_middle_of, self.glyphs):
                    glyph.run = replace(glyph.run, coloured=True)


def _outlines(path: pypdfium2.PdfObject, matrix: pypdfium2.PdfMatrix) -> list[list[Point]]:
    outlines: list[list[Point]] = [[]]
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(*_returned(raw.FPDFPathSegment_GetPoint, ctypes.c_float, 2, segment)))
    return [points for points in outlines if len(points) > 1]


def _box_of(corners: tuple[float, ...]) -> Box:
    (left, right), (top, bottom) = sorted(corners[::2]), sorted(corners[1::2])
    return Box(left, top, right, bottom)


def _returned(function: Callable[..., int], kind: Any, count: int, *arguments: object) -> list[Any]:
    """What a C function writes to its last arguments."""
    results = [kind() for _result in range(count)]
    function(*arguments, *results)
    return [result.value for result in results]
