"""Putting a reading's pieces together as sections, materials and questions."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.utils.translation import gettext as _

from grading_site.files.lines import plain
from grading_site.files.notices import excerpt
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.prose.cues import Span
from grading_site.files.papers.prose.cutting import MAX_PIECES
from grading_site.files.papers.prose.drafting import Question, draft_of, share_pooled_keys
from grading_site.files.papers.prose.labels import Part
from grading_site.files.papers.prose.materials import Material, material_html
from grading_site.files.papers.prose.numbers import Family
from grading_site.files.papers.prose.points import (
    POINTS,
    each_points,
    names_any_points,
    paper_total,
    share_out,
    take_points,
)
from grading_site.files.papers.prose.search import Step, is_part, text_of
from grading_site.files.papers.prose.sections import name_of, section_of, type_of
from grading_site.files.papers.prose.state import STARTS
from grading_site.files.papers.prose.sub_questions import divide
from grading_site.files.papers.stem_keys import take_key_from_stem
from grading_site.files.papers.wording import bare_words
from grading_site.files.values import Correction, Role

FRONT_PIECES = 30
TITLE_CHARS = 60

_NAMES_EXAM = re.compile("[试考测卷验练]|作业|题库|习题|(?i:exam|test|quiz)")
_NOT_A_TITLE = re.compile("[?？。]|考试时间|注意|须知|说明[:：]|启用前")
_WITH_ANSWERS = re.compile(r"[(（]?[含及附带]?(?:参考)?答案[)）]?$")
_ASKS_WHO = re.compile(r"(?:请?(?:输入|填写|选择))?(?:[您你]的)?(?:姓名|学号|班级|专业|学院)(?:是|为)?[\W_]*")


@dataclass
class _Section:
    """`rules` are what a key says of it. Its `parent` is the heading that it stands under, such as 二、 over （一）."""

    title: list[Step] = field(default_factory=list)
    notes: list[Step] = field(default_factory=list)
    rules: list[Step] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    parent: str = ""


def assemble(steps: Sequence[Step], rules: Mapping[Span, Correction]) -> tuple[DraftPaper, dict[Span, int]]:
    """The paper, and the position of each piece's question."""
    paper = DraftPaper()
    positions: dict[Span, int] = {}
    sections = _Sorter(steps, rules, paper).sections
    front = _read_front(steps, paper)
    count = 0
    for section in sections:
        questions = _draft_section(section, front, paper)
        for count, question in enumerate(questions, count + 1):  # noqa: B020
            is_ordered = any(
                (rule := rules.get(s.span)) and rule.starts and is_part(s.span) for s in question.steps[1:]
            )
            drafts = _smallest_questions(question, question.draft.label or str(count), is_ordered=is_ordered)
            for step, index in _by_part(question, drafts):
                positions.setdefault(step.span, len(paper.questions) + 1 + index)
                drafts[index].confidence = min(drafts[index].confidence, 1 / (1 + 2**-step.margin))
            for draft in drafts:
                paper.add(draft)
    for step in steps:
        for doubt in step.span.line.doubts if not step.span.index and step.span not in positions else ():
            paper.notices.add(doubt, line=step.span.line.place)
    return paper, positions


class _Sorter:
    """Gives each piece to its section, its material or its question."""

    def __init__(self, steps: Sequence[Step], rules: Mapping[Span, Correction], paper: DraftPaper) -> None:
        self.sections = [_Section()]
        self.paper, self.rules = paper, rules
        self.questions = {step.span: Question([step]) for step in steps if step.kind in STARTS}
        self.starts = list(self.questions)
        self.section_of: dict[Span | None, _Section] = {}
        self.material = Material()
        self.above: list[Step] = []
        """Instructions and fields that stand between questions, for the next one."""
        worded = [step for step in steps if step.kind != "furniture"]
        for before, step, following in zip([None, *worded], worded, [*worded[1:], None], strict=False):
            self._sort(step, before, following)
        self._change_material()

    def _sort(self, step: Step, before: Step | None, following: Step | None) -> None:
        section = self.sections[-1]
        if step.kind == "heading":
            self._change_material()
            self.above = []
            self.sections.append(_Section([step], parent=self._parent_of(step.span)))
        elif step.kind in STARTS:
            self._start(step)
        elif step.kind == "key_title":
            self._change_material()
        elif step.mode == "key_heading" or (step.in_key and step.kind == "title"):
            self.section_of.get(step.question, _Section()).rules.append(step)
        elif step.kind == "title":
            section.title.append(step)
        elif step.kind == "material":
            if self.material.is_used and not (before and before.mode == "gap" and "introduces" not in step.span.cues):
                self._change_material()
            self.material.steps.append(step)
        elif step.kind == "instruction":
            (section.notes if not section.questions else [] if step.mode == "key_title" else self.above).append(step)
        elif step.span.label is Part.TYPE and following and following.span.label is Part.STEM:
            self.above.append(step)
        elif question := self._question_of(step):
            question.steps.append(step)
        elif step.role is Role.ANSWER and step.span.body.strip():
            message = _("“%(text)s” in the key matches no question, and was left out.")
            self.paper.notices.add(message % {"text": excerpt(step.span.text)}, line=step.span.line.place)
        elif step.span.body.strip():
            self.paper.leave_out(step.span.text, step.span.line.place)

    def _start(self, step: Step) -> None:
        question, section = self.questions[step.span], self.sections[-1]
        if step.kind == "gap":
            self.material.steps.append(step)
        if self.material.serves(step.number):
            question.material, self.material.is_used = self.material, True
        question.above, self.above = self.above, []
        section.questions.append(question)
        self.section_of[step.span] = section

    def _question_of(self, step: Step) -> Question | None:
        """A key that was moved has its question. One that stands above its question is for the next of its number."""
        if (rule := self.rules.get(step.span)) and rule.key_of:
            at = bisect_right(self.starts, rule.key_of, key=lambda span: span.start)
            if question := self.questions[self.starts[at - 1]] if at else None:
                question.moved[step.span] = rule.key_of
            return question
        if step.question or not step.number:
            return self.questions[step.question] if step.question else None
        at = bisect_right(self.starts, step.span.start, key=lambda span: span.start)
        later = (self.questions[span] for span in self.starts[at : at + step.number.value])
        return next((question for question in later if question.label == step.number.label), None)

    def _change_material(self) -> None:
        steps = [] if self.material.is_used or len(self.sections) == 1 else self.material.steps
        if (text := text_of(steps)) and not steps[0].in_key:
            self.paper.leave_out(text, steps[0].span.line.place)
        self.material = Material()

    def _parent_of(self, span: Span) -> str:
        above = self.sections[-1]
        if not (above.title and span.numbers and span.numbers[0].family is Family.BRACKETED_HAN):
            return ""
        is_sibling = any(number.family is Family.BRACKETED_HAN for number in above.title[0].span.numbers)
        return above.parent if is_sibling else re.split("[(（:：]", plain(text_of(above.title)))[0]


def _read_front(steps: Sequence[Step], paper: DraftPaper) -> str:
    """Takes the title and the total from above the first heading. Returns what it says of each question's points."""
    end = next((at for at, step in enumerate(steps[:FRONT_PIECES]) if step.kind in ("heading", *STARTS)), FRONT_PIECES)
    texts = [plain(step.span.line.text) for step in steps[:end] if not step.span.index]
    titles = (text for text in texts if len(text) < TITLE_CHARS and _NAMES_EXAM.search(text))
    paper.title = _WITH_ANSWERS.sub("", next((text for text in titles if not _NOT_A_TITLE.search(text)), ""))
    totals = (paper_total(text) for text in texts if not POINTS.search(text) or "本题" not in text)
    paper.declared_total = next(filter(None, totals), None)
    return next((f"每题{each}分" for text in texts if (each := each_points(text))), "")


def _draft_section(section: _Section, front: str, paper: DraftPaper) -> list[Question]:
    title = plain(text_of(section.title))
    notes = plain(text_of(section.notes)) if title else ""
    kind = type_of(f"{title} {notes}" if name_of(title) else title) or type_of(title) or type_of(section.parent)
    questions = []
    for before, question in zip([None, *section.questions], section.questions, strict=False):
        draft = question.draft = draft_of(question, kind, before)
        if _ASKS_WHO.fullmatch(draft.prompt.partition("\n")[0]) and not draft.is_answered:
            paper.leave_out(draft.prompt.partition("\n")[0], question.steps[0].span.line.place)
        else:
            questions.append(question)
    drafts = [question.draft for question in questions]
    share_pooled_keys(questions)
    shown = section_of(f"{section.parent} {title.rstrip('、．.:： ')}".strip(), notes, len(drafts)) if title else None
    for question in questions:
        question.draft.section, question.draft.rules = shown, plain(text_of(section.rules))
        question.settle_options()
        take_points(question.draft)
        take_key_from_stem(question.draft)
    # Points are taken from the first of these that names any.
    said = next(filter(names_any_points, (f"{title} {notes}", text_of(section.rules))), front)
    share_out(said, name_of(title) or title, drafts, paper.notices)
    return questions


def _smallest_questions(question: Question, number: str, *, is_ordered: bool) -> list[Draft]:
    """The text above sub-questions is their material. If they already have one, it goes before each stem."""
    whole = question.draft
    lead, drafts = divide(whole, number, is_ordered=is_ordered) or ("", [whole])
    if question.material:
        for draft in drafts:
            draft.prompt = f"{lead}\n{draft.prompt}".strip()
            question.material.give_to(draft)
    elif len(drafts) > 1:
        material = material_html(lead, whole.source)
        for draft in drafts:
            draft.material = material
    return drafts


def _by_part(question: Question, drafts: list[Draft]) -> list[tuple[Step, int]]:
    """Each piece with the index of its sub-question, told by its words. This also sets where each one starts."""
    shared = question.material.steps if question.material and question.material.first is drafts[0] else []
    found = [(step, 0) for step in (*question.above, *shared) if step.kind != "gap"]
    drafts[0].start = question.steps[0].span.start
    for is_asked, steps in groupby(question.steps, lambda step: step.role in (Role.STEM, Role.OPTION)):
        index = 0
        for step in steps:
            words = bare_words(POINTS.sub("", step.span.after(step.span.numbers[-1] if step.span.numbers else None)))[
                :8
            ]
            if is_part(step.span) and len(drafts) > 1:
                at = min(step.span.numbers[-1].value, len(drafts)) - 1
                texts = drafts[at].prompt if is_asked else drafts[at].answer + drafts[at].explanation
                index = at if words in bare_words(texts) else index
                if is_asked and index == at and at and drafts[at].start is None:
                    drafts[at].start = step.span.start
            elif not is_asked and not step.in_key and found and step.span.label:
                index = found[-1][1] if question.has_own_answers else index
            found.append((step, index))
    # A part that starts within a piece has none of its own.
    for index, draft in enumerate(drafts):
        draft.start = draft.start or (question.steps[0].span.line.place, MAX_PIECES + index)
    return found
