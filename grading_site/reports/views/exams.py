"""A teacher's reports on one exam."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_teacher
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.reports import charts
from grading_site.reports.analysis import EXCELLENT_PERCENT, PASS_PERCENT, analyse_paper
from grading_site.reports.exports import analysis_workbook, grade_workbook
from grading_site.reports.grade_sheet import cells_of, columns_of, listed_students, record_rows_seen, student_rows

STUDENTS_PER_PAGE = 50


@require_safe
def grades(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    search = request.GET.get("q", "").replace("\0", "").strip()[:100]
    questions = exam.listed_questions
    page = Paginator(listed_students(exam, search), STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    rows = student_rows(exam, questions, page)
    columns = columns_of(questions)
    withheld = record_rows_seen(teacher, rows, spare_reserve="reveal" not in request.GET)
    context = {
        "exam": exam,
        "columns": columns,
        "search": search,
        "side_by_side": "both" in request.GET,
        "page": page,
        "rows": rows,
        "table": [(row, cells_of(row, columns, withheld)) for row in rows],
        "withheld": withheld,
    }
    return render(request, "reports/grades.html", context)


@require_safe
def grades_export(request: HttpRequest, exam_id: int) -> FileResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    return download(grade_workbook(exam, teacher=teacher), exam.title, _("Grade sheet"))


@require_safe
def analysis(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    found = analyse_paper(exam, teacher=teacher)
    context = {
        "exam": exam,
        "analysis": found,
        "chart": found.totals and found.max_score and charts.distribution(found.totals.bands),
        "mistaken": [each for each in found.questions if each.options or each.missed_points or each.wrong_ideas],
        "pass_percent": PASS_PERCENT,
        "excellent_percent": EXCELLENT_PERCENT,
    }
    return render(request, "reports/analysis.html", context)


@require_safe
def analysis_export(request: HttpRequest, exam_id: int) -> FileResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    return download(analysis_workbook(analyse_paper(exam, teacher=teacher)), exam.title, _("Paper analysis"))
