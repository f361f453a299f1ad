from typing import Literal

from django.http import FileResponse, HttpRequest
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in, signed_in_teacher, taught_course
from grading_site.accounts.classes import chosen_class, class_label
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.files.exports import template
from grading_site.imports.exports import paper_workbook, responses_workbook, roster_workbook


@require_safe
def paper(request: HttpRequest, exam_id: int) -> FileResponse:
    exam = taught_exam(signed_in(request), exam_id)
    # The name comes back as the title.
    return download(paper_workbook(exam), exam.title)


@require_safe
def responses(request: HttpRequest, exam_id: int) -> FileResponse:
    exam = taught_exam(signed_in(request), exam_id)
    name = chosen_class(request)
    return download(responses_workbook(exam, name), _("%(exam)s answers") % {"exam": exam.title}, class_label(name))


@require_safe
def roster(request: HttpRequest, course_id: int) -> FileResponse:
    course = taught_course(signed_in(request), course_id)
    name = chosen_class(request)
    return download(roster_workbook(course, name), _("%(course)s roster") % {"course": course.name}, class_label(name))


@require_safe
def blank(request: HttpRequest, kind: Literal["paper", "roster", "answers"]) -> FileResponse:
    signed_in_teacher(request)
    names = {"paper": _("Paper template"), "roster": _("Roster template"), "answers": _("Answers template")}
    return download(template(kind), names[kind])
