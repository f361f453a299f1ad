"""Pages are drawn as pictures, so that they print alike with whatever fonts a machine has."""

import io
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont
from pylopdf_fonts_zh_cn import sans_path

from grading_site.sheets.layout import Box


@lru_cache(maxsize=32)
def font(pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(sans_path(), pixels, layout_engine=ImageFont.Layout.BASIC)


def in_pixels(box: Box, scale: float) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, at `scale` pixels to the millimetre."""
    x, y, width, height = box
    return round(x * scale), round(y * scale), round((x + width) * scale), round((y + height) * scale)


class Canvas:
    """A picture that is drawn on in millimetres."""

    def __init__(self, mode: str, size: tuple[float, float], scale: float) -> None:
        self.picture = Image.new(mode, (round(size[0] * scale), round(size[1] * scale)), "white")
        self.scale = scale
        self._draw = ImageDraw.Draw(self.picture)

    def frame(self, box: Box, width: float) -> None:
        left, top, right, bottom = in_pixels(box, self.scale)
        self._draw.rectangle((left, top, right - 1, bottom - 1), outline="black", width=round(width * self.scale))

    def paste(self, picture: Image.Image, box: Box, resample: Image.Resampling) -> None:
        left, top, right, bottom = in_pixels(box, self.scale)
        self.picture.paste(picture.resize((right - left, bottom - top), resample), (left, top))

    def text(self, text: str, box: Box, size: float, *, align: str = "l") -> None:
        """One line, made smaller and then cut short if it does not fit. `align` is l, m or r."""
        x, y, width, height = box
        text = " ".join(text.split())[:200]
        size = max(min(size, size * width / max(_width(text, size), 0.1)), size * 0.6)
        while len(text) > 1 and _width(text, size) > width + 0.01:
            text = text[:-2] + "…"
        at = (x + width * "lmr".index(align) / 2) * self.scale, (y + height / 2) * self.scale
        self._draw.text(at, text, fill="black", font=font(int(size * self.scale)), anchor=f"{align}m")


def wrapped(text: str, width: float, size: float) -> list[str]:
    """Lines about as wide as `width`. They break anywhere in Chinese, and at spaces in other words."""
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for character in paragraph:
            if _width(line + character, size) > width + size * (character in "，。；、：）"):
                head, space, tail = line.rpartition(" ")
                in_word = space and (tail + character).isascii()
                lines.append(head if in_word else line)
                line = tail if in_word else ""
            line += character
        lines.append(line)
    return lines


def _width(text: str, size: float) -> float:
    return size * sum(map(_advance, text))


@lru_cache(maxsize=8192)
def _advance(character: str) -> float:
    return font(1000).getlength(character) / 1000


def as_jpeg(picture: Image.Image) -> bytes:
    picture.save(data := io.BytesIO(), "JPEG", quality=80, comment=b"")
    return data.getvalue()
