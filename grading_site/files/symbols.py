"""Fonts whose letters are symbols: in the font Symbol, p is π."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.runs import Run

UNREAD = "□"

# The font's characters from code 0x20 and from 0xA0. Parts of large brackets have no character.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεϕγηιφκλμνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate(" ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑□□□□□□□□□□□⟩∫", 0xA0))
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {0x20: " ", 0xFC: "√", 0xFE: "√", 0xFB: "×", 0xFD: "×", 0xE0: "→", 0xE8: "→", 0xDF: "←", 0x6C: "●"}
    | dict(enumerate("①②③④⑤⑥⑦⑧⑨⑩", 0x81)),
    "wingdings 2": {0x20: " ", 0x50: "√", 0x52: "√", 0x4F: "×"} | dict(enumerate("①②③④⑤⑥⑦⑧⑨⑩", 0x6A)),
}
_SYMBOL_FONT = re.compile(r"\W*(?:symbol|w(?:ing|eb)dings.*|mt extra)\W*", re.IGNORECASE)
# Word stores a symbol as its code, or as that plus 0xF000.
_CODES, _PRIVATE_CODES = re.compile("[\x20-\xff\uf020-\uf0ff]"), re.compile("[\uf020-\uf0ff]")


def symbol(code: int, font: str) -> str:
    """UNREAD if it is not known."""
    return _FONTS.get(font.strip("'\" ").lower(), {}).get(code - 0xF000 if code > 0xF000 else code, UNREAD)


def as_shown(text: str, font: str) -> str:
    if _SYMBOL_FONT.fullmatch(font):
        return _CODES.sub(lambda code: symbol(ord(code[0]), font), text)
    return _PRIVATE_CODES.sub(lambda code: symbol(ord(code[0]), "Symbol"), text)


def with_doubt(run: Run, written: str = "") -> Iterator[Run | str]:
    """The run, and a doubt if it has UNREAD where the file does not."""
    yield run
    if run.text.count(UNREAD) > written.count(UNREAD):
        yield unread_doubt()


def unread_doubt() -> str:
    return _("It has a formula, symbol or object that could not be read, shown as □.")
