"""Word's automatic numbers, which are not in a paragraph's text."""

import re

from grading_site.files.markup import Element, attribute, name_of, whole_number

MAX_STYLE_DEPTH = 20
MAX_LABEL_CHARS = 40

_CHINESE = "〇一二三四五六七八九"
_ROMAN = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]


def child(element: Element | None, path: str) -> Element | None:
    return element.find("/".join("{*}" + name for name in path.split("/"))) if element is not None else None


def value(element: Element | None, path: str) -> str:
    return attribute(child(element, path), "val")


def _by(key: str, parent: Element | None, name: str) -> dict[str, Element]:
    return {attribute(each, key): each for each in (parent if parent is not None else ()) if name_of(each) == name}


class Numbering:
    """Call `label` for each paragraph, in order."""

    def __init__(self, definitions: Element | None, styles: Element | None) -> None:
        self._lists = _by("numId", definitions, "num")
        self._definitions = _by("abstractNumId", definitions, "abstractNum")
        self._styles = _by("styleId", styles, "style")
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> tuple[str, str | None]:
        """The number as Word shows it, and a name for its list and level."""
        list_id, depth = self.inherited(paragraph, "numPr/numId"), whole_number(self.inherited(paragraph, "numPr/ilvl"))
        if list_id not in self._lists or (level := self._level(list_id, depth)) is None:
            # Word 2003's XML spells the number out.
            shown = value(paragraph, "pPr/listPr/t")
            return shown and f"{shown} ", None
        if value(level, "numFmt") == "bullet":
            return "• ", None
        counts = self._count(list_id, depth)

        def number(match: re.Match[str]) -> str:
            outer = int(match[1]) - 1
            return _formatted(counts.get(outer, 1), value(self._level(list_id, outer), "numFmt"))

        label = re.sub(r"%(\d)", number, value(level, "lvlText")[:MAX_LABEL_CHARS])
        return f"{label}{'.' if label.isalnum() and label.isascii() else ''} ", f"{list_id}/{depth}"

    def _count(self, list_id: str, depth: int) -> dict[int, int]:
        """Lists with one definition share its counters, unless one says to start again."""
        counts = self._counts.setdefault(value(self._lists[list_id], "abstractNumId"), {})
        restart = value(self._override(list_id, depth), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = whole_number(restart, 1)
        elif depth in counts:
            counts[depth] += 1
        else:
            counts[depth] = whole_number(value(self._level(list_id, depth), "start"), 1)
        self._started.add((list_id, depth))
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        return counts

    def style_name(self, paragraph: Element) -> str:
        name = value(self._styles.get(value(paragraph, "pPr/pStyle")), "name")
        return re.sub("^[Hh]eading (?=[1-6]$)", "h", name)

    def inherited(self, paragraph: Element, name: str) -> str:
        """From the paragraph, or else from its style and those that it is based on."""
        found, style_id = value(paragraph, f"pPr/{name}"), value(paragraph, "pPr/pStyle")
        for _depth in range(MAX_STYLE_DEPTH):
            if found or (style := self._styles.get(style_id)) is None:
                break
            found, style_id = value(style, f"pPr/{name}"), value(style, "basedOn")
        return found

    def _override(self, list_id: str, depth: int) -> Element | None:
        return _by("ilvl", self._lists[list_id], "lvlOverride").get(str(depth))

    def _level(self, list_id: str, depth: int) -> Element | None:
        definition = self._definitions.get(value(self._lists[list_id], "abstractNumId"))
        levels = _by("ilvl", definition, "lvl") | _by("ilvl", self._override(list_id, depth), "lvl")
        return levels.get(str(depth))


def _formatted(number: int, style: str) -> str:
    if not 0 < number < 100:
        return str(number)
    tens, ones = divmod(number, 10)
    if re.match("chinese|japanese|taiwanese|ideograph", style):
        return (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + (_CHINESE[ones] if ones else "")
    if style.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    if style.endswith(("Letter", "Roman")):
        capitals = "X" * tens + _ROMAN[ones] if style.endswith("Roman") else chr(ord("A") + (number - 1) % 26)
        return capitals.lower() if style.startswith("lower") else capitals
    return f"({number})" if style == "decimalEnclosedParen" else str(number)
