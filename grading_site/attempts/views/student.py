"""A student's pages, and a teacher's rehearsal of them."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.attempts import access
from grading_site.attempts.actions import Saved, save_answers, start_attempt
from grading_site.attempts.changes import unread_changes
from grading_site.attempts.deadlines import GRACE, deadline_for, extra_minutes
from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import outline, student_paper
from grading_site.attempts.timetable import Entry, receipt, timetable
from grading_site.attempts.views.autosave import autosave_seconds, outbox_keys, sitting_state
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.exams.pictures import picture_response

EXAMS_A_PAGE = 30


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    page = Paginator(timetable(user), EXAMS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "attempts/home.html", {"page": page, "outbox": _outbox(user)})


@require_safe
def sit(request: HttpRequest, exam_id: int) -> HttpResponse:
    """One address for the cover, the paper and the receipt, so that reloading is always the right thing to do."""
    user = signed_in(request)
    exam, student = access.own_exam(user, exam_id)
    attempt = exam.attempts.filter(student=student).first()
    context: dict[str, Any] = {"exam": exam, "student": student, "outbox": _outbox(user)}
    if attempt is None:
        entry = Entry(exam, None, extra_minutes(exam.pk, student.pk))
        size = exam.paper().aggregate(questions=Count("pk"), points=Sum("max_score"))
        return render(request, "attempts/cover.html", {**context, **size, "entry": entry})
    # Opening the paper counts as a call from it, with nothing to save.
    saved = save_answers(attempt, [])
    attempt = context["attempt"] = saved.attempt
    if attempt.submitted_at:
        return render(request, "attempts/receipt.html", {**context, "receipt": receipt(attempt)})
    if not access.may_see_questions(attempt):
        return render(request, "attempts/withdrawn.html", context)
    return render(request, "attempts/paper.html", context | _paper(saved))


@require_POST
def start(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, student = access.own_exam(signed_in(request), exam_id)
    start_attempt(exam, student=student)
    return redirect("attempts:sit", exam.pk)


@require_safe
def picture(request: HttpRequest, digest: str) -> HttpResponse:
    return picture_response(access.visible_picture(signed_in(request), digest))


@require_safe
def rehearse(request: HttpRequest, exam_id: int) -> HttpResponse:
    """The student's page on an attempt that is never stored."""
    exam = taught_exam(signed_in(request), exam_id)
    attempt = Attempt(exam=exam, deadline=deadline_for(Exam(time_limit=exam.time_limit), timezone.now()))
    context = {"exam": exam, "rehearsal": True, **_paper(Saved(attempt, [], {}, []))}
    return render(request, "attempts/paper.html", context)


def _paper(saved: Saved) -> dict[str, Any]:
    attempt, exam = saved.attempt, saved.attempt.exam
    paper = outline(exam)
    sitting = {
        "attempt": attempt.pk,
        "pace": autosave_seconds(exam),
        "grace": GRACE.seconds,
        "state": sitting_state(saved, paper),
    }
    return {
        "sitting": sitting,
        "changes": unread_changes(attempt, paper) if attempt.pk else [],
        # The template keeps the questions of each version, and calls for them only when it has none.
        "paper": lambda: student_paper(exam),
    }


def _outbox(user: User) -> dict[str, str]:
    return {**outbox_keys(user), "url": reverse("attempts:save", args=[0])}
