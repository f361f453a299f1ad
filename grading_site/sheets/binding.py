"""Joining PDFs into one without ever holding it. Each is renumbered to follow the last, and an index ends the file."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pypdf import PdfReader
from pypdf.generic import IndirectObject, NameObject

HEADER = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"
# Objects that are written last, though they come first.
CATALOGUE, PAGES, OUTLINE = 1, 2, 3


@dataclass(frozen=True)
class Part:
    """Where one PDF lies in the whole: its objects are numbered from `first`, which is its tree of pages.

    `bookmarks` has the number of each page object at which one of its bookmarks points.
    """

    first: int
    offsets: list[int]
    end: int
    pages: int
    bookmarks: list[int]


def renumber(pdf: bytes, after: Part | None) -> tuple[bytes, Part]:
    """The bytes that add this PDF's pages to the whole."""
    reader, written = PdfReader(io.BytesIO(pdf)), io.BytesIO(b"" if after else HEADER)
    written.seek(0, io.SEEK_END)
    first, start = (after.first + len(after.offsets), after.end) if after else (OUTLINE + 1, 0)
    targets = [mark.page.idnum for mark in reader.outline]  # type: ignore[union-attr]
    pages, tree = len(reader.pages), reader.root_object.raw_get("/Pages")
    numbers, waiting = {tree.idnum: first}, [tree.idnum]

    def relinked(value: Any) -> Any:
        if isinstance(value, IndirectObject):
            if value.idnum not in numbers:
                numbers[value.idnum] = first + len(waiting)
                waiting.append(value.idnum)
            return IndirectObject(numbers[value.idnum], 0, None)
        if isinstance(value, dict | list):
            for key, part in list(dict.items(value) if isinstance(value, dict) else enumerate(value)):
                value[key] = relinked(part)
        return value

    offsets = []
    for old in waiting:
        content = relinked(reader.get_object(old))
        if old == tree.idnum:
            content[NameObject("/Parent")] = IndirectObject(PAGES, 0, None)
        offsets.append(start + written.tell())
        written.write(b"%d 0 obj\n" % numbers[old])
        content.write_to_stream(written)
        written.write(b"\nendobj\n")
    return written.getvalue(), Part(first, offsets, start + written.tell(), pages, [numbers[old] for old in targets])


def ending(parts: Sequence[Part], titles: Sequence[tuple[str, str]]) -> bytes:
    """The bytes that close the file. `titles` has each bookmark's group, which may be empty, and its own title."""
    count = parts[-1].first + len(parts[-1].offsets)
    objects: dict[int, str] = {}

    def add_bookmarks(marks: Sequence[tuple[str, int, Sequence[Any]]], parent: int) -> str:
        nonlocal count
        first, last = count, count + len(marks) - 1
        count = last + 1
        for number, (title, page, below) in enumerate(marks, first):
            links = f"/Prev {number - 1} 0 R" * (number > first) + f"/Next {number + 1} 0 R" * (number < last)
            links += f"{add_bookmarks(below, number)}/Count -{len(below)}" if below else ""
            objects[number] = (
                f"/Title<feff{title.encode('utf-16-be').hex()}>/Parent {parent} 0 R/Dest[{page} 0 R/Fit]{links}"
            )
        return f"/First {first} 0 R/Last {last} 0 R"

    top: list[tuple[str, int, Sequence[Any]]] = []
    pages = (page for part in parts for page in part.bookmarks)
    for group, members in groupby(zip(titles, pages, strict=True), lambda pair: pair[0][0]):
        marks: list[tuple[str, int, Sequence[Any]]] = [(title, page, ()) for (_group, title), page in members]
        top += [(group, marks[0][1], marks)] if group else marks
    kids = " ".join(f"{part.first} 0 R" for part in parts)
    objects[OUTLINE] = f"/Type/Outlines{add_bookmarks(top, OUTLINE)}/Count {len(top)}"
    objects[PAGES] = f"/Type/Pages/Count {sum(part.pages for part in parts)}/Kids[{kids}]"
    objects[CATALOGUE] = f"/Type/Catalog/Pages {PAGES} 0 R/Outlines {OUTLINE} 0 R/PageMode/UseOutlines"

    offsets = {number: offset for part in parts for number, offset in enumerate(part.offsets, part.first)}
    written = io.StringIO()
    for number, keys in objects.items():
        offsets[number] = parts[-1].end + written.tell()
        written.write(f"{number} 0 obj\n<<{keys}>>\nendobj\n")
    table = "".join(f"{offsets[number]:010} 00000 n \n" for number in range(1, count))
    trailer = f"trailer\n<</Size {count}/Root {CATALOGUE} 0 R>>\nstartxref\n{parts[-1].end + written.tell()}\n%%EOF\n"
    return f"{written.getvalue()}xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}".encode()
