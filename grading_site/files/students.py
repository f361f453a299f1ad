"""Student numbers and names, as they stand in rosters and responses."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading_site.files.headings import Header
from grading_site.files.notices import Notices, excerpt
from grading_site.files.rows import Row
from grading_site.files.text import half_width
from grading_site.files.values import BadFile

MAX_NUMBER_CHARS = 64
MAX_NAME_CHARS = 100
LABEL_CHARS = 5
NUMBER_ROLES = ("number", "other_number")

_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_KEPT_AS_TEXT = re.compile(r'^="(.*)"$|^(\d+)\.0+$')
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+")
# With every digit written out, nothing is lost.
_POWER = re.compile(r"(\d)\.(\d{1,14})[eE]\+(\d\d)")
_RUINED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")
_PLAIN_NUMBER = re.compile(r"[A-Za-z_.-]*+\d[A-Za-z0-9_.@-]*+")
_TOTALS = {"合计", "总计", "小计", "total", "totals", "sum"}
_FOOTER = re.compile(
    r"""[:：] | [合总小]\s*计 | 共.{1,6}[人名条页] | 人数 | 签[名字] | 制表 | 备注 | 平均 | 最[高低]分
      | 正确率 | 答案 | 满分
      | ^注 | ^说明 | ^\# | ^第.{1,4}页 | (?i:\b(?:total|average|points[ ]possible)\b)""",
    re.VERBOSE,
)


def clean_number(typed: str) -> str:
    """Half-width, and without what spreadsheets add: an apostrophe, `="…"`, `.0` or commas between thousands."""
    number = "".join(_INVISIBLE.sub("", half_width(typed)).split()).lstrip("'’‘`")
    number = _KEPT_AS_TEXT.sub(r"\1\2", number)
    if (power := _POWER.fullmatch(number)) and len(power[2]) == int(power[3]):
        return power[1] + power[2]
    return number.replace(",", "") if _GROUPED.fullmatch(number) else number


def is_plain_number(number: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(number) is not None


def is_footer(row: Row, number: str) -> bool:
    """A line of totals or signatures, as opposed to a student whose number is missing."""
    first = next(cell.strip() for cell in row.cells if cell.strip())
    if is_plain_number(number):
        return first.lower() in _TOTALS
    if not any(char.isalnum() for cell in row.cells for char in cell[:100]):
        return True
    # The colon in a student's time of handing in is not a label's.
    may_be_label = not first[0].isdecimal() and (not number or len(first) <= LABEL_CHARS)
    return any(_FOOTER.search(text[:200]) for text in (number, first if may_be_label else ""))


def shared_number(row: Row, number: str, first: str, second: str) -> BadFile:
    message = _("The number %(number)s belongs to both %(first)s and %(second)s.")
    return row.refuse(message % {"number": number, "first": first, "second": second})


def note_left_out(row: Row, text: str, notices: Notices) -> None:
    notices.add(row.about(_("“%(text)s” has no student number, and was left out.") % {"text": excerpt(text)}))


@dataclass(frozen=True)
class StudentColumns:
    number: int | None
    name: int | None
    family_name: int | None = None
    given_name: int | None = None
    class_name: int | None = None

    @classmethod
    def of(cls, header: Header, notices: Notices) -> "StudentColumns":
        number, name, family, given = map(header.column, ("number", "name", "family_name", "given_name"))
        if number is None and (number := header.column("other_number")) is not None:
            message = _("There is no 学号 column, so “%(heading)s” was taken for it.")
            notices.add(message % {"heading": excerpt(header.cells[number])})
        # 名字 is the whole name, except beside 姓.
        name = None if family is not None and name == given else name
        return cls(number, name, family, given, header.column("class_name"))

    @property
    def has_name(self) -> bool:
        return self.name is not None or self.family_name is not None

    def number_in(self, row: Row) -> str:
        number = clean_number(row[self.number][: 100 * MAX_NUMBER_CHARS])
        if _RUINED.fullmatch(number):
            message = _(
                "The student number %(number)s has lost its digits in a spreadsheet. "
                "Export the file again, with the column formatted as text."
            )
            raise row.refuse(message % {"number": excerpt(number)})
        if len(number) > MAX_NUMBER_CHARS and not is_footer(row, number):
            raise row.refuse(_("A student number can have at most %(limit)d characters.") % {"limit": MAX_NUMBER_CHARS})
        return number

    def name_in(self, row: Row) -> str:
        family, given = row[self.family_name].strip(), row[self.given_name].strip()
        name = row[self.name] or (f"{given} {family}" if family.isascii() else family + given)
        name = " ".join(_INVISIBLE.sub("", name).split())
        # Registrars pad two-character names with a space, to line up with the others.
        name = re.sub(r"^([\u4e00-\u9fff]) ([\u4e00-\u9fff])$", r"\1\2", name)
        if len(name) > MAX_NAME_CHARS:
            raise row.refuse(_("A name can have at most %(limit)d characters.") % {"limit": MAX_NAME_CHARS})
        return name
