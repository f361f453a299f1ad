"""Rich text as plain text, for the engine and for spreadsheets. Both functions take the stored form."""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from grading_site.richtext.linear import between, formula_text, lowered, raised
from grading_site.richtext.tree import contents, parse

_BLOCKS = {"p", "pre", "ul", "ol", "table"}
_MAX_ALIGNED_COLUMNS = 100
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def to_text(html: str) -> str:
    """A line for each paragraph, list item and table row, with tabs between cells. Pictures are left out."""
    return _content(parse(html)).strip("\n")


def is_plain(html: str) -> bool:
    """Whether keeping only the text would lose nothing."""
    elements = parse(html).iterfind(".//*")
    return all(element.tag in ("p", "br") or element.get("class") == "rt-dollar" for element in elements)


def _content(element: Element) -> str:
    groups = groupby(contents(element), lambda node: not isinstance(node, str) and node.tag in _BLOCKS)
    return "\n".join("\n".join(map(_text, nodes)) if blocks else _inline(list(nodes)) for blocks, nodes in groups)


def _inline(nodes: list[Element | str]) -> str:
    texts = ["", *map(_text, nodes), ""]
    for at, node in enumerate(nodes, 1):
        if not isinstance(node, str) and node.tag == "math":
            texts[at] = between(texts[at - 1], texts[at], texts[at + 1])
    return "".join(texts)


def _text(node: Element | str) -> str:
    if isinstance(node, str):
        return node
    match node.tag:
        case "br":
            return "\n"
        case "math":
            return formula_text(node)
        case "sub":
            return lowered(_content(node))
        case "sup":
            return raised(_content(node))
        case "ul" | "ol":
            items = enumerate(map(_content, node), int(node.get("start", 1)))
            return "\n".join(f"{_marker(node, number)} " + text.replace("\n", "\n  ") for number, text in items)
        case "table":
            return "\n".join(_rows(node))
    return _content(node)


def _marker(listing: Element, number: int) -> str:
    if listing.tag == "ul":
        return "•"
    kind, label = listing.get("type", ""), str(number)
    if kind in ("a", "A") and 1 <= number <= 26:
        label = chr(ord("a") + number - 1)
    elif kind in ("i", "I") and number:
        label = ""
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            label += letters * count
    return (label.upper() if kind.isupper() else label) + "."


def _rows(table: Element) -> Iterator[str]:
    """A merged cell's text is in its first column and row, and the rest are empty, so that columns stay aligned."""
    covered_until: dict[int, int] = {}
    for index, row in enumerate(table.findall("tr") + table.findall("*/tr")):
        cells: list[str] = []
        for cell in row:
            while covered_until.get(len(cells), 0) > index:
                cells.append("")
            columns, rows = (
                int(cell.get(span, 1)) if len(cells) < _MAX_ALIGNED_COLUMNS else 1 for span in ("colspan", "rowspan")
            )
            for text in [" ".join(_content(cell).split())] + [""] * (columns - 1):
                covered_until[len(cells)] = index + rows
                cells.append(text)
        yield "\t".join(cells)
