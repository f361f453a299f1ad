"""Cutting an answer into its blanks, and telling which of the key's blanks each one fills."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from termsim_engine.scoring.keys import key_blanks
from termsim_engine.scoring.rubric import Key
from termsim_engine.text.normalize import fold, normalize

# From the surest to the least sure.
_SEPARATORS = tuple(map(re.compile, (r"[┋\t]", ";", r"\|", r",(?!\d{3}\b)", "[,、;]", r"\s*[,、;]\s*|\s+", "/")))
_LINE_BREAK = re.compile(r"\r\n?|\n")
_NUMBERING = re.compile(r"\(\d{1,2}\)|(?<![^\s,;])\d{1,2}[.、)](?!\d)|第[\d一二三四五六七八九十]+空:?")
_IDLE = re.compile(r"(?<!\d) | (?!\d)|(?<=[一-鿿])[,、;。] ?(?=[一-鿿])")
# A leading zero marks a code, such as 0010, and not a number.
_NUMBER = re.compile(
    r"(?P<digits>[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3}){1,9}|[1-9]\d{0,30}|0)(?:\.\d{1,30})?|\.\d{1,30}))"
    r"(?:(?:e|[×x*]10\^)(?P<power>[-+]?\d{1,3})|/(?P<divisor>[1-9]\d{0,30}))?(?P<unit>(?![\d.,:^/*+-]).*)"
)
_HAN_NUMBER = re.compile(r"(负?[零〇一二两三四五六七八九十百千万亿]{1,20}(?:点[零一二三四五六七八九]{1,9})?)(.*)")


@dataclass(frozen=True)
class Entry:
    """What the student put in one blank: its plain form, and where it stands in the raw answer."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Filling:
    """`right` maps the key's blanks to the entries that fill them. With `surplus`, entries outnumber blanks."""

    entries: list[Entry]
    right: dict[int, int]
    surplus: bool


def fill(key: Key, raw: str) -> Filling:
    """Of the ways to cut `raw` that give no more entries than blanks, the one that fills the most."""
    blanks = [[plain(fold(wording)) for wording in (*line.split("|"), line)] for line in key_blanks(key)]
    cuts = list(_cuts(raw, len(blanks)))
    fillings = [
        Filling(entries, _match(key, blanks, entries[: len(blanks)]), len(entries) > len(blanks)) for entries in cuts
    ]
    best = max(fillings, key=lambda each: (not each.surplus, len(each.right), len(each.entries)))
    if best.right or len(best.entries) == len(blanks):
        return best
    # No cut fits, so the answer may be a longer list than was asked for.
    return max(fillings, key=lambda each: (len(each.right), each.surplus))


def plain(folded: str) -> str:
    """Without the spaces, quotation marks and pauses that do not change an answer."""
    text = _IDLE.sub("", " ".join(folded.split()))
    return text.rstrip("。.,;、”》」").lstrip("“《「") or text


def _cuts(raw: str, count: int) -> Iterator[list[Entry]]:
    normalized = normalize(raw)
    text = normalized.text

    def entry(start: int, end: int) -> Entry:
        piece = text[start:end]
        start += len(piece) - len(piece.lstrip())
        return Entry(plain(piece), *normalized.raw_span(start, start + len(piece.strip())))

    def between(separator: re.Pattern[str], start: int = 0) -> list[Entry]:
        gaps = [(start, start), *(gap.span() for gap in separator.finditer(text, start)), (len(text), len(text))]
        entries = [entry(before[1], after[0]) for before, after in pairwise(gaps)]
        while entries and not entries[-1].text:
            entries.pop()
        # An empty entry keeps a skipped blank's place, unless there is no place to keep.
        return entries if len(entries) <= count else [each for each in entries if each.text]

    if count == 1:
        yield [entry(0, len(text))]
        return
    yield between(_LINE_BREAK)
    if not _LINE_BREAK.search(text.rstrip()):
        yield from map(between, _SEPARATORS)
    if first := _NUMBERING.match(text, len(text) - len(text.lstrip())):
        yield between(_NUMBERING, first.end())


def _match(key: Key, blanks: list[list[str]], entries: list[Entry]) -> dict[int, int]:
    def fits(blank: int, entry: int) -> bool:
        return any(_same(wanted, entries[entry].text, key) for wanted in blanks[blank])

    if not key.any_order:
        return {at: at for at in range(len(entries)) if fits(at, at)}
    right: dict[int, int] = {}

    def place(entry: int, tried: set[int]) -> bool:
        """Find the entry a blank, moving earlier entries to others that they fit."""
        repeated = any(_same(earlier.text, entries[entry].text, key) for earlier in entries[:entry])
        for blank, wordings in enumerate(blanks):
            # Naming one of several right things twice is still naming one.
            if blank in tried or not fits(blank, entry) or (repeated and len(set(wordings)) > 1):
                continue
            tried.add(blank)
            if blank not in right or place(right[blank], tried):
                right[blank] = entry
                return True
        return False

    for entry in range(len(entries)):
        place(entry, set())
    return right


def _same(wanted: str, given: str, key: Key) -> bool:
    if not given or wanted == given:
        return bool(given)
    written = [_NUMBER.fullmatch(text) for text in (wanted, given)]
    # With no tolerance, the form of a fraction may be the very thing asked for.
    if not any(written) or (not key.tolerance and any(number and number["divisor"] for number in written)):
        return False
    one, other = (
        _value(number) if number else _han_value(text) for number, text in zip(written, (wanted, given), strict=True)
    )
    return bool(one and other and one[1] == other[1] and abs(one[0] - other[0]) <= Fraction(key.tolerance))


def _value(number: re.Match[str]) -> tuple[Fraction, str]:
    scale = Fraction(10) ** int(number["power"] or 0) / int(number["divisor"] or 1)
    return Fraction(number["digits"].replace(",", "")) * scale, number["unit"]


def _han_value(text: str) -> tuple[Fraction, str] | None:
    if not (number := _HAN_NUMBER.fullmatch(text)):
        return None
    import cn2an

    try:
        return Fraction(str(cn2an.cn2an(number[1], "smart"))), number[2]
    except (ValueError, KeyError):
        return None
