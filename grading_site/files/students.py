"""Student numbers and names, as they stand in rosters and responses."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading_site.files.grids import Row
from grading_site.files.headings import Header, half_width

MAX_NUMBER_CHARS = 64
MAX_NAME_CHARS = 100

_RUINED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")
_FOOTER = re.compile(
    r"[:：]|合计|总计|小计|共.{1,6}[人名条页]|签[名字]|制表|备注|平均|^注|^说明|^#|total|average", re.IGNORECASE
)


def clean_number(typed: str) -> str:
    """Half-width, and without the spaces, apostrophe or `="…"` by which spreadsheets are made to keep zeros."""
    number = re.sub(r"[\s\u200b-\u200f\u202a-\u202e\ufeff]", "", half_width(typed)).lstrip("'’‘`")
    return re.sub(r'^="(.*)"$|^(\d+)\.0+$', r"\1\2", number)


def is_footer(row: Row, number: str) -> bool:
    """A line of totals or signatures, as opposed to a student whose number is missing."""
    first = next(cell for cell in row.cells if cell.strip())
    return not re.fullmatch(r"[A-Za-z0-9_-]+", number) and _FOOTER.search(number or first.strip()) is not None


@dataclass(frozen=True)
class StudentColumns:
    number: int | None
    name: int | None
    family_name: int | None = None
    given_name: int | None = None

    @classmethod
    def of(cls, header: Header) -> "StudentColumns":
        return cls(*map(header.column, ("number", "name", "family_name", "given_name")))

    def number_in(self, row: Row) -> str:
        number = clean_number(row[self.number])
        if _RUINED.fullmatch(number):
            message = _(
                "The student number %(number)s has lost its digits in a spreadsheet. "
                "Export the file again, with the column formatted as text."
            )
            raise row.refuse(message % {"number": number})
        if len(number) > MAX_NUMBER_CHARS and not is_footer(row, number):
            raise row.refuse(_("A student number can have at most %(limit)d characters.") % {"limit": MAX_NUMBER_CHARS})
        return number

    def name_in(self, row: Row) -> str:
        family, given = row[self.family_name].strip(), row[self.given_name].strip()
        name = row[self.name] or (f"{given} {family}" if family.isascii() else family + given)
        # Registrars pad two-character names with a space, to line up with the others.
        name = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])", "", " ".join(name.split()))
        if len(name) > MAX_NAME_CHARS:
            raise row.refuse(_("A name can have at most %(limit)d characters.") % {"limit": MAX_NAME_CHARS})
        return name
