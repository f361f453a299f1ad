"""Pictures for stems: only what every browser and spreadsheet shows, and nothing that can carry a script."""

import base64
import io
import struct

from django.utils.translation import gettext as _
from PIL import Image

from grading_site.files.limits import (
    MAX_PAPER_PICTURE_BYTES,
    MAX_PAPER_PICTURES,
    MAX_PAPER_PIXELS,
    MAX_PICTURE_PIXELS,
    check_size,
)
from grading_site.files.values import BadFile, Picture

SHOWN = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "GIF": "image/gif"}
READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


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


def too_many_pictures() -> BadFile:
    message = _("A paper can have at most %(count)d pictures, of %(size)d MB and %(pixels)d million pixels in all.")
    size, pixels = MAX_PAPER_PICTURE_BYTES // 2**20, MAX_PAPER_PIXELS // 10**6
    return BadFile(message % {"count": MAX_PAPER_PICTURES, "size": size, "pixels": pixels})


class Album:
    """One file's pictures. Each is decoded once, and all of them count towards the paper's limits."""

    def __init__(self) -> None:
        self._read: dict[bytes, Picture | None] = {}
        self._uses = 0
        self._pixels = 0

    def add(self, data: bytes) -> Picture | None:
        """None if it cannot be shown."""
        self._uses += 1
        if data not in self._read:
            self._read[data] = self._decoded(data)
        if self._uses > MAX_PAPER_PICTURES or self._pixels > MAX_PAPER_PIXELS:
            raise too_many_pictures()
        return self._read[data]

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
