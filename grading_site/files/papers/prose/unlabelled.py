"""Answers that follow their questions with no label."""

import re
from itertools import pairwise

from django.utils.translation import gettext as _

from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.prose.labels import asks, holds_command
from grading_site.files.papers.prose.numbers import PART_NUMBER
from grading_site.files.papers.prose.points import POINTS
from termsim_engine.scoring.rubric import QuestionType

_LEADS_IN = re.compile(r"阅读|材料|案例|如[下图表]|下[列面图表]|以下|回答|已知|(?i:read the|following)")
_ENDS_ASKING = re.compile(r"[?？]\W{0,3}$|[_＿]{2}")
_CUT_SHORT = re.compile("[，,、与及]$|(?<![目标])的$")
_TASK = re.compile(r"\W{0,3}(?:要求|问题?|请问|注意?|提示)[:：]")
_TERM_AND_DEFINITION = re.compile(
    r"""(?P<stem> [^:：，。？?—]{1,30}? (?:\s*[(（][\d.]{1,4}分[)）])? )
    (?: \s*[:：] | \s*(?:—+|--+|－+) | [ ]{2,} | [\t\u3000] | (?=是指) ) \s*
    (?P<answer>.{6,})""",
    re.VERBOSE,
)
_NOT_A_TERM = re.compile("判断|解释|翻译|问题|下列|以下|已知|材料|案例|题目|作文")
_QUESTION_AND_ANSWER = re.compile(r"(?P<stem>.*[?？](?:\s*[(（][\d.]{1,4}分[)）])?)(?P<answer>[^?？]{12,})")
_GOES_ON_ASKING = re.compile(r"\s*(?:[(（](?!1[)）])|并|各)")


def take_unlabelled_answer(draft: Draft, *, is_heading: bool) -> None:
    if draft.is_answered or draft.options or draft.type not in (QuestionType.OPEN, None):
        return
    lines = draft.prompt.split("\n")
    # A heading is the whole stem, though it may wrap.
    end = _stem_length(lines[:2] if is_heading else lines)
    stem, answer = lines[:end], [line.strip() for line in lines[end:]]
    if split := _split_line(stem[-1], is_first=end == 1):
        stem[-1], answer = split["stem"], [split["answer"].strip(), *answer]
    if answer:
        draft.prompt, draft.answer = "\n".join(stem), "\n".join(answer)
        draft.doubts.append(_("No label marks its answer, so the text after the question was taken for it."))


def _stem_length(lines: list[str]) -> int:
    """A stem that sets out material runs to the last line that asks something. Any other ends when it stops asking."""
    texts = [POINTS.sub("", line).strip() for line in lines]
    asking = [not text or bool(_ENDS_ASKING.search(text) or _TASK.match(text)) for text in texts]
    has_material = not texts[0] or bool(_LEADS_IN.search(texts[0]))
    for index, (before, text) in enumerate(pairwise(texts), 1):
        may_ask = has_material and (PART_NUMBER.match(text) is not None or not holds_command(texts[0]))
        gives_command = may_ask and asks(text) and not text.endswith(("；", ";"))
        is_unfinished = index == 1 and _is_unfinished(before, text)
        goes_on = is_unfinished or (asking[index - 1] and _is_next_part(before, text))
        asking[index] = asking[index] or gives_command or goes_on
    if has_material or not asks(texts[0]):
        return 1 + max((index for index, is_asking in enumerate(asking) if is_asking), default=0)
    return next((index for index in range(1, len(lines)) if not asking[index]), len(lines))


def _is_unfinished(first: str, second: str) -> bool:
    announces = first.endswith(("：", ":")) and bool(_LEADS_IN.search(first)) and not PART_NUMBER.match(second)
    return not first or announces or _CUT_SHORT.search(first) is not None


def _is_next_part(before: str, text: str) -> bool:
    parts = [number[0] for line in (before, text) if (number := PART_NUMBER.match(line))]
    return len(parts) == 2 and parts[0] < parts[1]


def _split_line(line: str, *, is_first: bool) -> re.Match[str] | None:
    """`术语：定义`, or a question with its answer on the same line."""
    term = _TERM_AND_DEFINITION.fullmatch(line.strip()) if is_first and not asks(line) else None
    if term and not _NOT_A_TERM.search(term["stem"]) and POINTS.sub("", term["answer"]).strip():
        return term
    split = _QUESTION_AND_ANSWER.fullmatch(line)
    return split if split and not asks(split["answer"]) and not _GOES_ON_ASKING.match(split["answer"]) else None
