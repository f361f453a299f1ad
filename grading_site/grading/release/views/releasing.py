"""The teacher's release page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.desk.status import marking_statuses, open_workload
from grading_site.grading.release.actions import MAX_NOTE_CHARS, release_scores, withdraw_release
from grading_site.grading.release.appeals import appeals_of
from grading_site.grading.release.freezing import due_answers
from grading_site.grading.release.moves import Changes, changes_due, moves_table
from grading_site.grading.release.readiness import readiness
from grading_site.grading.scores import MARKED_EARLIER_TEXT
from grading_site.refusals import Conflict, Refusal

LINKS_SHOWN = 5
ACTS_SHOWN = 50


@require_http_methods(["GET", "POST"])
def release(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    if request.method == "GET":
        return _page(request, exam)
    try:
        release_scores(
            exam,
            teacher=teacher,
            seen=request.POST.get("seen", ""),
            accept_doubtful="accept_doubtful" in request.POST,
            close_exam="close_exam" in request.POST,
            note=request.POST.get("note", ""),
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return _page(request, exam, status=409 if isinstance(refusal, Conflict) else 400)
    messages.success(request, _("Released. The students can see their results now."))
    return redirect("release:release", exam.pk)


@require_POST
def withdraw(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in(request)
    exam = taught_exam(teacher, exam_id)
    withdraw_release(exam, teacher=teacher, note=request.POST.get("note", ""))
    messages.success(request, _("Withdrawn. The students can no longer see their results."))
    return redirect("release:release", exam.pk)


@require_GET
def moves(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    return render(request, "grading/release/moves.html", _who_moves(request, exam, changes_due(exam)))


def _who_moves(request: HttpRequest, exam: Exam, changes: Changes) -> dict[str, Any]:
    table = moves_table(changes.moves, request.GET.get("page"))
    record_grades_seen(signed_in(request), [move.answer_id for move in table["page"]])
    # Over a whole exam, what goes up or down is a student's total.
    return table | {
        "url": reverse("release:moves", args=[exam.pk]),
        "totals": changes.totals,
        "up": sum(after > before for before, after in changes.totals.values()),
        "down": sum(after < before for before, after in changes.totals.values()),
        "shifts": [],
    }


def _page(request: HttpRequest, exam: Exam, status: int = 200) -> HttpResponse:
    ready = readiness(exam)
    statuses = marking_statuses(exam, [due.question for due in ready.questions], signed_in(request))
    context: dict[str, Any] = {
        "exam": exam,
        "ready": ready,
        "questions": [(due, each.trust) for due, each in zip(ready.questions, statuses, strict=True)],
        "workload": open_workload(statuses),
        "marked_earlier_text": [
            answer
            for due in ready.questions
            if due.marked_earlier_text
            for answer in due_answers(due.question)
            .filter(MARKED_EARLIER_TEXT)
            .select_related("question", "attempt__student")[:LINKS_SHOWN]
        ],
        "acts": exam.releases.filter(done=True).select_related("by").order_by("-pk")[:ACTS_SHOWN],
        "open_appeals": appeals_of(exam).filter(outcome=None).count(),
        "note": request.POST.get("note", ""),
        "max_note": MAX_NOTE_CHARS,
    }
    if ready.moved and not ready.grading:
        context |= _who_moves(request, exam, ready.changes)
    return render(request, "grading/release/release.html", context, status=status)
