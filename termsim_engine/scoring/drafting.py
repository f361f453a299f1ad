"""A first rubric from a standard answer as teachers write it. Importing this loads no language resource."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_UP, Decimal
from enum import StrEnum

from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.capping import full_credit
from termsim_engine.scoring.instructions import Instructions, number_asked_for, read_instructions
from termsim_engine.scoring.outline import Item, PromptVocabulary, ends_on_a_number, is_verdict, outline
from termsim_engine.scoring.rubric import Question, QuestionType, Rubric, ScoringPoint, StandardAnswer

_HALF = Decimal("0.5")
_VERDICT_SHARE = 0.4
_RESULT_SHARE = 0.7
_ALTERNATIVE = re.compile(
    r"(?:(?:参考)?答案|解法)[一二三四1-4]\s*[:：]|(?:另解|或答|或者答|另一种答案)\s*[:：]|\n *(?:或者?|OR)[:：]?\s*\n"
)
_LABEL = re.compile(r"^\s*(?:【?(?:参考答案|评分标准|答案要点|答案|要点|答|解)(?:】[:：]?|[:：])\s*)+")
_NO_ANSWER = re.compile(r"[\W_]*+(?:答案)?(?:略|见教材|见课本)?[\W_]*")
_BREAKS_OFF = re.compile(r"(?:[,，、:：(（]|包括|以及|如下|分为|因为|所以|而且|并且|\b(?:and|or|the|of))\s*$")
_ASKS_FOR_VALUE = re.compile(r"多少|(?<![需要供追请])求(?!解)|计算(?!机)|how (?:many|much)|calculate|compute\b", re.I)
_ASKS_FOR_WORKING = re.compile("理由|原因|过程|步骤|说明|解释|公式|为什么|证明|why|explain|show", re.I)
_SEVERAL = re.compile(r"分别|各|(?:求|计算)[^，。？]*[和及与、](?![是为？。])|\band\b")


class RubricWarning(StrEnum):
    UNFINISHED = "unfinished"
    DOES_NOT_ADD_UP = "does_not_add_up"
    NO_STANDARD = "no_standard"


def draft_rubric(prompt: str, reference: str, max_score: Decimal) -> Rubric:
    """Cut `reference` into weighted scoring points. Weights that the teacher wrote are kept, even if they are off."""
    texts = [
        text.strip() for text in _ALTERNATIVE.split(reference) if not _NO_ANSWER.fullmatch(text) or is_verdict(text)
    ]
    instructions = [read_instructions(_LABEL.sub("", text)) for text in texts]
    drafts = [_draft(prompt, text, notes, max_score) for text, notes in zip(texts, instructions, strict=True)]
    cap = next((notes.cap for notes in instructions if notes.cap and notes.cap <= max_score), None)
    return Rubric(standard_answers=tuple(draft for draft in drafts if draft.points), cap=cap)


def rubric_warnings(question: Question) -> tuple[RubricWarning, ...]:
    if question.type is not QuestionType.OPEN:
        return () if question.key and question.key.text.strip() else (RubricWarning.NO_STANDARD,)
    standards = [standard for standard in question.rubric.standard_answers if standard.points]
    faults = {
        RubricWarning.UNFINISHED: any(_looks_unfinished(standard.text) for standard in standards),
        RubricWarning.DOES_NOT_ADD_UP: not all(_adds_up(standard, question) for standard in standards),
        RubricWarning.NO_STANDARD: not standards,
    }
    return tuple(warning for warning, found in faults.items() if found)


def asks_only_for_value(prompt: str) -> bool:
    """Whether the question wants one value and no working."""
    asks = list(_ASKS_FOR_VALUE.finditer(prompt))
    return len(asks) == 1 and not _ASKS_FOR_WORKING.search(prompt) and not _SEVERAL.search(prompt)


def _draft(prompt: str, text: str, notes: Instructions, max_score: Decimal) -> StandardAnswer:
    given = PromptVocabulary(prompt)
    items = outline(notes.content, given)
    if not items:
        judged = (ScoringPoint(text=text, weight=tidy(max_score), person_only=True),)
        return StandardAnswer(text=text, points=judged if notes.needs_judgement else ())
    wanted = notes.best_n or number_asked_for(prompt)
    if not wanted and notes.each and notes.each * len(items) > max_score:
        wanted = math.ceil(max_score / notes.each)
    best_n = wanted if wanted and wanted < len(items) else None
    each = notes.each or (tidy((max_score / best_n).quantize(CENT, ROUND_UP)) if best_n else None)
    items = [replace(item, weight=each) if item.weight is None else item for item in items]
    unweighted = [item for item in items if item.weight is None]
    left = max(max_score - sum(item.weight or 0 for item in items), Decimal(0))
    shared = iter(_apportion(left, _shares(prompt, unweighted)))
    points = (
        ScoringPoint(text=item.text, weight=next(shared) if item.weight is None else item.weight) for item in items
    )
    return StandardAnswer(text=text, points=tuple(point for point in points if point.weight), best_n=best_n)


def _shares(prompt: str, items: Sequence[Item]) -> list[float]:
    """Items share by size, except a verdict, and the result where a question asks for nothing but a value."""
    if len(items) > 1 and [is_verdict(item.text) for item in items[:2]] == [True, False]:
        return [_VERDICT_SHARE, *_by_size(items[1:], 1 - _VERDICT_SHARE)]
    if len(items) > 1 and asks_only_for_value(prompt) and re.search(r"\d", items[-1].text):
        return [*_by_size(items[:-1], 1 - _RESULT_SHARE), _RESULT_SHARE]
    return _by_size(items, 1)


def _by_size(items: Sequence[Item], share: float) -> list[float]:
    size = sum(item.size for item in items)
    return [share * item.size / size for item in items]


def _apportion(total: Decimal, shares: Sequence[float]) -> list[Decimal]:
    """Weights that add up exactly. Unequal shares are in half points where they can be, and the rest in hundredths."""
    unit = _HALF if len(set(shares)) > 1 and not total % _HALF and float(total) * min(shares) >= _HALF else CENT
    exact = [float(total / unit) * share for share in shares]
    units = [math.floor(count + 1e-6) for count in exact]
    by_remainder = sorted(range(len(units)), key=lambda place: units[place] - exact[place])
    for place in by_remainder[: int(total / unit) - sum(units)]:
        units[place] += 1
    return [tidy(count * unit) for count in units]


def _looks_unfinished(text: str) -> bool:
    unclosed = sum(map(text.count, "(（《“")) > sum(map(text.count, ")）》”"))
    return unclosed or ends_on_a_number(text) or bool(_BREAKS_OFF.search(text[-40:]))


def _adds_up(standard: StandardAnswer, question: Question) -> bool:
    cap = question.rubric.cap
    reachable = full_credit(standard, Decimal("Infinity") if cap is None else cap)
    # Thirds of ten points, written to two places, are a hundredth out.
    return abs(reachable - question.max_score) <= CENT * len(standard.points[: standard.best_n])
