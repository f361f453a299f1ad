"""A Word document's paragraphs and tables, in reading order."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby

import docx
from django.utils.translation import gettext as _
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from grading_site.files.isolation import read_apart
from grading_site.files.kinds import ZIP_ERRORS, Kind, damaged
from grading_site.files.markup import Element
from grading_site.files.papers.drafts import UNDERLINE_END, UNDERLINE_START, Line
from grading_site.files.pictures import read_picture
from grading_site.files.scripts import lowered, raised
from grading_site.files.values import BadFile, Picture
from grading_site.files.word.formulas import formula_text
from grading_site.files.word.numbering import Numbering, value

MAX_XML_BYTES = 40 * 2**20
_PLAIN = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved text, field codes, and the copy of a drawing that is kept for older programs.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "instrText", "Fallback", "rt"}
# Word stores a symbol as a code in a font. These are the ticks and crosses of keys.
_SYMBOLS = {"F0FC": "√", "F0D6": "√", "F0FB": "×", "F0B4": "×"}


def word_lines(data: bytes, kind: Kind) -> list[Line]:
    if kind is Kind.DOC:
        data = read_apart(data, "doc")
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members if not member.filename.startswith("word/media/")) > MAX_XML_BYTES:
            raise BadFile(_("The file unpacks to more than %(size)d MB.") % {"size": MAX_XML_BYTES // 2**20})
        document = docx.Document(io.BytesIO(data))
        return list(_Reader(document).blocks(document.element.body))
    except (*ZIP_ERRORS, OpcError, KeyError, AttributeError, TypeError, SyntaxError) as error:
        raise damaged() from error


def word_tables(data: bytes, kind: Kind) -> list[list[list[str]]]:
    runs = groupby((line.cells for line in word_lines(data, kind)), bool)
    return [[cells for cells in rows if cells] for is_table, rows in runs if is_table]


class _Reader:
    def __init__(self, document: docx.document.Document) -> None:
        self.relations = document.part.rels
        lists = (r.target_part.element for r in self.relations.values() if r.reltype == RELATIONSHIP_TYPE.NUMBERING)
        self.numbering = Numbering(next(lists, None), document.styles.element)
        self.pictures: dict[str, Picture] = {}

    def blocks(self, parent: Element) -> Iterator[Line]:
        for child in parent.iterchildren(etree.Element):
            if child.tag == qn("w:p"):
                yield from self._paragraph(child)
            elif child.tag == qn("w:tr"):
                yield from self._row(child)
            elif etree.QName(child).localname not in _UNSEEN:
                yield from self.blocks(child)

    def _row(self, row: Element) -> Iterator[Line]:
        cells = [list(self.blocks(cell)) for cell in row.iterchildren(qn("w:tc"))]
        # A row of one cell only frames ordinary paragraphs.
        if len(cells) < 2:
            yield from (line for cell in cells for line in cell)
            return
        texts = ["\n".join(line.text for line in cell).strip() for cell in cells]
        texts = [re.sub(f"[{UNDERLINE_START}{UNDERLINE_END}]", "", text) for text in texts]
        lines = [line for cell in cells for line in cell]
        pictures, doubts = [p for line in lines for p in line.pictures], [d for line in lines for d in line.doubts]
        yield Line("\t".join(texts), pictures, doubts, cells=texts)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        label, listing = self.numbering.label(paragraph)
        line = Line("", listing=listing)
        boxes: list[Element] = []
        runs = groupby(self._pieces(paragraph, "", line, boxes), key=lambda piece: piece[0])
        text = "".join(_styled(style, "".join(text for _style, text in pieces)) for style, pieces in runs)
        line.text, *more = (label + text if text.strip() or line.pictures else "").split("\n")
        yield from (line, *map(Line, more))
        for box in boxes:
            yield from self.blocks(box)

    def _pieces(self, parent: Element, style: str, line: Line, boxes: list[Element]) -> Iterator[tuple[str, str]]:
        for child in parent.iterchildren(etree.Element):
            name = etree.QName(child).localname
            if name == "t":
                yield style, child.text or ""
            elif name in _PLAIN:
                yield style if name == "tab" else "", _PLAIN[name]
            elif name == "sym":
                yield (
                    "",
                    _SYMBOLS.get(child.get(qn("w:char"), "").upper())
                    or _doubted(line, _("It has a symbol that could not be read."), "□"),
                )
            elif name == "oMath":
                yield (
                    "",
                    _doubted(
                        line,
                        _("It has a formula, which was kept as plain text. Check how it reads."),
                        formula_text(child),
                    ),
                )
            elif name == "object":
                yield "", _doubted(line, _("It has a formula or object that could not be read, shown as □."), "□")
            elif name in ("drawing", "pict"):
                self._drawing(child, line, boxes)
            elif name not in _UNSEEN:
                yield from self._pieces(child, _style_of(child) if name == "r" else style, line, boxes)

    def _drawing(self, drawing: Element, line: Line, boxes: list[Element]) -> None:
        if (box := next(drawing.iter(qn("w:txbxContent")), None)) is not None:
            boxes += [
                box,
                *(other for other in drawing.iter(box.tag) if other is not box and box not in other.iterancestors()),
            ]
            return
        ids = [
            image.get(qn("r:embed")) or image.get(qn("r:id")) or "" for image in drawing.iter("{*}blip", "{*}imagedata")
        ]
        try:
            for image_id in ids or [""]:
                if image_id not in self.pictures:
                    self.pictures[image_id] = read_picture(self.relations[image_id].target_part.blob)
                line.pictures.append(self.pictures[image_id])
            line.doubts.append(_("It has a picture, which is shown below its text. Check that it belongs here."))
        except (BadFile, KeyError, ValueError):
            line.doubts.append(_("It has a picture that could not be read."))


def _doubted(line: Line, doubt: str, text: str) -> str:
    line.doubts.append(doubt)
    return text


def _style_of(run: Element) -> str:
    if (shift := value(run, "w:rPr/w:vertAlign")) in ("superscript", "subscript"):
        return str(shift)
    return (
        "underline" if run.find(f"{qn('w:rPr')}/{qn('w:u')}") is not None and value(run, "w:rPr/w:u") != "none" else ""
    )


def _styled(style: str, text: str) -> str:
    if style == "underline" and text:
        return f"{UNDERLINE_START}{text}{UNDERLINE_END}" if text.strip(" _＿\t\u3000\xa0") else "______"
    return raised(text) if style == "superscript" else lowered(text) if style == "subscript" else text
