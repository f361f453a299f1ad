"""What is done to an exam as a whole."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in_teacher
from grading_site.accounts.forms import refusals_on
from grading_site.exams import actions
from grading_site.exams.access import deleted_exam, taught_exam
from grading_site.exams.forms import CopyForm, SettingsForm


def settings(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    form = SettingsForm(exam, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            # On a copy, so that the page's heading does not show a title that was refused.
            actions.change_exam(taught_exam(teacher, exam_id), **form.changes())
            messages.success(request, _("Saved."))
            # Homework has other settings than an exam.
            return redirect("exams:settings" if "homework" in form.changed_data else "exams:exam", exam.pk)
    context = {"exam": exam, "form": form, "time_zone": timezone.get_current_timezone_name(), "tab": "exams:exam"}
    return render(request, "exams/settings.html", context)


def copy(request: HttpRequest, exam_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    exam = taught_exam(teacher, exam_id)
    form = CopyForm(exam, teacher, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            made = actions.copy_exam(exam, **form.cleaned_data, author=teacher)
            messages.success(request, _("This is the copy. Set its times, then publish it."))
            return redirect("exams:exam", made.pk)
    return render(request, "exams/copy.html", {"exam": exam, "form": form, "tab": "exams:exam"})


@require_POST
def publish(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in_teacher(request), exam_id)
    if "unpublish" in request.POST:
        actions.unpublish_exam(exam)
    else:
        actions.publish_exam(exam, without_keys="without_keys" in request.POST)
    return redirect("exams:exam", exam.pk)


@require_POST
def delete(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in_teacher(request), exam_id)
    actions.delete_exam(exam)
    messages.success(request, _("“%(title)s” is deleted. You can restore it from this list.") % {"title": exam.title})
    return redirect(f"{reverse('exams:course', args=[exam.course_id])}?deleted")


@require_POST
def restore(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = deleted_exam(signed_in_teacher(request), exam_id)
    actions.restore_exam(exam)
    return redirect("exams:exam", exam.pk)
