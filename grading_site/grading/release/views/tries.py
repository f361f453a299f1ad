"""A student's tries at homework, for them and for their teacher, who chooses the one that counts."""

from collections import defaultdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import Student
from grading_site.attempts.access import own_homework, taught_attempt, taught_student
from grading_site.attempts.tries import drafts_of
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.grading import tries as actions
from grading_site.grading.release.tries import Try, tries_for_student, tries_for_teacher
from grading_site.refusals import Refusal


@require_GET
def own_tries(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, student = own_homework(signed_in(request), exam_id)
    return _page(request, exam, student, tries_for_student(exam, student))


@require_GET
def tries(request: HttpRequest, exam_id: int, student_id: int) -> HttpResponse:
    exam = taught_exam(teacher := signed_in(request), exam_id)
    student = taught_student(exam, student_id)
    return _page(request, exam, student, tries_for_teacher(exam, student, teacher))


@require_POST
def choose_try(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = taught_attempt(signed_in(request), attempt_id)
    actions.choose_try(attempt)
    return _release_next(request, attempt.exam) or redirect("release:tries", attempt.exam_id, attempt.student_id)


@require_POST
def choose_tries(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    if request.POST.get("rule") not in list(actions.Rule):
        raise Refusal(_("Choose the best, the first or the latest try."))
    chosen = actions.choose_tries(exam, actions.Rule(request.POST["rule"]))
    messages.success(request, _("Students for whom another try now counts: %d.") % chosen.changed)
    if chosen.undecided:
        messages.warning(request, _("Left as they were, as a try of theirs has no total yet: %d.") % chosen.undecided)
    if drafts_of(exam).exclude(earlier=None).exists():
        messages.warning(request, _("Some returned work is still out, and counts once it is in. Choose again then."))
    return (chosen.changed and _release_next(request, exam)) or redirect("attempts:monitor", exam.pk)


def _release_next(request: HttpRequest, exam: Exam) -> HttpResponse | None:
    if exam.released_at is None:
        return None
    messages.info(request, _("Students see the scores that they had until you release this change."))
    return redirect("release:release", exam.pk)


def _page(request: HttpRequest, exam: Exam, student: Student, found: list[Try]) -> HttpResponse:
    written = defaultdict(list)
    for each in found:
        for answer in each.answers:
            written[answer.question_id].append((each, answer))
    rows = [
        (question, [(each, one, question.kind.readable_answer(one.text)) for each, one in written[question.pk]])
        for question in exam.paper()
    ]
    context = {"exam": exam, "student": student, "tries": found, "rows": rows, "tab": "attempts:monitor"}
    return render(request, "grading/release/tries.html", context)
