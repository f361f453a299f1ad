"""The Celery app: `celery --app grading_site.jobs.celery worker`."""

import logging
import os
from typing import Any

from celery import Celery, Task
from celery.canvas import Signature
from django.db import transaction

WAITING = "waiting"
"""The queue that is served first, for work that a person is waiting for."""

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading_site.settings.site")
app = Celery("caifen")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def send(task: Task | Signature, *args: Any, **options: Any) -> None:
    """Publish a task once the current transaction commits.

    A broker that is down fails nothing: the database says what is left to do, and the sweep sends it again.
    """

    def publish() -> None:
        try:
            task.apply_async(args, **options)
        except Exception as error:
            logger.warning("The broker did not take %s: %s", task.name, error)

    transaction.on_commit(publish)
