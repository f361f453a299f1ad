"""Numbers and formulas by their value, so that 三千五百 is 3500 and a×b is b*a, but 2^n-1 is not 2^(n-1)."""

import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cn2an

from termsim_engine.text.numbers import COUNTERS
from termsim_engine.text.wordlists import any_of, word_rows

_SCALES = {"万": 1e4, "亿": 1e8, "万亿": 1e12, "千": 1e3, "百万": 1e6, "千万": 1e7, "%": 0.01}
_UNITS = {spelling.casefold(): row[0].casefold() for row in word_rows("units") for spelling in row}
_ENGLISH = {row[0]: value for value, row in enumerate(word_rows("number_words")) if value != 1}
_FUNCTIONS = {"log": math.log2, "lg": math.log10, "ln": math.log, "sqrt": math.sqrt, "sin": math.sin, "cos": math.cos}
_SIGNS = str.maketrans("×·÷{}[]", "**/()()", " ")

# Every repeat is bounded or gives nothing back, so that a search takes time in proportion to the text.
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
_HAN = (
    "[零〇一二两三四五六七八九十](?:[零〇一二三四五六七八九十百千万亿]|两(?=[百千万亿])){0,15}"
    "(?:点[零一二三四五六七八九]{1,30})?"
)
_COUNTED = rf"(?:{any_of('units')}|[{COUNTERS}])"
_ATOM = r"[a-zα-ω\d]+(?:\.\d+[a-zα-ω]*)?"
_OPERAND = rf"[({{]{{0,9}}-?{_ATOM}(?:[({{]{{1,9}}-?{_ATOM})*[)}}]*"
_FORMULA = rf"(?>{_OPERAND}(?:(?: ?(?:[-+*/^×÷·]|\*\*) ?|(?<=\))|(?<=log) | (?=log)){_OPERAND}){{0,40}})"
_RANGE_START = r"[\d.]{1,30}(?=-[\d.]{1,30}(?![-+*/^=\d.]))"
_QUANTITY = re.compile(
    rf"(?=.{{2,90}}?次[方幂])(?P<base>{_DIGITS}|{_HAN})的?(?P<power>{_FORMULA}|{_HAN})\)?次[方幂]"
    rf"|pow\((?P<raised>{_FORMULA}), ?(?P<exponent>[-+*/a-z\d ]{{1,20}})\)"
    rf"|(?P<whole>百|千|{_HAN})分之(?P<part>{_HAN}|{_DIGITS})"
    rf"|(?P<digits>{_DIGITS}) ?(?P<scale>万亿|[百千]万|[万亿%]|千(?![米克瓦焦帕]))"
    rf"|(?P<formula>(?:(?<![a-z\d)])[-负](?=\d))?(?:\d{{1,3}}(?:,\d{{3}}){{1,9}}(?![\d,])|{_RANGE_START}|{_FORMULA}))"
    rf"|(?<![第统唯单万同逐])(?P<han>{_HAN})"
)
_COUNTS_SOMETHING = re.compile(_COUNTED)
_UNIT = re.compile(rf" ?({any_of('units')})(?![a-z\d])")
# A small n after a number is far more often a variable than newtons.
_UNIT_IN_FORMULA = re.compile(
    rf"(?<=\d)(?!n\b)({any_of('units')})(\^\d)?(?:[/*]{any_of('units')}(?:\^\d)?)*(?![a-z\d])"
)
_SYMBOL = re.compile(rf"\d+(?:\.\d+)?|{'|'.join(_FUNCTIONS)}|.")
_LONGEST_FORMULA = 80


@dataclass(frozen=True)
class Quantity:
    """Equal quantities have the same `value`. `unit` is empty if none is written."""

    start: int
    end: int
    value: str
    is_formula: bool
    unit: str = ""


def find_quantities(text: str) -> Iterator[Quantity]:
    """Those in normalised `text`. Each side of an equation is one."""
    for found in _QUANTITY.finditer(text):
        start, end = found.span()
        written = _as_formula(found)
        if written is None:
            continue
        # Letters after numbers are units only if no other letter shows the whole to be algebra.
        bare = _UNIT_IN_FORMULA.sub("", written)
        bare = written if any(map(str.isalpha, bare)) else bare
        is_formula, unit = not re.fullmatch(r"-?[\d.]+", bare), ""
        if not is_formula and (attached := _UNIT_IN_FORMULA.search(written)):
            unit = _UNITS[attached[1]] + (attached[2] or "")
        elif not is_formula and (following := _UNIT.match(text, end)):
            unit, end = _UNITS[following[1]], following.end()
        yield Quantity(start, end, _value(bare), is_formula, unit)


def formula_value(formula: str) -> str:
    """Equal for normalised formulas that come to the same. Any other text is its own value."""
    return _value(formula.translate(_SIGNS)) if len(formula) <= _LONGEST_FORMULA else formula


def _as_formula(found: re.Match[str]) -> str | None:
    """The match in arithmetic notation, or None if it is only a word, or too long to be a quantity."""
    if len(found[0]) > 2 * _LONGEST_FORMULA:
        return None
    try:
        if found["base"]:
            power = _balanced(found["power"]) if found["power"].isascii() else _number(found["power"])
            return f"{_number(found['base'])}^({power})"
        if found["raised"]:
            return f"({found['raised']})^({found['exponent']})".translate(_SIGNS)
        if found["whole"]:
            whole = {"百": 100, "千": 1000}.get(found["whole"]) or _number(found["whole"])
            return f"{_number(found['part']) / whole:.12f}"
        if found["digits"]:
            return f"{_number(found['digits']) * _SCALES[found['scale']]:.12f}"
        if han := found["han"]:
            counts = _COUNTS_SOMETHING.match(found.string, found.end()) and han != "一"
            stands_alone = len(found.string.strip(" 。.")) == 1
            return f"{_number(han):.12f}" if len(han) > 1 or counts or stands_alone else None
    except (ValueError, KeyError, ZeroDivisionError):
        return None
    return _written_formula(found["formula"])


def _written_formula(written: str) -> str | None:
    written = _balanced(written.translate(_SIGNS).replace("**", "^").replace(",", "").replace("负", "-"))
    if written in _ENGLISH:
        return str(_ENGLISH[written])
    letters = re.findall("[a-z]+", _UNIT_IN_FORMULA.sub("", re.sub("|".join(_FUNCTIONS), " ", written)))
    is_name = re.fullmatch(r"[a-zα-ω][a-zα-ω\d.]*", written)
    return None if is_name or any(len(run) > 2 for run in letters) or len(written) > _LONGEST_FORMULA else written


def _balanced(written: str) -> str:
    """Without the brackets of the sentence round it."""
    while written.count("(") > written.count(")"):
        written = written[1:] if written[0] == "(" else written + ")"
    while written.endswith(")") and written.count(")") > written.count("("):
        written = written[:-1]
    return written[1:-1] if re.fullmatch(r"\([^()]*\)", written) else written


def _number(written: str) -> float:
    return float(written.replace(",", "") if written[0].isdecimal() else cn2an.cn2an(written, "smart"))


@lru_cache(maxsize=4096)
def _value(formula: str) -> str:
    """Formulas are compared by what they come to when each letter stands for a fixed, arbitrary number."""
    symbols = _SYMBOL.findall(formula)[::-1]
    try:
        value = _sum(symbols)
    except (ArithmeticError, ValueError, IndexError):
        return formula
    return formula if symbols else f"{value:.12g}"


def _sum(symbols: list[str]) -> float:
    value = _product(symbols)
    while symbols and symbols[-1] in "+-":
        value += _product(symbols) if symbols.pop() == "+" else -_product(symbols)
    return value


def _product(symbols: list[str]) -> float:
    value = _power(symbols)
    while symbols and symbols[-1] not in "+-)":
        sign = symbols.pop() if symbols[-1] in "*/" else "*"
        value = value * _power(symbols) if sign == "*" else value / _power(symbols)
    return value


def _power(symbols: list[str]) -> float:
    symbol = symbols.pop()
    if symbol == "-":
        return -_power(symbols)
    if symbol in _FUNCTIONS:
        return _FUNCTIONS[symbol](_power(symbols))
    if symbol == "(":
        value = _sum(symbols)
        symbols.pop()
    else:
        value = 1.5 + zlib.crc32(symbol.encode()) / 2**31 if symbol.isalpha() else float(symbol)
    if symbols and symbols[-1] == "^":
        symbols.pop()
        return math.pow(value, _power(symbols))
    return value
