"""HTML as the lines that a browser would show."""

import re

from django.utils.translation import gettext as _

from grading_site.files.lines import Line, plain, underlined
from grading_site.files.markup import Element, parse_html, whole_number
from grading_site.files.pictures import Album
from grading_site.files.scripts import lowered, raised

_BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "table", "blockquote"}
_STYLES = {"sup": raised, "sub": lowered, "u": underlined}
# Stands for a picture until the text is cut into lines. A non-character, so no text has it.
_PICTURE = "\ufdd2"


def html_text(source: Element | str) -> str:
    """With sub- and superscripts kept, and without pictures."""
    element = parse_html(source) if isinstance(source, str) else source
    lines = _text(element).replace(_PICTURE, "").split("\n")
    return "\n".join(filter(None, map(plain, lines)))


def html_lines(text: str, album: Album) -> list[Line]:
    root = parse_html(text.replace(_PICTURE, ""))
    sources = iter(image.get("src", "") for image in root.iter("img"))
    lines = []
    for shown in filter(str.strip, _text(root).split("\n")):
        line = Line(shown.replace(_PICTURE, "").strip())
        for _picture in range(shown.count(_PICTURE)):
            # Only a picture that is in the file itself is read.
            if picture := album.add_base64(next(sources, "").partition(";base64,")[2]):
                line.pictures.append(picture)
            else:
                line.doubts.append(_("It has a picture that could not be read."))
        lines.append(line)
    return lines


def _text(element: Element) -> str:
    def spaced(text: str | None) -> str:
        return (text or "") if element.tag == "pre" else re.sub(r"[ \t\r\n]+", " ", text or "")

    pieces = [_PICTURE if element.tag == "img" else "", spaced(element.text)]
    number = whole_number(element.get("start", ""), 1)
    for child in element:
        inner = _text(child)
        if child.tag in _STYLES and inner:
            inner = _STYLES[child.tag](inner)
        elif child.tag == "li" and element.tag == "ol":
            inner, number = f"{_item_label(element, number)}. {inner.strip()}", number + 1
        elif child.tag in ("td", "th") and "\n" not in inner.strip():
            inner = f"{inner.strip()}\t"
        edge = "\n" if child.tag in _BLOCKS else ""
        pieces += [edge, inner, edge, spaced(child.tail)]
    return "".join(pieces)


def _item_label(listing: Element, number: int) -> str:
    lettered = listing.get("type") in ("a", "A") and 0 < number <= 26
    return chr(ord("A") + number - 1) if lettered else str(number)
