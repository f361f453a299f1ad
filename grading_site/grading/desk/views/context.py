"""What the pages about one question have in common."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRedirect

from grading_site.exams.models import Question
from grading_site.grading.desk.cards import quick_marks, saved_comments


def question_context(request: HttpRequest, question: Question) -> dict[str, Any]:
    return {
        "exam": question.exam,
        "question": question,
        "spec": question.rubric.spec,
        "names": request.GET.get("names") == "1",
    }


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    """Redirect after a mark. Mark forms post through htmx, so that a refusal leaves the page as it is."""
    return HttpResponseClientRedirect(url) if request.headers.get("HX-Request") else redirect(url)


def marking_context(request: HttpRequest, question: Question) -> dict[str, Any]:
    """For a page with a mark form."""
    return question_context(request, question) | {
        "quick_marks": quick_marks(question),
        "comments": saved_comments(question),
    }
