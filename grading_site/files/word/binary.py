"""A binary .doc document's lines.

office-oxide gives its text, tables and formatting. It does not give automatic numbers, only that a paragraph has one,
nor where each picture stands.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from grading_site.files.isolation import read_apart
from grading_site.files.lines import LOST_NUMBER, Line, lines_of
from grading_site.files.pictures import Album
from grading_site.files.runs import Mark, Run, is_colour
from grading_site.files.values import Picture

Node = dict[str, Any]


@dataclass
class BinaryDocument:
    lines: list[Line] = field(default_factory=list)
    pictures: list[Picture | None] = field(default_factory=list)
    has_objects: bool = False


def read_binary(data: bytes) -> BinaryDocument:
    elements = [element for section in read_apart(data, "doc")["sections"] for element in section["elements"]]
    album = Album()
    return BinaryDocument(
        lines=list(_lines(elements)),
        pictures=[album.add_base64(element.get("data") or "") for element in elements if element["type"] == "image"],
        has_objects=any(field_code in data for field_code in (b" EMBED ", " EMBED ".encode("utf-16-le"))),
    )


def _lines(elements: list[Node]) -> Iterator[Line]:
    for element in elements:
        match element["type"]:
            case "paragraph" | "heading":
                yield from lines_of(_runs(element["content"]))
            case "list":
                yield from _items(element)
            case "table":
                for row in element["rows"]:
                    cells = [list(_lines(cell["content"])) for cell in row["cells"]]
                    yield from [Line.row(cells)] if len(cells) > 1 else (line for cell in cells for line in cell)
            case "text_box":
                yield from _lines(element["content"])


def _items(listing: Node) -> Iterator[Line]:
    for item in listing["items"]:
        for index, line in enumerate(_lines(item["content"])):
            yield replace(line, listing=LOST_NUMBER) if index == 0 and listing["ordered"] else line
        if item.get("nested"):
            yield from _items(item["nested"])


def _runs(spans: list[Node]) -> Iterator[Run]:
    for span in spans:
        if span["type"] == "line_break":
            yield Run("\n")
        elif span["type"] == "text":
            marks = {
                Mark.BOLD: span.get("bold"),
                Mark.ITALIC: span.get("italic"),
                Mark.UNDERLINE: span.get("underline", "none") != "none",
                Mark.SUBSCRIPT: span.get("vertical_align") == "subscript",
                Mark.SUPERSCRIPT: span.get("vertical_align") == "superscript",
            }
            coloured = is_colour(bytes(span.get("color") or ()).hex()) or bool(span.get("highlight"))
            yield Run(span["text"], frozenset(filter(marks.get, marks)), coloured)
