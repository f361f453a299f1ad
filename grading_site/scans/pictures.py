"""Storing the pictures of pages and photos, and cutting out what a page shows of them."""

import io
from collections.abc import Iterable
from hashlib import sha256

from django.http import Http404, HttpResponse
from PIL import Image

from grading_site.chunking import chunks
from grading_site.scans.models import Clip, PrintedSheet, ScannedPage, ScanPicture
from grading_site.sheets.drawing import as_jpeg
from grading_site.sheets.pictures import crop
from grading_site.sheets.values import Box

PICTURES_A_WRITE = 10


def store_picture(exam_id: int, jpeg: bytes) -> ScanPicture:
    pictures = ScanPicture.objects.defer("data")
    return pictures.get_or_create(exam_id=exam_id, digest=sha256(jpeg).hexdigest(), defaults={"data": jpeg})[0]


def delete_unused_pictures(ids: Iterable[int | None]) -> None:
    for some in chunks(filter(None, ids), PICTURES_A_WRITE):
        ScanPicture.objects.filter(pk__in=some, pages=None, clips=None).only("pk").delete()


def jpeg_of(holder: Clip | ScannedPage) -> bytes:
    data = ScanPicture.objects.filter(pk=holder.picture_id or 0).values_list("data", flat=True).first()
    if data is None:
        raise Http404
    return bytes(data)


def jpeg_response(jpeg: bytes) -> HttpResponse:
    return HttpResponse(jpeg, content_type="image/jpeg")


def clip_jpeg(clip: Clip, *, whole_page: bool = False) -> bytes:
    """Without the student's name and number, where the page was recognised."""
    jpeg = jpeg_of(clip)
    if clip.page and clip.is_straightened:
        return crop(jpeg, tuple(clip.box) if clip.box and not whole_page else None, hide=_identity(clip.page))
    return as_jpeg(Image.open(io.BytesIO(jpeg)).rotate(-90 * clip.turns, expand=True)) if clip.turns else jpeg


def identity_jpeg(page: ScannedPage) -> bytes:
    """The handwritten name and the bubbled number, or the whole of a page that has neither."""
    identity = _identity(page)
    return crop(jpeg_of(page), identity) if identity else jpeg_of(page)


def _identity(page: ScannedPage) -> Box | None:
    reading = page.reading
    sheet = PrintedSheet.objects.filter(exam=page.file.exam_id, code=reading.code).first()
    return sheet.layout.pages[reading.page - 1].identity if sheet and reading.page else None
