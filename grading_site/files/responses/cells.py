"""One cell as an answer or as a mark."""

from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import MAX_POINTS, read_amount
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.notices import excerpt
from grading_site.files.rows import Row
from grading_site.files.text import half_width

_SURVEY_BLANKS = {"(空)", "(跳过)", "(未作答)", "(未填写)"}
NO_MARK = {
    *("", "-", "--", "—", "–", "/", "n/a", "na", "null", "none", "not yet graded", "requires grading"),
    *(
        "未评",
        "未评分",
        "未批",
        "未批改",
        "未批阅",
        "待批",
        "待批改",
        "待批阅",
        "待评分",
        "尚未评分",
        "需要评分",
        "缺考",
        "未交",
    ),
    *_SURVEY_BLANKS,
}


def is_blank(cell: str) -> bool:
    return not cell.strip() or (len(cell) < 10 and half_width(cell) in _SURVEY_BLANKS)


def answer_in(row: Row, cell: str) -> str:
    """Exactly as typed, but for the kind of line break."""
    text = cell.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if len(text) > MAX_ANSWER_CHARS:
        raise row.refuse(_("An answer can have at most %(limit)d characters.") % {"limit": MAX_ANSWER_CHARS})
    return "" if is_blank(text) else text


def mark_in(row: Row, cell: str, label: str, maximum: Decimal | None) -> Decimal | None:
    """3.5, 3.5分, or 3.5/5 if the question is out of 5."""
    written = half_width(cell)
    if written.lower() in NO_MARK:
        return None
    given, _slash, out_of = written.partition("/")
    mark = read_amount(given)
    if mark is None or (out_of and (maximum is None or read_amount(out_of) != maximum)):
        raise row.refuse(_("The mark “%(mark)s” is not a number of points.") % {"mark": excerpt(cell)})
    if mark > (maximum or MAX_POINTS):
        message = _("The mark %(mark)s is above question %(label)s's maximum of %(maximum)s.")
        raise row.refuse(message % {"mark": mark, "label": label, "maximum": maximum or MAX_POINTS})
    return mark
