"""A zip of students' files, as documents of plain text."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256

from django.utils.translation import gettext as _

from grading_site.files.archives import ZIP_ERRORS, Archive
from grading_site.files.documents import document_lines
from grading_site.files.kinds import Kind, kind_of
from grading_site.files.limits import MAX_DOCUMENT_CHARS, MAX_DOCUMENTS, MAX_UNPACKED_BYTES, MAX_ZIP_DEPTH
from grading_site.files.lines import FILE_NOTE, Line, plain
from grading_site.files.pictures import read_picture
from grading_site.files.symbols import unread_doubt
from grading_site.files.values import BadFile, Picture

UNREAD = "[未能读取]"
PICTURE = re.compile(r"\[图片 [0-9a-f]{6}\]")
"""These two stand in a text for what is not text. They are stored, so they are the same in every language."""
MAX_PICTURES = 30

_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|[.~][^/]*$|(?:Thumbs\.db|desktop\.ini)$)|/$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(?:doc[xm]?|wps|pdf|txt|html?|mht)$", re.IGNORECASE)
_PHOTO = re.compile(r"\.(?:jpe?g|png|gif|webp|bmp|tiff?)$", re.IGNORECASE)
_UTF8_NAME = 0x800


@dataclass(frozen=True, kw_only=True)
class Document:
    """One file of a zip. `pictures` are by the placeholders in its text. One with a `fault` could not be read."""

    path: str
    digest: str
    text: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    fault: str = ""

    @property
    def key(self) -> str:
        return sha256(f"{self.digest} {self.path}".encode()).hexdigest()[:16]

    @property
    def is_photo(self) -> bool:
        return _PHOTO.search(self.path) is not None


def placeholder(digest: str) -> str:
    return f"[图片 {digest[:6]}]"


def is_partly_unread(text: str) -> bool:
    """Such an answer gets no grade: a teacher must look at it."""
    return UNREAD in text or PICTURE.search(text) is not None


def is_zip_of_files(data: bytes) -> bool:
    """As opposed to a workbook or a document, which is a zip too."""
    parts = {"[Content_Types].xml", "mimetype", "xl/workbook.xml", "word/document.xml"}
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and parts.isdisjoint(Archive(data).names)


def unpack(data: bytes) -> list[tuple[str, bytes]]:
    """Each file's path and bytes, in order of path. An inner zip is taken for a folder."""
    files, size = [], 0
    for path, content, is_folder in _members(data, "", 1):
        size += len(content)
        files += [] if is_folder else [(path, content)]
        if len(files) > MAX_DOCUMENTS or size > MAX_UNPACKED_BYTES:
            message = _("A zip can hold at most %(count)d files, of %(size)d MB in all. Split it.")
            raise BadFile(message % {"count": MAX_DOCUMENTS, "size": MAX_UNPACKED_BYTES // 2**20})
    if not files:
        raise BadFile(_("The file is empty."))
    return sorted(files)


def _members(data: bytes, folder: str, depth: int) -> Iterator[tuple[str, bytes, bool]]:
    if depth > MAX_ZIP_DEPTH:
        raise BadFile(_("Zips can lie within each other at most %(limit)d deep.") % {"limit": MAX_ZIP_DEPTH})
    archive = Archive(data)
    archive.check()
    for member, content in archive.members():
        if _CLUTTER.search(path := folder + _name_of(member)):
            continue
        yield path, content, (is_zip := path.lower().endswith(".zip") and _opens(content))
        if is_zip:
            yield from _members(content, f"{path[:-4]}/", depth + 1)


def _opens(data: bytes) -> bool:
    """One student's damaged zip, or one with a password, must not hold up the class."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as inner:
            return not any(member.flag_bits & 1 for member in inner.infolist())
    except ZIP_ERRORS:
        return False


def _name_of(member: zipfile.ZipInfo) -> str:
    """Unless a zip says that its names are UTF-8, they are GBK from Windows, or UTF-8 after all from a Mac."""
    name = member.orig_filename
    if not member.flag_bits & _UTF8_NAME:
        written = name.encode("cp437")
        try:
            name = written.decode()
        except UnicodeDecodeError:
            name = written.decode("gb18030", "replace")
    return "".join(filter(str.isprintable, name.replace("\\", "/").replace("\u3000", " ")))[-300:]


def read_document(path: str, data: bytes) -> Document:
    digest = sha256(data).hexdigest()
    try:
        lines = _lines(path, data)
    except BadFile as fault:
        return Document(path=path, digest=digest, fault=str(fault))
    lost = {unread_doubt(), _("It has a picture that could not be read.")}
    pictures: dict[str, bytes] = {}

    def shown(picture: Picture) -> str:
        if len(pictures) == MAX_PICTURES:
            return UNREAD
        pictures[name := placeholder(picture.digest)] = picture.data
        return name

    text = "\n".join(
        plain(line.text) + "".join(map(shown, line.pictures)) + UNREAD * (not lost.isdisjoint(line.doubts))
        for line in lines
    ).strip()
    if len(text) > MAX_DOCUMENT_CHARS:
        fault_text = _("A document can have at most %(limit)d characters.") % {"limit": MAX_DOCUMENT_CHARS}
        return Document(path=path, digest=digest, fault=fault_text)
    doubts = tuple(doubt for line in lines if line.style == FILE_NOTE for doubt in line.doubts)
    return Document(path=path, digest=digest, text=text, pictures=pictures, doubts=doubts)


def _lines(path: str, data: bytes) -> list[Line]:
    if _PHOTO.search(path):
        return [Line("", [read_picture(data)])]
    if not _DOCUMENT.search(path) or kind_of(data) is Kind.WORKBOOK:
        raise BadFile(_("Only Word, PDF and text files, and photos, can be read."))
    return document_lines(data)
