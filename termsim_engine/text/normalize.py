"""One spelling for text that reads the same: full-width forms, traditional characters, radicals and letter case."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from opencc import OpenCC

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
_ACCENTS = "\u0300-\u036f\u3099\u309a"
# A whole exponent, or a character with its accents.
_LETTER = re.compile(f"[{_SUPERSCRIPTS}]{{1,20}}|.[{_ACCENTS}]{{0,4}}", re.DOTALL)
_JOINS = re.compile(f"[{_SUPERSCRIPTS}{_ACCENTS}]")
# PDFs put these radicals in place of the characters they look like, and NFKC leaves them.
_LOOK_ALIKES = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳戶−⁄∕",
    "民虎西见角贝车长长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟户-//",
)


@dataclass(frozen=True)
class Normalized:
    """`text`, and for each of its characters the span of `raw` that it came from."""

    raw: str
    text: str
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the raw text."""
        first = self.starts[start] if start < len(self.starts) else len(self.raw)
        return first, self.ends[end - 1] if end > start else first


def normalize(raw: str, *, exact: bool = False) -> Normalized:
    """Fold `raw`, keeping what changes its meaning: 10² becomes 10^2 and ① becomes (1), never bare digits.

    With `exact`, letter case and traditional characters are kept too.
    """
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    fold_letter = _fold_form if exact else _fold
    for letter in _LETTER.finditer(raw):
        piece = fold_letter(letter[0])
        pieces.append(piece)
        starts += [letter.start()] * len(piece)
        ends += [letter.end()] * len(piece)
    return Normalized(raw, "".join(pieces), tuple(starts), tuple(ends))


def fold(raw: str, *, exact: bool = False) -> str:
    """`normalize(raw).text`, sooner."""
    return "".join(map(_fold_form if exact else _fold, _LETTER.findall(raw) if _JOINS.search(raw) else raw))


def simplify(text: str) -> str:
    """In simplified characters, word by word. Text that is already in them is left alone: 乾 is not always 干."""
    is_traditional = any(_fold(each) != each.casefold() and not each.encode("gb2312", "ignore") for each in set(text))
    return _simplifier().convert(text) if is_traditional else text


@lru_cache(maxsize=1 << 15)
def _fold(letter: str) -> str:
    folded = _fold_form(letter).casefold()
    # A character at a time, so that a word folds the same way in every sentence.
    return folded if folded.isascii() else _simplifier().convert(folded)


@lru_cache(maxsize=1 << 15)
def _fold_form(letter: str) -> str:
    name = unicodedata.name(letter[0], "")
    if unicodedata.category(letter[0]) in ("Cf", "Cs") or letter[0] == "\0" or name.startswith("VARIATION SELECTOR"):
        return ""
    if "CIRCLED" in name and (number := unicodedata.numeric(letter[0], None)) is not None:
        return f"({number:.0f})"
    folded = unicodedata.normalize("NFKC", letter).translate(_LOOK_ALIKES)
    if letter[0] in _SUPERSCRIPTS:
        return f"^({folded})" if "+" in folded[1:-1] or "-" in folded[1:-1] else "^" + folded
    return " " + folded if name.startswith("VULGAR FRACTION") else folded


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
