"""Question numbers as files write them: 3, 第3题, Q3, 21(2), 21-2, 第21题（2）, 二-1."""

import re

from grading_site.files.text import half_width

HAN_NUMBERS = "一二三四五六七八九十"
NOTES = re.compile(
    r"[(\[【][^()\[\]【】]{0,12}(?:\d ?分|题|必填|选填|单选|多选|points?|marks?)[^()\[\]【】]{0,8}[)\]】]"
)
NUMBERING = re.compile(r"^\W{0,3}(?:第\s*(\d{1,4})\s*题|q(\d{1,4})[\s_.、:]|t?(\d{1,4})\s*[.、:)](?!\d{1,2}\D))")

_LABEL = re.compile(
    rf"""(?: 第? (?P<section>[{HAN_NUMBERS}]{{1,3}}|[ivx]{{1,5}}) (?:大题|部分)? [\s\-_.、(]* (?=第?\d) )?
    (?:response|answer|question|q|t|no|作答|回答|答案|答题|解答|题目|试题|问题|题|第)? [\s._#]*
    (?P<number>\d{{1,4}}) (?:\.0+)? \s* (?:小?题)?
    (?: [\s.、\-_第]* \( \s* (\d\d?|[a-z]) \s* \) (?:小?[题问])?
      | \s* [-_.—–] \s* (\d\d?)
      | \s* 第 (\d\d?) 小?[题问]
      | ([a-h]) (?![a-z]) )?""",
    re.VERBOSE,
)
_AFTER_LABEL = re.compile(r"[.、)]?[\s_:-]*(?:(?:学生|考生)?(?:答案|作答|回答)|answer|response)?")
_HAN_NUMBER = re.compile(f"第([{HAN_NUMBERS}])(?=小?[题问])")


def folded(text: str) -> str:
    """Half-width and in lower case, with ① as (1), which would otherwise run into the number before it."""
    return half_width(re.sub("[①-⑳]", lambda circled: f"({ord(circled[0]) - ord('①') + 1})", text)).lower()


def label_in(text: str, *, leading: bool = False) -> str | None:
    """`3`, `21(2)` or `二-1`, if the text says no more than that, or with `leading`, if it starts with that."""
    bare = NOTES.sub("", folded(text[:80])).lstrip("( ").rstrip()
    bare = _HAN_NUMBER.sub(lambda han: f"第{HAN_NUMBERS.index(han[1]) + 1}", bare)
    match = _LABEL.match(bare)
    if match is None or not (leading or _AFTER_LABEL.fullmatch(bare, match.end())):
        return None
    section, number, *parts = match.groups("")
    part = "".join(parts).lstrip("0")
    return f"{section and section + '-'}{int(number)}{part and f'({part})'}"


def leading_number(heading: str) -> str | None:
    """A survey's own number for its question."""
    match = NUMBERING.match(folded(heading[:80]))
    return str(int(match[match.lastindex or 0])) if match else None
