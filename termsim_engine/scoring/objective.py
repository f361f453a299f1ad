"""Grading closed questions, each type by its own kind of key. Importing this loads no language resource."""

from collections.abc import Callable
from decimal import Decimal
from typing import Protocol

from termsim_engine.scoring.blanks import BlanksKey
from termsim_engine.scoring.choices import ChoiceKey, VerdictKey
from termsim_engine.scoring.evidence import Assessment, Doubt, PointEvidence
from termsim_engine.scoring.rubric import Question, QuestionType
from termsim_engine.text.normalize import fold


class TypedKey(Protocol):
    """A question's `Key` as its type reads it."""

    @property
    def text(self) -> str:
        """The key in its stored spelling. Empty if there is none, or it cannot be read."""

    def stored(self, answer: str) -> str | None:
        """The answer in its stored spelling, or None if it cannot be read."""

    def canonical(self, answer: str) -> str:
        """Equal for answers that mean the same."""

    def judge(self, answer: str) -> tuple[PointEvidence, ...]:
        """What the answer earns. There must be a key."""


_KEYS: dict[QuestionType, Callable[[Question], TypedKey]] = {
    QuestionType.SINGLE: ChoiceKey,
    QuestionType.MULTIPLE: ChoiceKey,
    QuestionType.TRUE_FALSE: VerdictKey,
    QuestionType.BLANK: BlanksKey,
}


def typed_key(question: Question) -> TypedKey:
    """For any type but the open question, which has a rubric instead."""
    return _KEYS[question.type](question)


def assess_closed(question: Question, text: str) -> Assessment:
    """An answer that cannot be read, or is only near the key, earns nothing and is doubted."""
    key = typed_key(question)
    if not key.text:
        is_given = bool(fold(text).strip())
        return Assessment(points=None, doubts=(Doubt.NO_STANDARD,)) if is_given else Assessment(points=Decimal(0))
    evidence = key.judge(text)
    doubts = tuple({point.doubt for point in evidence if point.doubt})
    return Assessment(points=sum((point.earned for point in evidence), Decimal(0)), evidence=evidence, doubts=doubts)


def canonical_answer(question: Question, text: str) -> str:
    """Equal for answers that mean the same: `AC`, `true`, or a blank a line with the right ones in the key's words."""
    return typed_key(question).canonical(text)
