"""A paper with a row for each question: ours, 学习通's, or a sheet for each type."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from string import ascii_lowercase

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.headings import HEADER_WITHIN_ROWS, Header, count_known, find_header, heading_key
from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_QUESTIONS
from grading_site.files.lines import Line
from grading_site.files.notices import excerpt
from grading_site.files.papers.drafts import CHOICES, Draft, DraftPaper
from grading_site.files.papers.exported import INSTRUCTIONS_PREFIX, NO_QUESTIONS, PAPER_SHEET, Cells, ExportedRows
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.points import paper_total, take_points
from grading_site.files.papers.prose.sections import is_plainly_heading, type_of
from grading_site.files.papers.stem_keys import take_key_from_stem
from grading_site.files.papers.table_structure import Entry, arrange, label_of
from grading_site.files.papers.wording import type_named
from grading_site.files.rows import Grid, Row
from grading_site.files.rubric_edits import OR
from grading_site.files.tags import split_objectives, split_topics
from grading_site.files.text import half_width
from grading_site.files.values import BadFile, Picture, Section
from grading_site.files.writing import MAX_CELL_CHARS
from grading_site.refusals import Refusal
from grading_site.richtext import from_text, to_text
from termsim_engine.scoring.rubric import Html, QuestionType

_ROLES = (
    *("label", "serial", "type", "prompt", "part_type", "part_prompt"),
    *("options", "reference", "explanation", "max_score", "points_per_blank"),
    *("section", "instruction", "choose", "material", "objectives", "topics"),
)
_FIRST_EXPORT_HEADER = re.compile(r"题号 题型 题干 参考答案 分值(?: 选项[A-Z]){4,}(?: 空\d+)* 解析")
_OPTION_HEADING = re.compile(
    r"(?:备?选项|答案|备选答案|option|choice)?[a-z](?:选?项)?|(?:选项|option|choice)[\d一二三四五六]+"
)
_BLANK_HEADING = re.compile(r"(?:填?空|blank)\d+(?:答案)?|第\w空(?:答案)?")
_FURTHER_ANSWER = re.compile(r"(?:参考|标准)?答案\d+|(?:采分|得分|要)点\d+")
_TOTAL = re.compile("合计|总分|总计|满分|(?i:total)")
_SHARES_A_STEM = re.compile("阅读|完[形型]|资料|共用")
_INSTRUCTION = re.compile(r"\n|说明[:：]|须知|注意|请勿|请按|必填|导入")
_PICTURE_IN_CELL = re.compile(r"=?(?:_xlfn\.)?DISPIMG\([^()]{0,80}\)")


def header_of(rows: Sequence[Sequence[str]]) -> Header | None:
    first = next((index for index, row in enumerate(rows[:HEADER_WITHIN_ROWS]) if _is_header(row)), len(rows))
    header = find_header(rows[: first + 2], "prompt")
    return header if header and count_known(header.cells) > 1 else None


def read(grids: list[Grid], paper: DraftPaper, attached: dict[tuple[str, int], Line]) -> DraftPaper:
    """`attached` holds the pictures and doubts of rows, by sheet name and row number."""
    pictures = {picture.digest: picture for line in attached.values() for picture in line.pictures}
    for grid in grids:
        if header := header_of(grid.rows):
            try:
                _Sheet(grid, header, paper, attached, pictures).read()
            except Refusal as refusal:
                raise BadFile(str(refusal)) from refusal
        else:
            paper.notices.skipped_sheet(grid.name)
    if any(line.pictures for line in attached.values()):
        paper.notices.add(_("A picture stands beside no question, and was left out."))
    return paper


class _Sheet:
    def __init__(
        self,
        grid: Grid,
        header: Header,
        paper: DraftPaper,
        attached: dict[tuple[str, int], Line],
        pictures: dict[str, Picture],
    ) -> None:
        self.grid, self.header, self.paper, self.attached, self.pictures = grid, header, paper, attached, pictures
        self._use(header)
        rows = islice(grid.below(header, _is_header), 2 * MAX_QUESTIONS)
        self.exported = ExportedRows(_filled(row, self.hidden_columns) for row in rows)
        # The first release's exports have a title and no 材料 column, and their dollar signs are only dollar signs.
        is_first_layout = _FIRST_EXPORT_HEADER.fullmatch(" ".join(header.cells).strip())
        self.is_literal = bool(is_first_layout and grid.name == PAPER_SHEET and header.top == 1)
        self.entries: list[Entry] = []
        self.next = Entry()
        self.shared_stem = ""

    def read(self) -> None:
        self._read_above()
        start = len(self.paper.questions)
        for row in self.grid.below(self.header, _is_header):
            if _is_header(row.cells):
                self._use(Header(row.number - 1, row.number - 1, row.cells))
            else:
                self._read_row(row)
        self.paper.questions[start:] = arrange(self.entries, self.paper.notices)

    def _use(self, header: Header) -> None:
        self.columns = {role: header.column(role) for role in _ROLES}
        self.option_columns = _in_order(header, _OPTION_HEADING)
        self.blank_columns = _in_order(header, _BLANK_HEADING)
        self.answer_columns = _matching(header, _FURTHER_ANSWER)
        self.hidden_columns = header.columns("exported")

    def _read_above(self) -> None:
        for text in (cell.strip() for row in self.grid.rows[: self.header.top] for cell in row if cell.strip()):
            is_export = self.is_literal or self.hidden_columns
            if text.startswith(INSTRUCTIONS_PREFIX) and self.paper.title:
                self.paper.instructions = text.removeprefix(INSTRUCTIONS_PREFIX)
            elif is_plainly_heading(text) and not is_export:
                self.next.heading = text
            elif is_export or not _INSTRUCTION.search(text):
                self.paper.title = self.paper.title or text
                self.paper.declared_total = self.paper.declared_total or paper_total(text)

    def _read_row(self, row: Row) -> None:
        self._check_size(row)
        cell = {role: row[column].strip() for role, column in self.columns.items()}
        filled = [text.strip() for at, text in enumerate(row.cells) if text.strip() and at not in self.hidden_columns]
        is_question = cell["prompt"] or cell["part_prompt"] or (cell["type"] and _filled(row, self.hidden_columns))
        if not filled:
            return
        self._note_shared_cells(row, cell)
        if cell["section"] and cell["prompt"] == NO_QUESTIONS:
            self._add_empty_section()
        elif len(filled) == 1 and is_plainly_heading(filled[0]) and not cell["material"]:
            self.next.heading, self.shared_stem = filled[0], ""
        elif _TOTAL.fullmatch(filled[0].replace(" ", "").rstrip(":：")) and not cell["reference"]:
            self.paper.declared_total = read_amount(cell["max_score"])
        elif self._is_shared_stem(cell):
            self.shared_stem = cell["prompt"]
            self.next.pictures += self._take_attached(row, Draft()).pictures
        elif self._continues(cell):
            _add_to(self._take_attached(row, self.entries[-1].draft), cell, _points(row, cell["max_score"]))
            self.next = Entry(heading=self.next.heading)
        elif is_question:
            self._add(row, cell)
        elif cell["reference"] or (cell["max_score"] and not cell["material"]):
            raise row.refuse(_("The question's text (题干) is missing."))
        elif cell["material"]:
            self.next.stands_above = True
            self.next.pictures += self._take_attached(row, Draft()).pictures
        elif not (cell["section"] or cell["instruction"]):
            self.paper.leave_out(" ".join(filled))

    def _add_empty_section(self) -> None:
        entry, self.next = self.next, Entry()
        section = Section(heading=entry.heading, instruction=entry.instruction, choose=entry.choose)
        self.paper.empty_sections.append((len(self.paper.questions), section))
        self.paper.notices.add(_("The section “%(heading)s” has no questions.") % {"heading": excerpt(entry.heading)})

    def _check_size(self, row: Row) -> None:
        is_exported = bool(_filled(row, self.hidden_columns))
        for column, text in enumerate(row.cells):
            limit = MAX_CELL_CHARS if is_exported or column == self.columns["material"] else MAX_ANSWER_CHARS
            if len(text) > limit:
                raise row.refuse(_("A cell can have at most %(limit)d characters.") % {"limit": limit})

    def _note_shared_cells(self, row: Row, cell: dict[str, str]) -> None:
        """They are for the question in this row, or else for the next one."""
        entry = self.next
        if cell["section"] and not cell["section"].isdecimal():
            entry.heading = cell["section"]
        entry.instruction = cell["instruction"] or entry.instruction
        entry.material = cell["material"] or entry.material
        if cell["choose"].strip("-—/无"):
            number = re.fullmatch(r"(?:任?选)?\s*([1-9]\d{0,2})(?:\.0+)?\s*题?", half_width(cell["choose"]))
            if number is None:
                raise row.refuse(_("“%(text)s” is not a number of questions.") % {"text": excerpt(cell["choose"])})
            if not entry.heading:
                raise row.refuse(_("A number of questions to answer needs a section. Name it under 大题."))
            entry.choose = int(number[1])

    def _is_shared_stem(self, cell: dict[str, str]) -> bool:
        has_parts = self.columns["part_prompt"] is not None and bool(_SHARES_A_STEM.search(cell["type"]))
        return has_parts and not cell["part_prompt"] and not cell["reference"]

    def _label(self, cell: dict[str, str]) -> str:
        main = half_width(cell["section"]) if cell["section"].isdecimal() else ""
        return label_of(cell["label"] or cell["serial"], main, self.entries[-1].draft.label if self.entries else "")

    def _continues(self, cell: dict[str, str]) -> bool:
        """A question may be merged down several rows, each with a scoring point or an option."""
        if not self.entries or self.entries[-1].heading != self.next.heading:
            return False
        draft, label = self.entries[-1].draft, self._label(cell)
        is_merged = bool(label) and (label, cell["prompt"]) == (draft.label, draft.prompt)
        return is_merged and not cell["part_prompt"] and not self.option_columns

    def _take_attached(self, row: Row, draft: Draft) -> Draft:
        line = self.attached.pop((self.grid.name, row.number), Line(""))
        draft.pictures += line.pictures
        draft.doubts += line.doubts
        return draft

    def _add(self, row: Row, cell: dict[str, str]) -> None:
        entry = self.next
        if cell["part_prompt"]:
            self.shared_stem = entry.material = entry.material or cell["prompt"] or self.shared_stem
            cell["prompt"] = cell["part_prompt"]
        elif self.columns["part_prompt"] is not None:
            entry.material = entry.material or "无"
        entry.draft = draft = self._take_attached(row, self._draft(row, cell))
        hidden = _filled(row, self.hidden_columns)
        cells = Cells(draft.prompt, draft.answer, tuple(draft.options), tuple(draft.blanks))
        if exported := self.exported.find(hidden, cells):
            draft.label = cell["label"] if cell["label"] == exported.label else draft.label
            entry.heading = entry.heading if exported.section or cell["section"] else ""
            entry.exported = exported.place_pictures(draft, self.pictures)
            entry.exported.merge_into(draft)
        elif self.is_literal:
            draft.html = _literal(row[self.columns["prompt"]], draft)
        else:
            if self.exported.is_damaged(hidden):
                draft.doubts.append(_("Its hidden cells are damaged, so only its visible cells were read."))
            _even_out(draft)
            _spell_out_formulas(draft)
        self.paper.add(draft)
        self.entries.append(entry)
        self.next = Entry(heading=entry.heading)

    def _draft(self, row: Row, cell: dict[str, str]) -> Draft:
        named = cell["part_type"] or cell["type"]
        draft = Draft(
            prompt=cell["prompt"],
            label=self._label(cell),
            type=type_named(named) if named else type_of(self.next.heading) or type_named(self.grid.name),
            options=_filled(row, self.option_columns) or _listed(cell["options"]),
            answer="\n".join(filter(None, [cell["reference"], *_filled(row, self.answer_columns)])),
            blanks=_filled(row, self.blank_columns),
            explanation=cell["explanation"],
            objectives=split_objectives(cell["objectives"]),
            topics=split_topics(cell["topics"]),
            points=_points(row, cell["max_score"]),
            points_per_blank=_points(row, cell["points_per_blank"]),
        )
        if named and not draft.type:
            message = _("The type “%(type)s” is not known, so it was told from the question.")
            draft.doubts.append(message % {"type": excerpt(named)})
        return draft


def _is_header(row: Sequence[str]) -> bool:
    """Each type of question may have a header of its own, further down the same sheet."""
    header = Header(0, 0, row)
    headings = count_known(row) + len(_matching(header, _OPTION_HEADING) + _matching(header, _BLANK_HEADING))
    is_all_headings = headings >= sum(1 for cell in row if cell.strip()) - 1
    return is_all_headings and count_known(row) > 1 and bool(header.columns("prompt"))


def _spell_out_formulas(draft: Draft) -> None:
    """In a blank's key, since students type their answers as plain text."""
    draft.blanks = [to_text(from_text(blank, math=True)) for blank in draft.blanks]
    if draft.type is QuestionType.BLANK:
        draft.answer = to_text(from_text(draft.answer, math=True))


def _literal(prompt: str, draft: Draft) -> Html:
    answers = draft.answer.split(OR) if draft.type is QuestionType.OPEN else []
    return Html(
        prompt=from_text(prompt),
        options=tuple(map(from_text, draft.options)),
        standard_answers=tuple(map(from_text, answers)),
    )


def _even_out(draft: Draft) -> None:
    """Platforms and teachers put some things in another's column."""
    if draft.options in (["/"], ["-"], ["—"], ["无"]):
        draft.options = []
    if draft.type is QuestionType.BLANK and draft.options and not draft.blanks:
        # 学习通 keeps each blank's answers in an option's column, with semicolons between them.
        draft.blanks, draft.options = [option.replace(";", "|") for option in draft.options], []
    if draft.type is QuestionType.OPEN and len(draft.options) == 1 and draft.answer in ("", "A"):
        draft.answer = draft.options.pop()
    if not draft.options and draft.type in (*CHOICES, None):
        draft.prompt, draft.options = split_options(draft.prompt)
    lettered = [
        re.match(rf"{chr(ord('A') + index)}[.．、:：)）]\s*(?=.)", text) for index, text in enumerate(draft.options)
    ]
    if len(lettered) > 1 and all(lettered):
        draft.options = [match.string[match.end() :] for match in lettered if match]
    if _PICTURE_IN_CELL.search(draft.prompt):
        draft.prompt = _PICTURE_IN_CELL.sub("", draft.prompt)
        draft.doubts.append(_("It has a picture that could not be read."))
    if draft.points is None and draft.points_per_blank is None:
        take_points(draft)
    take_key_from_stem(draft)


def _add_to(draft: Draft, cell: dict[str, str], points: Decimal | None) -> None:
    if cell["options"]:
        draft.options.append(cell["options"])
        _even_out(draft)
    if cell["reference"] not in draft.answer.split("\n"):
        draft.answer = f"{draft.answer}\n{cell['reference']}".strip()
        if points:
            draft.points = (draft.points or 0) + points
            draft.doubts.append(_("It takes up several rows, whose points were added up."))


def _matching(header: Header, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if pattern.fullmatch(heading_key(cell))]


def _in_order(header: Header, pattern: re.Pattern[str]) -> list[int]:
    """The matching columns by the letter or number in their headings, wherever they stand."""

    def rank(column: int) -> int:
        sign = re.sub("option|choice|blank|[^a-z0-9一二三四五六七八九十]", "", heading_key(header.cells[column]))
        return (
            int(sign[:4])
            if sign.isdecimal()
            else max(ascii_lowercase.find(sign), "一二三四五六七八九十".find(sign)) + 1
        )

    return sorted(_matching(header, pattern), key=rank)


def _filled(row: Row, columns: list[int]) -> list[str]:
    """Up to the last cell that holds something, so that a gap does not shift the letters."""
    cells = [row[column].strip() for column in columns]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _listed(text: str) -> list[str]:
    """Options in one cell."""
    if not text:
        return []
    lettered = [option.rstrip("|;；┋#$ ") for option in split_options(text)[1]]
    return lettered or [part.strip() for part in re.split(r"[\n|;；┋]|#{2,3}", text) if part.strip()]


def _points(row: Row, text: str) -> Decimal | None:
    points = read_amount(text)
    if text and points is None:
        raise row.refuse(_("“%(text)s” is not a number of points.") % {"text": excerpt(text)})
    return points
