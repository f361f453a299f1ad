"""Cutting a section into questions."""

import re
from collections import deque
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from django.utils.translation import gettext as _

from grading_site.files.lines import OUTLINE, Line
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose import numbers
from grading_site.files.papers.prose.labels import ANSWER, asks, awaits_answer, starts_with_label
from grading_site.files.papers.prose.numbers import (
    LOOK_AHEAD,
    Number,
    comes_again,
    next_list_item,
    number_of,
    sure_number_of,
)
from grading_site.files.papers.prose.points import POINTS
from grading_site.files.papers.prose.sections import Section
from termsim_engine.scoring.rubric import QuestionType

_STEM_LABEL = re.compile(r"^\s*(?:(?:题目|问题|题干|问|Q)\s*[:：]\s*|【(?:题目|题文|题干)】)")
_TYPE_TAG = re.compile(r"\s*[【\[]\w{2,4}题[】\]]")
_TERM = re.compile(r"[^:：，。—]{1,15}(?:[:：]|——|$)")
_OPTION = re.compile(r"\s*[(（]?[A-H][.．、)）]")


@dataclass
class Block:
    """One question's lines, its number taken off."""

    label: str
    lines: list[Line]


def split_questions(section: Section) -> tuple[list[Line], list[Block]]:
    """The lines before the first question, and the questions."""
    pattern = _numbering_of(section)
    return _Splitter(section.lines, pattern).split() if pattern else _unnumbered(section)


def has_answer_or_options(texts: list[str]) -> bool:
    return any(map(ANSWER.search, texts)) or bool(split_options("\n".join(text[:300] for text in texts))[1])


def _numbering_of(section: Section) -> re.Pattern[str] | None:
    """Told by the first number that stands before any answer."""
    texts = [line.text for line in section.lines]
    for index, text in enumerate(texts):
        if number_of(text, numbers.BY_CHAPTER) and not _numbers_run_on(texts[index:]):
            return numbers.BY_CHAPTER
        if sure_number_of(text) or (number_of(text) and not index):
            return numbers.PLAIN
        if ANSWER.search(text):
            break
    # Under a stem, a bracketed number is a part of that question.
    if texts and number_of(texts[0], numbers.BRACKETED) and (section.type or not asks(section.name)):
        return numbers.BRACKETED
    return None


def _numbers_run_on(texts: list[str]) -> bool:
    """Then `1.5 mol…` is question 1, about 5 mol."""
    first, others = number_of(texts[0]), filter(None, map(sure_number_of, texts[1:LOOK_AHEAD]))
    return first is not None and any(other.follows(first) and asks(other.rest) for other in others)


class _Splitter:
    def __init__(self, lines: list[Line], pattern: re.Pattern[str]) -> None:
        self.waiting = deque(lines)
        self.pattern = pattern
        self.before: list[Line] = []
        self.blocks: list[Block] = []
        self.previous: Number | None = None
        self.next_item = 1

    def split(self) -> tuple[list[Line], list[Block]]:
        while self.waiting:
            line = self.waiting.popleft()
            number = number_of(line.text, self.pattern)
            if number and self._starts_question(number, line):
                self._start(number, line)
            else:
                (self.blocks[-1].lines if self.blocks else self.before).append(line)
            if self.blocks:
                self.next_item = next_list_item(self.blocks[-1].lines[-1].text, self.next_item, self.pattern)
        return self.before, self.blocks

    def _start(self, number: Number, line: Line) -> None:
        doubts = list(line.doubts)
        if self.previous and not number.follows(self.previous) and number.value != 1:
            message = _("It is numbered %(number)s but follows %(previous)s. A question may be missing.")
            doubts.append(message % {"number": number.label, "previous": self.previous.label})
        self.blocks.append(Block(number.label, [replace(line, text=self._own_text(number, line), doubts=doubts)]))
        self.previous, self.next_item = number, 1

    def _own_text(self, number: Number, line: Line) -> str:
        """Short questions, such as terms to define, may share a line. The others are put back to be read next."""
        following = re.search(rf"(?<=\S)\s+(?={number.value + 1}\s*(?:[．、]|\.(?!\d)))", number.rest)
        if not following or number.value in map(int, numbers.LIST_ITEM.findall(number.rest[: following.start()])):
            return number.rest
        own, others = number.rest[: following.start()], number.rest[following.end() :]
        if not sure_number_of(others) or any(other.follows(number) for other in self._numbers_ahead()):
            return number.rest
        self.waiting.appendleft(Line(others, place=line.place, runs=[run for run in line.runs if not run.picture]))
        return own

    def _starts_question(self, number: Number, line: Line) -> bool:
        """As opposed to an item of a numbered list inside the question before."""
        previous = self.previous
        if previous is None:
            return not (number.may_be_decimal and self.before)
        if self.blocks[-1].lines[0].listing == OUTLINE:
            return line.listing == OUTLINE
        if line.listing and line.listing == self.blocks[-1].lines[0].listing:
            return True
        in_turn, continues_list = number.follows(previous), number.value == self.next_item
        if number.style != previous.style and in_turn and self._follows_item(number):
            return False
        if number.chapter:
            return in_turn or self._is_answered(number)
        if number.may_be_decimal:
            return in_turn and not self._comes_again(number) and (asks(number.rest) or self._is_answered(number))
        if in_turn and not continues_list:
            return True
        if in_turn:
            return self._wins_over_list(number, previous)
        # Numbering restarts and skips, but rarely.
        if not number.looks_like(previous):
            return False
        return self._is_answered(number) or (not continues_list and asks(number.rest))

    def _follows_item(self, number: Number) -> bool:
        """As 问题2： follows 问题1： within a question that is numbered 1."""
        items = filter(None, (sure_number_of(line.text) for line in self.blocks[-1].lines[1:][-LOOK_AHEAD:]))
        return any(item.style == number.style and number.follows(item) for item in items)

    def _wins_over_list(self, number: Number, previous: Number) -> bool:
        """The number is both the next question's and the next item's."""
        if self._is_answered(number):
            return True
        if self._comes_again(number):
            return False
        if awaits_answer(number.rest):
            return True
        items = [other for line in self.blocks[-1].lines[1:] if (other := sure_number_of(line.text))]
        unlike_items = bool(items) and items[-1].style != number.style
        return number.looks_like(previous) and (unlike_items or asks(number.rest))

    def _comes_again(self, number: Number) -> bool:
        return comes_again(number, (line.text for line in self.waiting), self.pattern)

    def _is_answered(self, number: Number) -> bool:
        own = takewhile(lambda line: not self.pattern.match(line.text), islice(self.waiting, LOOK_AHEAD))
        return has_answer_or_options([number.rest, *(line.text for line in own)])

    def _numbers_ahead(self) -> list[Number]:
        return [number for line in islice(self.waiting, LOOK_AHEAD) if (number := sure_number_of(line.text))]


def _unnumbered(section: Section) -> tuple[list[Line], list[Block]]:
    """Each question is labelled 题目： or 【单选题】, or else is the line before an answer or a first option."""
    lines = section.lines
    texts = [line.text for line in lines]
    starts = [index for index, text in enumerate(texts) if _STEM_LABEL.match(text) or _TYPE_TAG.match(text)]
    starts = starts or [index for index in range(len(texts)) if _is_stem(texts, index)]
    starts = starts or _unanswered_starts(section)
    blocks = [
        Block("", [replace(lines[start], text=_STEM_LABEL.sub("", texts[start])), *lines[start + 1 : end]])
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)
    ]
    return lines[: starts[0]] if starts else lines, blocks


def _unanswered_starts(section: Section) -> list[int]:
    """With no labels either, only the section's type and each line's own wording tell."""
    texts = [POINTS.sub("", line.text).strip() for line in section.lines]
    if section.type in (QuestionType.TRUE_FALSE, QuestionType.BLANK):
        return list(range(len(texts)))
    is_stem = _TERM.match if re.search("名词|术语|概念", section.name) else _asks_alone
    # Otherwise the first line is material, for one question or for all.
    return [index for index, text in enumerate(texts) if is_stem(text)] if texts and is_stem(texts[0]) else []


def _asks_alone(text: str) -> bool:
    return not numbers.PART_NUMBER.match(text) and (
        text.endswith(("?", "？")) or text.startswith(("简述", "试述", "论述"))
    )


def _is_stem(texts: list[str], index: int) -> bool:
    text, following = texts[index], "".join(texts[index + 1 : index + 2])
    if starts_with_label(text) or _OPTION.match(text) or POINTS.fullmatch(text.strip()):
        return False
    return bool(_OPTION.match(following) or ANSWER.match(following) or ANSWER.search(text))
