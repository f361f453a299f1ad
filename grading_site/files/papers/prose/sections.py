"""What a heading says of its section."""

import re

from grading_site.files.limits import MAX_INSTRUCTION_CHARS
from grading_site.files.lines import plain
from grading_site.files.papers.prose.numbers import Family, heading_number_of, sure_number_of
from grading_site.files.papers.prose.points import HEADING_CHARS, names_points, number_to_answer, stated_count
from grading_site.files.papers.wording import type_named
from grading_site.files.values import Section
from termsim_engine.scoring.rubric import QuestionType

SHORT_HEADING_CHARS = 40

_NAME_END = re.compile(r"[(（:：。，,.】\]]|(?<=题)(?=[A-Za-z])|(?<![A-Z])\d|\s(?=[本每共])")
_SPACED_OUT = re.compile(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff](?:\s|$))")
_SURE_NAME = re.compile(r"[\u4e00-\u9fffA-Z\d /、]{1,9}(?<!问)[题題]|.{0,4}名[词詞]解[释釋]")
_POSSIBLE_NAME = re.compile(r"[\u4e00-\u9fff]{2,6}|[A-Za-z /-]{4,30}|判断.{0,12}|.{0,8}(?:问题|名词|术语|概念)")
_UNNUMBERED_HEADING = re.compile(
    r"""\W* (?: [\u4e00-\u9fffA-Z\d/]{2,7}(?<![问下小各])题 | .{0,4}名词解释 | [单多]项?选择?
              | 判断 | 填空 | 简答 | 论述
              | (?i: multiple[ -]choice | true\W(?:or\W)?false | short[ -]answer | essay | fill[ ]in[ ]the[ ]blanks?)
                (?i:[ ]questions?)? )
    [】\]:：\s]* (?:[(（].{0,120}[)）] | (?<=[:：\s】])[本每共].{0,120})? [:：\s]*""",
    re.VERBOSE,
)


def section_of(heading: str, instruction: str = "", offered: int | None = None) -> Section:
    """A long heading's notes join its instruction. `offered` is how many main questions the section has."""
    heading, instruction = plain(heading), plain(instruction)
    choose = number_to_answer(f"{heading} {instruction}", offered)
    if len(heading) > SHORT_HEADING_CHARS:
        name = re.match(r".{2,60}?(?=[(（:：。])|.{,60}", heading, re.DOTALL)
        end = name.end() if name else 0
        heading, instruction = heading[:end].strip(), f"{heading[end:].lstrip(':：。')}\n{instruction}".strip()
    return Section(heading=heading, instruction=instruction[:MAX_INSTRUCTION_CHARS], choose=choose)


def name_of(heading: str) -> str:
    """The heading's first words, without its number or notes."""
    number = heading_number_of(heading) or sure_number_of(heading)
    rest = heading[number.end if number else 0 : HEADING_CHARS].lstrip("【[(（ ")
    return _SPACED_OUT.sub("", _NAME_END.split(rest)[0].strip())


def type_of(heading: str) -> QuestionType | None:
    name = name_of(heading)
    kind = type_named(name) if _SURE_NAME.fullmatch(name) or _POSSIBLE_NAME.fullmatch(name) else None
    if kind is QuestionType.TRUE_FALSE:
        # The heading may go on to ask for reasons or corrections.
        return type_named(heading)
    return kind or (QuestionType.BLANK if "每空" in heading and "填" in name else None)


def is_plainly_heading(text: str) -> bool:
    if len(text) > HEADING_CHARS:
        return False
    if number := heading_number_of(text):
        return (
            number.family >= Family.DIVISION
            or bool(_SURE_NAME.fullmatch(name_of(text)))
            or names_points(text)
            or bool(stated_count(text))
        )
    if number := sure_number_of(text):
        return bool(_UNNUMBERED_HEADING.fullmatch(text, number.end) and type_of(text) and names_points(text))
    return bool(_UNNUMBERED_HEADING.fullmatch(text) and type_of(text))
