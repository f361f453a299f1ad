"""The engine's store of inferences, in the database."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Max

from grading_site.chunking import chunks
from grading_site.grading.models import Inference
from grading_site.jobs.steps import StepTimer

# About 200 MB, or 20,000 answers. The oldest go first.
MOST_INFERENCES = 100_000


class StepOver(Exception):
    """Stops the engine part-way through an answer. What it has read is kept, so the next step goes on from there."""


class StepStore:
    """For one step. `owner` is the `question_id` or the `job` that new rows belong to."""

    def __init__(self, timer: StepTimer, **owner: Any) -> None:
        self._timer, self._owner = timer, owner
        self._unsaved: dict[str, bytes] = {}

    def get_many(self, keys: Iterable[str], /) -> Mapping[str, bytes]:
        found = dict(self._unsaved)
        for some in chunks(keys):
            rows = Inference.objects.filter(key__in=some).values_list("key", "value")
            found.update((key, bytes(value)) for key, value in rows)
        return found

    def set_many(self, values: Mapping[str, bytes], /) -> None:
        self._unsaved.update(values)
        if self._timer.is_over():
            raise StepOver

    def save(self) -> None:
        if not self._unsaved:
            return
        rows = [Inference(key=key, value=value, **self._owner) for key, value in self._unsaved.items()]
        Inference.objects.bulk_create(rows, ignore_conflicts=True)
        newest = Inference.objects.aggregate(newest=Max("pk", default=0))["newest"]
        Inference.objects.filter(pk__lte=newest - MOST_INFERENCES).delete()
