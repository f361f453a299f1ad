"""Rich text as the nodes that `sheets/rich.typ` typesets. They are data, so no text is ever read as markup."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from grading_site.richtext.linear import formula_text
from grading_site.richtext.pictures import ADDRESS
from grading_site.richtext.text import to_text
from grading_site.richtext.tree import contents, depth, parse

Node = str | dict[str, Any]

# The typesetter limits how deep it recurses. What is nested deeper is printed as plain text.
MAX_DEPTH = 24
MAX_COLUMNS = 30


def to_nodes(html: str) -> Node:
    root = parse(html)
    return _node(root) if depth(root) <= MAX_DEPTH else breakable(to_text(html))


def breakable(text: str) -> str:
    """With a place to break in each long run of letters, signs or spaces, which would otherwise leave the page."""
    return re.sub(r"[^\s一-鿿]{30}(?=[^\s一-鿿])|[^\S\n]{30}", "\\g<0>\u200b", text.expandtabs(4))


def _node(element: Element | str) -> Node:
    if isinstance(element, str):
        return breakable(element)
    node = {**element.attrib, "tag": element.get("class") or element.tag}
    match element.tag:
        case "math":
            return node | {"tag": "math", "parts": [_formula(element)]}
        case "img":
            return node | {"src": ADDRESS.sub(r"\1", element.get("src", "")), "parts": []}
        case "table":
            cells = list(_cells(element.findall("*/tr")))
            return node | {"columns": max((each["x"] + each["colspan"] for each in cells), default=1), "parts": cells}
    return node | {"parts": [_node(part) for part in contents(element)]}


def _cells(rows: list[Element]) -> Iterator[dict[str, Any]]:
    """Each with its column and row. A span stops short of another cell, which a browser would overlap."""
    free_from: dict[int, int] = {}
    for y, row in enumerate(rows):
        x = 0
        for cell in row:
            while free_from.get(x, 0) > y:
                x += 1
            wanted = max(1, min(int(cell.get("colspan", 1)), MAX_COLUMNS - x))
            across = next((span for span in range(wanted) if free_from.get(x + span, 0) > y), wanted)
            down = min(int(cell.get("rowspan", 1)), len(rows) - y)
            free_from |= dict.fromkeys(range(x, x + across), y + down)
            parts = [_node(part) for part in contents(cell)]
            yield {"tag": "td", "x": x, "y": y, "colspan": across, "rowspan": down, "parts": parts}


_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}


def _formula(element: Element) -> Node:
    """An element that has no layout of its own here, or the wrong number of parts, is written on one line."""
    children = [child for child in element if child.tag != "annotation"]
    if element.tag in ("mi", "mo"):
        return {**element.attrib, "tag": element.tag, "text": "".join(element.itertext()), "parts": []}
    if element.tag == "mtable":
        rows = [[_formula(cell) for cell in row] for row in children]
        return {"tag": "mtable", "parts": [{"tag": "mtr", "parts": row} for row in rows if row]}
    if element.tag == "msqrt" or _PARTS.get(element.tag) == len(children):
        return {**element.attrib, "tag": element.tag, "parts": [_formula(child) for child in children]}
    if element.tag in ("math", "semantics", "mrow", "mstyle", "mpadded", "menclose", "mtd"):
        parts = [_formula(child) for child in children]
        return parts[0] if len(parts) == 1 else {"tag": "mrow", "parts": parts}
    return formula_text(element)
