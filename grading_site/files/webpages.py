"""HTML as the lines that a browser would show."""

import email
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from email.message import Message

from django.utils.translation import gettext as _
from lxml import etree
from PIL import ImageColor

from grading_site import richtext
from grading_site.files.lines import Line, lines_of, plain
from grading_site.files.markdown import text_lines
from grading_site.files.markup import Element, is_markup, parse_html, whole_number
from grading_site.files.notices import left_out_doubt
from grading_site.files.pictures import Album
from grading_site.files.runs import Mark, Run, is_colour
from grading_site.files.symbols import as_shown, with_doubt
from grading_site.files.text import decode
from grading_site.files.values import Picture

Pictures = Callable[[str], Picture | None]

MAX_MIME_PARTS = 2_000

_MIME = re.compile(rb"^mime-version:", re.IGNORECASE | re.MULTILINE)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "br", "li", "tr", "pre", "table", "blockquote", "center", *_HEADINGS}
_MARKS = {mark.value: mark for mark in Mark} | {"b": Mark.BOLD, "i": Mark.ITALIC, "pre": Mark.CODE, "tt": Mark.CODE}
_STYLES = {
    Mark.BOLD: re.compile(r"font-weight:\s*(?:bold|[6-9]00)"),
    Mark.UNDERLINE: re.compile(r"text-decoration[\w-]*:[^;]*underline"),
    Mark.DOTS: re.compile(r"(?:text-emphasis|font-emphasize)(?:-style)?: ?(?!\s|none)"),
}
_UNSEEN = re.compile(r"display:\s*none|visibility:\s*hidden|line-through")
_PROPERTY = re.compile(r"(?:^|;)\s*([\w-]+)\s*:\s*([^;]*)")


@dataclass(frozen=True)
class _Look:
    """The formatting in force. Only tags and inline styles are read, not style sheets."""

    marks: frozenset[Mark] = frozenset()
    colour: bool = False
    highlight: bool = False
    font: str = ""
    style: str = ""
    centred: bool = False

    def within(self, element: Element) -> "_Look":
        tag, css = str(element.tag), element.get("style", "")
        given = dict(element.items()) | dict(_PROPERTY.findall(css.lower()))
        marks = {mark for mark in Mark if _MARKS.get(tag) is mark or (mark in _STYLES and _STYLES[mark].search(css))}
        alignment = (given.get("text-align") or given.get("align") or tag).strip()
        background = given.get("background") or given.get("background-color", "")
        return _Look(
            marks=self.marks | marks,
            colour=_is_hue(given["color"]) if "color" in given else self.colour,
            highlight=self.highlight or tag == "mark" or (tag not in _BLOCKS | {"td", "body"} and _is_hue(background)),
            font=given.get("font-family") or given.get("face") or self.font,
            style=tag if tag in _HEADINGS else self.style,
            centred=alignment == "center" or (self.centred and tag != "p"),
        )


def page_text(data: bytes) -> str:
    """The text of a file. Web systems also send single-file web pages (MHTML) named .doc or .xls."""
    pages = (_body(part) for part in _mime_parts(data) if part.get_content_type() == "text/html")
    return decode(max(pages, key=len, default=data))


def page_lines(data: bytes, album: Album) -> list[Line]:
    """The lines of a web page, with the pictures that the file itself holds, or of plain text."""
    if not is_markup(text := page_text(data), "html|body|p|div"):
        return text_lines(text)
    # A page names its parts by their whole address, or by only the end of it.
    parts = {
        re.split("[/<]", str(name).rstrip(">"))[-1]: _body(part)
        for part in _mime_parts(data)
        for name in (part["Content-Location"], part["Content-ID"])
        if name
    }

    def picture_at(address: str) -> Picture | None:
        name = address.removeprefix("cid:").rpartition("/")[2]
        return album.add(parts[name]) if name in parts else album.add_address(address)

    return html_lines(text, picture_at)


def html_text(source: Element | str) -> str:
    """With sub- and superscripts kept, and without pictures."""
    if not isinstance(source, str) and not len(source):
        return plain(_spaced(source.text))
    return text_of(html_lines(source, lambda _address: None))


def text_of(lines: list[Line]) -> str:
    return "\n".join(filter(None, (plain(line.text) for line in lines)))


def html_lines(source: Element | str, pictures: Pictures) -> list[Line]:
    """`pictures` gives the picture at an address, if the file itself holds it."""
    return _lines(parse_html(source) if isinstance(source, str) else source, _Look(), pictures)


def _mime_parts(data: bytes) -> list[Message]:
    is_archive = _MIME.search(data[:1000]) and data.lower().count(b"content-type:") <= MAX_MIME_PARTS
    try:
        return list(email.message_from_bytes(data).walk()) if is_archive else []
    except RecursionError:
        return []


def _body(part: Message) -> bytes:
    return body if isinstance(body := part.get_payload(decode=True), bytes) else b""


def _lines(root: Element, outer: _Look, pictures: Pictures) -> list[Line]:
    lines: list[Line] = []
    runs: list[Run] = []
    doubts: list[str] = []
    for piece in (*_pieces(root, outer, pictures), outer):
        if isinstance(piece, str):
            doubts.append(piece)
        elif isinstance(piece, Line):
            lines.append(piece)
        elif isinstance(piece, Run):
            runs.append(piece)
        else:
            [line] = lines_of(runs)
            lines.append(replace(line, text=line.text.strip(), doubts=doubts, style=piece.style, centred=piece.centred))
            runs, doubts = [], []
    return [line for line in lines if not line.is_empty]


def _pieces(element: Element, outer: _Look, pictures: Pictures) -> Iterator[Run | Line | _Look | str]:
    """Runs of text, the lines of tables, and doubts. A look ends a line that has it."""
    look = outer.within(element)

    def written(text: str | None) -> Iterator[Run | _Look | str]:
        is_listing = Mark.CODE in look.marks and (element.tag == "pre" or bool(element.xpath("ancestor::pre")))
        for part in re.split("(\n)", text or "") if is_listing else [_spaced(text)]:
            run = Run(as_shown(part, look.font), look.marks, look.colour or look.highlight)
            yield from [look] if part == "\n" else with_doubt(run, part)

    if element.tag in ("s", "strike", "del") or _UNSEEN.search(element.get("style", "")):
        if words := "".join(map(str, element.itertext())).strip():
            yield left_out_doubt(words)
    elif element.tag == "img":
        picture = pictures(element.get("src", ""))
        yield Run("", picture=picture) if picture else _("It has a picture that could not be read.")
    elif element.tag == "math":
        mathml = richtext.clean(etree.tostring(element, encoding="unicode", with_tail=False))
        yield Run.formula(mathml.removeprefix("<p>").removesuffix("</p>"), look.marks)
    elif element.tag == "rt":
        yield Run(f"({_spaced(''.join(map(str, element.itertext()))).strip()})")
    elif element.tag == "tr" and len(cells := [cell for cell in element if cell.tag in ("td", "th")]) > 1:
        widths = [whole_number(cell.get("colspan", ""), 1) for cell in cells]
        yield Line.row([_lines(cell, look, pictures) for cell in cells], widths)
    else:
        yield from written(element.text)
        number = whole_number(element.get("start", ""), 1)
        for child in element:
            inner = list(_pieces(child, look, pictures))
            if child.tag == "li" and element.tag == "ol":
                starts = (
                    isinstance(each, Line) or (isinstance(each, Run) and (each.picture or each.text.strip()))
                    for each in inner
                )
                inner.insert(
                    next((at for at, is_start in enumerate(starts) if is_start), 0),
                    Run(f"{_item_label(element, number)}. "),
                )
                number += 1
            yield from [look, *inner, look.within(child)] if child.tag in _BLOCKS else inner
            yield from written(child.tail)


def _is_hue(css: str) -> bool:
    try:
        return is_colour(bytes(ImageColor.getrgb(css.strip())[:3]).hex())
    except ValueError:
        return False


def _spaced(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text or "")


def _item_label(listing: Element, number: int) -> str:
    lettered = listing.get("type") in ("a", "A") or re.search(
        "(?:upper|lower)-(?:alpha|latin)", listing.get("style", "")
    )
    return chr(ord("A") + number - 1) if lettered and 0 < number <= 26 else str(number)
