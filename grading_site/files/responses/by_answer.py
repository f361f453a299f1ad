"""A row for each answer."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.notices import excerpt
from grading_site.files.responses.finder import Match
from grading_site.files.responses.sheets import ResponseSheet
from grading_site.files.rows import Row
from grading_site.files.values import Response

MAX_WORDINGS = 2 * MAX_QUESTIONS


def fits(sheet: ResponseSheet) -> bool:
    header = sheet.header
    if header.columns("label"):
        return True
    return len(header.columns("answer")) == 1 and bool(header.columns("prompt") or _question_of_sheet(sheet))


def read(sheet: ResponseSheet) -> Iterator[tuple[Row, Response]]:
    label, prompt, answer, mark = map(sheet.header.column, ("label", "prompt", "answer", "mark"))
    if answer is None:
        raise Row([], sheet.header.top + 1).refuse(_("No column is headed 答案."))
    sheet.settle_numbering(list({row[prompt if label is None else label] for row in sheet.grid.below(sheet.header)}))
    positions: dict[tuple[str, str], int] = {}
    for row, student in sheet.students():
        named = row[label], row[prompt]
        if named not in positions:
            match = _question_of_sheet(sheet) if label is None and prompt is None else _question(sheet, *named)
            if match is None or len(positions) >= MAX_WORDINGS:
                message = _("The paper has no question “%(question)s”.")
                raise row.refuse(message % {"question": excerpt(" ".join(named))})
            positions[named] = match.position
        yield row, sheet.response(row, student, positions[named], row[answer], row[mark])


def _question(sheet: ResponseSheet, number: str, stem: str) -> Match | None:
    """The stem decides, where there is one that the paper has."""
    by_stem, by_number = sheet.finder.by_heading(stem) if stem.strip() else None, sheet.finder.by_number(number)
    if by_stem is None and by_number:
        by_stem = Match(by_number.position, is_loose=bool(stem.strip()))
    if by_stem:
        sheet.doubt_if_loose(by_stem, stem)
    return by_stem


def _question_of_sheet(sheet: ResponseSheet) -> Match | None:
    """A sheet for each question names it in its tab or above its header."""
    titles = [cell for row in sheet.grid.rows[: sheet.header.top] for cell in row[:1] if cell.strip()]
    tab = [] if sheet.grid.name.isdecimal() and not sheet.grid.one_of_several else [sheet.grid.name]
    found = next(filter(None, map(sheet.finder.by_heading, [*titles, *filter(None, tab)])), None)
    return found or (Match(1) if len(sheet.questions) == 1 else None)
