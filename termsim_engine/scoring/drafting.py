"""A first rubric from a standard answer as teachers write it. Importing this loads no language resource."""

import re
from dataclasses import replace
from decimal import Decimal
from enum import StrEnum

from termsim_engine.scoring.amounts import CENT
from termsim_engine.scoring.capping import full_credit
from termsim_engine.scoring.drafter import Draft, draft_standard
from termsim_engine.scoring.outline import ends_on_a_number, is_verdict
from termsim_engine.scoring.rubric import DEFAULT_STEP, Method, Question, QuestionType, Rubric, StandardAnswer

_ALTERNATIVE = re.compile(
    r"(?:(?:参考)?答案|解法|示例)[一二三四1-4]\s*[:：]"
    r"|(?:另解|或答|或者答|另一种答案)\s*[:：]|\n *(?:或者?|OR)[:：]?\s*\n"
)
_LABEL = re.compile(r"^\s*(?:【?(?:参考答案|答案示例|示例|评分标准|答案要点|答案|要点|答|解)(?:】[:：]?|[:：])\s*)+")
_NO_ANSWER = re.compile(r"[\W_]*+(?:答案)?(?:略|见教材|见课本)?[\W_]*")
_BREAKS_OFF = re.compile(r"(?:[,，、:：(（]|包括|以及|如下|分为|因为|所以|而且|并且|\b(?:and|or|the|of))\s*$")


class RubricWarning(StrEnum):
    UNFINISHED = "unfinished"
    DOES_NOT_ADD_UP = "does_not_add_up"
    NO_STANDARD = "no_standard"
    UNSURE_DRAFT = "unsure_draft"


def draft_rubric(prompt: str, reference: str, max_score: Decimal, step: Decimal = DEFAULT_STEP) -> Rubric:
    """Cut `reference` into weighted scoring points, and apply what it tells the marker."""
    texts = [
        text.strip() for text in _ALTERNATIVE.split(reference) if not _NO_ANSWER.fullmatch(text) or is_verdict(text)
    ]
    drafts = [_draft(prompt, text, max_score, step) for text in texts]
    cap = next((draft.cap for draft in drafts if draft.cap), None)
    return Rubric(standard_answers=tuple(draft.standard for draft in drafts if draft.standard.points), cap=cap)


def unconfirmed_drafts(question: Question) -> dict[int, Draft]:
    """The standard answers whose points nobody has rewritten or confirmed, by index, each with its draft."""
    standards = () if question.rubric.confirmed else question.rubric.standard_answers
    drafts = (_draft(question.prompt, standard.text, question.max_score, question.step) for standard in standards)
    return {
        index: draft
        for index, (standard, draft) in enumerate(zip(standards, drafts, strict=True))
        if [point.text for point in standard.points] == [point.text for point in draft.standard.points]
    }


def is_unsure(question: Question) -> bool:
    """Whether the teacher should look at the drafted points, as far as can be told without grading anything."""
    standards = question.rubric.standard_answers
    return question.method is Method.POINTS and any(
        draft.unsure or (draft.standard.points and not _adds_up(standards[index], question))
        for index, draft in unconfirmed_drafts(question).items()
    )


def rubric_warnings(question: Question) -> tuple[RubricWarning, ...]:
    if question.type is not QuestionType.OPEN:
        return () if question.key and question.key.text.strip() else (RubricWarning.NO_STANDARD,)
    standards = [standard for standard in question.rubric.standard_answers if standard.points]
    faults = {
        RubricWarning.UNFINISHED: any(_looks_unfinished(standard.text) for standard in standards),
        RubricWarning.DOES_NOT_ADD_UP: not all(_adds_up(standard, question) for standard in standards),
        RubricWarning.NO_STANDARD: not standards,
        RubricWarning.UNSURE_DRAFT: is_unsure(question),
    }
    return tuple(warning for warning, found in faults.items() if found)


def _draft(prompt: str, text: str, max_score: Decimal, step: Decimal) -> Draft:
    draft = draft_standard(prompt, _LABEL.sub("", text), max_score, step)
    return replace(draft, standard=replace(draft.standard, text=text))


def _looks_unfinished(text: str) -> bool:
    unclosed = sum(map(text.count, "(（《“")) > sum(map(text.count, ")）》”"))
    return unclosed or ends_on_a_number(text) or bool(_BREAKS_OFF.search(text[-40:]))


def _adds_up(standard: StandardAnswer, question: Question) -> bool:
    cap = question.rubric.cap
    reachable = full_credit(standard, Decimal("Infinity") if cap is None else cap)
    # Any three points of 3.5 earn a question's 10, and no two do.
    counts_some = standard.best_n or any(limit.best_n for limit in standard.limits)
    if counts_some and 0 <= reachable - question.max_score < min(point.weight for point in standard.points):
        return True
    # Thirds of ten points, written to two places, are a hundredth out.
    return abs(reachable - question.max_score) <= CENT * len(standard.points[: standard.best_n])
