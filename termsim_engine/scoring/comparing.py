"""Whether what is written in a blank is the key's wording, only near it, or something else.

Only a difference that cannot change the meaning is forgiven. One that might is left to the teacher.
"""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from termsim_engine import tuning
from termsim_engine.scoring.keys import GAP
from termsim_engine.text.normalize import fold
from termsim_engine.text.numbers import Notation, Number, read_number, unit_symbol
from termsim_engine.text.opposites import are_opposites
from termsim_engine.text.spelling import HAN, outline, spelling, tidy_spaces, without_lead
from termsim_engine.text.wordlists import word_set

_ABOUT_CODE = re.compile(r"python|java|c\+\+|c ?语言|linux|shell|代码|关键字|标识符|(?:输出|运行)结果|[大小]写|首字母")
_ABOUT_WRITING = re.compile("[繁简]体|标点")
_ABOUT_NOTATION = re.compile(
    "[记计]数法|[分小]数|百分[数比率]|[读写]作|保留|精确|有效数字|改写|化[成为简]|汉字|阿拉伯数字"
)
_CHARGE = re.compile(r"\^(?=\d?[+-](?![\w.(√]))")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_WORDS = re.compile(rf"(?:[A-Za-z' -]|{HAN}|(?<=[A-Z]{{2}})/)+")
# Letters that are no word: a genotype (aabb), a codon (AUG), points or options (ABC, XYZ), or a formula (KOH).
_SERIES = re.compile(r"(?i:(?:([a-z])\1++)+|a?b?c?d?e?f?g?h?|[xyz]+)|[A-H]+|[ACGTU]+")
_ELEMENTS = re.compile("[BCFHIKNOPS]+")
_NUMERAL = re.compile("[零〇一二两三四五六七八九十百千万亿半壹贰叁肆伍陆柒捌玖拾]")


@dataclass(frozen=True)
class Rules:
    """What the question asks of every blank. `units` are those printed after its blanks."""

    tolerance: Decimal
    about_code: bool
    about_writing: bool
    about_notation: bool
    units: frozenset[str]


@dataclass(frozen=True)
class Wording:
    """One text in the forms in which it is compared."""

    typed: str
    spelt: str
    outline: str
    number: Number | None


@lru_cache(maxsize=64)
def rules_for(prompt: str, tolerance: Decimal) -> Rules:
    folded = fold(prompt)
    following = (fold(prompt[gap.end() : gap.end() + 9], exact=True).strip() for gap in GAP.finditer(prompt))
    return Rules(
        tolerance=tolerance,
        about_code=bool(_ABOUT_CODE.search(folded)),
        about_writing=bool(_ABOUT_WRITING.search(folded)),
        about_notation=bool(_ABOUT_NOTATION.search(folded)),
        units=frozenset(unit_symbol(text[:length]) for text in following for length in range(1, len(text) + 1)),
    )


@lru_cache(maxsize=1024)
def read_wording(text: str) -> Wording:
    """`text` was normalised with `exact`."""
    spelt = spelling(text)
    return Wording(tidy_spaces(text).removesuffix("。") or text, spelt, outline(spelt), read_number(spelt))


def is_right(wanted: Wording, text: str, rules: Rules) -> bool:
    return bool(text) and any(_same(wanted, read_wording(each), rules) for each in {text, without_lead(text)})


def is_near(wanted: Wording, text: str) -> bool:
    """Whether a teacher might accept `text`, which is not surely right."""
    given = read_wording(without_lead(text))
    one, other = wanted.outline, given.outline
    if not (one and other):
        return bool(text) and wanted.spelt in given.spelt
    if _DIGITS.search(one) and _NUMERAL.search(other) and not (wanted.number and _is_plain(given.number)):
        # A figure is wanted, and this one is in words that could not be read.
        return True
    if wanted.number and given.number and _is_plain(wanted.number):
        return _near_numbers(wanted.number, given.number)
    if wanted.number and not wanted.number.unit:
        return (
            one == other or wanted.spelt.lstrip("+-") in _DIGITS.findall(given.spelt) or _equal_formulas(wanted, given)
        )
    if not one.isascii() and are_opposites(one, other):
        return False
    if (one in other and (len(one) > 1 or len(other) <= 4)) or (other in one and len(one) <= 2 * len(other)):
        return True
    shared = (Counter(one) & Counter(other)).total()
    least = tuning.NEAR_IN_HAN if re.search(HAN, one) else tuning.NEAR_IN_LETTERS
    return 2 * shared >= least * (len(one) + len(other)) or _equal_formulas(wanted, given)


def _same(wanted: Wording, given: Wording, rules: Rules) -> bool:
    if wanted.typed == given.typed:
        return True
    if rules.about_writing or (rules.about_code and wanted.typed.isascii()):
        return False
    if wanted.spelt == given.spelt or _same_but_for_case(wanted.spelt, given.spelt):
        return True
    if wanted.number and given.number:
        return _same_number(wanted.number, given.number, rules)
    # A keyboard has no superscripts, so Fe3+ is Fe³⁺.
    return _CHARGE.sub("", wanted.spelt) == given.spelt or _CHARGE.sub("", given.spelt) == wanted.spelt


def _same_but_for_case(wanted: str, given: str) -> bool:
    """Ordinary words may be capitalised, and an abbreviation may be in small letters. Symbols and names may not."""
    letters = "".join(re.findall("[A-Za-z]", wanted))
    if len(letters) < 3 or not _WORDS.fullmatch(wanted) or wanted in word_set("units") or _SERIES.fullmatch(letters):
        return False
    if letters.islower():
        return wanted not in word_set("capitonyms") and given in (wanted.upper(), wanted.capitalize(), wanted.title())
    return letters.isupper() and not _ELEMENTS.fullmatch(letters) and given == wanted.lower()


def _same_number(wanted: Number, given: Number, rules: Rules) -> bool:
    units = {wanted.unit, given.unit}
    if len(units) > 1 and not ("" in units and units - {""} <= rules.units):
        return False
    if Notation.WORDS in (wanted.notation, given.notation) and wanted.unit and not wanted.has_known_unit:
        # The numeral is part of a word: 三国 is not 3国.
        return False
    if rules.tolerance:
        return abs(wanted.value - given.value) <= rules.tolerance
    if wanted.value != given.value:
        return False
    same_notation = wanted.notation is given.notation
    if rules.about_notation:
        return same_notation and (wanted.places, wanted.divisor) == (given.places, given.divisor)
    if given.notation is Notation.FRACTION:
        return given.divisor in (wanted.divisor, given.value.denominator if not same_notation else None)
    # The key's trailing zeros are significant figures.
    return not same_notation or given.places >= wanted.places


def _is_plain(number: Number | None) -> bool:
    return number is not None and (number.has_known_unit or not number.unit)


def _near_numbers(wanted: Number, given: Number) -> bool:
    """The same figure in another form or unit, or rounded to other places."""
    if wanted.value == given.value:
        rivals = wanted.has_known_unit and given.has_known_unit and "°" not in wanted.unit + given.unit
        return not rivals or wanted.unit.lower() == given.unit.lower() or not wanted.unit.isascii()
    if wanted.unit != given.unit and wanted.unit and given.unit and wanted.value and given.value:
        ratio = max(wanted.value / given.value, given.value / wanted.value)
        return ratio in (60, 3600, 1024) or str(ratio).rstrip("0") == "1"
    if (
        Notation.SHARE in (wanted.notation, given.notation)
        and wanted.value * wanted.divisor == given.value * given.divisor
    ):
        return True
    return any(
        rounded.places and abs(rounded.value - exact.value) * rounded.divisor * 10**rounded.places * 2 <= 1
        for rounded, exact in ((wanted, given), (given, wanted))
        if rounded.notation is not Notation.SCIENTIFIC
    )


def _equal_formulas(wanted: Wording, given: Wording) -> bool:
    """2(x+1) and 2x+2 are equal, though either form may be the one asked for."""
    from termsim_engine.text.quantities import formula_value

    one, other = (formula_value(each.spelt.rpartition("=")[2].replace("√", "sqrt").lower()) for each in (wanted, given))
    return one == other
