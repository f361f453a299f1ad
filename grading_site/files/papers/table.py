"""A paper with a row for each question: ours, 学习通's, or a sheet for each type."""

import re
from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.grids import Grid, Row
from grading_site.files.headings import Header, count_known, find_header, half_width, heading_key
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.sheet_pictures import sheet_pictures
from grading_site.files.papers.wording import split_options, type_named
from termsim_engine.scoring.rubric import QuestionType


def header_of(rows: Sequence[Sequence[str]]) -> Header | None:
    header = find_header(rows, "prompt")
    return header if header and count_known(header.cells) > 1 else None


def read(grids: list[Grid], workbook: bytes = b"") -> DraftPaper:
    paper = DraftPaper()
    pictures = sheet_pictures(workbook, paper.notices)
    for grid in grids:
        if (header := header_of(grid.rows)) is None:
            paper.notices.skipped_sheet(grid.name)
            continue
        layout = _Layout(header, type_named(grid.name))
        above = [cell for row in grid.rows[: header.index] for cell in row if cell.strip()]
        if above and not paper.title and len(above[0]) <= 40:
            paper.title = above[0]
        for row in grid.below(header):
            if draft := layout.draft(row, paper):
                draft.pictures = pictures.pop((grid.name, row.number), [])
                paper.add(draft)
    if pictures:
        paper.notices.add(_("A picture stands beside no question, and was left out."))
    return paper


class _Layout:
    def __init__(self, header: Header, sheet_type: QuestionType | None) -> None:
        roles = ("label", "serial", "type", "prompt", "part_type", "part_prompt", "options", "reference", "explanation")
        self.at = {role: header.column(role) for role in (*roles, "max_score", "points_per_blank")}
        keys = [heading_key(cell) for cell in header.cells]
        option = r"(?:选项|答案|option|choice)?[a-z](?:选项)?|(?:选项|option|choice)\d+"
        self.options = [column for column, key in enumerate(keys) if re.fullmatch(option, key)]
        self.blanks = [column for column, key in enumerate(keys) if re.fullmatch(r"(?:填?空|blank)\d+|第\w空", key)]
        self.sheet_type = sheet_type
        self.passage = ""

    def draft(self, row: Row, paper: DraftPaper) -> Draft | None:
        cell = {role: row[column].strip() for role, column in self.at.items()}
        if cell["part_prompt"]:
            self.passage = cell["prompt"] or self.passage
            cell["prompt"] = f"{self.passage}\n{cell['part_prompt']}"
        elif (
            self.at["part_prompt"] is not None
            and not cell["reference"]
            and re.search("阅读|完[形型]|资料|共用", cell["type"])
        ):
            self.passage = cell["prompt"]
            return None
        if re.fullmatch(r"合计|总分|总计|满分|total", cell["prompt"] or cell["label"] or cell["type"], re.IGNORECASE):
            paper.declared_total = read_amount(cell["max_score"])
            return None
        if not cell["prompt"]:
            if cell["reference"] or cell["max_score"]:
                raise row.refuse(_("The question's text (题干) is missing."))
            paper.notices.add(row.about(_("“%(text)s” is not a question, and was left out.") % {"text": row.preview}))
            return None
        named = cell["part_type"] or cell["type"]
        draft = Draft(
            prompt=cell["prompt"],
            label=half_width(cell["label"] or cell["serial"]),
            type=type_named(named) if named else self.sheet_type,
            options=_filled(row, self.options) or split_options(cell["options"])[1] or _listed(cell["options"]),
            answer=cell["reference"],
            blanks=_filled(row, self.blanks),
            explanation=cell["explanation"],
            points=_points(row, cell["max_score"]),
            points_per_blank=_points(row, cell["points_per_blank"]),
        )
        if named and not draft.type:
            draft.doubts.append(
                _("The type “%(type)s” is not known, so it was told from the question.") % {"type": named[:20]}
            )
        if draft.type is QuestionType.BLANK and draft.options and not draft.blanks:
            # Some platforms keep a blank's answers in the option columns.
            draft.blanks, draft.options = draft.options, []
        if not draft.options and draft.type in (QuestionType.SINGLE, QuestionType.MULTIPLE, None):
            stem, options = split_options(draft.prompt)
            if len(options) > 1:
                draft.prompt, draft.options = stem, options
        return draft


def _filled(row: Row, columns: list[int]) -> list[str]:
    """Up to the last cell that holds something, so that a gap does not shift the letters."""
    cells = [row[column].strip() for column in columns]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[\n|;；┋]", text) if part.strip()]


def _points(row: Row, text: str) -> Decimal | None:
    points = read_amount(text)
    if text and points is None:
        raise row.refuse(_("“%(text)s” is not a number of points.") % {"text": text[:20]})
    return points
