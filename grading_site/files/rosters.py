"""Rosters. Only numbers and names are taken; identity numbers and the other columns go no further."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.grids import Grid, Row, read_grids
from grading_site.files.headings import Header, find_header
from grading_site.files.notices import Notices
from grading_site.files.students import StudentColumns, clean_number, is_footer
from grading_site.files.values import BadFile, Roster, RosterEntry


def read_roster(data: bytes, name: str) -> Roster:
    notices = Notices()
    students: dict[str, RosterEntry] = {}
    for row, entry in _entries(read_grids(data), notices):
        earlier = students.get(entry.number)
        if earlier and earlier.name and entry.name and earlier.name != entry.name:
            message = _("The number %(number)s belongs to both %(first)s and %(second)s.")
            raise row.refuse(message % {"number": entry.number, "first": earlier.name, "second": entry.name})
        if earlier:
            notices.add(row.about(_("%(number)s is listed again, and is counted once.") % {"number": entry.number}))
        students[entry.number] = earlier if earlier and earlier.name else entry
    if not students:
        raise BadFile(_("%(file)s lists no students. It needs columns headed 学号 and 姓名.") % {"file": name})
    return Roster(students=tuple(students.values()), warnings=notices.all())


def _entries(grids: list[Grid], notices: Notices) -> Iterator[tuple[Row, RosterEntry]]:
    headers = [find_header(grid.rows, "number") for grid in grids]
    for grid, header in zip(grids, headers, strict=True):
        if header:
            lists = _side_by_side(header)
        elif not any(headers) and (guessed := _without_header(grid)):
            notices.add(_("There is no header row, so the columns were taken to be student numbers and names."))
            header, lists = Header(-1, []), [guessed]
        else:
            notices.skipped_sheet(grid.name)
            continue
        for columns in lists:
            for row in grid.below(header):
                number = columns.number_in(row)
                if is_footer(row, number):
                    continue
                student = columns.name_in(row)
                if re.search("[A-Za-z0-9]", number):
                    if not student and columns.name is not None:
                        notices.add(row.about(_("%(number)s has no name.") % {"number": number}))
                    yield row, RosterEntry(number=number, name=student)
                elif number or student:
                    notices.add(
                        row.about(
                            _("“%(text)s” has no student number, and was left out.") % {"text": student or number}
                        )
                    )


def _side_by_side(header: Header) -> list[StudentColumns]:
    """A printed roster may run in two or three lists across the page."""
    numbers, names = header.columns("number"), header.columns("name")
    if len(numbers) > 1 and len(numbers) == len(names):
        return [StudentColumns(number, name) for number, name in zip(numbers, names, strict=True)]
    return [StudentColumns.of(header)]


def _without_header(grid: Grid) -> StudentColumns | None:
    """Only two columns, of which one is all numbers. With more, the numbers might be identity numbers."""
    rows = [row for row in grid.rows if "".join(row).strip()]
    if any(len(row) < 2 or "".join(row[2:]).strip() for row in rows):
        return None
    numeric = [x for x in (0, 1) if all(re.fullmatch(r"[A-Za-z]*\d[\w.+-]*", clean_number(row[x])) for row in rows)]
    return StudentColumns(numeric[0], 1 - numeric[0]) if len(numeric) == 1 else None
