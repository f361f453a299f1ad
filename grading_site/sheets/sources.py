"""The pages of a copier's PDF, a picture or a zip of these, one at a time and in any order."""

import io
import re
import shutil
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Self

import pypdfium2 as pdfium
from django.utils.translation import gettext as _
from PIL import Image

from grading_site.files.archives import ZIP_ERRORS, damaged
from grading_site.files.values import BadFile
from grading_site.sheets.pictures import check_pixels, opened, upright

MAX_SCAN_BYTES = 2**30
MAX_PAGES = 3000
PAGE_SIDE = 3400
"""The longest side of a page's picture: A3 at 200 dpi."""

_CLUTTER = re.compile(r"(^|/)(\.[^/]*|thumbs\.db|desktop\.ini|)$|^__MACOSX/", re.IGNORECASE)
# PDFium must not be called from two threads at once.
_PDFIUM = threading.Lock()


def count_pages(source: Path | IO[bytes]) -> int:
    with Pile(source) as pile:
        return len(pile)


class Pile:
    """One file's pages, from 0. A zip's members come in the order of their names, with numbers in numerical order.

    A member that cannot be opened counts as one page, which `picture` refuses, so that none is lost unnoticed.
    """

    def __init__(self, source: Path | IO[bytes]) -> None:
        self._unpacked: tuple[zipfile.ZipInfo, IO[bytes]] | None = None
        with ExitStack() as stack:
            stack.callback(self._drop_unpacked)
            self._file = stack.enter_context(_open(source)) if isinstance(source, Path) else source
            _check_bytes(self._file.seek(0, io.SEEK_END))
            self._pages: list[tuple[zipfile.ZipInfo | None, int]] = []
            if _head(self._file).startswith(b"PK"):
                self._list_members()
            else:
                self._add(None, _count(self._file))
            if not self._pages:
                raise BadFile(_("The file has no pages."))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def __len__(self) -> int:
        return len(self._pages)

    def name(self, index: int) -> str:
        """Where a person finds the page in the file."""
        member, page = self._pages[index]
        place = _("page %(number)d") % {"number": page + 1}
        return place if member is None else f"{member.filename}, {place}" if page else member.filename

    def picture(self, index: int) -> Image.Image:
        member, page = self._pages[index]
        file = self._unpack(member) if member else self._file
        if _is_pdf(file):
            return _render(file, page)
        with opened(file) as picture:
            picture.seek(page)
            return upright(picture, "L", PAGE_SIDE)

    def _add(self, member: zipfile.ZipInfo | None, count: int) -> None:
        if len(self._pages) + count > MAX_PAGES:
            raise BadFile(_("A file of scans can have at most %(limit)d pages. Split it.") % {"limit": MAX_PAGES})
        self._pages += [(member, page) for page in range(count)]

    def _list_members(self) -> None:
        try:
            self._zip = _open_zip(self._file)
        except ZIP_ERRORS as error:
            raise damaged() from error
        members = [member for member in self._zip.infolist() if not _CLUTTER.search(member.filename)]
        _check_bytes(sum(member.file_size for member in members))
        # Only these two methods unpack a piece at a time.
        if any(m.flag_bits & 1 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise damaged()
        for member in sorted(members, key=lambda m: re.sub(r"\d+", lambda run: run[0].zfill(20), m.filename.lower())):
            count = 1
            if PurePosixPath(member.filename).suffix.lower() not in (".jpg", ".jpeg", ".png"):
                with suppress(BadFile):
                    count = _count(self._unpack(member))
            self._add(member, count)

    def _unpack(self, member: zipfile.ZipInfo) -> IO[bytes]:
        """On disk, since a PDF is read out of order and may be large."""
        if not self._unpacked or self._unpacked[0] is not member:
            self._drop_unpacked()
            with ExitStack() as stack:
                file = stack.enter_context(tempfile.TemporaryFile())
                try:
                    with self._zip.open(member) as packed:
                        shutil.copyfileobj(packed, file)
                except ZIP_ERRORS as error:
                    raise damaged() from error
                stack.pop_all()
            self._unpacked = member, file
        return self._unpacked[1]

    def _drop_unpacked(self) -> None:
        if self._unpacked:
            self._unpacked[1].close()
        self._unpacked = None


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise BadFile(_("Cannot read %(file)s: %(cause)s") % {"file": path, "cause": error.strerror}) from error


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    # Neither macOS nor Chinese Windows says how it spells names.
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeDecodeError):
            return zipfile.ZipFile(file, metadata_encoding=encoding)
    return zipfile.ZipFile(file)


def _check_bytes(size: int) -> None:
    if size > MAX_SCAN_BYTES:
        raise BadFile(_("A file of scans can be at most %(size)d MB, unpacked.") % {"size": MAX_SCAN_BYTES // 2**20})


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(1024)
    file.seek(0)
    return head


def _is_pdf(file: IO[bytes]) -> bool:
    return b"%PDF-" in _head(file)


def _count(file: IO[bytes]) -> int:
    if _is_pdf(file):
        with _document(file) as document:
            return len(document)
    with opened(file, _("Scans must be a PDF, a JPEG, PNG or TIFF picture, or a zip of these.")) as picture:
        # A phone's JPEG may hold a depth map as a second frame. Only a TIFF's frames are pages.
        return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


@contextmanager
def _document(file: IO[bytes]) -> Iterator[pdfium.PdfDocument]:
    """Opened afresh for each page, because PDFium keeps whatever it has read until the document is closed."""
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file)) as document:
            yield document
    except pdfium.PdfiumError as error:
        raise damaged() from error


def _render(file: IO[bytes], index: int) -> Image.Image:
    with _document(file) as document:
        page = document[index]
        sizes = [image.get_px_size() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
        for size in sizes:
            check_pixels(*size)
        # A page that is one scan gains nothing from more pixels than the scan has.
        side = min(max(*sizes[0], 2400), PAGE_SIDE) if len(sizes) == 1 else PAGE_SIDE
        with closing(page.render(scale=side / max(page.get_size()), grayscale=True)) as bitmap:
            return bitmap.to_pil().copy()
