"""Pictures for stems: only what every browser and spreadsheet shows, and nothing that can carry a script."""

import base64
import io
import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor

from django.utils.translation import gettext as _
from PIL import Image

from grading_site.files.limits import (
    MAX_PAPER_DRAWINGS,
    MAX_PAPER_PICTURE_BYTES,
    MAX_PAPER_PICTURES,
    MAX_PAPER_PIXELS,
    MAX_PICTURE_PIXELS,
    check_size,
)
from grading_site.files.values import BadFile, Picture

SHOWN = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "GIF": "image/gif"}
READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
# About the size at which a drawing's lettering matches a page's text.
METAFILE_DPI = 120
MAX_METAFILE_SIDE = 1_200

Size = tuple[float, float]

_METAFILE = re.compile(rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0|\x01\0\0\0.{36} EMF", re.DOTALL)


def read_picture(data: bytes) -> Picture:
    check_size(len(data))
    try:
        image = Image.open(io.BytesIO(data), formats=READ)
        if image.width * image.height > MAX_PICTURE_PIXELS:
            raise Image.DecompressionBombError
        image.load()
        if image.format in SHOWN:
            return Picture(content_type=SHOWN[image.format], data=data)
        image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
    except Image.DecompressionBombError as error:
        message = _("A picture can have at most %(limit)d million pixels.")
        raise BadFile(message % {"limit": MAX_PICTURE_PIXELS // 10**6}) from error
    except (OSError, ValueError, SyntaxError, EOFError, struct.error) as error:
        raise BadFile(_("This is not a PNG, JPEG, GIF, WebP, BMP or TIFF picture.")) from error
    return Picture(content_type="image/png", data=converted.getvalue())


def is_metafile(data: bytes) -> bool:
    return _METAFILE.match(data) is not None


def _drawn(metafile: bytes, inches: Size | None) -> bytes:
    """Word keeps drawings and the previews of objects as WMF or EMF, which no browser shows."""
    from metafile_render import MetafileError, render_metafile

    width, height = (min(max(round(side * METAFILE_DPI), 1), MAX_METAFILE_SIDE) for side in inches or (0, 0))
    try:
        # The other backend would hand the file to Windows itself.
        return render_metafile(metafile, dpi=METAFILE_DPI, size_hint=inches and (width, height), backend="replay").data
    except (MetafileError, OSError, ValueError, OverflowError):
        return b""


def too_many_pictures() -> BadFile:
    message = _("A paper can have at most %(count)d pictures, of %(size)d MB and %(pixels)d million pixels in all.")
    size, pixels = MAX_PAPER_PICTURE_BYTES // 2**20, MAX_PAPER_PIXELS // 10**6
    return BadFile(message % {"count": MAX_PAPER_PICTURES, "size": size, "pixels": pixels})


class Album:
    """One file's pictures. Each is decoded once, and all of them count towards the paper's limits."""

    def __init__(self) -> None:
        self._read: dict[bytes, Picture | None] = {}
        self._uses = self._pixels = self._drawings = 0

    def add(self, data: bytes, inches: Size | None = None) -> Picture | None:
        """None if it cannot be shown. A drawing may have no size but the `inches` that its document gives it."""
        self._uses += 1
        if data not in self._read:
            self._drawings += (is_drawing := is_metafile(data))
            can_draw = is_drawing and self._drawings <= MAX_PAPER_DRAWINGS
            self._read[data] = self._decoded(_drawn(data, inches) if can_draw else data)
        if self._uses > MAX_PAPER_PICTURES or self._pixels > MAX_PAPER_PIXELS:
            raise too_many_pictures()
        return self._read[data]

    def cropped(self, picture: Picture, shares: Sequence[float]) -> Picture:
        """Without these shares of its left, top, right and bottom. What a teacher cut off may be the answer."""
        left, top, right, bottom = shares
        if not any(shares) or left + right >= 1 or top + bottom >= 1:
            return picture
        image = Image.open(io.BytesIO(picture.data))
        width, height = image.size
        self._pixels += width * height
        box = floor(left * width), floor(top * height), ceil((1 - right) * width), ceil((1 - bottom) * height)
        image.crop(box).save(data := io.BytesIO(), picture.content_type.removeprefix("image/"), quality=95)
        return replace(picture, data=data.getvalue())

    def add_base64(self, text: str) -> Picture | None:
        try:
            return self.add(base64.b64decode(text))
        except ValueError:
            return None

    def add_address(self, address: str) -> Picture | None:
        """Only a `data:` address, which holds the picture itself. Nothing is fetched."""
        return self.add_base64(address.partition(";base64,")[2])

    def _decoded(self, data: bytes) -> Picture | None:
        try:
            picture = read_picture(data)
        except BadFile:
            return None
        width, height = Image.open(io.BytesIO(picture.data)).size
        self._pixels += width * height
        return picture
