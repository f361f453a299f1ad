from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.jobs.models import Job
from grading_site.reports.copying import checks_of, current_check, pairs_of, side_by_side, with_attempts

PAIRS_A_PAGE = 50


@require_safe
def notice(request: HttpRequest, exam_id: int) -> HttpResponse:
    """Fetched by the Marking and Release tabs, which therefore never wait for it."""
    context = _checked(request, exam_id)
    return render(request, "reports/copying_notice.html", context | {"count": len(pairs_of(context["job"]))})


@require_safe
def pairs(request: HttpRequest, exam_id: int) -> HttpResponse:
    context = _checked(request, exam_id)
    page = Paginator(pairs_of(context["job"]), PAIRS_A_PAGE).get_page(request.GET.get("page"))
    context |= {"page": page, "rows": with_attempts(context["exam"], list(page))}
    return render(request, "reports/copying.html", context)


@require_safe
def pair(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, names = taught_exam(signed_in(request), exam_id), request.GET.get("names") == "1"
    found = pairs_of(checks_of(exam).filter(state=Job.State.DONE).first())
    addresses, wanted = ["-".join(map(str, each.attempt_ids)) for each in found], request.GET.get("papers", "")
    at = addresses.index(wanted) if wanted in addresses else None
    if at is None or not (rows := side_by_side(found[at])):
        return redirect(reverse("reports:copying", args=[exam.pk], query={"names": 1} if names else None))
    context = {"exam": exam, "tab": "grading:overview", "names": names, "rows": rows, "place": at + 1}
    context |= {"count": len(found), "before": addresses[:at][-1:], "after": addresses[at + 1 : at + 2]}
    return render(request, "reports/copying_pair.html", context)


def _checked(request: HttpRequest, exam_id: int) -> dict[str, Any]:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    # A page that is waiting starts no further check, or it would never show one while papers come in.
    is_waiting = request.headers.get("HX-Trigger") == "comparing"
    job = (is_waiting and checks_of(exam).first()) or current_check(exam, teacher)
    return {"exam": exam, "tab": "grading:overview", "job": job, "names": request.GET.get("names") == "1"}
