"""What stands above the first question: the title, the total and the instructions."""

import re

from grading_site.files.lines import Line, plain
from grading_site.files.papers.drafts import DraftPaper
from grading_site.files.papers.prose.blocks import has_answer_or_options
from grading_site.files.papers.prose.labels import awaits_answer
from grading_site.files.papers.prose.numbers import number_of
from grading_site.files.papers.prose.points import POINTS, paper_total

FRONT_LINES = 20
TITLE_CHARS = 60

_NAMES_EXAM = re.compile("[试考测卷验练]|作业|题库|习题|(?i:exam|test|quiz)")
_NOT_A_TITLE = re.compile("[?？。]|考试时间|注意|须知|说明[:：]|启用前")
_WITH_ANSWERS = re.compile(r"[(（]?[含及附带]?(?:参考)?答案[)）]?$")
_INSTRUCTIONS = re.compile(r"\W*(?:注意事项|(?:考生|答题|考试)(?:须知|注意|说明|要求)|说明|注意|(?i:instructions))")


def read_front(lines: list[Line], paper: DraftPaper) -> list[Line]:
    """Takes the title and the total from the lines above the first heading. Returns them without instructions."""
    kept = _without_instructions(lines)
    above = next((index for index, line in enumerate(kept) if number_of(line.text)), None)
    texts = [plain(line.text) for line in kept[:above][:FRONT_LINES]]
    title = next((text for text in texts if _is_title(text)), "")
    paper.title = _WITH_ANSWERS.sub("", title)
    instructions = [line.text for line in lines[:FRONT_LINES] if line not in kept[:FRONT_LINES]]
    totals = (paper_total(text) for text in texts + instructions if not POINTS.search(text) or "本题" not in text)
    paper.declared_total = next(filter(None, totals), None)
    return kept


def _is_title(text: str) -> bool:
    return len(text) < TITLE_CHARS and bool(_NAMES_EXAM.search(text)) and not _NOT_A_TITLE.search(text)


def _without_instructions(lines: list[Line]) -> list[Line]:
    """Without the list under 注意事项, whose numbers are not questions'."""
    start = next((index for index, line in enumerate(lines[:FRONT_LINES]) if _INSTRUCTIONS.match(line.text)), None)
    if start is None or any(has_answer_or_options([line.text]) or number_of(line.text) for line in lines[:start]):
        return lines
    announcement = lines[start].text.strip()
    expected = 2 if re.search(r"[:：\s]1[.．、]", announcement) else 1
    end = start + 1
    opens_list = expected > 1 or not re.search(r"[:：].{2}", announcement)
    while opens_list and _is_instruction(lines[end : end + 2], expected):
        end, expected = end + 1, expected + 1
    return lines[: start + 1] + lines[end:]


def _is_instruction(lines: list[Line], expected: int) -> bool:
    number = number_of(lines[0].text) if lines else None
    if not number or number.value != expected or awaits_answer(number.rest):
        return False
    return not has_answer_or_options([line.text for line in lines])
