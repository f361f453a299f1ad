"""The numbers of sections, questions, parts and lists."""

import re
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from grading_site.files.text import half_width

HAN_DIGITS = "一二三四五六七八九十"
ENGLISH_COUNTS = ("one", "two", "three", "four", "five", "six")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")

PART_NUMBER = re.compile(
    r"\s*(?:[(（]\d{1,2}[)）]|\d{1,2}[)）]|[①-⑩⑴-⑽]|问题\s*[\d一二三四五][:：]|[(（][a-fⅠ-Ⅴ][)）])"
)
# In half width, where ⑴ is (1) and ① is 1. The outermost way comes first.
_PART_NUMBERINGS = (
    [f"问题{digit}:" for digit in HAN_DIGITS],
    *([way.format(number) for number in range(1, 100)] for way in ("问题{}:", "({})", "{})")),
    *([f"({sign})" for sign in signs] for signs in ("abcdef", ("I", "II", "III", "IV", "V"))),
    [str(number) for number in range(1, 11)],
)


class Family(IntEnum):
    """The kinds of number. Each is counted apart from the others, and those from HAN on are those of headings."""

    PLAIN = 0
    PART = auto()
    CIRCLED = auto()
    LETTER = auto()
    HAN = auto()
    BRACKETED_HAN = auto()
    ROMAN = auto()
    DIVISION = auto()
    SUBDIVISION = auto()


class Number(NamedTuple):
    """One way to read the start of a text. It ends at `end`, and is `weak` if it may as well be part of the wording."""

    family: Family
    value: int
    style: str
    end: int = 0
    chapter: str = ""
    weak: bool = False

    @property
    def label(self) -> str:
        return f"{self.chapter}{self.value}"

    def follows(self, previous: "Number") -> bool:
        return self.value == (previous.value + 1 if self.chapter == previous.chapter else 1)


_HAN = f"[{HAN_DIGITS}]{{1,3}}"
# `n` is the numeral, and `style` whatever tells one manner of numbering from another.
_PATTERNS = [
    (family, re.compile(f"\\s*+(?:{pattern}\n)\\s*", re.VERBOSE))
    for family, pattern in (
        (Family.PLAIN, r"(?P<chapter>\d{1,2}[.-]) (?P<n>\d{1,3}) (?:[\s、．]|\.(?!\d))"),
        (
            Family.PLAIN,
            r"""(?P<style> 第(?=\s*\d+\s*小?题) | [【\[]第? | (?i:question|q|no\.) | 题目 | 问题 | 试题 | [题问] ) \s*+
                (?P<n>\d{1,4}) \s*+ (?: 小?题[】\]]? | [】\]] | (?<=\s) | (?=[.．、:：)(（]|$) ) [\s.．、:：)]*""",
        ),
        (
            Family.PLAIN,
            r"""(?P<n>\d{1,4}) \s*+
                (?: (?P<style> [．、)）] | [.，,:：](?!\d) )
                  | (?=[(（【]\s*[\d本单多判填简]) | (?<=\s)(?=[\u4e00-\u9fff]{2}|A[.．])
                  | (?P<weak> \. | (?=[^\W\d]) ) )  # 3.1949年…, or a decimal fraction""",
        ),
        (Family.PLAIN, "(?P<n>[⒈-⒛])"),
        (Family.PART, r"(?P<style>[(（]) \s? (?P<n>\d{1,3}|[a-fⅠ-Ⅴ]) \s? [)）] [.．、]?"),
        (Family.PART, r"(?P<n>[⑴-⒇])"),
        (Family.PART, r"(?P<n>\d{1,2}) (?P<style>[)）])"),
        (Family.PART, r"(?P<style>问题) \s* (?P<n>[\d一二三四五]) [:：]"),
        (Family.CIRCLED, "(?P<n>[①-⑳])"),
        (Family.LETTER, r"[(（\[【]? (?P<n>[A-Ha-hＡ-Ｈ]) [ ]? [.．、)）:：\]】]"),
        (Family.LETTER, r"(?P<n>[A-HＡ-Ｈ]) (?P<weak>(?![A-Za-z]))"),
        (Family.HAN, rf"(?:第(?=.{{1,3}}大?题))? (?P<n>{_HAN}) \s* (?:大?题[\s.:：、]*|[、.．,，:：\s])"),
        (Family.BRACKETED_HAN, rf"[(（] (?P<n>{_HAN}) [)）] [.．、]?"),
        (Family.ROMAN, r"(?P<n>[IVX]{1,4}(?=\s*[.．、])|[Ⅰ-Ⅻ]) \s* [.．、]?"),
        *(
            (family, rf"{pattern} [\s.:：、]*")
            for family, han, english in (
                (Family.DIVISION, "部分|卷|关|板块", "part"),
                (Family.SUBDIVISION, "节", "section"),
            )
            for pattern in (
                rf"第 \s* (?P<n>{_HAN}|[\dⅠ-ⅫIV]{{1,3}}) \s* (?:{han})",
                rf"(?i:{english}) \s+ (?P<n>[IVX]+|One|Two|Three|Four|[A-H\d]) \b",
            )
        ),
    )
]
_STYLES = str.maketrans("．（）：，", ".():,")


def numbers_at(text: str) -> list[Number]:
    """Each way to read a number at the start of the text."""
    found: list[Number] = []
    for family, pattern in _PATTERNS:
        if match := pattern.match(text):
            parts = match.groupdict()
            style, chapter = (parts.get("style") or parts.get("weak") or "").translate(_STYLES), parts.get("chapter")
            style = "(" if family is Family.PART and not style else style
            value = ord(half_width(match["n"]).upper()) - 64 if family is Family.LETTER else value_of(match["n"])
            found.append(Number(family, value, style, match.end(), chapter or "", parts.get("weak") is not None))
    return found[:1] if found and found[0].family is Family.LETTER else found


def sure_number_of(text: str) -> Number | None:
    """Its plain number, such as 3. or 第3题."""
    return next((n for n in numbers_at(text) if n.family is Family.PLAIN and not (n.weak or n.chapter)), None)


def heading_number_of(text: str) -> Number | None:
    return next((number for number in numbers_at(text) if number.family >= Family.HAN), None)


def value_of(numeral: str) -> int:
    """Of figures, a Chinese or Roman numeral, an English word or a letter."""
    numeral = half_width(numeral).strip("().").lower()
    if numeral.isdecimal():
        return int(numeral)
    for names in (ENGLISH_COUNTS, _ROMAN, tuple("abcdefgh")):
        if numeral in names:
            return names.index(numeral) + 1
    tens, has_ten, ones = numeral.replace("两", "二").rpartition("十")
    digits = {digit: value for value, digit in enumerate(HAN_DIGITS, 1)} | {"一百": 100}
    return (10 * digits.get(tens, 1) if has_ten else 0) + digits.get(ones, 0)


def split_parts(stem: str) -> tuple[str, list[str]]:
    """The text above a question's parts (1), (2)…, and each part with its number. Of two lists, the last counts."""
    lines = stem.split("\n")
    numbers = {at: half_width(found[0]) for at, line in enumerate(lines) if (found := PART_NUMBER.match(line))}
    for way in _PART_NUMBERINGS:
        starts: list[int] = []
        for at, number in numbers.items():
            if number == way[0]:
                starts = [at]
            elif starts and [number] == way[len(starts) : len(starts) + 1]:
                starts.append(at)
        if len(starts) > 1:
            lead, *parts = ("\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)]))
            return lead, parts
    return stem, []
