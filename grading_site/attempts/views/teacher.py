"""The Sitting tab."""

from collections import Counter

import segno
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.classes import chosen_class, classes_of
from grading_site.addresses import class_url
from grading_site.attempts import access, invigilation
from grading_site.attempts.actions import window_for
from grading_site.attempts.answered import answered_paper
from grading_site.attempts.deadlines import extra_minutes, refresh_attempt
from grading_site.attempts.excuses import excuses, set_excuse
from grading_site.attempts.kept import late_texts
from grading_site.attempts.models import Attempt
from grading_site.attempts.monitoring import IN_AN_EXAM, Presence, presence_of, seats, shown_try
from grading_site.attempts.pace import offline_after
from grading_site.attempts.paper import StudentPaper, read_paper
from grading_site.attempts.progress import progress_by_attempt, progress_of
from grading_site.attempts.shuffling import paper_for
from grading_site.attempts.timetable import Entry
from grading_site.attempts.tries import tries_of
from grading_site.attempts.views.hand_ins import hand_ins
from grading_site.exams.access import taught_exam
from grading_site.refusals import Refusal

SEATS_A_PAGE = 100
MINUTES_A_DAY = 24 * 60


@require_safe
def monitor(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    if exam.homework:
        return hand_ins(request, exam)
    everyone = seats(exam, chosen_class(request))
    show, sought = request.GET.get("show", ""), request.GET.get("q", "").strip().casefold()
    chosen = [
        seat
        for seat in everyone
        if (show in ("", seat.presence) or (show == "kept" and seat.undecided_texts))
        and sought in f"{seat.number} {seat.name}".casefold()
    ]
    page = Paginator(chosen, SEATS_A_PAGE).get_page(request.GET.get("page"))
    progress = progress_by_attempt(read_paper(exam), [seat.attempt_id for seat in page if seat.attempt_id])
    counts = Counter(seat.presence for seat in everyone)
    context = {
        "exam": exam,
        "window": window_for(exam),
        "show": show,
        "page": page,
        "rows": [(seat, progress.get(seat.attempt_id or 0)) for seat in page],
        "class_size": len(everyone),
        "counts": [(each, counts[each]) for each in Presence if counts[each] or each in IN_AN_EXAM],
        "with_kept_text": sum(1 for seat in everyone if seat.undecided_texts),
        "late": late_texts().filter(answer__attempt__exam=exam).count(),
    }
    if request.headers.get("HX-Request"):
        return render(request, "attempts/seats.html", context)
    address = class_url(request)
    code = segno.make(address, micro=False).svg_data_uri(border=2, light="white", omitsize=True)
    timed_out = invigilation.timed_out(exam, chosen_class(request)).count()
    context |= {"address": address, "qr_code": code, "timed_out": timed_out, "classes": classes_of(exam.roster())}
    return render(request, "attempts/monitor.html", context)


@require_safe
def seat(request: HttpRequest, exam_id: int, student_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    student = access.taught_student(exam, student_id)
    tries = [refresh_attempt(each.pk) for each in tries_of(exam, student)]
    attempt = shown_try(tries)
    rows = answered_paper(attempt) if attempt else []
    paper = StudentPaper(exam, [row.question for row in rows])
    context = {
        "exam": exam,
        "tab": "attempts:monitor",
        "student": student,
        "attempt": attempt,
        "presence": Presence(excuses(exam).get(student.pk) or presence_of(tries, offline_after(exam))),
        "entry": Entry(exam, attempt, extra_minutes(exam.pk, student.pk)),
        "progress": progress_of(paper, [row.answer for row in rows if row.answer]),
        "rows": rows,
        "own_paper": attempt and paper_for(attempt, paper),
        "undecided": [row.question for row in rows if row.is_undecided],
    }
    return render(request, "attempts/seat.html", context)


@require_POST
def extra_time(request: HttpRequest, exam_id: int, student_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    minutes = _days(request) * MINUTES_A_DAY if "days" in request.POST else _minutes(request)
    invigilation.set_extra_time(exam, access.taught_student(exam, student_id), minutes=minutes)
    messages.success(request, _("The extra time is set."))
    return redirect("attempts:seat", exam.pk, student_id)


@require_POST
def excuse(request: HttpRequest, exam_id: int, student_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    set_excuse(exam, access.taught_student(exam, student_id), kind=request.POST.get("kind", ""))
    return redirect("attempts:seat", exam.pk, student_id)


@require_POST
def extend_everyone(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    count = invigilation.extend_everyone(exam, minutes=_minutes(request), class_name=chosen_class(request))
    message = ngettext("%(count)d student has more time.", "%(count)d students have more time.", count)
    messages.success(request, message % {"count": count})
    return redirect(reverse("attempts:monitor", args=[exam.pk], query=request.GET))


@require_POST
def reopen_timed_out(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    count = invigilation.reopen_timed_out(
        exam, minutes=_minutes(request), teacher=signed_in(request), class_name=chosen_class(request)
    )
    message = ngettext(
        "%(count)d paper is open again. Ask its student to reload the page.",
        "%(count)d papers are open again. Ask their students to reload the page.",
        count,
    )
    messages.success(request, message % {"count": count})
    return redirect(reverse("attempts:monitor", args=[exam.pk], query=request.GET))


@require_POST
def accept_late_texts(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    count = invigilation.accept_late_texts(exam, teacher=signed_in(request))
    message = ngettext("%(count)d late answer was accepted.", "%(count)d late answers were accepted.", count)
    messages.success(request, message % {"count": count})
    return redirect(reverse("attempts:monitor", args=[exam.pk], query=request.GET))


@require_POST
def extend(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = access.taught_attempt(signed_in(request), attempt_id)
    invigilation.extend_attempt(attempt, minutes=_minutes(request))
    return _done(request, attempt, _("Extended. The student's countdown follows within a few seconds."))


@require_POST
def reopen(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = access.taught_attempt(signed_in(request), attempt_id)
    invigilation.reopen_attempt(attempt, minutes=_minutes(request), teacher=signed_in(request))
    return _done(request, attempt, _("Reopened with its answers. Ask the student to reload the page."))


@require_POST
def submit_for_student(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = access.taught_attempt(signed_in(request), attempt_id)
    invigilation.submit_for_student(attempt)
    return _done(request, attempt, _("The paper is submitted."))


@require_POST
def accept_text(request: HttpRequest, kept_id: int) -> HttpResponse:
    kept = access.taught_kept_text(signed_in(request), kept_id)
    invigilation.accept_text(kept, teacher=signed_in(request))
    return _done(request, kept.answer.attempt, _("That text is now the answer. If you had marked it, mark it again."))


@require_POST
def dismiss_text(request: HttpRequest, kept_id: int) -> HttpResponse:
    kept = access.taught_kept_text(signed_in(request), kept_id)
    invigilation.dismiss_text(kept, teacher=signed_in(request))
    return _done(request, kept.answer.attempt, _("The answer stays as it is."))


def _minutes(request: HttpRequest) -> int:
    try:
        return int(forms.IntegerField().clean(request.POST.get("minutes")))
    except forms.ValidationError as error:
        raise Refusal(_("Give the minutes as a whole number.")) from error


def _days(request: HttpRequest) -> int:
    most = invigilation.MAX_MINUTES // MINUTES_A_DAY
    try:
        return int(forms.IntegerField(min_value=0, max_value=most).clean(request.POST["days"]))
    except forms.ValidationError as error:
        raise Refusal(_("Give a whole number of days, up to %d.") % most) from error


def _done(request: HttpRequest, attempt: Attempt, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("attempts:seat", attempt.exam_id, attempt.student_id)
