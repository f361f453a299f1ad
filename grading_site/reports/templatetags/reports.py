"""How the reports' figures are written. One that is undefined says so."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, cast

from django import template
from django.utils.html import format_html

from grading_site.exams.types import kind_of
from grading_site.filters import points
from grading_site.reports import wording
from grading_site.reports.copying import can_compare
from grading_site.rounding import round_half_up

register = template.Library()
register.filter(can_compare)


@register.filter
def figure(value: float | None, style: str = ".2f") -> str:
    """`style` is a format specification that gives the decimal places, such as `+.1%`."""
    if value is None:
        return format_html('<span class="undefined">{}</span>', wording.UNDEFINED)
    places = int(style[-2]) + (2 if style.endswith("%") else 0)
    return format(round_half_up(value, places), style).replace("-", "−")


@register.filter
def signed_points(value: Decimal) -> str:
    return ("+" if value > 0 else "−" if value < 0 else "") + points(abs(value))


@register.filter
def key_text(text: str, question_type: str) -> str:
    return kind_of(question_type).readable_key_text(text)


@register.filter
def label(key: str, table: str) -> object:
    return cast("Mapping[str, Any]", wording.LABELS[table]).get(key, key)
