"""A paper written as a document: headings, numbered questions, and answers wherever they stand.

The lines are tidied, keys that stand apart are split off, and the rest is cut into sections, questions and their
parts. Labelled answers are trusted first, then a key, and only then what the layout suggests. Last, a question is
divided into its sub-questions.
"""

import re
from dataclasses import dataclass

from grading_site.files.lines import OUTLINE, Line, plain
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.prose.blocks import Block, has_answer_or_options, split_questions
from grading_site.files.papers.prose.front import read_front
from grading_site.files.papers.prose.key_entries import split_off_grids
from grading_site.files.papers.prose.key_finding import split_off_keys
from grading_site.files.papers.prose.key_matching import apply_key
from grading_site.files.papers.prose.labels import ANSWER, asks, awaits_answer
from grading_site.files.papers.prose.numbers import section_numeral, without_section_number
from grading_site.files.papers.prose.parts import read_question
from grading_site.files.papers.prose.passages import (
    PASSAGE_CHARS,
    Passage,
    introduces_passage,
    material_html,
    split_off_passage,
)
from grading_site.files.papers.prose.points import POINTS, names_points, number_to_answer, share_out, take_points
from grading_site.files.papers.prose.sections import Section, section_of, split_sections
from grading_site.files.papers.prose.sub_questions import divide
from grading_site.files.papers.prose.tidying import tidy_lines
from grading_site.files.papers.prose.unlabelled import take_unlabelled_answer
from grading_site.files.papers.stem_keys import take_key_from_stem
from termsim_engine.scoring.rubric import QuestionType

_HEADING_NOTE = re.compile(
    r"每小?[题空]|本大?题共|答题[卡纸]|选项中|括号|^\W*(?:注意(?:事项)?|说明|(?i:directions?))[:：]"
)
_INSTRUCTS = re.compile(r"[(（]?(?:[请先]|要求|判断|(?:解释|翻译|计算|回答|简答|完成)?下列).{0,60}")
_ASKS_WHO = re.compile(r"(?:请?(?:输入|填写|选择))?(?:[您你]的)?(?:姓名|学号|班级|专业|学院)(?:是|为)?[\W_]*")


@dataclass
class _Question:
    draft: Draft
    first_line: Line
    passage: Passage


def read(lines: list[Line]) -> DraftPaper:
    paper = DraftPaper()
    body, keys = split_off_keys(tidy_lines(lines))
    sections = split_sections(body)
    sections[0].lines = read_front(sections[0].lines, paper)
    asked = [(section, _read_section(section, paper, is_alone=len(sections) == 1)) for section in sections]
    for key in keys:
        answered = [
            (section, [q.draft for q in questions if q.first_line.place in key.places]) for section, questions in asked
        ]
        apply_key(key.lines, [(section, drafts) for section, drafts in answered if drafts], paper.notices)
    for section, questions in asked:
        for question in questions:
            _settle(question, has_key=any(question.first_line.place in key.places for key in keys))
        share_out(section.heading, section.name, [question.draft for question in questions], paper.notices)
    # The main questions make way for their sub-questions.
    paper.questions, count = [], 0
    for section, questions in asked:
        shown = section_of(section.title, "\n".join(section.notes), len(questions)) if section.title else None
        for question in questions:
            question.draft.section, count = shown, count + 1
            for draft in _smallest_questions(question, question.draft.label or str(count)):
                paper.add(draft)
    return paper


def _settle(question: _Question, *, has_key: bool) -> None:
    draft = question.draft
    if not has_key:
        take_unlabelled_answer(draft, is_heading=question.first_line.listing == OUTLINE)
    take_points(draft)
    take_key_from_stem(draft)


def _smallest_questions(question: _Question, number: str) -> list[Draft]:
    """The text above sub-questions is their material. If they already have one, it goes before each stem."""
    whole = question.draft
    lead, drafts = divide(whole, number) or ("", [whole])
    if question.passage.serves(whole.label):
        for draft in drafts:
            draft.prompt = f"{lead}\n{draft.prompt}".strip()
            question.passage.give_to(draft)
    elif len(drafts) > 1:
        material = material_html(lead, whole.source)
        for draft in drafts:
            draft.material = material
    return drafts


def _read_section(section: Section, paper: DraftPaper, *, is_alone: bool) -> list[_Question]:
    kind = section.type
    section.lines, grids = split_off_grids(section.lines)
    before, blocks = split_questions(section)
    if not section.heading:
        before, blocks = _below_front(section, before, blocks, paper, is_alone=is_alone)
    elif _is_one_question(section, blocks):
        before, blocks = _as_one_question(section)
    passage = Passage(_take_notes(section, before))
    if passage.lines and not blocks:
        paper.leave_out(" ".join(line.text for line in passage.lines))
    questions = []
    for block in blocks:
        owns_all = block is blocks[-1] or block.lines[0].listing == OUTLINE
        own, material = (block.lines, []) if owns_all else split_off_passage(block.lines)
        draft = read_question(block.label, own, kind)
        if _ASKS_WHO.fullmatch(draft.prompt.partition("\n")[0]) and not draft.is_answered:
            paper.leave_out(draft.prompt.partition("\n")[0])
        else:
            paper.add(draft)
            questions.append(_Question(draft, own[0], passage))
        passage = Passage(material) if material else passage
    if questions:
        apply_key(grids, [(section, [question.draft for question in questions])], paper.notices)
    return questions


def _below_front(
    section: Section, before: list[Line], blocks: list[Block], paper: DraftPaper, *, is_alone: bool
) -> tuple[list[Line], list[Block]]:
    """Above the first heading, only what is plainly material or a question counts as one."""
    if is_alone:
        section.heading = next((line.text for line in before if names_points(line.text)), "")
    while blocks and not is_alone and not _is_plainly_question(blocks[0]):
        paper.leave_out(blocks.pop(0).lines[0].text)
    starts = (
        index
        for index, line in enumerate(before)
        if introduces_passage(line.text) or (len(line.text) >= PASSAGE_CHARS and not _HEADING_NOTE.search(line.text))
    )
    return before[next(starts, len(before)) :] if blocks else [], blocks


def _is_plainly_question(block: Block) -> bool:
    texts = [line.text for line in block.lines]
    return has_answer_or_options(texts) or any(map(awaits_answer, texts))


def _take_notes(section: Section, before: list[Line]) -> list[Line]:
    """Lines that go on from the heading are added to it. The others are returned, if they show anything."""
    others = []
    for line in before:
        text = plain(line.text)
        is_note = _HEADING_NOTE.search(text) or POINTS.fullmatch(text) or number_to_answer(text)
        instructs = section.title and len(before) == 1 and _INSTRUCTS.fullmatch(text) and not introduces_passage(text)
        if not line.pictures and (is_note or instructs):
            section.heading += f" {line.text}"
            section.notes.append(text)
        elif line.text.strip() or line.pictures:
            others.append(line)
    return others


def _is_one_question(section: Section, blocks: list[Block]) -> bool:
    """It has no numbered question, and at most one stem, or else only the parts of one."""
    if any(block.label for block in blocks):
        return False
    return len(blocks) < 2 or (section.type is QuestionType.OPEN and blocks[0].lines[0].text.lstrip()[:1] in "(（")


def _as_one_question(section: Section) -> tuple[list[Line], list[Block]]:
    """The heading may be the stem, or hold it after a colon."""
    stem = without_section_number(section.heading)
    if section.type or section.name.endswith("题"):
        stem = POINTS.sub("", re.sub(r"[(（][^()（）]*[)）]", "", stem).partition("：")[2])
        stem = "" if _HEADING_NOTE.search(stem) else stem
    elif not asks(stem) and not any(ANSWER.search(line.text) or asks(line.text) for line in section.lines):
        return section.lines, []
    lines = [line for line in section.lines if not re.match(r"\W*注意[:：]", line.text)]
    if stem.strip():
        lines = [Line(stem, place=section.place), *lines]
        # What is now the stem may go on into the answer.
        is_named = section.type or section.name.endswith("题")
        section.title = section.title.partition("：")[0] if is_named else section_numeral(section.title)
    return ([], [Block("", lines)]) if lines else (section.lines, [])
