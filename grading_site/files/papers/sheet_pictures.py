"""The pictures that float over a workbook's rows."""

import io
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.kinds import ZIP_ERRORS, damaged
from grading_site.files.markup import Element, parse_xml
from grading_site.files.notices import Notices
from grading_site.files.pictures import read_picture
from grading_site.files.values import BadFile, Picture

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def sheet_pictures(workbook: bytes, notices: Notices) -> dict[tuple[str, int], list[Picture]]:
    """By sheet name and row number."""
    pictures: dict[tuple[str, int], list[Picture]] = defaultdict(list)
    if not workbook.startswith(b"PK"):
        return pictures
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    unread = {name for name in archive.namelist() if name.startswith("xl/media/") and not name.endswith("/")}
    read: dict[str, Picture] = {}
    try:
        for sheet, row, name in _anchors(archive) if unread else ():
            try:
                read[name] = read.get(name) or read_picture(archive.read(name))
            except BadFile:
                continue
            pictures[sheet, row].append(read[name])
    except (*ZIP_ERRORS, KeyError) as error:
        raise damaged() from error
    if unread - set(read):
        notices.add(_("Some of the workbook's pictures could not be read. Add them to their questions afterwards."))
    return pictures


def _anchors(archive: zipfile.ZipFile) -> Iterator[tuple[str, int, str]]:
    sheets = _targets(archive, "xl/workbook.xml")
    for sheet in _xml(archive, "xl/workbook.xml").iter("{*}sheet"):
        for drawing in _targets(archive, sheets[sheet.attrib[f"{_RELATION}id"]]).values():
            if not (drawing.startswith("xl/drawings/") and drawing.endswith(".xml")):
                continue
            images = _targets(archive, drawing)
            for anchor in _xml(archive, drawing):
                row = int(anchor.findtext("{*}from/{*}row") or -1) + 1
                for image in anchor.iter("{*}blip"):
                    if name := images.get(image.get(f"{_RELATION}embed", "")):
                        yield sheet.get("name", ""), row, name


def _xml(archive: zipfile.ZipFile, name: str) -> Element:
    return parse_xml(archive.read(name).decode("utf-8-sig"))


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    relations = f"{folder}/_rels/{name}.rels"
    if relations not in archive.namelist():
        return {}
    return {
        relation.get("Id", ""): posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
        for relation in _xml(archive, relations)
    }
