"""A teacher's reports on one exam."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.classes import chosen_class, class_label, classes_of
from grading_site.attempts.attendance import listed_students
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.reports import charts
from grading_site.reports.analysis import EXCELLENT_PERCENT, PASS_PERCENT, analyse_paper
from grading_site.reports.exports import analysis_workbook, grade_workbook
from grading_site.reports.grade_sheet import cells_of, columns_of, record_rows_seen, student_rows

STUDENTS_PER_PAGE = 50
# So that a class is printed whole.
CLASS_PER_PAGE = 150


@require_safe
def grades(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    search = request.GET.get("q", "").replace("\0", "").strip()[:100]
    questions = exam.listed_questions
    class_name = chosen_class(request)
    students = listed_students(exam, class_name).filter(Q(number__icontains=search) | Q(name__icontains=search))
    page = Paginator(students, CLASS_PER_PAGE if class_name else STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    rows = student_rows(exam, questions, page)
    columns = columns_of(questions)
    withheld = record_rows_seen(teacher, rows, spare_reserve="reveal" not in request.GET)
    context = {
        "exam": exam,
        "columns": columns,
        "search": search,
        "classes": classes_of(listed_students(exam)),
        "side_by_side": "both" in request.GET,
        "page": page,
        "rows": rows,
        "table": [(row, row.has_any(withheld), cells_of(row, columns, withheld)) for row in rows],
        "withheld": withheld,
    }
    return render(request, "reports/grades.html", context)


@require_safe
def grades_export(request: HttpRequest, exam_id: int) -> FileResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    name = chosen_class(request)
    workbook = grade_workbook(exam, teacher=teacher, class_name=name)
    return download(workbook, exam.title, class_label(name), _("Grade sheet"))


@require_safe
def analysis(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    found = analyse_paper(exam, teacher=teacher, class_name=chosen_class(request))
    context = {
        "exam": exam,
        "analysis": found,
        "classes": classes_of(exam.roster()),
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
    name = chosen_class(request)
    workbook = analysis_workbook(analyse_paper(exam, teacher=teacher, class_name=name))
    return download(workbook, exam.title, class_label(name), _("Paper analysis"))
