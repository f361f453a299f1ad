"""Rosters. Only numbers, names and classes are taken; identity numbers and the other columns go no further."""

import re
from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from grading_site.files.class_names import class_in_title, class_of_sheet, classes_in_column, is_teaching_group
from grading_site.files.grids import read_grids
from grading_site.files.headings import NO_HEADER, Header, find_header
from grading_site.files.notices import Notices
from grading_site.files.rows import Grid, Row
from grading_site.files.students import (
    NUMBER_ROLES,
    StudentColumns,
    clean_number,
    is_footer,
    is_plain_number,
    note_left_out,
    shared_number,
)
from grading_site.files.values import BadFile, Roster, RosterEntry

ROWS_SAMPLED = 200

_IDENTITY_OR_PHONE = re.compile(r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]|1[3-9]\d{9}")
_NAME = re.compile(r"[^\d@]{2,}")


def read_roster(data: bytes, name: str) -> Roster:
    notices = Notices()
    students: dict[str, RosterEntry] = {}
    for row, entry in _entries(read_grids(data, notices), notices):
        earlier = students.get(entry.number, entry)
        if earlier.name and entry.name and earlier.name != entry.name:
            raise shared_number(row, entry.number, earlier.name, entry.name)
        students[entry.number] = replace(
            entry, name=earlier.name or entry.name, class_name=earlier.class_name or entry.class_name
        )
    if not students:
        raise BadFile(_("%(file)s lists no students. It needs columns headed 学号 and 姓名.") % {"file": name})
    return Roster(students=tuple(students.values()), warnings=notices.all())


def _entries(grids: list[Grid], notices: Notices) -> Iterator[tuple[Row, RosterEntry]]:
    headers = [find_header(grid.rows, *NUMBER_ROLES) for grid in grids]
    for grid, header in zip(grids, headers, strict=True):
        if header:
            for columns in _side_by_side(header, notices):
                yield from _listed(grid, header, columns, notices)
        elif not any(headers) and (guessed := _without_header(grid)):
            notices.add(_("There is no header row, so the columns were taken to be student numbers and names."))
            yield from _listed(grid, NO_HEADER, guessed, notices)
        else:
            notices.skipped_sheet(grid.name)


def _listed(grid: Grid, header: Header, columns: StudentColumns, notices: Notices) -> Iterator[tuple[Row, RosterEntry]]:
    if not columns.has_name:
        notices.add(_("There is no 姓名 column, so the students have no names."))
    above = grid.rows[: max(header.top, 0)]
    heading = next(filter(None, map(class_in_title, reversed(above))), "")
    title = heading or (class_of_sheet(grid.name) if grid.one_of_several else "")
    listed = []
    for row in grid.below(header):
        number = columns.number_in(row)
        if not is_plain_number(number) and (named := class_in_title(row.cells)):
            title = named
            continue
        if is_footer(row, number):
            continue
        name = columns.name_in(row)
        # A title between two lists may have digits too, but no name beside it.
        if re.search("[A-Za-z0-9]", number) and (name or number.isascii()):
            if not name and columns.has_name:
                notices.add(row.about(_("%(number)s has no name.") % {"number": number}))
            listed.append((row, RosterEntry(number=number, name=name, class_name=title)))
        elif number or name:
            note_left_out(row, name or number, notices)
            if name in ("", number):
                # Some other title, such as 重修学生, ends the class's list.
                title = ""
    in_column = classes_in_column([row for row, _entry in listed], header, columns.class_name)
    is_only_title = not grid.one_of_several and {entry.class_name for _row, entry in listed} - {""} == {heading}
    if is_only_title and None in in_column and is_teaching_group(heading, above, in_column):
        message = _("%(name)s in the title was not taken as a class. If it is one, give it in a 班级 column.")
        notices.add(message % {"name": heading})
        in_column = [name or "" for name in in_column]
    for (row, entry), class_name in zip(listed, in_column, strict=True):
        yield row, entry if class_name is None else replace(entry, class_name=class_name)


def _side_by_side(header: Header, notices: Notices) -> list[StudentColumns]:
    """A printed roster may run in two or three lists across the page."""
    numbers, names = header.columns("number") or header.columns("other_number"), header.columns("name")
    if len(numbers) > 1 and len(numbers) == len(names):
        classes = header.columns("class_name")
        return [
            StudentColumns(number, name, class_name=classes[at % len(classes)] if classes else None)
            for at, (number, name) in enumerate(zip(numbers, names, strict=True))
        ]
    return [StudentColumns.of(header, notices)]


def _without_header(grid: Grid) -> StudentColumns | None:
    """Only if just one column can hold student numbers. The names are in the column of words that varies most."""
    rows = [Row(cells, 0) for cells in grid.rows[:ROWS_SAMPLED] if "".join(cells).strip()]
    columns = [
        [row[index].strip() for row in rows] for index in range(max((len(row.cells) for row in rows), default=0))
    ]
    numbers = [index for index, cells in enumerate(columns) if _may_be_numbers(cells)]
    if len(numbers) > 1:
        numbers = [index for index in numbers if not _is_count(columns[index])]
    classes = next((index for index, cells in enumerate(columns) if all(cell[-1:] == "班" for cell in cells)), None)
    names = [index for index, cells in enumerate(columns) if all(map(_NAME.fullmatch, cells)) and index != classes]
    if len(numbers) != 1 or (len(columns) > 1 and not names):
        return None
    name = max(names, key=lambda index: len(set(columns[index])), default=None)
    return StudentColumns(numbers[0], name, class_name=classes)


def _may_be_numbers(cells: list[str]) -> bool:
    numbers = [clean_number(cell[:100]) for cell in cells]
    is_private = all(map(_IDENTITY_OR_PHONE.fullmatch, numbers))
    return not is_private and all(is_plain_number(number.replace("+", "")) for number in numbers)


def _is_count(cells: list[str]) -> bool:
    return [cell.rstrip(".、") for cell in cells] == [str(place) for place in range(1, len(cells) + 1)]
