"""The paper and its answer sheet, for printing."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.attempts.paper import StudentPaper
from grading_site.exams.access import taught_exam
from grading_site.exams.papers import paper_of


@require_safe
def paper(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    context = {"exam": exam, "paper": StudentPaper(exam, paper_of(exam).questions), "with_key": "key" in request.GET}
    return render(request, "scans/paper.html", context)
