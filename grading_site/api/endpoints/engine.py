"""The engine for other systems: grading a batch of answers, and similarity. Nothing is kept but the job."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

import msgspec
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.api.endpoints.questions import MAX_CHARS, WrittenQuestionSerializer, drafted_spec
from grading_site.api.serializers import JobSerializer, PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import ViewSet
from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.specs import check_spec
from grading_site.files import values
from grading_site.grading.batches import AnsweredQuestion, Result, results_of
from grading_site.grading.careful.steps import assess_some
from grading_site.grading.marking import check_mark
from grading_site.jobs.access import own_job
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.steps import StepTimer, Unfinished, next_batch
from grading_site.jobs.watchdog import watchdog
from grading_site.jobs.worker import grader, language
from grading_site.refusals import Refusal
from grading_site.reports.explorer import compare_texts, start_comparison
from termsim_engine.lexicons.resources import ResourceMissing
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Method, Question
from termsim_engine.similarity.explanation import LONGEST_TEXT, Explanation, SimilarityMethod

MAX_ITEMS = 1_000


class BatchQuestionSerializer(WrittenQuestionSerializer):
    material = TextField(max_length=MAX_TEXT_CHARS, default="", help_text="The passage, which an answer may quote.")


class BatchAnswerSerializer(Serializer):
    """`student` is any label, and comes back with the result. A `mark` is kept, and learned from."""

    text = TextField(max_length=MAX_CHARS)
    student = TextField(max_length=64, default="")
    mark = PointsField(default=None, allow_null=True)


class BatchSerializer(Serializer):
    question = BatchQuestionSerializer()
    answers = BatchAnswerSerializer(many=True, min_length=1, max_length=MAX_ITEMS)  # type: ignore[call-arg]
    method = EnumField(Method, default=Method.POINTS)


class BatchJobSerializer(JobSerializer):
    result_type = list[Result]
    result = serializers.ListField(child=serializer_for(Result)(), allow_null=True)


class PairsSerializer(Serializer):
    pairs = serializers.ListField(
        child=serializers.ListField(child=TextField(max_length=LONGEST_TEXT), min_length=2, max_length=2),
        min_length=1,
        max_length=MAX_ITEMS,
    )
    method = EnumField(SimilarityMethod, default=SimilarityMethod.DEFAULT)


class SimilarityJobSerializer(JobSerializer):
    result_type = list[float]
    result = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class TextsSerializer(Serializer):
    first = TextField()
    second = TextField()


class ComparisonJobSerializer(JobSerializer):
    result_type = Explanation
    result = serializer_for(Explanation)(allow_null=True)


def _for_a_second(
    done: list[Any], items: Sequence[Any], work: Callable[[Any, StepTimer], list[Any]]
) -> Unfinished | None:
    """Add to `done` until it is complete, or until it is time to let other work in."""
    timer = StepTimer()
    while batch := next_batch(items[len(done) :], lambda item: len(str(item))):
        done += (results := work(batch, timer))
        if len(results) < len(batch) or (timer.is_over() and len(done) < len(items)):
            return Unfinished(done, len(done), len(items))
    return None


def grade_batch(job: Job, spec: dict[str, Any], responses: list[Any]) -> list[Result] | Unfinished:
    asked = AnsweredQuestion(
        1, msgspec.convert(spec, Question), msgspec.convert(responses, tuple[values.Response, ...])
    )
    assessments = msgspec.convert(job.result or [], list[Assessment])
    unfinished = _for_a_second(assessments, asked.texts, partial(assess_some, asked.question, job=job))
    with watchdog.long_task():
        return unfinished or list(results_of(asked, assessments, grader()))


def compare_pairs(job: Job, pairs: list[list[str]], method: str) -> list[float] | Unfinished:
    from termsim_engine.similarity.explain import similarities

    def compare(some: list[list[str]], _timer: StepTimer) -> list[float]:
        return similarities([(first, second) for first, second in some], SimilarityMethod(method), language())

    done: list[float] = job.result or []
    try:
        return _for_a_second(done, pairs, compare) or done
    except ResourceMissing as missing:
        raise Refusal(_("This method needs “%(name)s”, which the site lacks.") % {"name": missing.name}) from missing


class BatchViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = BatchJobSerializer

    @extend_schema(request=BatchSerializer, responses={202: BatchJobSerializer})
    def create(self, request: Request) -> Response:
        """Grade a batch of answers."""
        teacher, given = self.teacher, self.body(BatchSerializer)
        spec = replace(drafted_spec(given["question"]), material=given["question"]["material"], method=given["method"])
        check_spec(spec)
        responses = [values.Response(question=1, **answer) for answer in given["answers"]]
        for response in responses:
            check_mark(response.mark, spec.max_score)
        job = start_job(grade_batch, owner=teacher, spec=spec, responses=responses)
        return Response(BatchJobSerializer(job).data, status=202)

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll a batch."""
        return Response(BatchJobSerializer(own_job(self.user, job_id, grade_batch)).data)


class SimilarityViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = SimilarityJobSerializer

    @extend_schema(request=PairsSerializer, responses={202: SimilarityJobSerializer})
    def create(self, request: Request) -> Response:
        """Measure the similarity of pairs of terms or sentences."""
        job = start_job(compare_pairs, owner=self.teacher, **self.body(PairsSerializer))
        return Response(SimilarityJobSerializer(job).data, status=202)

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll similarities."""
        return Response(SimilarityJobSerializer(own_job(self.user, job_id, compare_pairs)).data)


class ComparisonViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = ComparisonJobSerializer

    @extend_schema(request=TextsSerializer, responses={202: ComparisonJobSerializer})
    def create(self, request: Request) -> Response:
        """Compare two texts by every method, with the workings that the explorer shows."""
        job = start_comparison(owner=self.teacher, **self.body(TextsSerializer))
        return Response(ComparisonJobSerializer(job).data, status=202)

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll a comparison."""
        return Response(ComparisonJobSerializer(own_job(self.user, job_id, compare_texts)).data)
