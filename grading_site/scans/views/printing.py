"""The paper and its answer sheet for printing, and the marked sheets for handing back."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.forms import refusals_on
from grading_site.attempts.access import taught_attempt
from grading_site.attempts.paper import StudentPaper
from grading_site.exams.access import taught_exam
from grading_site.exams.papers import paper_of
from grading_site.grading.release.access import own_submitted_attempt
from grading_site.scans.access import taught_sheet
from grading_site.scans.forms import SheetForm
from grading_site.scans.printing import changed_since, make_sheet, plan, sheet_response, usual_options
from grading_site.scans.returning import marked_paper
from grading_site.sheets.layout import SIZES


@require_safe
def paper(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    questions, latest = paper_of(exam).questions, exam.printed_sheets.last()
    context = {
        "exam": exam,
        "paper": StudentPaper(exam, questions),
        "with_key": "key" in request.GET,
        "changed": latest and changed_since(latest, questions),
    }
    return render(request, "scans/paper.html", context)


def sheet(request: HttpRequest, exam_id: int) -> HttpResponse:
    """The options are previewed by GET, and the sheet made by POST."""
    exam = taught_exam(signed_in(request), exam_id)
    questions, usual = paper_of(exam).questions, usual_options(exam)
    form, layout = SheetForm(questions, usual, request.POST or request.GET or None), None
    if form.is_valid():
        with refusals_on(form):
            if request.method == "POST":
                make_sheet(exam, form.options())
                return redirect("scans:sheet", exam.pk)
            layout = plan(exam, questions, form.options())
    elif not form.is_bound and questions:
        layout = plan(exam, questions, usual)
    sheets = list(exam.printed_sheets.reverse())
    context = {
        "exam": exam,
        "tab": "scans:scans",
        "form": form,
        "layout": layout,
        "size": layout and SIZES[layout.size],
        "sheets": sheets,
        "changed": sheets and changed_since(sheets[0], questions),
    }
    return render(request, "scans/sheet.html", context)


@require_safe
def sheet_file(request: HttpRequest, sheet_id: int) -> HttpResponseBase:
    return sheet_response(taught_sheet(signed_in(request), sheet_id))


@require_safe
def marked(request: HttpRequest, attempt_id: int) -> HttpResponseBase:
    return marked_paper(taught_attempt(signed_in(request), attempt_id))


@require_safe
def own_marked(request: HttpRequest, exam_id: int) -> HttpResponseBase:
    return marked_paper(own_submitted_attempt(signed_in(request), exam_id))
