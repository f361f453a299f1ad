"""Long work goes in steps of about a second, so that a person who is waiting for a worker is soon served."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import QuerySet

T = TypeVar("T")
STEP_SECONDS = 1.0
# The most that the engine gets through in about that time.
BATCH_TEXTS = 200
BATCH_CHARS = 4_000


@dataclass(frozen=True)
class Unfinished:
    """Returned by a job whose step is over. It is called again with `result` as `job.result`."""

    result: Any
    done: int
    total: int


class NotYet(Exception):
    """Raised by a job that waits for something outside the worker. Its step is run again in a few seconds."""


def next_batch(items: Sequence[T] | QuerySet[Any, T], length: Callable[[T], int]) -> list[T]:
    """The first of `items`: as many as the engine can read in a step, and at least one."""
    batch: list[T] = []
    chars = 0
    for item in items[:BATCH_TEXTS]:
        chars += length(item)
        if batch and chars > BATCH_CHARS:
            break
        batch.append(item)
    return batch


class StepTimer:
    """Times a step that is made of several batches."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = STEP_SECONDS if seconds is None else seconds
        self.began = self.batch_began = time.monotonic()

    def rest(self) -> None:
        """Sleep for as long as this batch took. SQLite has no queue for its lock, so a long writer must make way."""
        time.sleep(min(time.monotonic() - self.batch_began, STEP_SECONDS))

    def is_over(self) -> bool:
        """Ask after each batch: whether another like it would overrun the step."""
        now = time.monotonic()
        took, self.batch_began = now - self.batch_began, now
        return now + took >= self.began + self.seconds
