"""Cutting a written paper into sections, and a section into questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from grading_site.files.papers import patterns
from grading_site.files.papers.drafts import Line
from grading_site.files.papers.wording import split_options, type_named

LOOK_AHEAD = 40
_BARE_HEADING = re.compile(r"\W*(?:[\u4e00-\u9fff]{2,5}题|名词解释)\s*[】\]:：]?\s*(?:[(（].{0,80}[)）])?\s*")
_TYPE_NAME = re.compile(r"[\u4e00-\u9fff ]{0,7}题|名词解释|[\u4e00-\u9fff]{2,4}|[A-Za-z /-]{4,30}|判断.{0,12}")


@dataclass
class Section:
    """`heading` is empty for whatever comes before the first one."""

    heading: str = ""
    lines: list[Line] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The heading's first words, without its number or notes."""
        numbering = patterns.SECTION.match(self.heading)
        rest = self.heading[numbering.end() if numbering else 0 :].lstrip("【[ ")
        return re.sub(
            r"(?<=[\u4e00-\u9fff])\s(?=[\u4e00-\u9fff](?:\s|$))",
            "",
            re.split(r"[(（:：。，,.】\]\d]|\s(?=[本每共])", rest)[0].strip(),
        )


@dataclass
class Block:
    """One question's lines, its number taken off."""

    label: str
    lines: list[Line]


def split_sections(lines: Sequence[Line]) -> list[Section]:
    sections = [Section()]
    answering = False
    for index, line in enumerate(lines):
        if _is_heading(line.text, lines[index + 1 : index + LOOK_AHEAD], answering, len(sections) > 1):
            sections.append(
                Section(line.text.strip(), [replace(line, text="")] if line.pictures or line.doubts else [])
            )
            answering = False
        else:
            sections[-1].lines.append(line)
            answering = answering or bool(patterns.ANSWER.search(line.text) or patterns.NUMBER.match(line.text))
    return sections


def _is_heading(text: str, following: Sequence[Line], answering: bool, has_sections: bool) -> bool:
    name = Section(text).name
    names_type = bool(_TYPE_NAME.fullmatch(name) and (type_named(name) or name.endswith("选择题")))
    if not (numbering := patterns.SECTION.match(text)):
        return names_type and bool(_BARE_HEADING.fullmatch(text))
    if names_type or patterns.each_question(text) or re.match(r"\s*(?:第.{1,3}(?:部分|卷)|Part|Section)", text):
        return True
    if text.lstrip()[:1] in "(（" or numbering[0].strip()[-1:] not in "、.．":
        return False
    # An answer may list its points as 一、二、三 too. A heading asks something, or has questions or an answer under it.
    after = following[0].text if following else ""
    opens_questions = patterns.NUMBER.match(after) and (not answering or patterns.ASKS.search(after))
    return bool(patterns.ASKS.search(name + text[-8:]) or patterns.ANSWER.match(after) or opens_questions)


def split_questions(section: Section) -> tuple[list[Line], list[Block]]:
    """The lines before the first question, and the questions."""
    lines = section.lines
    first_answer = next((index for index, line in enumerate(lines) if patterns.ANSWER.search(line.text)), len(lines))
    for pattern in (patterns.NUMBER, patterns.BRACKETED_NUMBER):
        numbered = [index for index, line in enumerate(lines[: first_answer + 1]) if pattern.match(line.text)]
        # A bracketed number under a stem is a part of that question.
        if numbered and (
            pattern is patterns.NUMBER or (numbered[0] == 0 and not patterns.ASKS.search(section.heading))
        ):
            return _numbered(lines, pattern)
    return _unnumbered(lines)


def _numbered(lines: list[Line], pattern: re.Pattern[str]) -> tuple[list[Line], list[Block]]:
    before: list[Line] = []
    blocks: list[Block] = []
    last: tuple[re.Match[str], Line] | None = None
    next_item = 1
    for index, line in enumerate(lines):
        match = pattern.match(line.text)
        if match and (
            last is None or _starts_question(match, line, last, next_item, lines[index + 1 : index + LOOK_AHEAD])
        ):
            number = patterns.number_of(match)
            first = replace(line, text=line.text[match.end() :], doubts=list(line.doubts))
            if last and number not in (1, patterns.number_of(last[0]) + 1):
                message = _("It is numbered %(number)d but follows %(previous)s. A question may be missing.")
                first.doubts.append(message % {"number": number, "previous": blocks[-1].label})
            blocks.append(Block(str(number), [first]))
            last, next_item = (match, line), 1
            rest = first.text
        else:
            (blocks[-1].lines if blocks else before).append(line)
            rest = line.text
        for item in re.findall(r"(?<![\d.(（])(\d{1,2})\s*(?:[．、)）]|\.(?!\d))", rest):
            next_item = int(item) + 1 if int(item) in (1, next_item) else next_item
    return before, blocks


def _starts_question(
    match: re.Match[str], line: Line, last: tuple[re.Match[str], Line], next_item: int, following: Sequence[Line]
) -> bool:
    """As opposed to an item of a numbered list inside the question before."""
    previous, previous_line = last
    if line.listing and previous_line.listing == line.listing:
        return True
    number, text = patterns.number_of(match), line.text[match.end() :]
    in_turn = number == patterns.number_of(previous) + 1
    if in_turn and number != next_item:
        return True
    own = [text]
    for later in following:
        if match.re.match(later.text):
            break
        own.append(later.text)
    answered = any(patterns.ANSWER.search(text) or len(split_options(text)[1]) > (text is own[0]) for text in own)
    same_style = match["sign"] == previous["sign"] and len(match["indent"]) <= len(previous["indent"])
    if in_turn:
        claimed_later = any(
            (other := match.re.match(later.text))
            and patterns.number_of(other) == number
            and patterns.ASKS.search(later.text[other.end() :])
            for later in following
        )
        return answered or (bool(patterns.ASKS.search(text)) and (same_style or not claimed_later))
    # Out of turn, only something that is plainly a question: numbering restarts and skips, but rarely.
    return same_style and number != next_item and (answered or bool(patterns.ASKS.search(text)))


def _unnumbered(lines: list[Line]) -> tuple[list[Line], list[Block]]:
    """Each question is labelled 题目：, or else is the line before an answer or a first option."""
    starts = [index for index, line in enumerate(lines) if patterns.UNNUMBERED.match(line.text)]
    if not starts:
        structure = [bool(patterns.ANSWER.match(line.text) or patterns.EXPLANATION.match(line.text)) for line in lines]
        options = [bool(re.match(r"\s*[A-H][.．、)）]", line.text)) for line in lines]
        for index, line in enumerate(lines):
            leads = index + 1 < len(lines) and (options[index + 1] or patterns.ANSWER.match(lines[index + 1].text))
            if not structure[index] and not options[index] and (leads or patterns.ANSWER.search(line.text)):
                starts.append(index)
    blocks = [Block("", lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)]
    for block in blocks:
        block.lines[0] = replace(block.lines[0], text=patterns.UNNUMBERED.sub("", block.lines[0].text, count=1))
    return lines[: starts[0]] if starts else lines, blocks
