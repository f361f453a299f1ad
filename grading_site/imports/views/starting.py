"""The pages where a file is chosen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grading_site.accounts.access import current_courses, signed_in, signed_in_teacher, taught_course
from grading_site.accounts.classes import classes_of
from grading_site.exams.access import taught_exam
from grading_site.imports import actions
from grading_site.imports.forms import FileForm, QuickForm
from grading_site.imports.models import Upload


def quick(request: HttpRequest) -> HttpResponse:
    teacher = signed_in_teacher(request)
    form = QuickForm(current_courses(teacher), *sent(request))
    if form.is_valid():
        files = form.cleaned_data["paper"], form.cleaned_data["responses"]
        return redirect("imports:upload", actions.upload_both(*files, teacher=teacher, course=form.chosen_course).pk)
    return render(request, "imports/quick.html", {"form": form, "step": 1})


def paper(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in(request), course_id)
    return _choose(request, Upload.Kind.PAPER, partial(actions.upload_paper, course), course=course)


def more_questions(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    return _choose(request, Upload.Kind.PAPER, partial(actions.upload_questions, exam), course=exam.course, exam=exam)


def roster(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in(request), course_id)
    return _choose(request, Upload.Kind.ROSTER, partial(actions.upload_roster, course), course=course)


def term_scores(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in(request), course_id)
    return _choose(request, Upload.Kind.SCORES, partial(actions.upload_scores, course), course=course)


def responses(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    start, classes = partial(actions.upload_responses, exam), classes_of(exam.roster())
    return _choose(request, Upload.Kind.RESPONSES, start, course=exam.course, exam=exam, classes=classes)


def sent(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def _choose(request: HttpRequest, kind: Upload.Kind, start: Callable[..., Upload], **place: object) -> HttpResponse:
    form = FileForm(kind, *sent(request))
    if form.is_valid():
        return redirect("imports:upload", start(*form.chosen_files, teacher=signed_in(request)).pk)
    return render(request, "imports/choose.html", {"form": form, "kind": kind, **place})
