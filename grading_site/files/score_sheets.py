"""Sheets of scores for work done elsewhere: a row for each student, and a column for each piece of work."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from grading_site.files.amounts import MAX_POINTS, read_amount, tidy
from grading_site.files.grids import read_grids
from grading_site.files.headings import Header, find_header, heading_key
from grading_site.files.notices import Notices, excerpt
from grading_site.files.responses.cells import NO_MARK
from grading_site.files.rows import Grid, Row
from grading_site.files.students import NUMBER_ROLES, StudentColumns, is_footer, shared_number
from grading_site.files.text import half_width
from grading_site.files.values import BadFile

MAX_SCORE_COLUMNS = 200
_HUNDRED = Decimal(100)


class Word(StrEnum):
    MISSING = "missing"
    DEFERRED = "deferred"
    EXCUSED = "excused"


_WORDS = {
    **dict.fromkeys(
        ("missing", "absent", "缺", "缺考", "旷考", "缺勤", "缺交", "未交", "未交卷", "未提交", "未参加", "未作答"),
        Word.MISSING,
    ),
    **dict.fromkeys(("deferred", "缓", "缓考", "缓交"), Word.DEFERRED),
    **dict.fromkeys(("excused", "exempt", "ex", "免", "免考", "免修", "免做", "免交"), Word.EXCUSED),
}
_NOT_A_SCORE = re.compile(
    r"(?:序号|编号|班级?|年级|年龄|no|#|class|year|.*(?:排名|名次|rank|时间|日期|电话|手机号?|班号|id))"
)
_SCORE = re.compile(r"(?:成绩|得分|分数|score|grade|mark)")
_MAXIMUM = re.compile(
    r"[(\[【]\s*(?:(?:满分|总分|out of|max)[:\s]*)?(?P<points>[\d.]+)\s*(?P<unit>分|%|points|pts)?[)\]】]"
)
_MAXIMA = re.compile(r"满分|分值|points\s?possible|maximum|out of", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ScoreColumn:
    """`scores` is by student number, or by name where there is none. `maximum` is the one that the file states."""

    title: str
    maximum: Decimal | None
    scores: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class ScoreSheet:
    """`students` has their names, by the same key as the scores."""

    students: dict[str, str]
    columns: tuple[ScoreColumn, ...]
    doubts: tuple[str, ...]


class _Bracket(NamedTuple):
    """`unit` is 分 if the heading says that these are points, or else % or nothing."""

    title: str
    points: Decimal
    unit: str


def read_score(cell: str, maximum: Decimal = _HUNDRED) -> str | None:
    """Points such as `8.5`, a `Word`, or nothing for no score yet. None if the text is none of these.

    A percentage is that share of `maximum`.
    """
    return _read_score(cell.strip(), maximum) if len(cell) <= 100 else None


@lru_cache(maxsize=4096)
def _read_score(cell: str, maximum: Decimal) -> str | None:
    written = half_width(cell).casefold()
    if word := _WORDS.get("".join(written.split())):
        return word.value
    if written in NO_MARK:
        return ""
    points = read_amount(written.removesuffix("%"))
    if points and written.endswith("%"):
        points = tidy(points * maximum / 100)
    return None if points is None or points > MAX_POINTS else f"{points:f}"


def read_score_sheet(data: bytes, name: str) -> ScoreSheet:
    notices, students = Notices(), dict[str, str]()
    columns: dict[str, ScoreColumn] = {}
    for grid in read_grids(data, notices):
        if (header := find_header(grid.rows, *NUMBER_ROLES, "name")) is None:
            notices.skipped_sheet(grid.name)
            continue
        for column in _columns(grid, header, students, notices):
            # Sheets that share a heading are either classes, or different work by the same students.
            if (first := columns.get(column.title)) and (
                first.scores.keys() & column.scores.keys() or column.maximum not in (None, first.maximum)
            ):
                column = replace(column, title=f"{grid.name} {column.title}")
            columns.setdefault(column.title, column).scores.update(column.scores)
    if not columns:
        message = _("%(file)s has no scores. It needs a column headed 学号 or 姓名, and columns of points.")
        raise BadFile(message % {"file": name})
    if len(columns) > MAX_SCORE_COLUMNS:
        raise BadFile(_("A file can have at most %(limit)d columns of scores.") % {"limit": MAX_SCORE_COLUMNS})
    doubts = tuple(notice.message for notice in notices.all())
    return ScoreSheet(students=students, columns=tuple(columns.values()), doubts=doubts)


def _columns(grid: Grid, header: Header, students: dict[str, str], notices: Notices) -> Iterator[ScoreColumn]:
    """A sheet's columns of scores. Its students are added to `students`."""
    who = StudentColumns.of(header, notices)
    header, headings = _headings(grid, header, who)
    rows, maxima = _student_rows(grid, header, who, students)
    about_students = {who.number, who.name, who.family_name, who.given_name, *header.columns("other_number")}
    kept, titles = [], Counter[str]()
    for at, heading in enumerate(headings):
        if at in about_students or _NOT_A_SCORE.fullmatch(heading_key(heading)):
            continue
        read = {key: read_score(row[at]) for key, row in rows.items()}
        scores = [score for score in read.values() if score]
        unread = [rows[key] for key, score in read.items() if score is None]
        points = [Decimal(score) for score in set(scores) if not score.isalpha()]
        if points and len(unread) <= len(scores):
            kept.append((at, "".join(filter(str.isprintable, heading[:150])), max(points), unread))
        elif unread:
            notices.add(_("“%(heading)s” does not hold points, and was left out.") % {"heading": excerpt(heading)})
    # 作业（2） may be the second, and （30%） a weight. One whose scores are higher shows that its like are no maxima.
    disproved = {
        one.unit for _at, heading, highest, _rows in kept if (one := _bracket(heading)) and highest > one.points
    }
    for at, heading, highest, unread in kept:
        title, maximum = heading, None
        in_percent = any(row[at].strip().endswith(("%", "％")) for row in rows.values())
        if one := _bracket(heading):
            fits = one.unit not in disproved and highest > one.points / 2 and not in_percent
            title, maximum = (one.title, one.points) if one.unit == "分" or fits else (heading, None)
        maximum = read_amount(maxima[at]) or maximum or (_HUNDRED if in_percent else None)
        title = title or _("Column %(number)d") % {"number": at + 1}
        titles[title] += 1
        title += f" {titles[title]}" if titles[title] > 1 else ""
        for row in unread:
            message = _("“%(text)s” under “%(heading)s” is not a score, and was left out.")
            notices.add(row.about(message % {"text": excerpt(row[at]), "heading": excerpt(title)}))
        read = {key: read_score(row[at], maximum or _HUNDRED) for key, row in rows.items()}
        yield ScoreColumn(title=title, maximum=maximum, scores={key: score for key, score in read.items() if score})


def _headings(grid: Grid, header: Header, who: StudentColumns) -> tuple[Header, list[str]]:
    """Platforms put the name of each piece of work above several columns, such as 成绩 and 提交时间."""
    top, bottom = header.top, header.bottom
    if top == bottom:
        below = Row(grid.rows[top + 1] if top + 1 < len(grid.rows) else [], 0)
        filled = [cell for cell in header.cells if cell.strip()]
        words = {read_score(cell) is None for cell in below.cells if cell.strip()}
        if not (below[who.number] + below[who.name]).strip() and words == {True}:
            bottom += 1
        elif top and sum(map(_says_score, filled)) > 1 and len(set(grid.rows[top - 1]) - {""}) > 1:
            top -= 1
    headings, group = [], ""
    for above, beneath in zip_longest(grid.rows[top], grid.rows[bottom], fillvalue=""):
        group = above or (group if beneath else "")
        is_whole = group and (beneath == group or _says_score(beneath))
        headings.append(
            " ".join((group + "".join(_brackets(beneath, group)) if is_whole else f"{group} {beneath}").split())
        )
    return Header(top, bottom, max(header.cells, headings, key=len)), headings


def _brackets(beneath: str, group: str) -> Sequence[str]:
    return [] if beneath == group else [found[0] for found in _MAXIMUM.finditer(half_width(beneath))]


def _says_score(heading: str) -> bool:
    return _SCORE.fullmatch(heading_key(heading)) is not None


def _student_rows(
    grid: Grid, header: Header, who: StudentColumns, students: dict[str, str]
) -> tuple[dict[str, Row], Row]:
    """By student, and the row that gives each column's maximum."""
    rows: dict[str, Row] = {}
    maxima = Row([], 0)
    for row in grid.below(header):
        number, name = who.number_in(row), who.name_in(row)
        if any(_MAXIMA.fullmatch(cell.strip()) for cell in (row[0], row[who.number], row[who.name])):
            maxima = row
        elif (key := number or name) and not is_footer(row, key):
            if key in rows and rows[key].cells != row.cells:
                message = _("%(student)s is also in row %(row)d. Keep one row for each student, with their own number.")
                raise row.refuse(message % {"student": key, "row": rows[key].number})
            if name and students.get(key, "") not in ("", name):
                raise shared_number(row, key, students[key], name)
            rows[key], students[key] = row, name or students.get(key, "")
    return rows, maxima


def _bracket(heading: str) -> _Bracket | None:
    """The last number in brackets, which may be the column's maximum."""
    folded = heading.translate(str.maketrans("（）：％", "():%"))
    for found in reversed(list(_MAXIMUM.finditer(folded))):
        if (points := read_amount(found["points"])) and points <= MAX_POINTS:
            unit = "%" if found["unit"] == "%" else "" if found[0][1:-1].strip() == found["points"] else "分"
            return _Bracket((heading[: found.start()] + heading[found.end() :]).strip(), points, unit)
    return None
