"""A student's pages, and a teacher's rehearsal of them."""

from typing import Any

from django.core.paginator import Paginator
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
from grading_site.attempts.kept import late_texts
from grading_site.attempts.models import Attempt
from grading_site.attempts.pace import autosave_seconds
from grading_site.attempts.paper import read_paper
from grading_site.attempts.progress import progress_of
from grading_site.attempts.shuffling import paper_for, shuffling_of
from grading_site.attempts.timetable import Entry, timetable
from grading_site.attempts.tries import current_try, tries_of
from grading_site.attempts.views.autosave import outbox_keys, sitting_state
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.outline import main_questions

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
    attempt = current_try(tries := tries_of(exam, student))
    context: dict[str, Any] = {"exam": exam, "student": student, "outbox": _outbox(user), "tries": tries}
    if attempt is None:
        entry, paper = Entry(exam, None, extra_minutes(exam.pk, student.pk)), read_paper(exam)
        context |= {"entry": entry, "paper": paper, "questions": len(main_questions(paper.questions))}
        return render(request, "attempts/cover.html", context)
    # Opening the paper counts as a call from it, with nothing to save.
    saved = save_answers(attempt, [])
    attempt = context["attempt"] = saved.attempt
    if attempt.lapsed:
        return redirect("attempts:sit", exam.pk)
    if exam.homework:
        context["entry"] = Entry(exam, attempt, extra_minutes(exam.pk, student.pk))
    if attempt.submitted_at:
        return render(request, "attempts/receipt.html", context | _receipt(saved))
    if not access.may_see_questions(attempt):
        return render(request, "attempts/withdrawn.html", context)
    return render(request, "attempts/paper.html", context | _paper(saved))


@require_POST
def start(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, student = access.own_exam(signed_in(request), exam_id)
    start_attempt(exam, student=student)
    return redirect("attempts:sit", exam.pk)


@require_safe
def rehearse(request: HttpRequest, exam_id: int) -> HttpResponse:
    """The student's page on an attempt that is never stored."""
    exam = taught_exam(signed_in(request), exam_id)
    deadline = deadline_for(Exam(time_limit=exam.time_limit), timezone.now())
    attempt = Attempt(exam=exam, deadline=deadline, **shuffling_of(exam))
    context = {"exam": exam, "rehearsal": True, **_paper(Saved(attempt, [], {}, []))}
    return render(request, "attempts/paper.html", context)


def _paper(saved: Saved) -> dict[str, Any]:
    attempt, exam = saved.attempt, saved.attempt.exam
    paper = paper_for(attempt, read_paper(exam))
    sitting = {
        "attempt": attempt.pk,
        "pace": autosave_seconds(exam),
        "grace": GRACE.seconds,
        "state": sitting_state(saved, paper.version),
    }
    return {"sitting": sitting, "paper": paper, "changes": unread_changes(attempt, paper) if attempt.pk else []}


def _receipt(saved: Saved) -> dict[str, Any]:
    paper = paper_for(saved.attempt, read_paper(saved.attempt.exam))
    late = set(late_texts().filter(answer__attempt=saved.attempt).values_list("answer__question", flat=True))
    return {
        "progress": progress_of(paper, saved.answers),
        "late": [question.full_label for question in paper.questions if question.pk in late],
    }


def _outbox(user: User) -> dict[str, str]:
    return {**outbox_keys(user), "url": reverse("attempts:save", args=[0])}
