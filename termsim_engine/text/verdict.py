"""The true-or-false verdict with which an answer opens or closes."""

import re
from dataclasses import dataclass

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
_PLAIN_OPENING = re.compile("(?P<denial>不)?(?P<word>正确|错误)")


@dataclass(frozen=True)
class Verdict:
    holds: bool
    start: int
    end: int


def find_verdict(text: str) -> Verdict | None:
    """The first verdict in normalised `text` that stands as a clause, or that opens it with no punctuation after."""
    found = _PLAIN_OPENING.match(text.rstrip()) if not text.startswith(("正确的", "错误的")) else None
    found = found or next((match for match in _VERDICT.finditer(text) if _stands_alone(match)), None)
    if not found:
        return None
    return Verdict((found["word"] in word_set("true")) != bool(found["denial"]), found.start(), found.end())


def _stands_alone(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()].rstrip(" ")[-1:], match.string[match.end() :].lstrip(" ")[:1]
    # A space ends a Chinese clause, but not an English one; and × between numbers multiplies.
    if match["word"].isascii() or not match["word"].isalpha():
        return not any(side.isascii() and side.isalnum() for side in (before, after))
    return True
