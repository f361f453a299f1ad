"""The numbers of sections, questions and their parts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

from grading_site.files.text import half_width

LOOK_AHEAD = 30
OPENING_CHARS = 20
HAN_DIGITS = "一二三四五六七八九十"

SECTION_NUMBER = re.compile(
    rf"""\s*
    (?: (?P<part> 第\s*[{HAN_DIGITS}\dⅠ-ⅫIV]{{1,3}}\s*(?:部分|大题|卷|节)
              | (?i:part|section)\s+(?:\w|[IVX]+|One|Two|Three)\b )
      | 第(?P<ordinal>[{HAN_DIGITS}]{{1,2}})题
      | (?P<han>[{HAN_DIGITS}]{{1,2}}) \s* [、.．,，:：\s]
      | [(（] (?P<bracketed>[{HAN_DIGITS}]) [)）]
      | (?P<roman>[IVX]{{1,4}}|[Ⅰ-Ⅻ]) \s* [.．、]
    ) [\s.:：、]*""",
    re.VERBOSE,
)
PART_NUMBER = re.compile(r"\s*(?:[(（]\d{1,2}[)）]|\d{1,2}[)）]|[①-⑩⑴-⑽]|问题\s*[\d一二三四五][:：]|[(（][a-f][)）])")
# In half width, where ⑴ is (1) and ① is 1. The outermost way comes first.
_PART_NUMBERINGS = (
    [f"问题{digit}:" for digit in HAN_DIGITS],
    *([way.format(number) for number in range(1, 100)] for way in ("问题{}:", "({})", "{})")),
    [f"({letter})" for letter in "abcdef"],
    [str(number) for number in range(1, 11)],
)
LIST_ITEM = re.compile(r"(?<![\d.(（])(\d{1,3})\s*(?:[．、)）]|\.(?!\d))")
_BRACKETED_ITEM = re.compile(r"[(（](\d{1,3})[)）]")

# The ways of numbering questions. A section keeps to one.
PLAIN = re.compile(
    r"""(?P<indent>\s*+)
    (?P<word> 第(?=\s*\d+\s*题) | [【\[]第? | (?i:question|q|no\.) | 题目 | 问题 | 试题 | [题问] )? \s*+
    (?P<number>\d{1,4}) \s*+
    (?P<sign>
      (?(word) (?: 题[】\]]? | [】\]] | (?<=\s) | (?=[.．、:：)(（]|$) )
        | (?: [．、)）] | [.，,:：](?!\d)
            | (?=[(（【]\s*[\d本单多判填简])   # 3（5分）
            | (?<=\s)(?=[\u4e00-\u9fff]{2})  # only a space
            | (?P<decimal>\.)                # 3.1949年…, unless it is a decimal fraction
      ) )
    ) (?(word)[\s.．、:：)]*|\s*)""",
    re.VERBOSE,
)
BRACKETED = re.compile(r"(?P<indent>\s*+)[(（](?P<number>\d{1,3})(?P<sign>[)）])[\s.、]*")
BY_CHAPTER = re.compile(r"(?P<indent>\s*+)(?P<chapter>\d{1,2}[.-])(?P<number>\d{1,3})(?P<sign>[\s、．]|\.(?!\d))\s*")


@dataclass(frozen=True)
class Number:
    """A number at the start of a line. `rest` is the text after it."""

    value: int
    chapter: str
    style: str
    indent: int
    may_be_decimal: bool
    rest: str

    @property
    def label(self) -> str:
        return f"{self.chapter}{self.value}"

    def follows(self, previous: "Number") -> bool:
        return self.value == (previous.value + 1 if self.chapter == previous.chapter else 1)

    def looks_like(self, previous: "Number") -> bool:
        return self.style == previous.style and self.indent <= previous.indent + 1


def number_of(text: str, pattern: re.Pattern[str] = PLAIN) -> Number | None:
    if not (match := pattern.match(text)):
        return None
    found = match.groupdict("")
    return Number(
        value=int(found["number"]),
        chapter=found.get("chapter", ""),
        style=found.get("word") or ("bracket" if found["sign"] in (")", "）") else found["sign"].replace("．", ".")),
        indent=len(found["indent"]),
        may_be_decimal=bool(found.get("decimal")),
        rest=text[match.end() :],
    )


def sure_number_of(text: str) -> Number | None:
    number = number_of(text)
    return number if number and not number.may_be_decimal else None


def next_list_item(text: str, expected: int, pattern: re.Pattern[str] = PLAIN) -> int:
    """The number that a list within an answer would have next, after this text."""
    for item in _items(text, pattern):
        if item in (1, expected):
            expected = item + 1
    return expected


def comes_again(number: Number, later: Iterable[str], pattern: re.Pattern[str]) -> bool:
    """Before any new list begins. Then this one is an item of a list, and the later one numbers a question."""
    if 1 in _items(number.rest[:OPENING_CHARS], pattern):
        return False
    for text in islice(later, LOOK_AHEAD):
        if (other := number_of(text, pattern)) and other.value == number.value and not other.may_be_decimal:
            return True
        if 1 in _items(text[:OPENING_CHARS], pattern):
            break
    return False


def _items(text: str, pattern: re.Pattern[str]) -> list[int]:
    """Those numbers in the text that could be mistaken for questions numbered by this pattern."""
    return [int(item) for item in (_BRACKETED_ITEM if pattern is BRACKETED else LIST_ITEM).findall(text)]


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


def section_numeral(heading: str) -> str:
    """一 for 一、 and for 第一题, but (一) for （一）. Empty if the text has no section number."""
    if not (match := SECTION_NUMBER.match(heading)):
        return ""
    numeral = match[str(match.lastgroup)]
    return f"({numeral})" if match["bracketed"] else numeral


def without_section_number(heading: str) -> str:
    return heading[match.end() :] if (match := SECTION_NUMBER.match(heading)) else heading
