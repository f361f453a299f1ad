"""Running jobs in a worker."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import msgspec
from django.db.models import F
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile
from grading_site.jobs.celery import BULK, WAITING, app, send
from grading_site.jobs.models import Job, Worker
from grading_site.jobs.worker import this_worker
from grading_site.refusals import Refusal

MAX_TRIES = 3
RESEND_AFTER = timedelta(seconds=10)
KEEP_FOR = timedelta(days=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unfinished:
    """Returned by a job that has worked for about a second. It is called again with `result` as `job.result`."""

    result: Any
    done: int
    total: int


def send_job(job: Job) -> None:
    # Only a job's first step goes ahead of other work.
    send(run_job, str(job.pk), job.step, queue=BULK if job.step else WAITING)


@app.task
def run_job(job_id: str, step: int) -> None:
    worker = this_worker()
    due = Job.objects.filter(pk=job_id, state=Job.State.PENDING, step=step)
    if not due.filter(claimed_by=None).update(claimed_by=worker, tries=F("tries") + 1):
        return
    job = due.get()
    with translation.override(job.language):
        changes = take_step(job)
    if (
        due.update(**changes, step=step + 1, tries=0, claimed_by=None, sent_at=timezone.now())
        and "state" not in changes
    ):
        job.step += 1
        send_job(job)


def take_step(job: Job) -> dict[str, Any]:
    failed = {"state": Job.State.FAILED, "error": _("Something went wrong. The server's log has the details.")}
    if job.tries > MAX_TRIES:
        logger.error("Giving up on %s: it stopped a worker %d times", job.function, MAX_TRIES)
        return failed
    try:
        outcome = import_string(job.function)(job, **job.arguments)
    except (Refusal, BadFile) as refusal:
        return {**failed, "error": str(refusal)}
    except Exception:
        logger.exception("%s failed", job.function)
        return failed
    if isinstance(outcome, Unfinished):
        return {"result": msgspec.to_builtins(outcome.result), "done": outcome.done, "total": outcome.total}
    return {"state": Job.State.DONE, "result": msgspec.to_builtins(outcome)}


def recover_jobs() -> None:
    """Free what dead workers had claimed, send again what a broker lost, and forget old jobs."""
    now = timezone.now()
    for stale in (
        Worker.objects.filter(seen_at__lt=now - Worker.SILENCE),
        Job.objects.filter(created_at__lt=now - KEEP_FOR),
    ):
        if stale.exists():
            stale.delete()
    for job in Job.objects.filter(state=Job.State.PENDING, claimed_by=None, sent_at__lt=now - RESEND_AFTER).only(
        "step"
    ):
        Job.objects.filter(pk=job.pk).update(sent_at=now)
        send_job(job)
