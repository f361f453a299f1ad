"""Pictures for stems: only what every browser and spreadsheet shows, and nothing that can carry a script."""

import io

from django.utils.translation import gettext as _
from PIL import Image

from grading_site.files.limits import MAX_PICTURE_PIXELS, check_size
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
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise BadFile(_("This is not a PNG, JPEG, GIF, WebP, BMP or TIFF picture.")) from error
    return Picture(content_type="image/png", data=converted.getvalue())
