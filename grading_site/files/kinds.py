"""What a file is, by its content: teachers' files are often misnamed."""

import re
from enum import Enum, auto

from django.utils.translation import gettext as _

from grading_site.files.archives import Archive, damaged
from grading_site.files.limits import check_size
from grading_site.files.values import BadFile

_OLE = b"\xd0\xcf\x11\xe0"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*")
_UNSUPPORTED = re.compile(rb"\{\\rtf|Rar!|7z\xbc\xaf")


class Kind(Enum):
    WORKBOOK = auto()
    DOCX = auto()
    DOC = auto()
    PDF = auto()
    TEXT = auto()


def kind_of(data: bytes) -> Kind:
    check_size(len(data))
    if not data.strip():
        raise BadFile(_("The file is empty."))
    if data.startswith(b"PK\x03\x04"):
        return _archive_kind(data)
    if data.startswith(_OLE):
        return _ole_kind(data)
    if data.lstrip().startswith(b"%PDF-"):
        return Kind.PDF
    if _PICTURE.match(data):
        raise BadFile(_("This is a scan or a photograph, whose text cannot be read here. Use the original file."))
    if _UNSUPPORTED.match(data):
        raise _wrong_kind()
    return Kind.TEXT


def _wrong_kind() -> BadFile:
    return BadFile(_("This kind of file cannot be read. Use a Word, PDF, Excel, CSV or text file."))


def _archive_kind(data: bytes) -> Kind:
    archive = Archive(data)
    archive.check()
    folders = {re.split(r"[/\\]", name)[0] for name in archive.names}
    if "word" in folders:
        return Kind.DOCX
    if "xl" in folders or ("mimetype" in folders and b"spreadsheet" in archive.read("mimetype")):
        return Kind.WORKBOOK
    raise _wrong_kind()


def _ole_kind(data: bytes) -> Kind:
    """Told by the first stream that the file's directory names. Later ones may be an embedded file's."""
    sector_size = 1 << min(int.from_bytes(data[30:32], "little"), 12)
    directory = (int.from_bytes(data[48:52], "little") + 1) * sector_size
    from_directory = data[directory:] + data[:directory]
    streams = {"WordDocument": Kind.DOC, "Workbook": Kind.WORKBOOK, "Book": Kind.WORKBOOK, "EncryptedPackage": None}
    places = {from_directory.find(f"{name}\0".encode("utf-16-le")): kind for name, kind in streams.items()}
    places.pop(-1, None)
    if not places or (kind := places[min(places)]) is None:
        raise damaged()
    return kind
