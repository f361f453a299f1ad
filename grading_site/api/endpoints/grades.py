"""Grades with their evidence, groups and marks."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.accounts.models import User
from grading_site.api.serializers import IdField, ModelSerializer, PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import NO_CONTENT, ViewSet
from grading_site.exams.access import taught_exam, taught_question
from grading_site.grading import marking
from grading_site.grading.access import taught_answer
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.desk.history import Event, history_of
from grading_site.grading.desk.listing import Filters, Show, filtered_answers
from grading_site.grading.desk.status import marking_statuses, open_workload
from grading_site.grading.evidence import apportion_stored
from grading_site.grading.models import Group, Mark
from grading_site.grading.progress import Progress
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.tasks import request_learning
from grading_site.grading.trust import Trust
from grading_site.grading.wording import group_name
from grading_site.grading.workload import Workload
from termsim_engine.clustering.group import Grouping
from termsim_engine.scoring.evidence import Doubt, PointEvidence

EventSerializer = serializer_for(Event)
WorkloadSerializer = serializer_for(Workload)


class GradeSerializer(Serializer):
    """`points` is what the evidence earned plus `adjustment`, and never learned from this answer's own mark."""

    points = PointsField(source="grade.points")
    evidence = serializer_for(PointEvidence)(many=True, source="shared.evidence")
    adjustment = PointsField(source="shared.adjustment")
    moved_by = serializers.ListField(child=serializers.IntegerField(), source="grade.moved_by")
    uncertainty = serializers.FloatField(source="grade.uncertainty")
    needs_review = serializers.BooleanField(source="grade.needs_review")
    doubts = serializers.ListField(child=EnumField(Doubt), source="grade.doubts")
    rubric_version = serializers.IntegerField(source="assessment.rubric.number")
    fingerprint = TextField(source="assessment.fingerprint")
    careful_version = TextField(source="assessment.careful_version", help_text="Empty for a grade by words alone.")
    by_llm = serializers.BooleanField(source="assessment.by_llm", help_text="Whether the language model judged it.")

    def get_attribute(self, instance: Any) -> Any:
        answer = super().get_attribute(instance)
        return None if answer is None or answer.machine_points is None else answer

    def to_representation(self, instance: Any) -> Any:
        instance.shared = apportion_stored(instance.assessment, instance.grade)
        return super().to_representation(instance)


class MarkSerializer(ModelSerializer):
    """Its `points` are null if it was taken back."""

    class Meta:
        model = Mark
        fields = ["id", "points", "comment"]


class AnswerSerializer(Serializer):
    """`score` is what counts: after release, what the student sees.

    It and `grade` are null, never 0, until there is one.
    """

    id = serializers.IntegerField()
    student = TextField(source="attempt.student.number")
    text = TextField()
    revision = serializers.IntegerField()
    score = PointsField(allow_null=True)
    grade = GradeSerializer(source="*", allow_null=True)
    mark = MarkSerializer(source="standing.mark", allow_null=True)
    group_id = serializers.IntegerField(source="grade.group_id", allow_null=True)
    mark_order = serializers.IntegerField(source="grade.mark_order", allow_null=True)


class GroupSerializer(ModelSerializer):
    name = serializers.SerializerMethodField()

    class Meta:
        model = Group
        fields = ["id", "name", "size", "representative_id"]

    def get_name(self, group: Group) -> str:
        return group_name(group.has, group.lacks, group.phrase)


class QuestionProgressSerializer(Serializer):
    question_id = serializers.IntegerField(source="question.pk")
    progress = serializer_for(Progress)()
    trust = serializer_for(Trust)()
    workload = WorkloadSerializer()
    second_looks = serializers.IntegerField()


class ExamProgressSerializer(Serializer):
    busy = serializers.BooleanField()
    workload = WorkloadSerializer(allow_null=True, help_text="Over the open questions; null while one is being graded.")
    questions = QuestionProgressSerializer(many=True)


class AnswerFilter(serializers.Serializer):
    show = EnumField(Show, default=Show.ALL)
    text = TextField(max_length=200, default="")
    group_id = IdField(default=None)


class NewMarkSerializer(Serializer):
    """`revision` is the answer's, and `replaces` the id of its latest mark if any. If either is out of date: 409."""

    answer_id = IdField()
    revision = serializers.IntegerField()
    points = PointsField(allow_null=True)
    replaces = IdField(default=None, allow_null=True)
    comment = TextField(default="")

    def validate(self, attrs: dict[str, Any]) -> marking.NewMark:
        return marking.NewMark(**attrs)


class NewMarksSerializer(Serializer):
    """`saw_grade` says whether the marker could see the machine's grades, which the reports keep apart."""

    marks = NewMarkSerializer(many=True, min_length=1, max_length=1000)  # type: ignore[call-arg]
    saw_grade = serializers.BooleanField(default=True)


class GroupingSerializer(Serializer):
    grouping = EnumField(Grouping)


def graded_answers(ids: list[int]) -> list[Any]:
    """These answers with all that the serializers read, in one query."""
    answers = with_scores(submitted_answers(pk__in=ids)).order_by("pk")
    answers = answers.select_related("attempt__student", "grade", "assessment__rubric", "standing__mark")
    return list(answers.defer("assessment__features", "assessment__staged"))


def _shown_to(teacher: User, ids: list[int]) -> list[Any]:
    # An answer whose grade a teacher has read can no longer be their blind check.
    record_grades_seen(teacher, ids)
    return graded_answers(ids)


class ProgressViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(responses=ExamProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, exam_id: int) -> Response:
        """Poll grading."""
        exam = taught_exam(self.user, exam_id)
        rows = marking_statuses(exam, list(exam.paper().select_related("current_rubric")), self.user)
        found = {"busy": any(row.progress.busy for row in rows), "workload": open_workload(rows), "questions": rows}
        return Response(ExamProgressSerializer(found).data)


class MarkingViewSet(ViewSet):
    lookup_url_kwarg = "question_id"

    @extend_schema(parameters=[AnswerFilter], responses=AnswerSerializer(many=True))
    @action(detail=True)
    def answers(self, request: Request, question_id: int) -> Response:
        """List answers with their grades."""
        question, wanted = taught_question(self.user, question_id), self.query(AnswerFilter)
        answers = filtered_answers(question, Filters(show=wanted["show"], text=wanted["text"]))
        if wanted["group_id"]:
            answers = answers.filter(grade__group=wanted["group_id"])
        ids = answers.order_by("pk").values_list("pk", flat=True)
        return self.page(AnswerSerializer, ids, lambda page: _shown_to(self.user, page))

    @extend_schema(request=NewMarksSerializer, responses={201: MarkSerializer(many=True)})
    @action(["post"], detail=True, pagination_class=None)
    def marks(self, request: Request, question_id: int) -> Response:
        """Mark answers."""
        question, given = taught_question(self.user, question_id), self.body(NewMarksSerializer)
        marks = marking.record_marks(
            question, given["marks"], teacher=self.user, source=Mark.Source.SINGLE, saw_grade=given["saw_grade"]
        )
        return Response(MarkSerializer(marks, many=True).data, status=201)

    @extend_schema(responses=GroupSerializer(many=True))
    @action(detail=True)
    def groups(self, request: Request, question_id: int) -> Response:
        """List groups."""
        return self.page(GroupSerializer, taught_question(self.user, question_id).groups.order_by("-size", "pk"))

    @extend_schema(request=GroupingSerializer, responses=NO_CONTENT)
    @groups.mapping.put
    def regroup(self, request: Request, question_id: int) -> Response:
        """Group again by another method."""
        request_learning(taught_question(self.user, question_id), **self.body(GroupingSerializer))
        return Response(status=204)


class AnswerViewSet(ViewSet):
    lookup_url_kwarg = "answer_id"
    serializer_class = AnswerSerializer

    def retrieve(self, request: Request, answer_id: int) -> Response:
        """Read an answer."""
        [answer] = _shown_to(self.user, [taught_answer(self.user, answer_id).pk])
        return Response(AnswerSerializer(answer).data)

    @extend_schema(responses=EventSerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, answer_id: int) -> Response:
        """List the history of a score."""
        return self.page(EventSerializer, history_of(taught_answer(self.user, answer_id)))
