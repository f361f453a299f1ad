"""A .docx document's paragraphs and tables, in reading order, with tracked changes accepted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.archives import Archive, damaged
from grading_site.files.limits import MAX_PAPER_LINES, paper_too_long
from grading_site.files.lines import Line, lines_of
from grading_site.files.markup import Element, attribute, name_of, parse_xml, whole_number
from grading_site.files.pictures import Album
from grading_site.files.runs import Mark, Run, is_colour
from grading_site.files.word.numbering import Numbering, child, value

MAX_PARAGRAPHS = 5 * MAX_PAPER_LINES
MAX_MERGED_CHARS = 500
UNREAD = "□"

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, deleted and moved text, field codes, pinyin guides, and the copy of a drawing kept for older programs.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "instrText", "rt", "Fallback"}
_CODE_FONT = re.compile(r"Consolas|Courier|Menlo|Monaco|Console|\bMono\b|\bCode\b")
# Word stores a symbol as a code in a font.
_SYMBOLS = {
    "Wingdings": {"FC": "√", "FE": "√", "FB": "×", "FD": "×", "E0": "→", "E8": "→"},
    "Wingdings 2": {"50": "√", "52": "√", "4F": "×"},
    "Symbol": {"D6": "√", "B4": "×", "B0": "°", "B1": "±", "AE": "→", "A3": "≤", "B3": "≥", "B8": "÷", "B9": "≠"},
}


def docx_lines(data: bytes) -> list[Line]:
    archive = Archive(data)
    main = next(iter(archive.targets("", "/officeDocument").values()), "word/document.xml")
    images = archive.targets(main, "/image")

    def part(kind: str) -> Element | None:
        return next((archive.xml(name) for name in archive.targets(main, kind).values()), None)

    def image(relation: str) -> bytes:
        return archive.read(images[relation]) if relation in images else b""

    return _Reader(Numbering(part("/numbering"), part("/styles")), image).read(archive.xml(main))


def word_xml_lines(text: str) -> list[Line]:
    """A document saved as one XML file, as web systems make and name .doc."""
    root = parse_xml(text)
    numbering = Numbering(root.find(".//{*}numbering"), root.find(".//{*}styles"))
    return _Reader(numbering, lambda _relation: b"").read(root)


@dataclass
class _Extras:
    """What a paragraph holds besides its text."""

    floating: list[Run] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)


class _Reader:
    def __init__(self, numbering: Numbering, image: Callable[[str], bytes]) -> None:
        self.numbering, self.image = numbering, image
        self.album = Album()

    def read(self, root: Element) -> list[Line]:
        if (body := root.find(".//{*}body")) is None:
            raise damaged()
        if sum(1 for _line in body.iter("{*}p", "{*}br", "{*}cr", "{*}tc")) > MAX_PARAGRAPHS:
            raise paper_too_long()
        return list(self._blocks(body))

    def _blocks(self, parent: Element) -> Iterator[Line]:
        for element in parent:
            if (name := name_of(element)) == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name not in _UNSEEN:
                yield from self._blocks(element)

    def _table(self, table: Element) -> Iterator[Line]:
        above: list[list[Line]] = []
        for row in (row for row in _children(table, "tr") if child(row, "trPr/del") is None):
            cells = [list(self._blocks(cell)) for cell in _children(row, "tc")]
            # A row of one cell only frames ordinary paragraphs.
            if len(cells) < 2:
                yield from (line for cell in cells for line in cell)
                continue
            for column, cell in enumerate(_children(row, "tc")):
                continues = child(cell, "tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                if continues and len(above) == len(cells) and len(above[column]) == 1:
                    cells[column] = [Line(above[column][0].text[:MAX_MERGED_CHARS])]
            widths = [whole_number(value(cell, "tcPr/gridSpan"), 1) for cell in _children(row, "tc")]
            yield Line.row(above := cells, widths)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        extras = _Extras()
        first, *others = lines_of(self._runs(paragraph, Run(""), extras))
        is_deleted = child(paragraph, "pPr/rPr/del") is not None and not first.text
        label, listing = ("", None) if is_deleted else self.numbering.label(paragraph)
        pictures = first.pictures + [run.picture for run in extras.floating if run.picture]
        label = label if first.text.strip() or pictures else ""
        runs = [Run(label), *first.runs, *([Run("\n"), *extras.floating] if extras.floating else [])]
        text = label + first.text if label or first.text.strip() else ""
        look: dict[str, Any] = {
            "style": self.numbering.style_name(paragraph),
            "centred": self.numbering.inherited(paragraph, "jc") == "center",
        }
        yield replace(first, text=text, pictures=pictures, doubts=extras.doubts, listing=listing, runs=runs, **look)
        yield from (replace(line, **look) for line in others)
        for box in extras.text_boxes:
            yield from self._blocks(box)

    def _runs(self, parent: Element, run: Run, extras: _Extras) -> Iterator[Run]:
        """`run` carries the formatting in force."""
        for element in parent:
            if (name := name_of(element)) == "t":
                yield replace(run, text=(element.text or "").replace("\n", " "))
            elif name in _CHARACTERS:
                yield replace(run, text=_CHARACTERS[name])
            elif name == "oMath":
                is_underlined = any(attribute(line, "val") != "none" for line in element.iter("{*}u"))
                yield Run.formula(richtext.from_omml(element), frozenset([Mark.UNDERLINE] if is_underlined else []))
            elif name in ("sym", "object", "footnoteReference", "commentReference"):
                yield Run(_stand_in(element, extras.doubts))
            elif name in ("drawing", "pict"):
                pictures = list(self._drawing(element, extras))
                # A floating picture is anchored anywhere in its paragraph, so it goes below.
                if child(element, "anchor") is None:
                    yield from pictures
                else:
                    extras.floating += pictures
            elif name not in _UNSEEN:
                yield from self._runs(element, _formatting(element) if name == "r" else run, extras)

    def _drawing(self, drawing: Element, extras: _Extras) -> Iterator[Run]:
        if boxes := list(_children(drawing, "txbxContent")):
            extras.text_boxes += boxes
            return
        relations = [
            attribute(each, "embed") or attribute(each, "id") for each in drawing.iter("{*}blip", "{*}imagedata")
        ]
        for relation in relations or [""]:
            if picture := self.album.add(self.image(relation)):
                yield Run("", picture=picture)
            else:
                extras.doubts.append(_("It has a picture that could not be read."))


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Also those wrapped in content controls or tracked insertions, but not those nested in each other."""
    for element in parent:
        if name_of(element) == name:
            yield element
        elif name_of(element) not in _UNSEEN:
            yield from _children(element, name)


def _stand_in(element: Element, doubts: list[str]) -> str:
    """Text for something that is not text."""
    match name_of(element):
        case "sym":
            if symbol := _SYMBOLS.get(attribute(element, "font"), {}).get(attribute(element, "char")[-2:].upper()):
                return symbol
        case "footnoteReference" | "commentReference":
            doubts.append(_("It has a footnote or a comment, which was left out."))
            return ""
    doubts.append(_("It has a formula, symbol or object that could not be read, shown as □."))
    return UNREAD


def _formatting(run: Element) -> Run:
    if (properties := child(run, "rPr")) is None:
        return Run("")

    def setting(name: str) -> str:
        """Empty if it is off. An element with no value turns it on."""
        given = "none" if child(properties, name) is None else value(properties, name) or "on"
        return "" if given in ("none", "0", "false", "off") else given

    font = attribute(child(properties, "rFonts"), "ascii")
    marks = {
        Mark.BOLD: setting("b"),
        Mark.ITALIC: setting("i"),
        Mark.WAVY if setting("u").startswith("wav") else Mark.UNDERLINE: setting("u"),
        Mark.DOTS: setting("em"),
        Mark.SUBSCRIPT: setting("vertAlign") == "subscript",
        Mark.SUPERSCRIPT: setting("vertAlign") == "superscript",
        Mark.CODE: _CODE_FONT.search(font) and run.findtext("{*}t", "").isascii(),
    }
    return Run("", frozenset(filter(marks.get, marks)), is_colour(setting("color")) or bool(setting("highlight")))
