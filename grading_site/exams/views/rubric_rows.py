"""The question form's buttons for standard answers and scoring points."""

from decimal import Decimal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in_teacher
from grading_site.exams.question_form import QuestionForm
from termsim_engine.scoring.rubric import Question, QuestionType


@require_POST
def rubric_rows(request: HttpRequest) -> HttpResponse:
    """Draw what was typed again, after a `command`. Nothing stored is read or written."""
    signed_in_teacher(request)
    start = Question(type=QuestionType.OPEN, prompt="", max_score=Decimal(10))
    part = QuestionForm(request.POST, start=start, prefix=request.POST.get("prefix") or None).rubric_part
    part.rearrange(command := request.POST.get("command", ""))
    return render(request, "exams/types/open/rows.html", {"part": part, "command": command})
