"""Cutting a written paper into sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grading_site.files import values
from grading_site.files.limits import MAX_INSTRUCTION_CHARS
from grading_site.files.lines import OUTLINE, Line, plain
from grading_site.files.papers.prose.labels import ANSWER, asks, awaits_answer
from grading_site.files.papers.prose.numbers import (
    HAN_DIGITS,
    SECTION_NUMBER,
    section_numeral,
    sure_number_of,
    without_section_number,
)
from grading_site.files.papers.prose.points import HEADING_CHARS, names_points, number_to_answer, points_in
from grading_site.files.papers.wording import type_named
from termsim_engine.scoring.rubric import QuestionType

SHORT_HEADING_CHARS = 40

_NAME_END = re.compile(r"[(（:：。，,.】\]]|(?<![A-Z])\d|\s(?=[本每共])")
_SPACED_OUT = re.compile(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff](?:\s|$))")
_SURE_NAME = re.compile(r"[\u4e00-\u9fffA-Z\d /、]{1,9}(?<!问)[题題]|名[词詞]解[释釋]")
_POSSIBLE_NAME = re.compile(r"[\u4e00-\u9fff]{2,5}|[A-Za-z /-]{4,30}|判断.{0,12}|.{0,8}(?:问题|名词|术语|概念)")
_UNNUMBERED_HEADING = re.compile(
    r"""\W* (?: [\u4e00-\u9fff]{2,5}题 | 名词解释 | 单选 | 多选 | 判断 | 填空 | 简答 | 论述
              | (?i: multiple[ -]choice | true\W(?:or\W)?false | short[ -]answer | essay | fill[ ]in[ ]the[ ]blanks?)
                (?i:[ ]questions?)? )
    [】\]:：\s]* (?:[(（].{0,80}[)）])? [:：\s]*""",
    re.VERBOSE,
)
_LIST_OPENING = re.compile(r"(?:^|[:：】\s])([(（]?)一[、)）.．，]")


@dataclass
class Section:
    """`heading` is empty for whatever comes before the first one. It gathers all that is said about the section.

    `title` and `notes` are what students are shown of that.
    """

    heading: str = ""
    lines: list[Line] = field(default_factory=list)
    place: int = 0
    title: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return name_of(self.heading)

    @property
    def type(self) -> QuestionType | None:
        kind = type_of(self.heading) or (QuestionType.BLANK if "每空" in self.heading and "填" in self.name else None)
        # The heading may go on to ask for reasons or corrections.
        return type_named(self.heading) if kind is QuestionType.TRUE_FALSE else kind


def section_of(heading: str, instruction: str = "", offered: int | None = None) -> values.Section:
    """A long heading's notes join its instruction. `offered` is how many main questions the section has."""
    heading, instruction = plain(heading), plain(instruction)
    choose = number_to_answer(f"{heading} {instruction}", offered)
    if len(heading) > SHORT_HEADING_CHARS:
        name = re.match(r".{2,60}?(?=[(（:：。])|.{,60}", heading, re.DOTALL)
        end = name.end() if name else 0
        heading, instruction = heading[:end].strip(), f"{heading[end:].lstrip(':：。')}\n{instruction}".strip()
    return values.Section(heading=heading, instruction=instruction[:MAX_INSTRUCTION_CHARS], choose=choose)


def name_of(heading: str) -> str:
    """The heading's first words, without its number or notes."""
    rest = without_section_number(heading[:HEADING_CHARS]).lstrip("【[(（ ")
    return _SPACED_OUT.sub("", _NAME_END.split(rest)[0].strip())


def type_of(heading: str) -> QuestionType | None:
    name = name_of(heading)
    return type_named(name) if _SURE_NAME.fullmatch(name) or _POSSIBLE_NAME.fullmatch(name) else None


def is_plainly_heading(text: str) -> bool:
    if len(text) > HEADING_CHARS:
        return False
    if numbering := SECTION_NUMBER.match(text):
        return bool(numbering["part"] or _SURE_NAME.fullmatch(name_of(text)) or names_points(text))
    if number := sure_number_of(text):
        return bool(_UNNUMBERED_HEADING.fullmatch(number.rest) and type_of(number.rest) and names_points(text))
    return bool(_UNNUMBERED_HEADING.fullmatch(text) and type_of(text))


def split_sections(lines: Sequence[Line]) -> list[Section]:
    sections = [Section()]
    within_question = is_outlined = False
    next_point = ""
    for index, line in enumerate(lines):
        following = lines[index + 1].text if index + 1 < len(lines) else ""
        numeral = section_numeral(line.text)
        # An answer may list its points as 一、二、三 too.
        listed = within_question and numeral in (next_point, "一", "(一)") and not ANSWER.match(following)
        is_outlined = is_outlined or line.listing == OUTLINE
        if is_plainly_heading(line.text) or (
            numeral and not is_outlined and _may_be_heading(line.text, following, listed)
        ):
            number = sure_number_of(line.text)
            rest = replace(line, text="")
            heading = (number.rest if number else line.text).strip()
            sections.append(Section(heading, [] if rest.is_empty else [rest], line.place, title=heading))
            within_question, next_point = False, ""
            continue
        sections[-1].lines.append(line)
        if numeral:
            next_point = _after(numeral)
        elif opening := _LIST_OPENING.search(line.text):
            next_point = "(二)" if opening[1] else "二"
        within_question = within_question or bool(ANSWER.search(line.text) or sure_number_of(line.text))
    return sections


def _may_be_heading(text: str, following: str, listed: bool) -> bool:
    """It names a type, asks something, or has questions or an answer under it."""
    first = sure_number_of(following)
    if listed:
        starts_over = bool(first and first.value == 1 and asks(first.rest))
        return starts_over or bool(type_of(text) and first and points_in(text))
    if type_of(text):
        return True
    if not re.match(r"\s*(?:第.{1,2}题|\w{1,4}\s*[、.．])", text):
        return False
    rest = without_section_number(text)
    is_title = not rest.rstrip().endswith(("；", ";")) and not awaits_answer(rest)
    return bool(asks(rest) or ANSWER.match(following) or (is_title and (first or points_in(text))))


def _after(numeral: str) -> str:
    return numeral.translate(str.maketrans(HAN_DIGITS[:-1], HAN_DIGITS[1:]))
