"""A short answer that is one number, perhaps with a unit: 1.5万, 负三, 百分之五十, 3×10^8 m/s."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from termsim_engine.text.wordlists import word_rows

COUNTERS = "个种类条处次年月日天倍位名层级项步岁元度份对根只成周"

_DIGIT = "[一二两三四五六七八九]"
# A leading zero marks a code, such as 0010, and not a number.
_DECIMAL = r"(?:(?:[1-9]\d{0,2}(?:[, ]\d{3}){1,9}|[1-9]\d{0,30}|0)(?:\.\d{1,30})?|\.\d{1,30})"
# Two digits together, as in 两三 and 三四十, are a rough count. Only a year is read digit by digit.
_HAN = (
    rf"(?:[一二][零〇一二三四五六七八九]{{3}}|(?:[零〇十]|{_DIGIT}(?!{_DIGIT}))"
    rf"(?:[零〇十百千万亿]|(?<!{_DIGIT}){_DIGIT}(?!{_DIGIT})){{0,19}}?(?:点[零一二三四五六七八九]{{1,9}})?)"
)
_SCALES = {"": 1, "百": 100, "千": 1000, "万": 10**4, "十万": 10**5, "百万": 10**6, "千万": 10**7, "亿": 10**8}
_SCALES |= {"万亿": 10**12}
_SHARES = {"%": 100, "‰": 1000, "百": 100, "千": 1000}
_NUMBER = re.compile(
    rf"(?P<sign>[-+负正]|零下)?"
    rf"(?:(?P<whole>[百千]|{_DECIMAL}|{_HAN})分之)?(?P<digits>{_DECIMAL}|{_HAN})"
    r"(?:(?:[eE]|×10\^)(?P<power>[-+]?\d{1,3})|/(?P<divisor>[1-9]\d{0,30})|(?P<share>[%‰])"
    r"|(?P<scale>万亿|[十百千]?万|亿|[百千](?![米克瓦焦帕伏欧牛赫])))?"
    r"(?P<unit>(?![\d.,:^/×+ 零〇一二两三四五六七八九十百万亿点-]|千(?![米克瓦焦帕伏欧牛赫])).{0,30})"
)
_PREFIXES = {"兆": "M", "千": "k", "分": "d", "厘": "c", "毫": "m", "微": "μ", "纳": "n"}
_NAMED = {name: row[0] for row in word_rows("units") for name in row[1:]} | {"吨": "t", "开": "K"}
_SYMBOLS = {word + name: sign + symbol for word, sign in _PREFIXES.items() for name, symbol in _NAMED.items()} | _NAMED
_UNIT_NAME = re.compile(rf"(平方|立方|二次方)?({'|'.join(sorted(_SYMBOLS, key=len, reverse=True))})")
_UNITS = {row[0] for row in word_rows("units")} | {*_SYMBOLS.values(), *COUNTERS, "°"}


class Notation(Enum):
    DECIMAL = auto()
    WORDS = auto()
    SCIENTIFIC = auto()
    FRACTION = auto()
    SHARE = auto()


@dataclass(frozen=True)
class Number:
    """`places` are those written after the point, and `divisor` is a fraction's, as written."""

    value: Fraction
    unit: str
    notation: Notation
    places: int
    divisor: Fraction

    @property
    def has_known_unit(self) -> bool:
        return all(part in _UNITS for part in re.split(r"[/·]", re.sub(r"\^-?\d", "", self.unit)))


def read_number(spelt: str) -> Number | None:
    """The number that a `spelling` is, if it is one. Every part has a bounded length, and so has the value."""
    if not (found := _NUMBER.fullmatch(spelt.replace("分之百", "分之一百"))):
        return None
    share = _SHARES.get(found["share"] or found["whole"])
    try:
        divisor = Fraction(share) if share else _value(found["whole"] or found["divisor"] or "1")
        value = _value(found["digits"]) * Fraction(10) ** int(found["power"] or 0) / divisor
    except (ValueError, KeyError, ZeroDivisionError):
        return None
    if share or divisor != 1:
        notation = Notation.SHARE if share else Notation.FRACTION
    elif found["scale"] or not found["digits"].isascii():
        notation = Notation.WORDS
    else:
        notation = Notation.SCIENTIFIC if found["power"] else Notation.DECIMAL
    value *= _SCALES[found["scale"] or ""] * (-1 if found["sign"] in ("-", "负", "零下") else 1)
    places = len(found["digits"].replace("点", ".").partition(".")[2])
    return Number(value, unit_symbol(found["unit"]), notation, places, divisor)


def unit_symbol(unit: str) -> str:
    """米每秒 as m/s, and 平方厘米 or cm2 as cm^2."""
    powers = {None: "", "平方": "^2", "二次方": "^2", "立方": "^3"}
    symbol = _UNIT_NAME.sub(lambda name: _SYMBOLS[name[2]] + powers[name[1]], unit).replace("每", "/")
    symbol = re.sub(r"(?<=[ms])([23])(?!\d)", r"^\1", symbol)
    return re.sub(r"·([A-Za-z]{1,4})\^-1$", r"/\1", "°" if symbol == "度" else symbol)


def _value(written: str) -> Fraction:
    if written.isascii():
        return Fraction(re.sub("[, ]", "", written))
    import cn2an

    return Fraction(str(cn2an.cn2an(written, "smart")))
