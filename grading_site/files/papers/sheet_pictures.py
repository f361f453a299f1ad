"""The pictures that stand in or over a workbook's rows."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.archives import Archive
from grading_site.files.lines import Line
from grading_site.files.markup import attribute, whole_number
from grading_site.files.notices import Notices
from grading_site.files.pictures import Album

_WORKBOOK = "xl/workbook.xml"


def sheet_pictures(workbook: bytes, notices: Notices) -> dict[tuple[str, int], Line]:
    """By sheet name and row number."""
    rows: dict[tuple[str, int], Line] = defaultdict(lambda: Line(""))
    if workbook.startswith(b"PK"):
        archive, album = Archive(workbook), Album()
        unplaced = {name for name in archive.names if name.startswith(("xl/media/", "Pictures/")) and name[-1] != "/"}
        for sheet, row, name in _anchors(archive) if unplaced and _WORKBOOK in archive.names else ():
            unplaced.discard(name)
            if picture := album.add(archive.read(name)):
                rows[sheet, row].pictures.append(picture)
            else:
                rows[sheet, row].doubts.append(_("It has a picture that could not be read."))
        has_unplaced = bool(unplaced)
    else:
        has_unplaced = b"\x89PNG" in workbook or b"JFIF" in workbook
    if has_unplaced:
        notices.add(_("Some of the workbook's pictures could not be read. Add them to their questions afterwards."))
    return dict(rows)


def _anchors(archive: Archive) -> Iterator[tuple[str, int, str]]:
    sheets = archive.targets(_WORKBOOK)
    for sheet in archive.xml(_WORKBOOK).iter("{*}sheet"):
        for drawing in set(archive.targets(sheets.pop(attribute(sheet, "id"), ""), "/drawing").values()):
            images = archive.targets(drawing, "/image")
            for anchor in archive.xml(drawing):
                row = whole_number(anchor.findtext("{*}from/{*}row") or "") + 1
                names = (images.get(attribute(image, "embed")) for image in anchor.iter("{*}blip"))
                yield from ((sheet.get("name", ""), row, name) for name in names if name)
