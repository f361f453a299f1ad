"""Running jobs in a worker."""

import logging
from collections.abc import Hashable
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Max, QuerySet
from django.db.models.functions import Least
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile
from grading_site.jobs.celery import WAITING, app, send
from grading_site.jobs.claims import MAX_TRIES, claim
from grading_site.jobs.models import Job, Worker
from grading_site.jobs.sharing import Turn
from grading_site.jobs.steps import NotYet, Unfinished
from grading_site.jobs.worker import this_worker
from grading_site.refusals import Refusal
from termsim_engine.lexicons.resources import ResourceMissing

KEEP_FOR = timedelta(days=1)
LOOK_AGAIN_AFTER = timedelta(seconds=1)

logger = logging.getLogger(__name__)


def request_turn() -> None:
    """Have a worker look for work. Any one such message is as good as another, so they expire rather than pile up."""
    send(app.signature("grading_site.grading.tasks.grade_next"), expires=settings.SWEEP_SECONDS)


def send_job(job: Job) -> None:
    """A new job's first step goes ahead of other work, but only one at a time for each person."""
    if Job.objects.filter(owner=job.owner_id, state=Job.State.PENDING, step=0).exclude(pk=job.pk).exists():
        request_turn()
    else:
        send(run_job, str(job.pk), job.step, queue=WAITING)


def due_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.PENDING, claimed_by=None).exclude(not_before__gt=timezone.now())


def job_turns() -> dict[Hashable, Turn]:
    """A turn for each person who has jobs, however many."""
    owners = due_jobs().values_list("owner").annotate(most_tries=Max("tries")).order_by("owner")
    return {("person", owner): Turn(partial(_run_next_job, owner), tries > 0) for owner, tries in owners}


def _run_next_job(owner_id: int) -> None:
    """New jobs go first, and the others take turns."""
    jobs = due_jobs().filter(owner=owner_id).order_by("tries", Least("step", 1), "sent_at")
    if due := jobs.values_list("pk", "step").first():
        run_job(str(due[0]), due[1])


@app.task
def run_job(job_id: str, step: int) -> None:
    due = Job.objects.filter(pk=job_id, state=Job.State.PENDING, step=step)
    if not claim(due, this_worker()):
        return
    job = due.get()
    with translation.override(job.language):
        changes = take_step(job)
    if (
        due.update(**changes, step=step + 1, tries=0, claimed_by=None, sent_at=timezone.now())
        and "state" not in changes
    ):
        request_turn()


def take_step(job: Job) -> dict[str, Any]:
    failed = {"state": Job.State.FAILED, "error": _("Something went wrong. The server's log has the details.")}
    if job.tries > MAX_TRIES:
        logger.error("Giving up on %s: it stopped a worker %d times", job.function, MAX_TRIES)
        return failed
    try:
        outcome = import_string(job.function)(job, **job.arguments)
    except NotYet:
        return {"not_before": timezone.now() + LOOK_AGAIN_AFTER}
    except ResourceMissing:
        return {**failed, "error": _("This needs the language resources, which are not all here yet. Try it later.")}
    except (Refusal, BadFile) as refusal:
        return {**failed, "error": str(refusal)}
    except Exception:
        logger.exception("%s failed", job.function)
        return failed
    if isinstance(outcome, Unfinished):
        return {"result": msgspec.to_builtins(outcome.result), "done": outcome.done, "total": outcome.total}
    return {"state": Job.State.DONE, "result": msgspec.to_builtins(outcome)}


def delete_expired() -> None:
    """Delete old jobs and sessions, and dead workers, which frees what they had claimed."""
    now = timezone.now()
    for stale in (
        Worker.objects.exclude(pk__in=Worker.alive()),
        Job.objects.filter(created_at__lt=now - KEEP_FOR),
        Session.objects.filter(expire_date__lt=now),
    ):
        if stale.exists():
            stale.delete()
