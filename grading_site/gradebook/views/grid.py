"""The gradebook's grid, its export, and a student's own page."""

from collections.abc import Sequence
from itertools import groupby

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in, taught_course
from grading_site.accounts.classes import chosen_class, class_label, classes_of
from grading_site.downloads import download
from grading_site.gradebook.access import enrolled
from grading_site.gradebook.cells import Cell, State, read_cells, record_totals_seen, state_label
from grading_site.gradebook.entering import Edit, enter_scores
from grading_site.gradebook.exports import term_workbook
from grading_site.gradebook.models import Column
from grading_site.gradebook.own import own_grades
from grading_site.gradebook.scheme import open_scheme
from grading_site.gradebook.totals import term_rows
from grading_site.json_body import json_body

STUDENTS_PER_PAGE = 50
# Enough for a whole course's scores to be pasted at once.
STUDENTS_IN_ONE_COLUMN = 5_000


@require_safe
def show(request: HttpRequest, course_id: int) -> HttpResponse:
    teacher = signed_in(request)
    course = taught_course(teacher, course_id)
    scheme, search = open_scheme(course), request.GET.get("q", "").strip().casefold()
    students = [student for student in enrolled(course, chosen_class(request)) if search in str(student).casefold()]
    alone = [column for column in scheme.columns if str(column.pk) == request.GET.get("column")]
    if "unfinished" in request.GET:
        students = [one for one, row in zip(students, term_rows(scheme, students), strict=True) if row.total is None]
    page = Paginator(students, STUDENTS_IN_ONE_COLUMN if alone else STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    listed, columns = list(page), alone or scheme.columns
    withheld = record_totals_seen(teacher, columns, listed, spare_reserve="reveal" not in request.GET)
    rows = [] if alone else term_rows(scheme, listed, withheld)
    cells = list(read_cells(alone, listed, withheld)) if alone else [row.cells for row in rows]
    context = {
        "course": course,
        "scheme": scheme,
        "classes": classes_of(enrolled(course)),
        "page": page,
        "alone": alone,
        "withheld": withheld,
        "columns": columns,
        "groups": [(category, len(list(run))) for category, run in groupby(columns, lambda column: column.category)],
        "table": [(one, rows and rows[at], _labelled(columns, cells[at])) for at, one in enumerate(listed)],
    }
    return render(request, "gradebook/grid.html", context)


def _labelled(columns: Sequence[Column], cells: Sequence[Cell]) -> list[tuple[Column, Cell, str]]:
    return [
        (column, cell, state_label(cell.state, column) if cell.points is None else f"{cell.points.normalize():f}")
        for column, cell in zip(columns, cells, strict=True)
    ]


@require_POST
def enter(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in(request), course_id)
    edits = json_body(request, list[Edit], refusal=_("The scores could not be read. Reload the page."))
    outcomes = [
        {
            "held": State(one.typed).label if one.typed.isalpha() else one.typed,
            "refusal": one.refusal,
            "conflict": one.conflict,
        }
        for one in enter_scores(course, edits)
    ]
    return JsonResponse(outcomes, safe=False)


@require_safe
def export(request: HttpRequest, course_id: int) -> FileResponse:
    course, chosen = taught_course(signed_in(request), course_id), chosen_class(request)
    workbook = term_workbook(open_scheme(course), enrolled(course, chosen), teacher=signed_in(request))
    return download(workbook, course.name, class_label(chosen), _("Term grades"))


@require_safe
def own(request: HttpRequest) -> HttpResponse:
    return render(request, "gradebook/own.html", {"courses": own_grades(signed_in(request))})
