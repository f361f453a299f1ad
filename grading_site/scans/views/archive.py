"""Making and fetching the PDF of all marked papers."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.classes import chosen_class
from grading_site.exams.access import taught_exam
from grading_site.scans.access import own_archive
from grading_site.scans.archive import archive_response, start_archive


@require_POST
def start(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    job = start_archive(taught_exam(teacher, exam_id), class_name=chosen_class(request), teacher=teacher)
    return redirect("scans:archive", job.pk)


@require_safe
def archive(request: HttpRequest, job_id: UUID) -> HttpResponse:
    exam, job = own_archive(signed_in(request), job_id)
    context = {"exam": exam, "tab": "reports:grades", "job": job, "url": request.path}
    return render(request, f"scans/archive{'_state' if request.headers.get('HX-Request') else ''}.html", context)


@require_safe
def file(request: HttpRequest, job_id: UUID) -> HttpResponseBase:
    return archive_response(*own_archive(signed_in(request), job_id))
