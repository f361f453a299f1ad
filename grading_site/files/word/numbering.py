"""Word's automatic numbers, which are not in a paragraph's text."""

import re

from docx.oxml.ns import qn

from grading_site.files.markup import Element

_CHINESE = "〇一二三四五六七八九"
_ROMAN = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]


def value(element: Element | None, path: str) -> str | None:
    found = element.find("/".join(map(qn, path.split("/")))) if element is not None else None
    return found.get(qn("w:val")) if found is not None else None


class Numbering:
    """Call `label` for each paragraph, in order."""

    def __init__(self, definitions: Element | None, styles: Element) -> None:
        parts = list(definitions) if definitions is not None else []
        self._lists = {part.get(qn("w:numId")): part for part in parts if part.tag == qn("w:num")}
        self._abstract = {part.get(qn("w:abstractNumId")): part for part in parts if part.tag == qn("w:abstractNum")}
        self._styles = {style.get(qn("w:styleId")): style for style in styles}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> tuple[str, str | None]:
        """The number as Word shows it, and a name for its list and level."""
        list_id, depth = self._membership(paragraph)
        if list_id not in self._lists or self._level(list_id, depth) is None:
            return "", None
        # Lists with one definition share its counters, unless one says to start again.
        counts = self._counts.setdefault(value(self._lists[list_id], "w:abstractNumId"), {})
        restart = value(self._override(list_id, depth), "w:startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart)
        else:
            counts[depth] = (
                counts[depth] + 1 if depth in counts else int(value(self._level(list_id, depth), "w:start") or 1)
            )
        self._started.add((list_id, depth))
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        if value(self._level(list_id, depth), "w:numFmt") == "bullet":
            return "• ", None

        def shown(match: re.Match[str]) -> str:
            level = int(match[1]) - 1
            return _formatted(counts.get(level, 1), value(self._level(list_id, level), "w:numFmt") or "")

        label = re.sub(r"%(\d)", shown, value(self._level(list_id, depth), "w:lvlText") or "")
        return f"{label}{'.' if label.isalnum() and label.isascii() else ''} ", f"{list_id}/{depth}"

    def _membership(self, paragraph: Element) -> tuple[str, int]:
        owners, style = [paragraph], self._styles.get(value(paragraph, "w:pPr/w:pStyle") or "")
        while style is not None and style not in owners:
            owners.append(style)
            style = self._styles.get(value(style, "w:basedOn") or "")
        list_id, depth = (
            next(filter(None, (value(owner, f"w:pPr/w:numPr/w:{name}") for owner in owners)), "0")
            for name in ("numId", "ilvl")
        )
        return list_id, int(depth)

    def _override(self, list_id: str, depth: int) -> Element | None:
        return self._lists[list_id].find(f"{qn('w:lvlOverride')}[@{qn('w:ilvl')}='{depth}']")

    def _level(self, list_id: str, depth: int) -> Element | None:
        owners = (self._override(list_id, depth), self._abstract.get(value(self._lists[list_id], "w:abstractNumId")))
        levels = (owner.find(f"{qn('w:lvl')}[@{qn('w:ilvl')}='{depth}']") for owner in owners if owner is not None)
        return next((level for level in levels if level is not None), None)


def _formatted(number: int, style: str) -> str:
    if not 0 < number < 100:
        return str(number)
    tens, ones = divmod(number, 10)
    if re.match("chinese|japanese|taiwanese|ideograph", style):
        return (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + (_CHINESE[ones] if ones else "")
    if style.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    letters = {"Letter": chr(ord("A") + (number - 1) % 26), "Roman": "X" * tens + _ROMAN[ones]}.get(
        style[5:], str(number)
    )
    return letters.lower() if style.startswith("lower") else letters
