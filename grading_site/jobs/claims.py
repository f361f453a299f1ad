"""Claiming and retrying work, for every `Claimable` row: jobs, answers to assess and questions to learn."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db.models import F, QuerySet

from grading_site.jobs.models import Claimable, Worker

MAX_TRIES = 3

logger = logging.getLogger(__name__)


def claim(rows: QuerySet[Any], worker: Worker) -> bool:
    """Take those of `rows` that no worker has, and say whether there were any.

    The try is counted now, so that work which kills its worker is counted too.
    """
    return rows.filter(claimed_by=None).update(claimed_by=worker, tries=F("tries") + 1) > 0


@contextmanager
def working_on(rows: QuerySet[Any], worker: Worker, description: str) -> Iterator[None]:
    """Release the claimed `rows` afterwards. An error is logged, and leaves them to be tried again."""
    try:
        yield
    except Exception:
        logger.exception("Could not %s", description)
    finally:
        _release(rows, worker)


def release_all(worker: Worker) -> None:
    """Call this between tasks, when any claim that the worker still holds was stranded by a database error."""
    for model in apps.get_models():
        if issubclass(model, Claimable):
            _release(model._default_manager.all(), worker)


def _release(rows: QuerySet[Any], worker: Worker) -> None:
    # Asked first, because even an update of no rows takes SQLite's write lock.
    if (held := rows.filter(claimed_by=worker)).exists():
        held.update(claimed_by=None)
