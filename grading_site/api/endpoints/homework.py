"""Homework: returning work, reading its tries, and choosing which counts."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.accounts.rosters import MAX_STUDENTS
from grading_site.api.endpoints.invigilation import CountSerializer
from grading_site.api.serializers import IdField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import NO_CONTENT, ViewSet
from grading_site.attempts import access
from grading_site.attempts.returning import return_work
from grading_site.exams.access import taught_exam
from grading_site.grading import tries as actions
from grading_site.grading.release.tries import Try, tries_for_student, tries_for_teacher

TrySerializer = serializer_for(Try)
ChosenSerializer = serializer_for(actions.Chosen)


class ReturnSerializer(Serializer):
    student_ids = serializers.ListField(child=IdField(), max_length=MAX_STUDENTS)
    note = TextField(default="")


class TryRuleSerializer(Serializer):
    rule = EnumField(actions.Rule)


class HomeworkViewSet(ViewSet):
    @extend_schema(request=ReturnSerializer, responses=CountSerializer)
    @action(["post"], detail=False, url_path="exams/<int:exam_id>/return")
    def return_work(self, request: Request, exam_id: int) -> Response:
        """Return work for another try."""
        return Response({"count": return_work(taught_exam(self.user, exam_id), **self.body(ReturnSerializer))})

    @extend_schema(responses=TrySerializer(many=True))
    @action(detail=False, url_path="exams/<int:exam_id>/seats/<int:student_id>/tries")
    def tries(self, request: Request, exam_id: int, student_id: int) -> Response:
        """List a student's tries."""
        exam = taught_exam(self.user, exam_id)
        return self.page(TrySerializer, tries_for_teacher(exam, access.taught_student(exam, student_id), self.user))

    @extend_schema(responses=TrySerializer(many=True))
    @action(detail=False, url_path="my/exams/<int:exam_id>/tries")
    def own_tries(self, request: Request, exam_id: int) -> Response:
        """List my tries, with the comments on those that were returned."""
        return self.page(TrySerializer, tries_for_student(*access.own_homework(self.user, exam_id)))

    @extend_schema(request=None, responses=NO_CONTENT)
    @action(["post"], detail=False, url_path="attempts/<int:attempt_id>/count")
    def choose_try(self, request: Request, attempt_id: int) -> Response:
        """Make this the try that counts."""
        actions.choose_try(access.taught_attempt(self.user, attempt_id))
        return Response(status=204)

    @extend_schema(request=TryRuleSerializer, responses=ChosenSerializer)
    @action(["post"], detail=False, url_path="exams/<int:exam_id>/count-tries")
    def choose_tries(self, request: Request, exam_id: int) -> Response:
        """Count every student's best, first or latest try."""
        chosen = actions.choose_tries(taught_exam(self.user, exam_id), **self.body(TryRuleSerializer))
        return Response(ChosenSerializer(chosen).data)
