"""A student's result, and their appeal."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from grading_site.accounts.access import signed_in
from grading_site.attempts.access import taught_attempt
from grading_site.attempts.models import Attempt
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.release.access import own_released_answer, own_submitted_attempt
from grading_site.grading.release.appeals import MAX_APPEAL_CHARS, lodge_appeal
from grading_site.grading.release.layout import lay_out
from grading_site.grading.release.results import read_result, result_of, withdrawals
from grading_site.refusals import Conflict, Refusal


@require_GET
def result(request: HttpRequest, exam_id: int) -> HttpResponse:
    return _page(request, own_submitted_attempt(signed_in(request), exam_id))


@require_GET
def students_view(request: HttpRequest, attempt_id: int) -> HttpResponse:
    """For the teacher, who can also print it for a student who has no account."""
    return _page(request, taught_attempt(signed_in(request), attempt_id), for_teacher=True)


@require_POST
def lodge(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_released_answer(signed_in(request), answer_id)
    reason = request.POST.get("reason", "")
    try:
        lodge_appeal(answer, reason=reason)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        status = 409 if isinstance(refusal, Conflict) else 400
        return _page(request, answer.attempt, status=status, appealing=answer.pk, reason=reason)
    return redirect(f"{reverse('release:result', args=[answer.attempt.exam_id])}#answer-{answer.pk}")


def _page(
    request: HttpRequest, attempt: Attempt, *, for_teacher: bool = False, status: int = 200, **context: Any
) -> HttpResponse:
    found = result_of(attempt) if for_teacher else read_result(attempt)
    if found and for_teacher:
        record_grades_seen(signed_in(request), [item.answer_id for item in found.questions])
    context |= {
        "exam": attempt.exam,
        "attempt": attempt,
        "for_teacher": for_teacher,
        "result": found,
        "layout": found and lay_out(found),
        "withdrawal": None if found else withdrawals().filter(exam=attempt.exam).first(),
        "max_reason": MAX_APPEAL_CHARS,
    }
    return render(request, "grading/release/result.html", context, status=status)
