"""Numbering again the paragraphs of a .doc file, of which it is only known that they had automatic numbers."""

import re
from dataclasses import replace
from itertools import takewhile

from grading_site.files.lines import LOST_NUMBER, Line
from grading_site.files.papers.drafts import CHOICES
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.blocks import has_answer_or_options
from grading_site.files.papers.prose.labels import ANSWER, asks, awaits_answer
from grading_site.files.papers.prose.numbers import HAN_DIGITS, LOOK_AHEAD, sure_number_of
from grading_site.files.papers.prose.sections import is_plainly_heading, type_of

USUAL_OPTIONS = 4

_BRACKETS = re.compile(r"[(（][\sA-H]*[)）]")
_KEY_TITLE = re.compile(r".{0,30}答案.{0,6}(?<![:：])")


def restore_numbers(lines: list[Line]) -> list[Line]:
    counter = _Counter()
    restored = []
    for index, line in enumerate(lines):
        if line.listing == LOST_NUMBER:
            label = counter.label(line.text, lines[index + 1 : index + LOOK_AHEAD])
            line = replace(line, text=label + line.text, listing=None)
        counter.note(line.text)
        restored.append(line)
    return restored


class _Counter:
    """Tells by wording and place whether a paragraph is a heading, a question, an option or an answer's item."""

    def __init__(self) -> None:
        self.sections = self.question = self.options = self.items = 0
        self.in_choices = self.wants_options = self.answering = False
        self.previous = ""

    def label(self, text: str, following: list[Line]) -> str:
        if is_plainly_heading(f"一、{text}") and type_of(text) and not awaits_answer(text):
            return f"{HAN_DIGITS[self.sections % len(HAN_DIGITS)]}、"
        own = [line.text for line in takewhile(lambda line: line.listing != LOST_NUMBER, following)]
        if self._is_option(text, own):
            return f"{chr(ord('A') + self.options)}. "
        if self._is_item(text, own):
            self.items += 1
            return f"（{self.items}）"
        return f"{self.question + 1}． "

    def note(self, text: str) -> None:
        if is_plainly_heading(text):
            self.sections += 1
            self.in_choices, self.wants_options, self.answering = type_of(text) in CHOICES, False, False
        elif number := sure_number_of(text):
            self.question, self.options, self.items, self.answering = number.value, 0, 0, False
            self.wants_options = self.in_choices or (not self.sections and bool(_BRACKETS.search(text)))
        elif self.question > 1 and _KEY_TITLE.fullmatch(text.strip()) and not ANSWER.search(f"{text}。"):
            self.sections = self.question = 0
            return
        self.options += len(re.findall(r"(?:^|\s)[A-H][.．、)）]", text))
        self.answering = self.answering or bool(ANSWER.search(text))
        self.previous = text.strip()

    def _is_option(self, text: str, own: list[str]) -> bool:
        if not self.wants_options or self.answering or _BRACKETS.search(text) or text.endswith(("?", "？")):
            return False
        heads_options = bool(split_options("\n".join(own))[1])
        return self.options < USUAL_OPTIONS and not heads_options

    def _is_item(self, text: str, own: list[str]) -> bool:
        if not self.question or awaits_answer(text) or has_answer_or_options([text, *own]):
            return False
        if self.answering:
            return self.previous.endswith((":", "：", "】", "；", ";")) or (self.items > 0 and not asks(text))
        return text.rstrip().endswith(("；", ";")) or self.previous.endswith(("；", ";"))
