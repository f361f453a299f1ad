"""The equations of MathType (MTEF 5) and of Equation Editor 3.0 (MTEF 3), by way of LaTeX.

An equation is a tree of records: a line holds characters and templates, and a template holds a line for each of its
slots. Anything that is not known here fails the whole equation, so that no wrong formula is shown.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from grading_site.richtext import notation
from grading_site.richtext.latex import MAX_FORMULA_DEPTH, MAX_LATEX_CHARS, to_mathml

MAX_EQUATION_BYTES = 100_000

Record = IntEnum("Record", "END LINE CHAR TEMPLATE PILE MATRIX EMBELLISHMENT RULER FONT SIZE", start=0)
_COLOUR, _COLOUR_DEFINITION, _FONT_DEFINITION, _PREFERENCES, _ENCODING, _FUTURE = 15, 16, 17, 18, 19, 100
_TEXT, _FUNCTION, _VECTOR = 1, 2, 7

_FENCES = ("⟨⟩", "()", "{}", "[]", "||", "‖‖", "⌊⌋", "⌈⌉")
# Each version's templates in the order of their numbers, after the fences. A dash is one that is not read.
_TEMPLATES = {
    3: "interval interval interval interval interval root frac script underline overline ← → ↔ ∫ ∬ ∭ ∮ ∯ ∰ overbrace"
    " underbrace ∑ ∑ ∏ ∏ ∐ ∐ ⋃ ⋃ ⋂ ⋂ limit - frac sign sign script - - overrightarrow arc",
    5: "interval interval root frac underline overline arrow integral ∑ ∏ ∐ ⋃ ⋂ sign sign limit brace - - script script"
    " script - vector widetilde widehat arc - - boxed",
}
_EMBELLISHMENTS = {2: r"\dot{%s}", 3: r"\ddot{%s}", 5: "{%s}'", 6: "{%s}''", 8: r"\tilde{%s}", 9: r"\hat{%s}"}
_EMBELLISHMENTS |= {10: r"\not %s", 11: r"\vec{%s}", 14: r"\vec{%s}", 17: r"\bar{%s}", 18: "{%s}'''"}
# MathType keeps its spaces and alignment marks in Unicode's private area, as it does symbols of its own.
_SPACES = re.compile("[\ueb00-\ueb08\uef00-\uef0a]")
_PRIVATE = re.compile("[\ud800-\uf8ff]")


class _Char(NamedTuple):
    text: str
    typeface: int


def from_mtef(data: bytes) -> str | None:
    """As MathML. None if it cannot be read."""
    try:
        latex = _Parser(data[:MAX_EQUATION_BYTES]).equation()
    except (LookupError, ValueError):
        return None
    return None if _PRIVATE.search(latex) else to_mathml(latex)


class _Parser:
    def __init__(self, data: bytes) -> None:
        # Some writers leave out the last record, which ends the equation.
        self.data, self.at = data + b"\0", 5
        self.version = data[0]
        self.templates = _TEMPLATES[self.version].split()
        self.is_old = self.version == 3

    def equation(self) -> str:
        if not self.is_old:
            self._skip_name()
            self.at += 1
        return _line(list(self._items(0)))

    def _items(self, depth: int) -> Iterator[str | _Char]:
        """The characters, and the LaTeX of everything else, up to the record that ends their list."""
        if depth > 2 * MAX_FORMULA_DEPTH:
            raise ValueError
        while tag := self._byte():
            kind = tag & 15 if self.is_old else tag
            if kind > Record.EMBELLISHMENT:
                self._skip(kind)
                continue
            options = tag >> 4 if self.is_old else self._byte()
            if options & 8 and self._word() == 0x8080:
                self.at += 4
            yield self._item(kind, options, depth + 1)

    def _item(self, kind: int, options: int, depth: int) -> str | _Char:
        match kind:
            case Record.LINE:
                self.at += 2 if options & 4 else 0
                self._skip_ruler(options)
                return "" if options & 1 else _line(list(self._items(depth)))
            case Record.CHAR:
                return self._char(options, depth)
            case Record.TEMPLATE:
                selector, variation = self._byte(), self._byte()
                if variation & 0x80 and not self.is_old:
                    variation = variation & 0x7F | self._byte() << 8
                self.at += 1
                return self._template(selector, variation, list(self._items(depth)))
            case Record.PILE:
                self.at += 2
                self._skip_ruler(options)
                lines = list(map(str, self._items(depth)))
                return notation.grid(lines, 1) if len(lines) > 1 else "".join(lines)
            case Record.MATRIX:
                self.at += 3
                rows, columns = self._byte(), self._byte()
                # Two bits for each rule between them.
                self.at += rows // 4 + columns // 4 + 2
                return notation.grid(list(map(str, self._items(depth))), columns)
        return _EMBELLISHMENTS[self._byte()]

    def _char(self, options: int, depth: int) -> str | _Char:
        typeface, text = self._byte() - 128, _SPACES.sub(" ", chr(self._word()))
        if not self.is_old:
            if options & 0x20:
                raise ValueError
            # Its position in its font.
            self.at += bool(options & 4) + 2 * bool(options & 0x10)
        if not options & (2 if self.is_old else 1):
            return _Char(text, typeface)
        latex = notation.escaped(text)
        for pattern in self._items(depth):
            if pattern not in _EMBELLISHMENTS.values() or len(latex) > MAX_LATEX_CHARS:
                raise ValueError
            latex = str(pattern) % latex
        return latex

    def _template(self, selector: int, variation: int, items: list[str | _Char]) -> str:
        first, second, third, fourth, *_others = *(item for item in items if isinstance(item, str)), "", "", "", ""
        if selector < len(_FENCES):
            left, right = _FENCES[selector][0], _FENCES[selector][1]
            return notation.fenced(left if variation != 2 else "", first, right if variation != 1 else "")
        match name := self.templates[selector - len(_FENCES)]:
            case "interval":
                left, right = (item.text for item in items if isinstance(item, _Char))
                return notation.fenced(left, first, right)
            case "root":
                return notation.root(first, second)
            case "frac" if first and second:
                return rf"\frac{{{first}}}{{{second}}}"
            case "script":
                precedes = selector == 44 if self.is_old else variation & 1
                return "{}" * bool(precedes) + notation.scripts(first, second)
            case "sign":
                return f"{{{fourth}}}{notation.scripts(second, third)}{first}"
            case "limit":
                return notation.stacked(first, second, third)
            case "arrow":
                sign = "⇄" if variation & 1 else "⇌" if variation & 2 else "→→←←→→↔↔"[variation >> 3 & 7]
                return notation.stacked(sign, second, first)
            case "←" | "→" | "↔":
                return notation.stacked(name, first, "") if variation else notation.stacked(name, "", first)
            case "integral":
                return notation.large_operator(
                    "∫∫∬∭∮∮∯∰"[variation & 3 | 4 * bool(variation & 12)], second, third, first
                )
            case "overbrace" | "underbrace" | "brace":
                is_above = name == "overbrace" or (name == "brace" and variation & 1)
                return rf"\overbrace{{{first}}}^{{{second}}}" if is_above else rf"\underbrace{{{first}}}_{{{second}}}"
            case "vector":
                return rf"\over{('right', 'left', 'right', 'leftright')[variation & 3]}arrow{{{first}}}"
            case "arc":
                return notation.stacked(first, "", "⌢")
            case "-" | "frac":
                raise ValueError
        return rf"\{name}{{{first}}}" if name.isascii() else notation.large_operator(name, second, third, first)

    def _skip(self, kind: int) -> None:
        """Records of fonts, sizes and colours have no length of their own, so each must be stepped through."""
        if kind == Record.RULER:
            stops = self._byte()
            self.at += 3 * stops
        elif kind == Record.FONT:
            self.at += 2
            if self.is_old:
                self._skip_name()
        elif kind == Record.SIZE:
            size = self._byte()
            self.at += {100: 3, 101: 2}.get(size, 1)
        elif kind == _COLOUR:
            self._count()
        elif kind == _COLOUR_DEFINITION:
            options = self._byte()
            self.at += 8 if options & 1 else 6
            if options & 4:
                self._skip_name()
        elif kind in (_FONT_DEFINITION, _ENCODING):
            self.at += kind == _FONT_DEFINITION
            self._skip_name()
        elif kind == _PREFERENCES:
            self._skip_preferences()
        elif kind >= _FUTURE:
            length = self._count()
            self.at += length
        elif kind > _ENCODING:
            raise ValueError

    def _skip_preferences(self) -> None:
        self.at += 1
        for _list in ("sizes", "spacing"):
            # Half a byte for each digit, and 15 after each measure.
            measures = self._byte()
            while measures > 0:
                measures -= divmod(self._byte(), 16).count(15)
        for _style in range(self._byte()):
            if self._count():
                self.at += 1

    def _skip_ruler(self, options: int) -> None:
        if options & 2:
            # The specification gives it a tag, which MathType leaves out.
            self.at += self.data[self.at] == Record.RULER
            self._skip(Record.RULER)

    def _skip_name(self) -> None:
        self.at = self.data.index(0, self.at) + 1

    def _byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def _word(self) -> int:
        return self._byte() | self._byte() << 8

    def _count(self) -> int:
        return small if (small := self._byte()) < 255 else self._word()


def _line(items: list[str | _Char]) -> str:
    latex = ""
    for typeface, group in groupby(items, lambda item: item.typeface if isinstance(item, _Char) else None):
        text = "".join(item.text if isinstance(item, _Char) else item for item in group)
        if typeface is None:
            latex += text
        elif typeface in (_TEXT, _FUNCTION):
            # Brackets and punctuation are in the functions' typeface too.
            parts = re.split("([A-Za-z]+(?: +[A-Za-z]+)*)", text)
            latex += "".join((notation.escaped, notation.words)[at % 2](part) for at, part in enumerate(parts))
        else:
            latex += rf"\boldsymbol{{{notation.escaped(text)}}}" if typeface == _VECTOR else notation.escaped(text)
    return latex
