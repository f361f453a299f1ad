"""Putting right a wrong student number: on the roster, or on one paper."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in, taught_student
from grading_site.accounts.models import Student
from grading_site.accounts.names import names_agree
from grading_site.accounts.rosters import find_student, renumber_student
from grading_site.attempts.models import Attempt
from grading_site.imports import strays
from grading_site.imports.access import taught_paper
from grading_site.refusals import Refusal


@require_POST
def renumber(request: HttpRequest, student_id: int) -> HttpResponse:
    teacher = signed_in(request)
    student = taught_student(teacher, student_id)
    try:
        renumber_student(student, request.POST.get("number", ""), teacher=teacher)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        username = student.user.username if student.user else ""
        message = _("Saved. This student signs in as %(username)s.") if username else _("Saved.")
        messages.success(request, message % {"username": username})
    return redirect("accounts:student", student.pk)


def paper(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = taught_paper(signed_in(request), attempt_id)
    student, sent, refusal = attempt.student, request.POST, ""
    typed = (sent or request.GET).get("to", "").strip()
    others = student.course.students.filter(active=True).exclude(pk=student.pk)
    to = find_student(others, typed) if typed else None
    if typed and to is None:
        refusal = _("Nobody else on the roster has that number, and no one student has that name.")
    elif request.method == "POST" and (to or "delete" in sent):
        try:
            return _carry_out(request, attempt, to)
        except Refusal as error:
            refusal = str(error)
    other = to.attempts.filter(exam=attempt.exam).first() if to else None
    context = {
        "course": student.course,
        "tab": "accounts:roster",
        "attempt": attempt,
        "typed": typed,
        "to": to,
        "other": other,
        "pairs": strays.compare_papers(attempt, other),
        "is_duplicate": to and names_agree(student.name, to.name) and strays.has_only_this_paper(attempt),
        "refusal": refusal,
    }
    return render(request, "imports/stray.html", context, status=400 if refusal else 200)


def _carry_out(request: HttpRequest, attempt: Attempt, to: Student | None) -> HttpResponse:
    sent, remove = request.POST, "remove_student" in request.POST
    if to is None:
        strays.delete_paper(attempt, remove_student=remove)
        messages.success(request, _("The paper no longer counts. It is kept here, and can be moved back."))
        return redirect("accounts:student", attempt.student_id)
    take = [pk for pk in attempt.answers.values_list("question", flat=True) if sent.get(f"take-{pk}") == "stray"]
    strays.move_paper(attempt, to, remove_student=remove, take=take if "merge" in sent else None)
    messages.success(request, _("The paper is now this student's."))
    return redirect("accounts:student", to.pk)
