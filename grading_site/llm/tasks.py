"""Sending the open requests. Threads of the worker do it, so that a slow model holds up no task."""

import logging
import random
import threading
from datetime import timedelta
from typing import Any

import msgspec
from celery.signals import worker_ready
from django.db import close_old_connections, connection
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from grading_site.jobs.models import Job
from grading_site.jobs.tasks import request_turn
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Request
from termsim_engine import chat
from termsim_engine.chat import ChatError, Endpoint, Failure

POLL_SECONDS = 0.5
# A hold is renewed while its thread lives, so another worker takes over this long after a worker has died.
HOLD = timedelta(seconds=60)

logger = logging.getLogger(__name__)
_room_made = threading.Event()


def open_requests() -> QuerySet[Request]:
    return Request.objects.filter(finished_at=None)


def unheld_requests() -> QuerySet[Request]:
    return open_requests().exclude(held_until__gt=timezone.now())


def take_next() -> tuple[Endpoint, Request] | None:
    """Hold the next request, if the endpoint has room. One that a person waits for goes first, with room of its own."""
    if not unheld_requests().exists():
        return None
    endpoint = current_endpoint()
    ours = Q(url=endpoint.url, model=endpoint.model) if endpoint else Q(pk=None)
    if (elsewhere := unheld_requests().exclude(ours)).exists():
        _fail(elsewhere, Failure.NOT_SET_UP)
    for kind in (~Q(job=None), Q(job=None)):
        if endpoint and open_requests().filter(kind, held_until__gt=timezone.now()).count() < endpoint.parallel:
            due = unheld_requests().filter(kind, ours, question__exam__deleted_at=None)
            # Any exam's oldest, so that a small exam does not wait for a large one.
            oldest = [pk for _, pk in due.values_list("question__exam").annotate(Min("pk")).order_by()]
            request = due.filter(pk=random.choice(oldest)).first() if oldest else None
            if request and due.filter(pk=request.pk).update(held_until=timezone.now() + HOLD):
                return endpoint, request
    return None


def send(endpoint: Endpoint, request: Request) -> None:
    row = Request.objects.filter(pk=request.pk)
    try:
        reply = chat.complete(endpoint, msgspec.convert(request.prompt, chat.Prompt))
    except ChatError as error:
        logger.warning("The language model gave no reply: %s", error.failure)
        _fail(row, error.failure)
        _give_up_in_an_outage(error.failure)
    else:
        row.update(reply=reply, failure="", prompt=None, finished_at=timezone.now())
    if request.job_id:
        Job.objects.filter(pk=request.job_id).update(not_before=None)
        request_turn()


def _give_up_in_an_outage(failure: Failure) -> None:
    """Fail all that waits, rather than have release wait for each request's own timeout."""
    sent = Request.objects.exclude(finished_at=None).exclude(held_until=None).order_by("-finished_at")
    latest = sent.values_list("failure", flat=True)[: chat.FAILURES_IN_AN_OUTAGE]
    if sum(each in chat.OUTAGES for each in latest) == chat.FAILURES_IN_AN_OUTAGE:
        _fail(unheld_requests(), failure)


def _fail(requests: QuerySet[Request], failure: Failure) -> None:
    requests.filter(finished_at=None).update(failure=failure, prompt=None, finished_at=timezone.now())


def _send_in_thread(endpoint: Endpoint, request: Request) -> None:
    try:
        send(endpoint, request)
    except Exception:
        logger.exception("Could not send a request to the language model")
        _fail(Request.objects.filter(pk=request.pk), Failure.UNREACHABLE)
    finally:
        connection.close()
        _room_made.set()


def keep_sending() -> None:
    threads: dict[int, threading.Thread] = {}
    while True:
        try:
            close_old_connections()
            while taken := take_next():
                threads[taken[1].pk] = thread = threading.Thread(target=_send_in_thread, args=taken, daemon=True)
                thread.start()
            threads = {pk: thread for pk, thread in threads.items() if thread.is_alive()}
            if (ending := open_requests().filter(pk__in=threads, held_until__lt=timezone.now() + HOLD / 2)).exists():
                ending.update(held_until=timezone.now() + HOLD)
        except Exception:
            logger.exception("Could not look for requests to the language model")
        _room_made.wait(POLL_SECONDS)
        _room_made.clear()


@worker_ready.connect
def start_sending(**_: Any) -> None:
    threading.Thread(target=keep_sending, name="language model", daemon=True).start()
