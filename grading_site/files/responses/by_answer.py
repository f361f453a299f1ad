"""A row for each answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.notices import excerpt
from grading_site.files.papers.wording import type_named
from grading_site.files.responses.finder import Match
from grading_site.files.responses.labels import label_in
from grading_site.files.responses.sheets import ResponseSheet
from grading_site.files.rows import Row
from grading_site.files.values import BadFile, Response
from grading_site.outline import section_ordinal

MAX_WORDINGS = 2 * MAX_QUESTIONS


def fits(sheet: ResponseSheet) -> bool:
    header = sheet.header
    if header.columns("label"):
        return True
    return len(header.columns("answer")) == 1 and bool(header.columns("prompt") or _question_of_sheet(sheet))


def read(sheet: ResponseSheet, codes: Mapping[str, int | None]) -> Iterator[tuple[Row, Response]]:
    label, prompt, answer, mark = map(sheet.header.column, ("label", "prompt", "answer", "mark"))
    if answer is None and mark is None:
        raise Row([], sheet.header.top + 1).refuse(_("No column is headed 答案."))
    kind, code, section, part = map(sheet.header.column, ("type", "code", "section", "part"))
    scan_doubts = sheet.header.column("scan_doubts")
    number_in = cache(partial(_number, sheet))

    def number_of(row: Row) -> str:
        return number_in(row[section].strip(), row[label].strip(), row[part].strip() if part != label else "")

    sheet.settle_numbering(list({number_of(row) or row[prompt] for row in sheet.grid.below(sheet.header)}))
    positions = _numbered_within_types(sheet, kind, label) if section is None and part in (None, label) else {}
    were_whole = _exported_whole(sheet, codes)
    for row, student in sheet.students():
        text = None if answer is None else row[answer]
        if row[code] in codes:
            if position := codes[row[code]]:
                if position in sheet.finder.whole_of and sheet.finder.whole_of[position] in were_whole:
                    position = sheet.finder.whole_of[position]
                yield row, sheet.response(row, student, position, text, row[mark])
            else:
                message = _("Question %(number)s of the file was removed from the paper, and is left out.")
                sheet.notices.add(message % {"number": excerpt(row[label])})
            continue
        named = row[kind], number_of(row), row[prompt]
        if named not in positions:
            is_named = label is not None or prompt is not None
            match = _question(sheet, *named[1:]) if is_named else _question_of_sheet(sheet)
            if match is None or len(positions) >= MAX_WORDINGS:
                message = _("The paper has no question “%(question)s”.")
                raise row.refuse(message % {"question": excerpt(" ".join(named))})
            positions[named] = match.position
        response = sheet.response(row, student, positions[named], text, row[mark])
        if doubts := row[scan_doubts].strip():
            response = replace(response, scan_doubts=tuple(doubts.splitlines()))
            if response.mark is None:
                sheet.notices.add(_("Some answers may have been misread from a scan, and have no mark yet."))
        yield row, response


def _number(sheet: ResponseSheet, section: str, label: str, part: str) -> str:
    """A question's number may be spread over the columns 大题, 题号 and 小题."""
    if section.isdecimal() and not part and sheet.finder.by_number(f"{section}({label.strip('()（）')})"):
        label, part = section, label
    number = f"{label}({part.strip('()（）')})" if part else label or section
    in_section = f"{section_ordinal(section)}-{number}"
    return in_section if section and sheet.finder.by_number(in_section) else number


def _exported_whole(sheet: ResponseSheet, codes: Mapping[str, int | None]) -> set[int]:
    """The compound questions that were given their parts after this file was exported."""
    code, label = map(sheet.header.column, ("code", "label"))
    rows = sheet.grid.below(sheet.header) if code is not None and sheet.finder.whole_of else ()
    numbered = {codes.get(row[code]) or 0 for row in rows if row[label].isdecimal()}
    wholes = Counter(sheet.finder.whole_of[position] for position in numbered if position in sheet.finder.whole_of)
    return {position for position, parts in wholes.items() if parts == 1}


def _numbered_within_types(
    sheet: ResponseSheet, kind: int | None, label: int | None
) -> dict[tuple[str, str, str], int]:
    """Positions by 题型 and 题号, if the file's numbers start again with each type, as a paper's may."""
    rows = sheet.grid.below(sheet.header) if kind is not None else ()
    named = {(row[kind], row[label]) for row in rows if row[kind] and row[label]}
    if len({number for _name, number in named}) == len(named) or sheet.header.columns("prompt"):
        return {}
    places = defaultdict(list)
    for position, question in enumerate(sheet.finder.questions, 1):
        places[question.type, label_in(question.label) or question.label].append(position)
    positions = {}
    for name, number in sorted(named):
        wanted = type_named(name)
        found = places[wanted, label_in(number) or number] if wanted else []
        if len(found) != 1:
            message = _("The paper has no question “%(question)s”.")
            raise BadFile(message % {"question": excerpt(f"{name} {number}")})
        positions[name, number.strip(), ""] = found[0]
    return positions


def _question(sheet: ResponseSheet, number: str, stem: str) -> Match | None:
    """The stem decides, where there is one that the paper has."""
    by_stem, by_number = sheet.finder.by_heading(stem) if stem.strip() else None, sheet.finder.by_number(number)
    if by_stem and by_number and sheet.finder.whole_of.get(by_number.position) == by_stem.position:
        # Each part's row repeats the whole question's text.
        return by_number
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
    return found or (Match(sheet.finder.mains[0]) if len(sheet.finder.mains) == 1 else None)
