"""Word's automatic numbers, which are not in a paragraph's text."""

import re

from grading_site.files.markup import Element, whole_number
from grading_site.files.word.styles import Styles, by_attribute, child, value

MAX_LABEL_CHARS = 40

_CHINESE = "〇一二三四五六七八九"
_ROMAN = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_FINANCIAL = str.maketrans("一二三四五六七八九十", "壹贰叁肆伍陆柒捌玖拾")
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
}


class Numbering:
    """Call `label` for each paragraph, in order."""

    def __init__(self, definitions: Element | None, styles: Styles) -> None:
        self._lists = by_attribute("numId", definitions, "num")
        self._definitions = by_attribute("abstractNumId", definitions, "abstractNum")
        # A list that is based on a style takes its levels from the definition that names the same style.
        self._linked = {value(each, "styleLink"): each for each in self._definitions.values()}
        self._styles = styles
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> tuple[str, str | None]:
        """The number as Word shows it, and a name for its list and level."""
        list_id = self._styles.of_paragraph(paragraph, "numPr/numId")
        depth = whole_number(self._styles.of_paragraph(paragraph, "numPr/ilvl"))
        if list_id not in self._lists or (level := self._level(list_id, depth)) is None:
            # Word 2003's XML spells the number out.
            shown = value(paragraph, "pPr/listPr/t")
            return shown and f"{shown} ", None
        if value(level, "numFmt") == "bullet":
            return "• ", None
        counts = self._count(list_id, depth)

        def number(match: re.Match[str]) -> str:
            outer = int(match[1]) - 1
            style = "decimal" if child(level, "isLgl") is not None else value(self._level(list_id, outer), "numFmt")
            return _formatted(counts.get(outer, 1), style)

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

    def _override(self, list_id: str, depth: int) -> Element | None:
        return by_attribute("ilvl", self._lists[list_id], "lvlOverride").get(str(depth))

    def _level(self, list_id: str, depth: int) -> Element | None:
        definition = self._definitions.get(value(self._lists[list_id], "abstractNumId"))
        if style := value(definition, "numStyleLink"):
            definition = self._linked.get(style)
        levels = by_attribute("ilvl", definition, "lvl") | by_attribute("ilvl", self._override(list_id, depth), "lvl")
        return levels.get(str(depth))


def _formatted(number: int, style: str) -> str:
    if style == "none":
        return ""
    if 0 < number <= len(series := _SERIES.get(style, "")):
        return series[number - 1]
    if series or not 0 < number < 100:
        return str(number)
    tens, ones = divmod(number, 10)
    if re.match("chinese|japanese|taiwanese|ideograph", style):
        han = (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + (_CHINESE[ones] if ones else "")
        return han.translate(_FINANCIAL) if "Legal" in style else f"（{han}）" if "Enclosed" in style else han
    if style.endswith(("Letter", "Roman")):
        capitals = "X" * tens + _ROMAN[ones] if style.endswith("Roman") else chr(ord("A") + (number - 1) % 26)
        return capitals.lower() if style.startswith("lower") else capitals
    return {"decimalEnclosedParen": f"({number})", "decimalZero": f"{number:02}"}.get(style, str(number))
