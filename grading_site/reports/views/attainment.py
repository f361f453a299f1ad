"""Attainment of an exam's or a course's objectives, and the Word form of the paper analysis."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.classes import chosen_class, class_label, classes_of
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.reports.analysis_document import analysis_document
from grading_site.reports.attainment import AttainmentReport, expect_attainment, tagged_exams
from grading_site.reports.attainment_tables import attainment_workbook, formula
from grading_site.reports.views.exams import STUDENTS_PER_PAGE


def attainment(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    if request.method == "POST":
        typed = request.POST.get("expected", "")[:4]
        expect_attainment(exam.course, int(typed) if typed.isdecimal() else 0)
        return redirect(request.get_full_path())
    report = _report(request, exam)
    summary, page = report.summary(), Paginator(report.students, STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    tags = summary.objectives + summary.topics
    context = {
        "exam": exam,
        "tab": "reports:analysis",
        "exams": report.exams,
        "has_other_exams": any(other != exam for other in tagged_exams(exam.course)),
        "classes": classes_of(exam.roster()),
        "summary": summary,
        "tags": tags,
        "kinds": {_("Course objectives"): summary.objectives, _("Knowledge points"): summary.topics},
        "page": page,
        "withheld": tags and report.record_seen(teacher, page, spare_reserve="reveal" not in request.GET),
        "formula": formula(),
    }
    return render(request, "reports/attainment.html", context)


@require_safe
def attainment_export(request: HttpRequest, exam_id: int) -> FileResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    workbook = attainment_workbook(_report(request, exam), teacher=teacher)
    name = exam.course.name if "course" in request.GET else exam.title
    return download(workbook, name, class_label(chosen_class(request)), _("Attainment"))


@require_safe
def document(request: HttpRequest, exam_id: int) -> FileResponse:
    teacher = signed_in_teacher(request)
    exam, class_name = taught_exam(teacher, exam_id), chosen_class(request)
    written = analysis_document(exam, class_name=class_name, teacher=teacher)
    return download(written, exam.title, class_label(class_name), _("Paper analysis"), suffix="docx")


def _report(request: HttpRequest, exam: Exam) -> AttainmentReport:
    exams = tagged_exams(exam.course) if "course" in request.GET else [exam]
    return AttainmentReport(exam.course, exams, chosen_class(request))
