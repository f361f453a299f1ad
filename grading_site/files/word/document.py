"""A Word document's paragraphs and tables, in reading order and as they are printed."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.archives import Archive, damaged
from grading_site.files.limits import MAX_PAPER_LINES, paper_too_long
from grading_site.files.lines import FILE_NOTE, TEXT_BOX, Line, lines_of
from grading_site.files.markup import Element, attribute, name_of, parse_xml, whole_number
from grading_site.files.notices import left_out_doubt, redrawn_doubt
from grading_site.files.pictures import Album, is_metafile
from grading_site.files.runs import Mark, Run
from grading_site.files.symbols import UNREAD, as_shown, symbol, with_doubt
from grading_site.files.values import Picture
from grading_site.files.webpages import page_lines
from grading_site.files.word import FIELD_MARKS, fields
from grading_site.files.word.images import IMAGES, crop_of, floats, inches_of, reference_of
from grading_site.files.word.numbering import Numbering
from grading_site.files.word.objects import equation_in
from grading_site.files.word.styles import RunProperties, Styles, child, value

MAX_PARAGRAPHS = 5 * MAX_PAPER_LINES
MAX_MERGED_CHARS = 500

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIELD_MARKS = {"begin": fields.BEGIN, "separate": fields.SEPARATE, "end": fields.END}
# Properties, and text that was deleted or moved away with changes tracked.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom"}
_LOST_PICTURE = "\ufffc"


def docx_lines(data: bytes) -> list[Line]:
    archive = Archive(data)
    main = next(iter(archive.targets("", "/officeDocument").values()), "word/document.xml")
    related = archive.targets(main)

    def part(kind: str) -> Element | None:
        return next((archive.xml(name) for name in archive.targets(main, kind).values()), None)

    def embedded(relation: str) -> bytes:
        return archive.read(related[relation]) if relation in related else b""

    return _Reader(part("/numbering"), part("/styles"), embedded).read(archive.xml(main))


def word_xml_lines(text: str) -> list[Line]:
    """A document saved as one XML file, as web systems make and name .doc."""
    root = parse_xml(text)
    pictures = {}
    for picture in root.iter("{*}binData"):
        with suppress(ValueError):
            pictures[attribute(picture, "name")] = base64.b64decode(picture.text or "")
    reader = _Reader(root.find(".//{*}numbering"), root.find(".//{*}styles"), lambda name: pictures.get(name, b""))
    return reader.read(root)


@dataclass
class _Paragraph:
    """Its style's id, and what it holds besides its text."""

    style: str
    floating: list[Run] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)
    left_out: str = ""


class _Reader:
    def __init__(self, numbering: Element | None, styles: Element | None, embedded: Callable[[str], bytes]) -> None:
        """`embedded` gives the picture, object or page that the document refers to by an id."""
        self.styles = Styles(styles)
        self.numbering = Numbering(numbering, self.styles)
        self.embedded, self.album = embedded, Album()
        self.equation_in = cache(equation_in)
        self.pages_read: set[bytes] = set()

    def read(self, root: Element) -> list[Line]:
        if (body := root.find(".//{*}body")) is None:
            raise damaged()
        if sum(1 for _line in body.iter("{*}p", "{*}br", "{*}cr", "{*}tc")) > MAX_PARAGRAPHS:
            raise paper_too_long()
        for alternatives in list(body.iter("{*}AlternateContent")):
            # The same content for newer and for older programs, of which the first that can be read is kept.
            readable = [each for each in alternatives if next(each.iter("{*}t", "{*}oMath", *IMAGES), None) is not None]
            alternatives[:] = (readable or list(alternatives))[:1]
        return list(self._blocks(body))

    def _blocks(self, parent: Element) -> Iterator[Line]:
        for element in parent:
            if (name := name_of(element)) == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name == "altChunk":
                yield from self._page(self.embedded(attribute(element, "id")))
            elif name not in _UNSEEN:
                yield from self._blocks(element)

    def _page(self, data: bytes) -> list[Line]:
        """Web systems wrap a page of HTML in a document, and leave it to Word to convert."""
        if data in self.pages_read:
            return []
        self.pages_read.add(data)
        if not data or data.startswith((b"PK", b"{\\rtf")):
            doubt = _("The file has an embedded document, which was left out. Save it again in Word.")
            return [Line("", doubts=[doubt], style=FILE_NOTE)]
        return page_lines(data, self.album)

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

    def _paragraph(self, element: Element) -> Iterator[Line]:
        paragraph = _Paragraph(value(element, "pPr/pStyle"))
        pieces = fields.with_fields_shown(self._pieces(element, self.styles.of_run(None, paragraph.style), paragraph))
        doubts = [piece for piece in pieces if isinstance(piece, str)]
        if paragraph.left_out.strip():
            doubts.append(left_out_doubt(paragraph.left_out))
        style, centred = self.styles.name(element), self.styles.of_paragraph(element, "jc") == "center"
        lines = lines_of(piece for piece in pieces if isinstance(piece, Run))
        first, *others = (replace(line, style=style, centred=centred) for line in lines)
        is_hidden = self.styles.of_run(child(element, "pPr/rPr"), paragraph.style).is_hidden
        is_gone = (is_hidden or child(element, "pPr/rPr/del") is not None) and not first.text
        label, listing = ("", None) if is_gone else self.numbering.label(element)
        pictures = first.pictures + [run.picture for run in paragraph.floating if run.picture]
        label = label if first.text.strip() or pictures else ""
        runs = [Run(label), *first.runs, *([Run("\n"), *paragraph.floating] if paragraph.floating else [])]
        text = label + first.text if label or first.text.strip() else ""
        yield replace(first, text=text, pictures=pictures, doubts=doubts, listing=listing, runs=runs)
        yield from others
        for box in paragraph.text_boxes:
            yield from (replace(line, style=TEXT_BOX) for line in self._blocks(box))

    def _pieces(self, parent: Element, look: RunProperties, paragraph: _Paragraph) -> Iterator[Run | str]:
        """Runs and doubts. `look` is the formatting in force."""
        for element in parent:
            match name := name_of(element):
                case "r":
                    yield from self._run(element, paragraph)
                case "t" | "instrText":
                    yield from _text((element.text or "").replace("\n", " "), look)
                case "sym":
                    code = (
                        int(digits, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", digits := attribute(element, "char")) else 0
                    )
                    yield from with_doubt(look.run(symbol(code, attribute(element, "font"))))
                case "fldChar":
                    yield _FIELD_MARKS.get(attribute(element, "fldCharType"), Run(""))
                case "fldSimple":
                    yield from (fields.BEGIN, look.run(attribute(element, "instr")), fields.SEPARATE)
                    yield from (*self._pieces(element, look, paragraph), fields.END)
                case "ruby":
                    pinyin = "".join(text.text or "" for text in element.iterfind("{*}rt//{*}t"))
                    base = (
                        run for part in _children(element, "rubyBase") for run in self._pieces(part, look, paragraph)
                    )
                    yield from fields.with_guide([run for run in base if isinstance(run, Run)], pinyin)
                case "oMath":
                    is_underlined = any(attribute(line, "val") != "none" for line in element.iter("{*}u"))
                    yield Run.formula(richtext.from_omml(element), frozenset([Mark.UNDERLINE] if is_underlined else []))
                case "object":
                    yield from self._object(element, look)
                case "drawing" | "pict":
                    yield from self._drawing(element, look, paragraph)
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    yield _("It has a footnote or a comment, which was left out.")
                case _ if name in _CHARACTERS:
                    yield look.run(_CHARACTERS[name])
                case _ if name not in _UNSEEN:
                    yield from self._pieces(element, look, paragraph)

    def _run(self, run: Element, paragraph: _Paragraph) -> Iterator[Run | str]:
        look = self.styles.of_run(child(run, "rPr"), paragraph.style)
        if not (look.is_hidden or look.is_struck_out):
            yield from self._pieces(run, look, paragraph)
            return
        paragraph.left_out += (text := "".join(text.text or "" for text in run.iter("{*}t")))
        yield from (_FIELD_MARKS.get(attribute(mark, "fldCharType"), Run("")) for mark in run.iterfind("{*}fldChar"))
        # An answer that is hidden in its blank leaves the blank.
        if text and look.is_hidden and (blank := look.run(" ")).is_underlined:
            yield blank

    def _object(self, element: Element, look: RunProperties) -> Iterator[Run | str]:
        """An equation as a formula if it can be read, and anything else as the picture that Word shows of it."""
        ole, image = element.find(".//{*}OLEObject"), next(element.iter(*IMAGES), None)
        preview = self.embedded(reference_of(image))
        if mathml := self.equation_in(self.embedded(attribute(ole, "id"))) or self.equation_in(preview):
            yield _formula(mathml, look)
        elif picture := self._picture(image):
            yield Run("", picture=picture)
            yield from _redrawn(preview)
        else:
            yield from with_doubt(Run(UNREAD))

    def _drawing(self, drawing: Element, look: RunProperties, paragraph: _Paragraph) -> Iterator[Run | str]:
        """One picture or text box, or a group of them."""
        paragraph.text_boxes += (boxes := list(_children(drawing, "txbxContent")))
        in_boxes = {image for box in boxes for image in box.iter(*IMAGES)}
        # WPS gives every shape an empty reference to a picture.
        images = [image for image in drawing.iter(*IMAGES) if image not in in_boxes and reference_of(image)]
        if not (images or boxes):
            yield _("It has a picture that could not be read.")
        for image in images:
            if mathml := self.equation_in(data := self.embedded(reference_of(image))):
                yield _formula(mathml, look)
            elif not (picture := self._picture(image)):
                yield _("It has a picture that could not be read.")
            else:
                yield from _redrawn(data)
                # A floating picture is anchored anywhere in its paragraph, so it goes below.
                if floats(drawing):
                    paragraph.floating.append(Run("", picture=picture))
                else:
                    yield Run("", picture=picture)

    def _picture(self, image: Element | None) -> Picture | None:
        picture = self.album.add(self.embedded(reference_of(image)), inches_of(image))
        return self.album.cropped(picture, crop_of(image)) if picture and image is not None else None


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Also those wrapped in content controls or tracked insertions, but not those nested in each other."""
    for element in parent:
        if name_of(element) == name:
            yield element
        elif name_of(element) not in _UNSEEN:
            yield from _children(element, name)


def _text(text: str, look: RunProperties) -> Iterator[Run | str]:
    for part in filter(None, re.split(f"([{FIELD_MARKS}{_LOST_PICTURE}])", text)):
        if part in FIELD_MARKS:
            yield (fields.BEGIN, fields.SEPARATE, fields.END)[FIELD_MARKS.index(part)]
        elif part == _LOST_PICTURE:
            yield _("It has a picture that could not be read.")
        else:
            yield from with_doubt(look.run(as_shown(part, look.font)), part)


def _redrawn(picture: bytes) -> list[str]:
    return [redrawn_doubt()] if is_metafile(picture) else []


def _formula(mathml: str, look: RunProperties) -> Run:
    return Run.formula(mathml, look.run("").marks & {Mark.UNDERLINE})
