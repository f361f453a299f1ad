"""What a worker process has that the web process must not: the language resources, and a row that says it is alive."""

import logging
import os
import socket
import threading
import time
import uuid
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from celery.signals import task_prerun, worker_ready, worker_shutdown
from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.db.models.functions import Now
from django.utils import timezone

from grading_site.jobs.models import Worker

if TYPE_CHECKING:
    from termsim_engine.grader import Grader
    from termsim_engine.similarity.language import Language

ID = uuid.uuid4()
STARTED_AT = timezone.now()
HEARTBEAT_SECONDS = 5

logger = logging.getLogger(__name__)


@cache
def language() -> "Language":
    from termsim_engine.lexicons.resources import Resources
    from termsim_engine.similarity.language import Language

    return Language(Resources.from_environment())


@cache
def grader() -> "Grader":
    from termsim_engine.grader import Grader

    return Grader(language())


def careful_version() -> str:
    """Empty while this worker has no inference model, or the site has the careful pass switched off."""
    return (settings.CAREFUL and grader().careful_version) or ""


def shared_careful_version(fingerprint: str) -> str:
    """The same for all the workers of one engine, even if only some of them have the model."""
    others = Worker.alive().filter(fingerprint=fingerprint).exclude(pk=ID)
    return max([careful_version(), *others.values_list("careful_version", flat=True)])


def _report() -> dict[str, Any]:
    present = {
        status.name: status.present and status.name not in language().without
        for status in language().resources.status()
    }
    version = careful_version()
    return {"resources": present | {"entailment": bool(version)}, "careful_version": version, "seen_at": Now()}


def can_grade() -> bool:
    """While a model is missing or damaged, open answers wait for it instead of failing."""
    return all(status.present for status in language().resources.status() if status.required)


def this_worker() -> Worker:
    if worker := Worker.objects.filter(pk=ID).first():
        return worker
    details = {
        "name": f"{socket.gethostname()}:{os.getpid()}",
        "fingerprint": grader().fingerprint,
        "started_at": STARTED_AT,
        **_report(),
    }
    return Worker.objects.get_or_create(pk=ID, defaults=details)[0]


@task_prerun.connect
def take_up_hownet(**_: Any) -> None:
    """HowNet can arrive after the worker has started. It changes the fingerprint, so it is taken up between tasks."""
    if "hownet" in language().without and language().resources.has("hownet"):
        language.cache_clear()
        grader.cache_clear()
    if this_worker().fingerprint != grader().fingerprint:
        Worker.objects.filter(pk=ID).update(fingerprint=grader().fingerprint)


def keep_reporting() -> None:
    while True:
        try:
            close_old_connections()
            Worker.objects.filter(pk=this_worker().pk).update(**_report())
            if settings.HEARTBEAT_FILE:
                Path(settings.HEARTBEAT_FILE).touch()
        except (DatabaseError, OSError) as error:
            logger.warning("Could not report that this worker is alive: %s", error)
        time.sleep(HEARTBEAT_SECONDS)


@worker_ready.connect
def start_reporting(**_: Any) -> None:
    grader()
    threading.Thread(target=keep_reporting, name="heartbeat", daemon=True).start()


@worker_shutdown.connect
def sign_off(**_: Any) -> None:
    Worker.objects.filter(pk=ID).delete()
