"""A gradebook's categories, columns and rounding."""

from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in, taught_course
from grading_site.accounts.courses import lock_course
from grading_site.files.amounts import read_amount
from grading_site.gradebook.access import taught_column
from grading_site.gradebook.models import Category, Column, Gradebook
from grading_site.gradebook.scheme import Scheme, delete_column, open_scheme, save_column, save_settings
from grading_site.refusals import Refusal

SPARE_ROWS = 2


def edit(request: HttpRequest, course_id: int) -> HttpResponse:
    course, refusal = taught_course(signed_in(request), course_id), ""
    scheme = open_scheme(course)
    version, categories = scheme.version, scheme.categories
    if request.method == "POST":
        try:
            with transaction.atomic():
                lock_course(course)
                scheme = open_scheme(course)
                version, categories = scheme.version, scheme.categories
                if request.POST.get("version") != version:
                    raise Refusal(_("These settings have changed meanwhile. Make your changes again."))
                categories, changed = _categories(scheme, request.POST), _changed_columns(scheme, request.POST)
                scheme.book.rounding = request.POST.get("rounding", "")
                scheme.book.shows_totals = "shows_totals" in request.POST
                for column in changed:
                    save_column(column)
                save_settings(scheme.book, categories)
        except Refusal as error:
            refusal = str(error)
        else:
            messages.success(request, _("The settings are saved."))
            return redirect("gradebook:grid", course.pk)
    context = {
        "course": course,
        "tab": "gradebook:grid",
        "scheme": scheme,
        "version": version,
        "categories": [*categories, *[None] * SPARE_ROWS],
        "roundings": Gradebook.Rounding.choices,
        "refusal": refusal,
    }
    return render(request, "gradebook/settings.html", context, status=400 if refusal else 200)


@require_POST
def add_column(request: HttpRequest, course_id: int) -> HttpResponse:
    course, sent = taught_course(signed_in(request), course_id), request.POST
    category = _category(open_scheme(course), sent.get("category"))
    column = Column(course=course, title=sent.get("title", ""), max_score=_amount(sent, "maximum"), category=category)
    return redirect(reverse("gradebook:grid", args=[course.pk], query={"column": save_column(column).pk}))


@require_POST
def remove_column(request: HttpRequest, column_id: int) -> HttpResponse:
    column = taught_column(signed_in(request), column_id)
    delete_column(column)
    messages.success(request, _("The column was deleted."))
    return redirect("gradebook:settings", column.course_id)


def _categories(scheme: Scheme, sent: QueryDict) -> list[Category]:
    """A row with neither a name nor a percentage is no category."""
    categories = []
    for at, name in enumerate(sent.getlist("name")):
        if name.strip() or read_amount(sent.get(f"percentage-{at}", "")):
            known = _category(scheme, sent.get(f"id-{at}"))
            weight, required = _amount(sent, f"percentage-{at}"), f"required-{at}" in sent
            categories.append(Category(pk=known.pk if known else None, name=name, weight=weight, required=required))
    return categories


def _changed_columns(scheme: Scheme, sent: QueryDict) -> list[Column]:
    changed = []
    for column in scheme.columns:
        before, pk = model_to_dict(column), column.pk
        column.category, column.weight = _category(scheme, sent.get(f"category-{pk}")), _amount(sent, f"weight-{pk}")
        if not column.exam:
            column.title, column.max_score = sent.get(f"title-{pk}", ""), _amount(sent, f"maximum-{pk}")
            column.shown, column.empty_is_missing = f"shown-{pk}" in sent, f"empty-{pk}" in sent
        changed += [column] if model_to_dict(column) != before else []
    return changed


def _category(scheme: Scheme, pk: Any) -> Category | None:
    return next((category for category in scheme.categories if str(category.pk) == pk), None)


def _amount(sent: QueryDict, name: str) -> Decimal:
    """The browser lets through only numbers, and empty is 0."""
    return read_amount(sent.get(name, "")) or Decimal(0)
