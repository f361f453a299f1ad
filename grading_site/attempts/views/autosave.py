"""The exchange between an open paper and the server. static/js/attempts/ is the other side."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in
from grading_site.accounts.models import User
from grading_site.attempts.access import own_attempt
from grading_site.attempts.actions import Edit, Outcome, save_answers, stamp_of
from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.paper import Outline, recent_outline
from grading_site.attempts.timetable import receipt_for
from grading_site.exams.models import Exam
from grading_site.refusals import Refusal

LARGE_CLASS = 400


@dataclass(frozen=True)
class Call:
    edits: tuple[Edit, ...] = ()
    submit: bool = False
    writer: str | None = None
    """The calling page. It is not sent its own text back."""


@require_POST
def save(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = own_attempt(signed_in(request), attempt_id)
    try:
        call = msgspec.json.decode(request.body, type=Call)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(_("The answers could not be read: %(error)s") % {"error": error}) from error
    saved = save_answers(attempt, call.edits, submit=call.submit)
    attempt, paper = saved.attempt, recent_outline(saved.attempt.exam)
    news = [answer for answer in saved.answers if answer.writer != call.writer]
    state = {**sitting_state(attempt, paper, news), "outcomes": saved.outcomes}
    if call.submit and attempt.ending == Attempt.Ending.STUDENT and Outcome.LATE not in saved.outcomes:
        # A class submits in the same few seconds. This spares each student a second, dearer request.
        context = {"attempt": attempt, "receipt": receipt_for(paper, saved.answers)}
        state["receipt"] = render_to_string("attempts/submitted.html", context)
    return JsonResponse(state)


def sitting_state(attempt: Attempt, paper: Outline, answers: Iterable[Answer]) -> dict[str, Any]:
    return {
        "submitted": attempt.submitted_at is not None,
        "deadline": attempt.deadline and stamp_of(attempt.deadline),
        "paper": paper.version,
        "answers": {answer.question_id: {"text": answer.text, "stamp": answer.stamp} for answer in answers},
        "now": stamp_of(timezone.now()),
    }


def autosave_seconds(exam: Exam) -> int:
    """A large class saves less often. Its pages still keep every keystroke on the device."""
    return 15 if exam.course.students.filter(active=True).count() > LARGE_CLASS else 5


def outbox_keys(user: User) -> dict[str, str]:
    """What a page needs to find and read this user's unsent text on a device that others use too."""

    def derive(purpose: str) -> str:
        return salted_hmac(
            f"outbox {purpose}", f"{user.pk} {user.created_at.timestamp()}", algorithm="sha256"
        ).hexdigest()

    return {"owner": derive("owner")[:16], "key": derive("key")}
