"""What a student sees after release, and their appeals."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.api.endpoints.release import AppealSerializer
from grading_site.api.endpoints.sitting import PaperSerializer
from grading_site.api.serializers import PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import ViewSet
from grading_site.attempts.access import taught_attempt
from grading_site.files.specs import reference_of
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.release import access, appeals, results
from grading_site.grading.subtotals import Subtotal
from termsim_engine.scoring.evidence import Outcome


class PointResultSerializer(Serializer):
    text = TextField()
    outcome = EnumField(Outcome)


class QuestionResultSerializer(Serializer):
    number = serializers.IntegerField()
    label = TextField()  # type: ignore[assignment]
    seen_label = TextField(help_text="Its label on my paper, which may have been shuffled.")
    seen_letters = serializers.DictField(child=TextField(), help_text="The letter under which I saw each option.")
    answer_id = serializers.IntegerField()
    prompt = TextField(source="spec.prompt")
    prompt_html = TextField(source="spec.html.prompt")
    reference = serializers.SerializerMethodField()
    reference_html = serializers.SerializerMethodField()
    explanation = TextField()
    text = TextField()
    score = PointsField(source="points")
    max_score = PointsField(source="spec.max_score")
    by_teacher = serializers.BooleanField()
    comment = TextField()
    points = PointResultSerializer(many=True, source="breakdown.points")
    history = serializer_for(results.Step)(many=True)
    appeals = AppealSerializer(many=True)
    may_appeal = serializers.BooleanField()

    def get_reference(self, result: results.QuestionResult) -> str:
        return reference_of(result.spec)

    def get_reference_html(self, result: results.QuestionResult) -> str:
        return next(iter(result.spec.html.standard_answers), "")


class ResultSerializer(Serializer):
    """`awaited` numbers the questions whose score is not released yet, and `not_sat` those with no answer on record."""

    awaited = serializers.ListField(child=serializers.IntegerField())
    not_sat = serializers.ListField(child=serializers.IntegerField())
    total = PointsField(allow_null=True)
    max_score = PointsField()
    questions = QuestionResultSerializer(many=True)
    subtotals = serializer_for(Subtotal)(many=True)
    uncounted = serializer_for(results.UncountedAnswer)(many=True)
    paper = serializers.SerializerMethodField()

    @extend_schema_field(PaperSerializer)
    def get_paper(self, result: results.Result) -> Any:
        return PaperSerializer({"questions": result.paper}).data


class NewAppealSerializer(Serializer):
    reason = TextField()


class ResultViewSet(ViewSet):
    serializer_class = ResultSerializer

    @action(detail=False, url_path="my/exams/<int:exam_id>/result")
    def mine(self, request: Request, exam_id: int) -> Response:
        """Read my released result."""
        if (result := results.read_result(access.own_submitted_attempt(self.user, exam_id))) is None:
            raise Http404
        return Response(ResultSerializer(result).data)

    @action(detail=False, url_path="attempts/<int:attempt_id>/result")
    def students_view(self, request: Request, attempt_id: int) -> Response:
        """Read a released result as its student sees it."""
        if (result := results.result_of(taught_attempt(self.user, attempt_id))) is None:
            raise Http404
        record_grades_seen(self.user, [each.answer_id for each in result.questions])
        return Response(ResultSerializer(result).data)

    @extend_schema(request=NewAppealSerializer, responses={201: AppealSerializer})
    @action(["post"], detail=False, url_path="my/answers/<int:answer_id>/appeal")
    def appeal(self, request: Request, answer_id: int) -> Response:
        """Appeal a score."""
        answer = access.own_released_answer(self.user, answer_id)
        return Response(AppealSerializer(appeals.lodge_appeal(answer, **self.body(NewAppealSerializer))).data, 201)
