"""A paper with a row for each question: ours, 学习通's, or a sheet for each type."""

import re
from collections.abc import Sequence
from decimal import Decimal
from string import ascii_lowercase

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.headings import Header, count_known, find_header, heading_key
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.lines import Line
from grading_site.files.notices import excerpt
from grading_site.files.papers.drafts import CHOICES, Draft, DraftPaper
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.points import paper_total, share_out, take_points
from grading_site.files.papers.prose.sections import is_plainly_heading, name_of, type_of
from grading_site.files.papers.stem_keys import take_key_from_stem
from grading_site.files.papers.wording import type_named
from grading_site.files.rows import Grid, Row
from grading_site.files.text import half_width
from termsim_engine.scoring.rubric import QuestionType

_ROLES = (
    *("label", "serial", "type", "prompt", "part_type", "part_prompt"),
    *("options", "reference", "explanation", "max_score", "points_per_blank"),
)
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
    header = find_header(rows, "prompt")
    return header if header and count_known(header.cells) > 1 else None


def read(grids: list[Grid], paper: DraftPaper, attached: dict[tuple[str, int], Line]) -> DraftPaper:
    """`attached` holds the pictures and doubts of rows, by sheet name and row number."""
    for grid in grids:
        if header := header_of(grid.rows):
            _Sheet(grid, header, paper).read(attached)
        else:
            paper.notices.skipped_sheet(grid.name)
    if any(line.pictures for line in attached.values()):
        paper.notices.add(_("A picture stands beside no question, and was left out."))
    return paper


class _Sheet:
    def __init__(self, grid: Grid, header: Header, paper: DraftPaper) -> None:
        self.grid, self.header, self.paper = grid, header, paper
        self.columns = {role: header.column(role) for role in _ROLES}
        self.option_columns = _in_order(header, _OPTION_HEADING)
        self.blank_columns = _in_order(header, _BLANK_HEADING)
        self.answer_columns = _matching(header, _FURTHER_ANSWER)
        self.sections: list[tuple[str, list[Draft]]] = [("", [])]
        self.shared_stem = ""

    def read(self, attached: dict[tuple[str, int], Line]) -> None:
        self._read_above()
        for row in self.grid.below(self.header):
            if any(len(cell) > MAX_ANSWER_CHARS for cell in row.cells):
                raise row.refuse(_("A cell can have at most %(limit)d characters.") % {"limit": MAX_ANSWER_CHARS})
            if draft := self._question_in(row):
                extras = attached.pop((self.grid.name, row.number), Line(""))
                draft.pictures += extras.pictures
                draft.doubts += extras.doubts
        for heading, drafts in self.sections:
            if heading:
                share_out(heading, name_of(heading), drafts, self.paper.notices)

    def _read_above(self) -> None:
        for text in (cell.strip() for row in self.grid.rows[: self.header.top] for cell in row if cell.strip()):
            if is_plainly_heading(text):
                self.sections = [(text, [])]
            elif not _INSTRUCTION.search(text):
                self.paper.title = self.paper.title or text
                self.paper.declared_total = self.paper.declared_total or paper_total(text)

    def _question_in(self, row: Row) -> Draft | None:
        """The question that the row gives or adds to."""
        cell = {role: row[column].strip() for role, column in self.columns.items()}
        filled = [text.strip() for text in row.cells if text.strip()]
        heading, drafts = self.sections[-1]
        if len(filled) == 1 and is_plainly_heading(filled[0]):
            self.sections.append((filled[0], []))
        elif _TOTAL.fullmatch(filled[0].replace(" ", "").rstrip(":：")) and not cell["reference"]:
            self.paper.declared_total = read_amount(cell["max_score"])
        elif self._is_shared_stem(cell):
            self.shared_stem = cell["prompt"]
        elif drafts and self._continues(drafts[-1], cell):
            _add_to(drafts[-1], cell, _points(row, cell["max_score"]))
            return drafts[-1]
        elif cell["prompt"] or cell["part_prompt"]:
            drafts.append(self._draft(row, cell, type_of(heading) or type_named(self.grid.name)))
            self.paper.add(drafts[-1])
            return drafts[-1]
        elif cell["reference"] or cell["max_score"]:
            raise row.refuse(_("The question's text (题干) is missing."))
        else:
            self.paper.leave_out(" ".join(filled))
        return None

    def _is_shared_stem(self, cell: dict[str, str]) -> bool:
        has_parts = self.columns["part_prompt"] is not None and bool(_SHARES_A_STEM.search(cell["type"]))
        return has_parts and not cell["part_prompt"] and not cell["reference"]

    def _continues(self, draft: Draft, cell: dict[str, str]) -> bool:
        """A question may be merged down several rows, each with a scoring point or an option."""
        label = cell["label"] or cell["serial"]
        is_merged = bool(label) and (half_width(label), cell["prompt"]) == (draft.label, draft.prompt)
        return is_merged and not cell["part_prompt"] and not self.option_columns

    def _draft(self, row: Row, cell: dict[str, str], usual_type: QuestionType | None) -> Draft:
        if cell["part_prompt"]:
            self.shared_stem = cell["prompt"] or self.shared_stem
            cell["prompt"] = f"{self.shared_stem}\n{cell['part_prompt']}"
        named = cell["part_type"] or cell["type"]
        draft = Draft(
            prompt=cell["prompt"],
            label=half_width(cell["label"] or cell["serial"]),
            type=type_named(named) if named else usual_type,
            options=_filled(row, self.option_columns) or _listed(cell["options"]),
            answer="\n".join(filter(None, [cell["reference"], *_filled(row, self.answer_columns)])),
            blanks=_filled(row, self.blank_columns),
            explanation=cell["explanation"],
            points=_points(row, cell["max_score"]),
            points_per_blank=_points(row, cell["points_per_blank"]),
        )
        if named and not draft.type:
            message = _("The type “%(type)s” is not known, so it was told from the question.")
            draft.doubts.append(message % {"type": excerpt(named)})
        _even_out(draft)
        return draft


def _even_out(draft: Draft) -> None:
    """Platforms and teachers put some things in another's column."""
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
