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

from celery.signals import worker_ready, worker_shutdown
from django.conf import settings
from django.db import DatabaseError, close_old_connections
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


def this_worker() -> Worker:
    if worker := Worker.objects.filter(pk=ID).first():
        return worker
    details = {
        "name": f"{socket.gethostname()}:{os.getpid()}",
        "fingerprint": grader().fingerprint,
        "resources": {status.name: status.present for status in language().resources.status()},
        "started_at": STARTED_AT,
    }
    return Worker.objects.get_or_create(pk=ID, defaults=details)[0]


def keep_reporting() -> None:
    while True:
        try:
            close_old_connections()
            Worker.objects.filter(pk=this_worker().pk).update(seen_at=timezone.now())
            if settings.HEARTBEAT_FILE:
                Path(settings.HEARTBEAT_FILE).touch()
        except DatabaseError as error:
            logger.warning("Could not report to the database: %s", error)
        time.sleep(HEARTBEAT_SECONDS)


@worker_ready.connect
def start_reporting(**_: Any) -> None:
    grader()
    threading.Thread(target=keep_reporting, name="heartbeat", daemon=True).start()


@worker_shutdown.connect
def sign_off(**_: Any) -> None:
    Worker.objects.filter(pk=ID).delete()
