"""The exchange between an open paper and the server. static/js/attempts/ is the other side."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.attempts.access import own_attempt
from grading_site.attempts.actions import Choice, Edit, Outcome, Saved, save_answers, settle_text, stamp_of
from grading_site.attempts.changes import acknowledge_changes
from grading_site.attempts.kept import displaced_texts
from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import recent_paper, recent_version
from grading_site.attempts.progress import progress_of
from grading_site.attempts.shuffling import paper_for
from grading_site.exams.types import kind_of
from grading_site.lanes import ARRIVED
from grading_site.prepared import prepared
from grading_site.refusals import Refusal

MAX_OFFERED = 5


@dataclass(frozen=True)
class Decision:
    kept_id: int
    choice: Choice


@dataclass(frozen=True)
class Call:
    edits: tuple[Edit, ...] = ()
    submit: bool = False
    writer: str | None = None
    """The calling page. It is not sent its own text back."""
    decision: Decision | None = None
    acknowledged: str | None = None
    """The version of the paper whose changes the student has read."""


@require_POST
def save(request: HttpRequest, attempt_id: int) -> HttpResponse:
    user = signed_in(request)
    attempt = own_attempt(user, attempt_id)
    if request.content_type != "application/json":
        raise Refusal(_("The answers could not be read: %(error)s") % {"error": "Content-Type"})
    try:
        call = msgspec.json.decode(request.body, type=Call)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(_("The answers could not be read: %(error)s") % {"error": error}) from error
    saved = save_answers(attempt, call.edits, submit=call.submit, arrived=request.META.get(ARRIVED))
    attempt = saved.attempt
    if call.acknowledged:
        acknowledge_changes(attempt, call.acknowledged)
    if call.decision:
        settle_text(attempt, call.decision.kept_id, call.decision.choice, student=user)
        saved = replace(save_answers(attempt, []), outcomes=saved.outcomes)
    state = {**sitting_state(saved, recent_version(attempt.exam), call.writer), "outcomes": saved.outcomes}
    if call.submit and attempt.ending == Attempt.Ending.STUDENT and Outcome.LATE not in saved.outcomes:
        # A class submits in the same few seconds. This spares each student a second, dearer request.
        paper = paper_for(attempt, recent_paper(attempt.exam))
        context = {"attempt": attempt, "progress": progress_of(paper, saved.answers)}
        state["receipt"] = render_to_string("attempts/submitted.html", context)
    return JsonResponse(state)


def sitting_state(saved: Saved, paper_version: str, writer: str | None = None) -> dict[str, Any]:
    attempt = saved.attempt
    answers = {
        answer.question_id: {"text": answer.text, "stamp": answer.stamp, "layout": saved.layouts[answer.question_id]}
        for answer in saved.answers
        if answer.writer != writer
    }
    return {
        "submitted": attempt.submitted_at is not None,
        # Homework has no countdown.
        "deadline": stamp_of(attempt.deadline) if attempt.deadline and not attempt.exam.homework else None,
        "paper": paper_version,
        "answers": answers,
        "offers": _offers(attempt) if saved.answers and not attempt.submitted_at else [],
        "now": stamp_of(timezone.now()),
    }


def _offers(attempt: Attempt) -> list[dict[str, Any]]:
    return [
        {"id": pk, "question_id": question_id, "text": kind_of(kind).readable_answer(text)}
        for pk, question_id, kind, text in _offered_texts(attempt.pk)
    ]


@prepared
def _offered_texts(attempt_id: int) -> QuerySet[Any]:
    columns = ("pk", "answer__question", "answer__question__type", "text")
    return displaced_texts(attempt_id).values_list(*columns)[:MAX_OFFERED]


def outbox_keys(user: User) -> dict[str, str]:
    """What a page needs to find and read this user's unsent text on a device that others use too."""

    def derive(purpose: str) -> str:
        return salted_hmac(
            f"outbox {purpose}", f"{user.pk} {user.created_at.timestamp()}", algorithm="sha256"
        ).hexdigest()

    return {"owner": derive("owner")[:16], "key": derive("key")}
