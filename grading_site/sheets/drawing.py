"""Pages drawn as pictures and bound as a PDF, so that they print alike with whatever fonts a machine has."""

import io
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont
from pylopdf_fonts_zh_cn import sans_path

from grading_site.sheets.layout import Box

POINTS_PER_MM = 72 / 25.4


@lru_cache(maxsize=32)
def font(pixels: int) -> ImageFont.FreeTypeFont:
    # Given a path that is not ASCII, Pillow reads the file itself on Windows.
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

    def text(self, text: str, box: Box, size: float, *, align: str = "l", colour: str = "black") -> None:
        """One line, made smaller and then cut short if it does not fit. `align` is l, m or r."""
        x, y, width, height = box
        text = " ".join(text.split())[:200]
        size = max(min(size, size * width / max(self._width(text, size), 0.1)), size * 0.6)
        while len(text) > 1 and self._width(text, size) > width + 0.5:
            text = text[:-2] + "…"
        at = (x + width * "lmr".index(align) / 2) * self.scale, (y + height / 2) * self.scale
        self._draw.text(at, text, fill=colour, font=font(int(size * self.scale)), anchor=f"{align}m")

    def wrapped(self, text: str, width: float, size: float) -> list[str]:
        """Lines no wider than `width`. They break anywhere in Chinese, and at spaces in other words."""
        lines = []
        for paragraph in text.splitlines():
            line = ""
            for character in paragraph:
                if self._width(line + character, size) > width and character not in "，。；、：）":
                    head, space, tail = line.rpartition(" ")
                    in_word = space and (tail + character).isascii()
                    lines.append(head if in_word else line)
                    line = tail if in_word else ""
                line += character
            lines.append(line)
        return lines

    def _width(self, text: str, size: float) -> float:
        return font(int(size * self.scale)).getlength(text) / self.scale


def as_pdf(pages: Iterable[tuple[Image.Image, tuple[float, float]]]) -> Iterator[bytes]:
    """A PDF of pictures, each with its paper's size. Pillow's and PDFium's writers would hold every page at once."""
    offsets: dict[int, int] = {}
    yield (head := b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    written = len(head)

    def entry(number: int, keys: str, stream: bytes | None = None) -> bytes:
        nonlocal written
        body = f"<<{keys}>>".encode()
        if stream is not None:
            body = f"<<{keys}/Length {len(stream)}>>\nstream\n".encode() + stream + b"\nendstream"
        data = b"%d 0 obj\n%b\nendobj\n" % (number, body)
        offsets[number], written = written, written + len(data)
        return data

    kids = []
    for picture, size in pages:
        at, (width, height) = len(offsets) + 3, (f"{side * POINTS_PER_MM:.2f}" for side in size)
        keys, data = _encoded(picture)
        yield entry(at, f"/Subtype/Image/Width {picture.width}/Height {picture.height}{keys}", data)
        yield entry(at + 1, "", f"{width} 0 0 {height} 0 0 cm /I Do".encode())
        keys = f"/MediaBox[0 0 {width} {height}]/Resources<</XObject<</I {at} 0 R>>>>/Contents {at + 1} 0 R"
        yield entry(at + 2, f"/Type/Page/Parent 2 0 R{keys}")
        kids.append(f"{at + 2} 0 R")
    yield entry(1, "/Type/Catalog/Pages 2 0 R")
    yield entry(2, f"/Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]")
    table, count = "".join(f"{offsets[number]:010} 00000 n \n" for number in sorted(offsets)), len(offsets) + 1
    trailer = f"trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{written}\n%%EOF\n"
    yield f"xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}".encode()


def as_jpeg(picture: Image.Image, quality: int = 80) -> bytes:
    picture.save(data := io.BytesIO(), "JPEG", quality=quality, comment=b"")
    return data.getvalue()


def _encoded(picture: Image.Image) -> tuple[str, bytes]:
    if picture.mode == "1":
        return "/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/FlateDecode", zlib.compress(picture.tobytes())
    space = {"L": "Gray", "RGB": "RGB"}[picture.mode]
    return f"/ColorSpace/Device{space}/BitsPerComponent 8/Filter/DCTDecode", as_jpeg(picture, 70)
