"""Ends a worker that is stuck in a task, with a traceback in the log. Whatever started the worker starts it again."""

import faulthandler
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import task_postrun, task_prerun, worker_ready
from django.conf import settings

# A task that waits, for a lock or for a core on a busy computer, gets longer than one that computes.
WAITING_DISCOUNT = 5
LONG_TASK_FACTOR = 10

logger = logging.getLogger(__name__)


class Watchdog:
    def __init__(self) -> None:
        self.started: tuple[float, float] | None = None
        self.limit = settings.STUCK_SECONDS

    @contextmanager
    def long_task(self) -> Iterator[None]:
        """For work on a whole class, which cannot be cut into steps of a second."""
        self.limit = settings.STUCK_SECONDS * LONG_TASK_FACTOR
        try:
            yield
        finally:
            self.restart_clock()
            self.limit = settings.STUCK_SECONDS

    def restart_clock(self) -> None:
        self.started = time.process_time(), time.monotonic()

    def overdue(self) -> bool:
        limit, started = self.limit, self.started
        if started is None:
            return False
        return max(time.process_time() - started[0], (time.monotonic() - started[1]) / WAITING_DISCOUNT) > limit

    def watch(self) -> None:
        # Celery replaces sys.stderr with an object that has no file descriptor.
        log = sys.__stderr__ or sys.stderr
        while not self.overdue():
            # A task that never releases the GIL stops this thread too, but not faulthandler's own.
            faulthandler.dump_traceback_later(self.limit, exit=True, file=log)
            time.sleep(1)
        logger.error("This worker is stuck in a task, and is stopping")
        faulthandler.dump_traceback(log)
        os._exit(1)


watchdog = Watchdog()


@worker_ready.connect
def start_watching(**_: Any) -> None:
    threading.Thread(target=watchdog.watch, name="watchdog", daemon=True).start()


@task_prerun.connect
def task_began(**_: Any) -> None:
    watchdog.restart_clock()


@task_postrun.connect
def task_ended(**_: Any) -> None:
    watchdog.started = None
