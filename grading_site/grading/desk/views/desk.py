from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.exams.access import taught_question
from grading_site.exams.models import Question
from grading_site.grading.desk.actions import mark_answer, undo
from grading_site.grading.desk.cards import card_for, marked_answers
from grading_site.grading.desk.forms import read_id, read_mark
from grading_site.grading.desk.serving import Queue, serve, skip
from grading_site.grading.desk.status import marking_statuses
from grading_site.grading.desk.views.context import marking_context
from grading_site.grading.desk.wordings import accept_wording
from grading_site.grading.progress import progress_by_question
from grading_site.jobs.models import Worker
from grading_site.refusals import Conflict


def desk(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    queue = _queue(request)
    # One transaction, so that the next answer is in hand before the worker starts to rewrite the grades.
    with transaction.atomic():
        done = _act(request, question, teacher) if request.method == "POST" else {}
        unsaved = done.get("unsaved")
        turn = serve(question, queue, teacher=teacher, stay_on=unsaved.answer_id if unsaved else None)
        card = card_for(question, turn.answer_id, blind=turn.blind, unsaved=unsaved) if turn.answer_id else None
        busy = card is None and progress_by_question(question.exam, question.pk)[question.pk].updating
    context = marking_context(request, question) | done
    context |= {"queue": queue, "turn": turn, "card": card, "busy": busy}
    # A comment that was taken back with its mark need not be typed again.
    context["retyped"] = next((mark.comment for mark in done.get("undone", ()) if mark.answer_id == turn.answer_id), "")
    if turn.look:
        context["unlike"] = marked_answers(question, turn.look.unlike)
    in_place = request.headers.get("HX-Request")
    return render(request, "grading/desk_turn.html" if in_place else "grading/desk.html", context)


def _act(request: HttpRequest, question: Question, teacher: User) -> dict[str, Any]:
    """Mark, skip or undo, and return what the page should say. A conflict keeps the teacher's mark as `unsaved`."""
    posted, new = request.POST, None
    try:
        if posted.get("action") == "undo":
            return {"undone": undo(question, read_id(posted.get("last_mark")), teacher=teacher), "undid": True}
        if posted.get("action") == "skip":
            skip(question, read_id(posted.get("answer")), teacher=teacher)
            return {}
        new = read_mark(posted, question, read_id(posted.get("answer")))
        return {"saved": mark_answer(question, new, teacher=teacher)}
    except Conflict as conflict:
        return {"conflict": str(conflict), "unsaved": new}


def _queue(request: HttpRequest) -> Queue:
    asked = request.GET.get("queue")
    return Queue(asked) if asked in list(Queue) else Queue.NEEDED


@require_safe
def status(request: HttpRequest, question_id: int) -> HttpResponse:
    """The panels beside the desk. They are fetched separately, so that the next answer never waits for them."""
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    context = {
        "question": question,
        "status": marking_statuses(question.exam, [question], teacher)[0],
        "queue": _queue(request),
        "no_worker": not Worker.alive().exists(),
    }
    return render(request, "grading/desk_status.html", context)


@require_POST
def undo_last(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    count = len(undo(question, read_id(request.POST.get("last_mark")), teacher=teacher))
    messages.success(request, ngettext("%d mark was taken back.", "%d marks were taken back.", count) % count)
    return redirect("grading:groups", question.pk)


@require_POST
def add_wording(request: HttpRequest, question_id: int) -> HttpResponse:
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    point = request.POST.get("point", "").replace("\r\n", "\n")
    wording = accept_wording(question, point=point, wording=request.POST.get("wording", ""), teacher=teacher)
    message = _("“%(wording)s” now earns this point. The other answers are being regraded.") % {"wording": wording}
    return render(request, "grading/wording_accepted.html", {"message": message})
