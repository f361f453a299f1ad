"""HTML as the lines that a browser would show."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from django.utils.translation import gettext as _
from lxml import etree

from grading_site import richtext
from grading_site.files.lines import Line, lines_of, plain
from grading_site.files.markup import Element, parse_html, whole_number
from grading_site.files.runs import Mark, Run
from grading_site.files.values import Picture

Pictures = Callable[[str], Picture | None]

_BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "table", "blockquote"}
_MARKS = {mark.value: mark for mark in Mark} | {"b": Mark.BOLD, "i": Mark.ITALIC, "pre": Mark.CODE, "tt": Mark.CODE}
_STYLES = {
    Mark.BOLD: re.compile(r"font-weight: ?(?:bold|[6-9]00)"),
    Mark.UNDERLINE: re.compile(r"text-decoration[\w-]*:[^;]*underline"),
    Mark.DOTS: re.compile(r"(?:text-emphasis|font-emphasize)(?:-style)?: ?(?!\s|none)"),
}
_BREAK = Run("\n")


def html_text(source: Element | str) -> str:
    """With sub- and superscripts kept, and without pictures."""
    if not isinstance(source, str) and not len(source):
        return plain(_spaced(source.text))
    return text_of(html_lines(source, lambda _address: None))


def text_of(lines: list[Line]) -> str:
    return "\n".join(filter(None, (plain(line.text) for line in lines)))


def html_lines(source: Element | str, pictures: Pictures) -> list[Line]:
    """`pictures` gives the picture at an address, if the file itself holds it."""
    lines: list[Line] = []
    runs: list[Run] = []
    doubts: list[str] = []
    for piece in (*_pieces(parse_html(source) if isinstance(source, str) else source, frozenset(), pictures), _BREAK):
        if isinstance(piece, str):
            doubts.append(piece)
        elif isinstance(piece, Line):
            lines.append(piece)
        elif piece is not _BREAK:
            runs.append(piece)
        else:
            [line] = lines_of(runs)
            lines.append(replace(line, text=line.text.strip(), doubts=doubts))
            runs, doubts = [], []
    return [line for line in lines if not line.is_empty]


def _pieces(element: Element, marks: frozenset[Mark], pictures: Pictures) -> Iterator[Run | Line | str]:
    """Runs of text, the lines of tables, and doubts."""

    def written(text: str | None) -> Iterator[Run]:
        is_listing = Mark.CODE in marks and (element.tag == "pre" or bool(element.xpath("ancestor::pre")))
        for part in re.split("(\n)", text or "") if is_listing else [_spaced(text)]:
            yield _BREAK if part == "\n" else Run(part, marks)

    marks |= {mark for mark, style in _STYLES.items() if style.search(element.get("style", ""))}
    marks |= {_MARKS[element.tag]} if element.tag in _MARKS else set()
    if element.tag == "img":
        picture = pictures(element.get("src", ""))
        yield Run("", picture=picture) if picture else _("It has a picture that could not be read.")
    elif element.tag == "math":
        mathml = richtext.clean(etree.tostring(element, encoding="unicode", with_tail=False))
        yield Run.formula(mathml.removeprefix("<p>").removesuffix("</p>"), marks)
    elif element.tag == "tr" and len(cells := [cell for cell in element if cell.tag in ("td", "th")]) > 1:
        widths = [whole_number(cell.get("colspan", ""), 1) for cell in cells]
        yield Line.row([html_lines(cell, pictures) for cell in cells], widths)
    else:
        yield from written(element.text)
        number = whole_number(element.get("start", ""), 1)
        for child in element:
            inner = list(_pieces(child, marks, pictures))
            if child.tag == "li" and element.tag == "ol":
                first = next((at for at, run in enumerate(inner) if not isinstance(run, Run) or run.text.strip()), 0)
                inner.insert(first, Run(f"{_item_label(element, number)}. "))
                number += 1
            yield from [_BREAK, *inner, _BREAK] if child.tag in _BLOCKS else inner
            yield from written(child.tail)


def _spaced(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text or "")


def _item_label(listing: Element, number: int) -> str:
    lettered = listing.get("type") in ("a", "A") and 0 < number <= 26
    return chr(ord("A") + number - 1) if lettered else str(number)
