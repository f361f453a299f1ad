"""Sending the open requests. Threads of the worker do it, so that a slow model holds up no task."""

import logging
import random
import threading
import time
from datetime import timedelta
from typing import Any

import msgspec
from celery.signals import worker_ready
from django.db import close_old_connections, connection
from django.db.models import F, Min, Q, QuerySet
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
_thread_ended = threading.Event()


def open_requests() -> QuerySet[Request]:
    return Request.objects.filter(finished_at=None)


def unheld_requests() -> QuerySet[Request]:
    return open_requests().exclude(held_until__gt=timezone.now())


def _addressed_to(endpoint: Endpoint | None) -> Q:
    return Q(url=endpoint.url, model=endpoint.model) if endpoint else Q(pk=None)


def _permitted(endpoint: Endpoint | None) -> Q:
    """Asked before every try, since a teacher or an admin can withdraw their leave at any time."""
    agreed = Q(question__exam__llm__url=F("url"), question__exam__llm__model=F("model"))
    return _addressed_to(endpoint) & (Q(question=None) | agreed & Q(question__exam__deleted_at=None))


def take_next() -> tuple[Endpoint, Request] | None:
    """Hold the next request, if the endpoint has room. One that a person waits for goes first, with room of its own."""
    if not unheld_requests().exists():
        return None
    endpoint = current_endpoint()
    if (elsewhere := unheld_requests().exclude(_addressed_to(endpoint))).exists():
        _finish(elsewhere, failure=Failure.NOT_SET_UP)
    for kind in (~Q(job=None), Q(job=None)):
        if endpoint and open_requests().filter(kind, held_until__gt=timezone.now()).count() < endpoint.parallel:
            due = unheld_requests().filter(kind, _permitted(endpoint))
            # Any exam's oldest, so that a small exam does not wait for a large one.
            oldest = [pk for _, pk in due.values_list("question__exam").annotate(Min("pk")).order_by()]
            request = due.filter(pk=random.choice(oldest)).first() if oldest else None
            # With a join this would be a subquery, which PostgreSQL does not check again after another worker's update.
            if request and unheld_requests().filter(pk=request.pk).update(held_until=timezone.now() + HOLD):
                return endpoint, request
    return None


def send(endpoint: Endpoint, request: Request) -> None:
    row = open_requests().filter(pk=request.pk)

    def pause(seconds: float) -> None:
        time.sleep(seconds)
        if not row.filter(_permitted(current_endpoint())).exists():
            raise ChatError(Failure.NOT_SET_UP)

    try:
        _finish(row, reply=chat.complete(endpoint, msgspec.convert(request.prompt, chat.Prompt), pause))
    except ChatError as error:
        logger.warning("The language model gave no reply: %s", error.failure)
        _finish(row, failure=error.failure)
        _give_up_in_an_outage(error.failure)
    if request.job_id:
        Job.objects.filter(pk=request.job_id).update(not_before=None)
        request_turn()


def _give_up_in_an_outage(failure: Failure) -> None:
    """Fail all that waits, rather than have release wait for each request's own timeout."""
    sent = Request.objects.exclude(finished_at=None).exclude(held_until=None).order_by("-finished_at")
    latest = sent.values_list("failure", flat=True)[: chat.FAILURES_IN_AN_OUTAGE]
    if sum(each in chat.OUTAGES for each in latest) == chat.FAILURES_IN_AN_OUTAGE:
        _finish(unheld_requests(), failure=failure)


def _finish(requests: QuerySet[Request], **outcome: str) -> None:
    """`requests` are open ones, so an outcome that has been acted on is never replaced by a late one."""
    requests.update(**outcome, prompt=None, finished_at=timezone.now())


def _send_in_thread(endpoint: Endpoint, request: Request) -> None:
    try:
        send(endpoint, request)
    except Exception:
        logger.exception("Could not send a request to the language model")
        _finish(open_requests().filter(pk=request.pk), failure=Failure.UNREACHABLE)
    finally:
        connection.close()
        _thread_ended.set()


def tend(threads: dict[int, threading.Thread]) -> None:
    """Renew the holds of the living `threads`, which are by request id, and start as many more as there is room for."""
    for pk in [pk for pk, thread in threads.items() if not thread.is_alive()]:
        del threads[pk]
    if (ending := open_requests().filter(pk__in=threads, held_until__lt=timezone.now() + HOLD / 2)).exists():
        ending.update(held_until=timezone.now() + HOLD)
    while taken := take_next():
        threads[taken[1].pk] = thread = threading.Thread(target=_send_in_thread, args=taken, daemon=True)
        thread.start()


def keep_sending() -> None:
    threads: dict[int, threading.Thread] = {}
    while True:
        try:
            close_old_connections()
            tend(threads)
        except Exception:
            logger.exception("Could not look for requests to the language model")
        _thread_ended.wait(POLL_SECONDS)
        _thread_ended.clear()


@worker_ready.connect
def start_sending(**_: Any) -> None:
    threading.Thread(target=keep_sending, name="language model", daemon=True).start()
