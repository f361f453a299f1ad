"""Opening pictures safely, and cutting parts out of stored pages."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from grading_site.files.limits import check_size
from grading_site.files.pictures import READ
from grading_site.files.values import BadFile
from grading_site.sheets.drawing import as_jpeg, in_pixels
from grading_site.sheets.layout import Box

SCALE = 8
"""Pixels to the millimetre in a straightened page: about 200 dpi."""
# A3 at 600 dpi is 70 million.
MAX_PAGE_PIXELS = 80_000_000
PHOTO_SIDE = 2400


def crop(page: bytes, box: Box | None = None, *, hide: Box | None = None) -> bytes:
    """A part of a straightened page, or all of it, with `hide` painted out."""
    picture = Image.open(io.BytesIO(page))
    if hide:
        picture.paste(255, in_pixels(hide, SCALE))
    return as_jpeg(picture.crop(box and in_pixels(box, SCALE)))


def clean_photo(data: bytes) -> bytes:
    """A student's photo as an upright JPEG of modest size, without its location or any other metadata."""
    check_size(len(data))
    with opened(io.BytesIO(data)) as picture:
        return as_jpeg(upright(picture, "RGB", PHOTO_SIDE))


@contextmanager
def opened(file: IO[bytes], refusal: str = "") -> Iterator[Image.Image]:
    """Pillow decodes lazily, so whatever goes wrong inside the block is a refusal too."""
    try:
        picture = Image.open(file, formats=READ)
        check_pixels(*picture.size)
        yield picture
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error) as error:
        raise BadFile(refusal or _("This is not a PNG, JPEG, GIF, WebP, BMP or TIFF picture.")) from error


def upright(picture: Image.Image, mode: str, side: int) -> Image.Image:
    """As a viewer would show it, on white, and no longer than `side`."""
    check_pixels(*picture.size)
    picture.draft(mode, (side // 2, side // 2))
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda level: level / 257)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert(mode)
    picture.thumbnail((side, side))
    return picture


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PAGE_PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> BadFile:
    return BadFile(_("A picture can have at most %(limit)d million pixels.") % {"limit": MAX_PAGE_PIXELS // 10**6})
