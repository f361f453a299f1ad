"""The engine for other systems: grading a batch of answers, and similarity. Nothing is kept but the job."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

import msgspec
from django.utils.translation import gettext as _
from msgspec import Meta

from grading_site.api.endpoint import Body, Endpoint, Polled, operation, polled
from grading_site.api.endpoints.exams import NewQuestion, Text
from grading_site.exams.specs import check_spec
from grading_site.files.values import Response
from grading_site.grading.assessing import BATCH_CHARS
from grading_site.grading.batches import AnsweredQuestion, Result, results_of
from grading_site.grading.marking import check_mark
from grading_site.jobs.access import own_job
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import Unfinished
from grading_site.jobs.watchdog import watchdog
from grading_site.jobs.worker import grader, language
from grading_site.refusals import Refusal
from termsim_engine.lexicons.resources import ResourceMissing
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Method, Question
from termsim_engine.similarity.explanation import LONGEST_TEXT, SimilarityMethod

MAX_ITEMS = 1_000
ITEMS_AT_ONCE = 10

Short = Annotated[str, Meta(max_length=LONGEST_TEXT)]


class BatchAnswer(Body):
    """`student` is any label, and comes back with the result. A `mark` is kept, and learned from."""

    text: Text
    student: Annotated[str, Meta(max_length=64)] = ""
    mark: Decimal | None = None


class Batch(Body):
    question: NewQuestion
    answers: Annotated[list[BatchAnswer], Meta(min_length=1, max_length=MAX_ITEMS)]
    method: Method = Method.POINTS


class Pairs(Body):
    pairs: Annotated[list[tuple[Short, Short]], Meta(min_length=1, max_length=MAX_ITEMS)]
    method: SimilarityMethod = SimilarityMethod.DEFAULT


def _for_a_second(done: list[Any], items: Sequence[Any], work: Callable[[Any], list[Any]]) -> Unfinished | None:
    """Add to `done` until it is complete, or until it is time to let other work in."""
    stop = time.monotonic() + 1
    while len(done) < len(items):
        if time.monotonic() > stop:
            return Unfinished(done, len(done), len(items))
        some = items[len(done) : len(done) + ITEMS_AT_ONCE]
        done += work(some if len(str(some)) <= BATCH_CHARS else some[:1])
    return None


def grade_batch(job: Job, spec: dict[str, Any], responses: list[Any]) -> list[Result] | Unfinished:
    asked = AnsweredQuestion(1, msgspec.convert(spec, Question), msgspec.convert(responses, tuple[Response, ...]))
    assessments = msgspec.convert(job.result or [], list[Assessment])
    unfinished = _for_a_second(assessments, asked.texts, lambda texts: grader().assess(asked.question, texts))
    with watchdog.long_task():
        return unfinished or list(results_of(asked, assessments, grader()))


def compare_pairs(job: Job, pairs: list[list[str]], method: str) -> list[float] | Unfinished:
    from termsim_engine.similarity.explain import similarities

    def compare(some: list[list[str]]) -> list[float]:
        return similarities([(first, second) for first, second in some], SimilarityMethod(method), language())

    values: list[float] = job.result or []
    try:
        return _for_a_second(values, pairs, compare) or values
    except ResourceMissing as missing:
        raise Refusal(_("This method needs “%(name)s”, which the site lacks.") % {"name": missing.name}) from missing


class Batches(Endpoint):
    @operation("Grade a batch of answers", body=Batch, status=202)
    def post(self) -> Polled[list[Result]]:
        teacher, batch = self.teacher, self.body(Batch)
        spec = replace(batch.question.spec(), method=batch.method)
        check_spec(spec)
        for answer in batch.answers:
            check_mark(answer.mark, spec.max_score)
        responses = [
            Response(student=each.student, question=1, text=each.text, mark=each.mark) for each in batch.answers
        ]
        return polled(start_job(grade_batch, owner=teacher, spec=spec, responses=responses), list[Result])


class OneBatch(Endpoint):
    @operation("Poll a batch")
    def get(self, job_id: UUID) -> Polled[list[Result]]:
        return polled(own_job(self.user, job_id, grade_batch), list[Result])


class Similarities(Endpoint):
    @operation("Compare terms or sentences", body=Pairs, status=202)
    def post(self) -> Polled[list[float]]:
        return polled(start_job(compare_pairs, owner=self.teacher, **self.body(Pairs).given()), list[float])


class OneSimilarity(Endpoint):
    @operation("Poll a comparison")
    def get(self, job_id: UUID) -> Polled[list[float]]:
        return polled(own_job(self.user, job_id, compare_pairs), list[float])
