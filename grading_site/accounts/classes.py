"""A course's classes (行政班). A class is only a name that students share, and `?class=NAME` narrows a page to one."""

import re
from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

NO_CLASS = "-"
"""Stands for the students without a class wherever classes are listed or chosen."""

_NUMBER = re.compile(r"(\d+|[一二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])")
_DIGITS = str.maketrans("一二三四五六七八九", "123456789")


def chosen_class(request: HttpRequest) -> str:
    """Empty for all classes."""
    return request.GET.get("class", "").replace("\0", "").strip()


def in_class(name: str, student: str = "") -> Q:
    """The filter for a chosen class. `student` is the path to the student, such as `attempt__student`."""
    if not name:
        return Q()
    return Q(**{f"{student}__class_name".removeprefix("__"): "" if name == NO_CLASS else name})


def classes_of(students: QuerySet[Any]) -> list[str]:
    return in_order(students.order_by().values_list("class_name", flat=True).distinct())


def in_order(names: Iterable[str]) -> list[str]:
    """Each once, with 2班 before 10班, 二班 before 三班, and `NO_CLASS` last."""
    return sorted({name or NO_CLASS for name in names}, key=_sort_key)


def class_label(name: str) -> str:
    return _("No class") if name == NO_CLASS else name


def _sort_key(name: str) -> tuple[object, ...]:
    parts = [_value(part) if at % 2 else part.casefold() for at, part in enumerate(_NUMBER.split(name))]
    return name == NO_CLASS, parts, name


def _value(number: str) -> int:
    tens, ten, units = number.translate(_DIGITS).rpartition("十")
    return int(units or 0) + (10 * int(tens or 1) if ten else 0)
