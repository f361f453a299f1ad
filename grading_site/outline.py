"""How a paper's questions make up main questions, and which of them count. For stored papers and files alike.

A question is the smallest thing with its own answer and score. Neighbours whose labels share a number, as 21（1） and
21（2） do, are the sub-questions of one main question. Any other question is a main question by itself.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any, Generic, Protocol, TypeVar

_PART = re.compile(r"(?<=.)[(（①-⒇]|(?<=\d)[a-z]$")
_ORDINAL = re.compile(r"[一二三四五六七八九十]{1,3}|\b[IVX]{1,5}\b")


class QuestionLike(Protocol):
    """A stored question or a file's. The types are left open, as mypy takes a model's field for its descriptor."""

    @property
    def label(self) -> Any: ...
    @property
    def section(self) -> Any: ...
    @property
    def max_score(self) -> Any: ...


Q = TypeVar("Q", bound=QuestionLike)


@dataclass(frozen=True)
class MainQuestion(Generic[Q]):
    questions: list[Q]

    @property
    def label(self) -> str:
        return split_label(self.questions[0].label)[0]

    @property
    def is_compound(self) -> bool:
        return bool(split_label(self.questions[0].label)[1])

    @property
    def max_score(self) -> Decimal:
        return sum((question.max_score or Decimal(0) for question in self.questions), Decimal(0))


def split_label(label: str) -> tuple[str, str]:
    """21（2） as `21` and `（2）`. The second is empty unless the label is a sub-question's."""
    part = _PART.search(label)
    return (label[: part.start()].rstrip(), label[part.start() :]) if part else (label, "")


def section_ordinal(heading: str) -> str:
    """二 for 二、简答题. Empty if the heading has none."""
    return ordinal[0] if (ordinal := _ORDINAL.search(heading[:10])) else ""


def full_labels(questions: Sequence[QuestionLike]) -> list[str]:
    """A different name for each question.

    Where labels repeat, as when each section counts from 1, the section goes first: 二-1. A name that is still taken
    gets a count: 二-1#2.
    """
    labels = [question.label or str(position) for position, question in enumerate(questions, 1)]
    if len(set(labels)) == len(labels):
        return labels
    sections = list(dict.fromkeys(question.section for question in questions if question.section))
    prefixes = {section: section_ordinal(section.heading) or place for place, section in enumerate(sections, 1)}
    uses: Counter[str] = Counter()
    names = []
    for question, label in zip(questions, labels, strict=True):
        name = f"{prefixes[question.section]}-{label}" if question.section else label
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names


def main_questions(questions: Iterable[Q]) -> list[MainQuestion[Q]]:
    def parent(question: Q) -> object:
        number, part = split_label(question.label)
        return (question.section, number) if part else object()

    return [MainQuestion(list(parts)) for _parent, parts in groupby(questions, parent)]


def total_points(questions: Iterable[Q]) -> Decimal:
    """The most that a student can earn."""
    total = Decimal(0)
    for choose, offered in _sections(questions):
        total += sum(sorted((main.max_score for main in offered), reverse=True)[:choose])
    return total


def counted_questions(questions: Iterable[Q], is_answered: Callable[[Q], bool]) -> list[Q]:
    """The questions that count for one student, in order.

    Where a section says "answer any k", they are the first k main questions of which any part is answered. If there are
    fewer, the first unanswered ones make up the number, and so score 0.
    """
    counted = []
    for choose, offered in _sections(questions):
        answered_first = sorted(range(len(offered)), key=lambda at: not any(map(is_answered, offered[at].questions)))
        counted += [question for at in sorted(answered_first[:choose]) for question in offered[at].questions]
    return counted


def _sections(questions: Iterable[Q]) -> Iterator[tuple[int | None, list[MainQuestion[Q]]]]:
    for section, members in groupby(questions, lambda question: question.section):
        yield section.choose if section else None, main_questions(members)
