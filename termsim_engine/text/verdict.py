"""The true-or-false verdict with which an answer opens or closes."""

import re
from dataclasses import dataclass

from termsim_engine.text.normalize import fold
from termsim_engine.text.wordlists import any_of, word_set

_SUBJECT = r"(?:说法|叙述|观点|表述|命题|结论|判断|陈述|做法|句话|题|答案?|statement|claim)"
_LEAD = (
    r"(?:我认为|我觉得|所以|因此|故|显然|上述|以上|这种|这个|这一|[这该此本]|是|并|完全"
    rf"|{_SUBJECT}|(?:the|this|that|it|is|so) )"
)
_VERDICT = re.compile(
    rf"(?:(?<![^\W\d_])|(?={_SUBJECT})){_LEAD}{{0,6}}?(?P<denial>不是?|没有|not )?"
    rf"(?P<word>{any_of('true')}|{any_of('false')})(?:的|了)?(?:(?=因为|理由|原因|解释)|(?!\w))"
)
# Verdicts only when they are the whole answer. Elsewhere they are variables and operators.
_MARKS = {"t": True, "y": True, "v": True, "∨": True, "f": False, "n": False, "x": False}
_PLAIN_OPENING = re.compile("(?P<denial>不)?(?P<word>正确|错误)")


@dataclass(frozen=True)
class Verdict:
    holds: bool
    start: int
    end: int


def find_verdicts(text: str) -> list[Verdict]:
    """Those in normalised `text` that stand as a clause, or that open it with no punctuation after."""
    opening = None if text.startswith(("正确的", "错误的")) else _PLAIN_OPENING.match(text)
    later = filter(_stands_alone, _VERDICT.finditer(text, opening.end() if opening else 0))
    return [
        Verdict((found["word"] in word_set("true")) != bool(found["denial"]), found.start(), found.end())
        for found in ([opening, *later] if opening else later)
    ]


def find_verdict(text: str) -> Verdict | None:
    return next(iter(find_verdicts(text)), None)


def verdict_sign(raw: str) -> bool | None:
    """What `raw` says, if it is one sign or word for true or false. Keys and answers are both read by this."""
    text = fold(raw).strip("()[]【】。.;,、! \t\r\n")
    if text in ("不对", "不正确"):
        return False
    return True if text in word_set("true") else False if text in word_set("false") else _MARKS.get(text)


def bare_verdict(raw: str) -> bool | None:
    """What `raw` says, if it is a verdict and nothing more."""
    text = fold(raw).strip().strip(",;。.:!")
    return next((each.holds for each in find_verdicts(text) if each.end - each.start == len(text)), None)


def _stands_alone(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()].rstrip(" ")[-1:], match.string[match.end() :].lstrip(" ")[:1]
    # A space ends a Chinese clause, but not an English one; and × between numbers multiplies.
    if match["word"].isascii() or not match["word"].isalpha():
        return not any(side.isascii() and side.isalnum() for side in (before, after))
    return True
