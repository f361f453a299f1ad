"""Choices written as the options' numbers, as in 问卷星's export 按序号.

Among the options 2, 4, 3 and 8, the answer 2 may be A or B. A survey writes a whole file one way, so the answers that
can be read only one way decide for the others.
"""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase as LETTERS

from grading_site.files.responses.choices import NO_CHOICE
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion, Response
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.rubric import QuestionType

Written = tuple[int, str]
"""A question's position, and an answer to it."""

_WITH_OPTIONS = (QuestionType.SINGLE, QuestionType.MULTIPLE, QuestionType.TRUE_FALSE)


def read_option_numbers(
    answers: Iterable[Response], questions: Sequence[PaperQuestion], by_number: bool | None
) -> tuple[dict[Written, str], list[Written]]:
    """What the answers that are options' numbers stand for, and the answers that could be read either way.

    `by_number` settles those, if someone has said how the file is written.
    """
    written = {(one.question, one.text) for one in answers if questions[one.question - 1].type in _WITH_OPTIONS}
    numbers = {one: read for one in written if (read := _as_number(questions[one[0] - 1], one[1])) is not None}
    texts = {one: read for one in written if (read := _as_text(questions[one[0] - 1], one[1])) is not None}
    only_numbers, only_texts = numbers.keys() - texts.keys(), texts.keys() - numbers.keys()
    either = sorted(one for one in numbers.keys() & texts.keys() if numbers[one] != texts[one])
    if by_number is None and bool(only_numbers) != bool(only_texts):
        by_number = bool(only_numbers)
    if by_number:
        return numbers, []
    # Among letters or texts, a stray number is more likely a slip than a choice.
    in_words = {position for position, _text in (*only_texts, *either)}
    return {one: numbers[one] for one in only_numbers if one[0] not in in_words}, either if by_number is None else []


def _as_number(question: PaperQuestion, text: str) -> str | None:
    if (text := half_width(text)) in NO_CHOICE:
        return ""
    if question.type is QuestionType.TRUE_FALSE:
        verdict = read_verdict("AB"[int(text) - 1], question.options) if text in ("1", "2") else None
        return None if verdict is None else str(verdict).lower()
    letters = {str(number): letter for number, letter in enumerate(LETTERS[: len(question.options)], 1)}
    chosen = set(re.split(r"[\s,;、|┋]+", text)) if question.type is QuestionType.MULTIPLE else {text}
    return "".join(sorted(letters[number] for number in chosen)) if chosen <= letters.keys() else None


def _as_text(question: PaperQuestion, text: str) -> str | None:
    if question.type is QuestionType.TRUE_FALSE:
        verdict = read_verdict(text, question.options)
        return None if verdict is None else str(verdict).lower()
    chosen = read_choice(text, question.options, several=question.type is QuestionType.MULTIPLE)
    if not chosen and text.isdecimal():
        # 2 may be short for the option 2个.
        leading = [re.match(r"[\d.]*", half_width(option)) for option in question.options]
        chosen = frozenset(letter for letter, lead in zip(LETTERS, leading, strict=False) if lead and lead[0] == text)
    return "".join(sorted(chosen)) if chosen else None
