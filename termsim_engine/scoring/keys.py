"""The text of a fill-in key: one blank a line, with `|` or `##` between its accepted wordings."""

import re
from dataclasses import replace

from termsim_engine.scoring.rubric import Key, Rejection

GAP = re.compile(
    r"""[_＿]{2,} (?:[ (（]{0,3} [\d①-⑩▲] [)） ]{0,3} [_＿]{2,})?  # a rule, perhaps with a number on it
      | ＿ | \[填空\d{1,2}\]
      | [(（【] [ \u3000\xa0]* [)）】]""",
    re.VERBOSE,
)
_BRACKETED = r"[(\[{（][^()\[\]{}（）]{0,80}[)\]}）]"
_MODULUS = r"\|(?=[^|]{0,40}[A-Za-z\dα-ω])[^|\u4e00-\u9fff]{1,40}\|"
_OPERATOR = "[-+*/×·<>≤≥=^²√]"
_WORDING = re.compile(
    rf"""(?: [(\[{{（] (?:{_BRACKETED}|[^()\[\]{{}}（）]){{0,80}} [)\]}}）]       # P(A|B), {{x|x>0}}
           | (?:(?<![^|])|(?<=\w=)|(?<=\w\ =\ )|(?<=ln|lg)) {_MODULUS}        # |x|, y=|x|, ln|x|
           | (?<={_OPERATOR}) {_MODULUS} (?={_OPERATOR}|\||$)                 # a+|b|+c
           | (?<=\d) (?=\|[a-z](?![a-z])) {_MODULUS} (?={_OPERATOR})          # 2|x|+1
           | (?<=[\dA-Za-z])(?<![A-Za-z]{{3}}) {_MODULUS} $                    # 2|x|
           | \|\|(?![^|]*\|)                                                  # a||b
           | [^|]
        )+""",
    re.VERBOSE,
)
# The surest first.
_BETWEEN_BLANKS = tuple(map(re.compile, (r"[；;┋\t]", r"[；;，]|,(?!\d{3}\b)", "[；;，,、]", r"(?<![ -~])\s+|\s{2,}")))


def count_blanks(prompt: str) -> int:
    return len(GAP.findall(prompt))


def key_blanks(key: Key) -> list[str]:
    return [line.strip() for line in key.text.splitlines() if line.strip()]


def wordings(line: str) -> list[str]:
    """The accepted wordings of one blank. No bar divides a formula, or a line that is divided by ##."""
    found = map(str.strip, line.split("##") if "##" in line else _WORDING.findall(line))
    return [wording for wording in found if wording] or [line]


def spread_over_blanks(key: Key, prompt: str) -> Key:
    """A key typed on one line, as 转录；翻译, with a line for each of the stem's blanks if it divides into as many."""
    lines, count = key_blanks(key), count_blanks(prompt)
    if len(lines) == 1 and count > 1:
        for separator in _BETWEEN_BLANKS:
            parts = [part.strip() for part in separator.split(lines[0].rstrip("。")) if part.strip()]
            if len(parts) == count and all(map(_brackets_close, parts)):
                return replace(key, text="\n".join(parts))
    return key


def rejections(key: Key, line: str) -> list[str]:
    """The wordings that a teacher has judged wrong for the blank whose line this is."""
    accepted = wordings(line)
    return [each.wording for each in key.rejected or () if each.instead_of in accepted]


def with_decision(key: Key, blank: int, wording: str, *, right: bool | None) -> Key:
    """`key` with `wording` accepted for a blank, rejected for it or, with None, neither. Its first wording stays."""
    lines = key_blanks(key)
    first, *others = old = wordings(lines[blank])
    new = list(dict.fromkeys([first, *others, wording] if right else [first, *(w for w in others if w != wording)]))
    if new != old:
        joined = "|".join(new)
        line = joined if wordings(joined) == new else " ## ".join(new if len(new) > 1 else [*new, ""]).strip()
        # Blanks that may come in any order and have one key are interchangeable.
        twin = lines[blank] if key.any_order else None
        lines = [line if at == blank or each == twin else each for at, each in enumerate(lines)]
    rejected = [each for each in key.rejected or () if not (each.wording == wording and each.instead_of in old)]
    if right is False:
        rejected.append(Rejection(wording=wording, instead_of=first))
    return replace(key, text="\n".join(lines), rejected=tuple(rejected))


def _brackets_close(text: str) -> bool:
    return sum(map(text.count, "([{（")) == sum(map(text.count, ")]}）"))
