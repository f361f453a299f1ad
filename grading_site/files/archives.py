"""Zip archives, which .docx and .xlsx files are too."""

import copy
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_MEMBERS, MAX_UNPACKED_BYTES
from grading_site.files.markup import Element, parse_xml
from grading_site.files.values import BadFile

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, KeyError, OverflowError)


def damaged() -> BadFile:
    return BadFile(_("The file is damaged, or has a password. Open it and save a new copy without one."))


class Archive:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_ERRORS as error:
            raise damaged() from error
        self.names = set(self._zip.namelist())
        self._read: dict[str, bytes] = {}

    def check(self) -> None:
        """That it unpacks to a size within the limit, whatever its directory claims."""
        members = self._zip.infolist()
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            message = _("The file unpacks to more than %(size)d MB, or %(count)d parts.")
            raise BadFile(message % {"size": MAX_UNPACKED_BYTES // 2**20, "count": MAX_MEMBERS})
        try:
            honest = all(self._unpacked_size(member) == member.file_size for member in members)
        except ZIP_ERRORS as error:
            raise damaged() from error
        if not honest:
            raise damaged()

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise damaged()
        if name not in self._read:
            self._read[name] = self._zip.read(name)
        return self._read[name]

    def members(self) -> Iterator[tuple[zipfile.ZipInfo, bytes]]:
        """Even those that share a name."""
        return ((member, self._zip.read(member)) for member in self._zip.infolist())

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def targets(self, part: str, kind: str = "") -> dict[str, str]:
        """By id, the members that a part refers to, or only those of one kind. Links to the outside are not kept."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        targets = {
            relation.get("Id", ""): posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            for relation in (self.xml(listing) if listing in self.names else ())
            if relation.get("Type", "").endswith(kind)
        }
        return {key: target for key, target in targets.items() if target in self.names}

    def _unpacked_size(self, member: zipfile.ZipInfo) -> int:
        # Only these two methods unpack a piece at a time, and Office uses no other.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged()
        # zipfile stops at the size claimed, so one byte more is asked for.
        longer = copy.copy(member)
        longer.file_size += 1
        with self._zip.open(longer) as file:
            return sum(map(len, iter(lambda: file.read(2**20), b"")))
