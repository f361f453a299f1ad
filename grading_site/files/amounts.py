"""Points and marks as people write them."""

import re
from decimal import Decimal

from grading_site.files.text import half_width

MAX_POINTS = Decimal(1000)
_AMOUNT = re.compile(
    r"\+?(\d{1,6}(?:\.\d*|,\d\d?)?|\.\d+)(e[-+]?0?\d)? ?(?:分|'|points?|pts?|marks?)?", re.IGNORECASE | re.ASCII
)


def read_amount(text: str) -> Decimal | None:
    """3.5, 3,5, 3.5分 or 3.5E+00, to two places. None for anything else."""
    match = _AMOUNT.fullmatch(half_width(text).replace("。", "."))
    return tidy(Decimal(match[1].replace(",", ".") + (match[2] or ""))) if match else None


def tidy(amount: Decimal) -> Decimal:
    return round(amount, 2).normalize() + 0
