"""The marking desk: the next answer, blind checks, undo, and decisions on wordings."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.api.endpoints.grades import GradeSerializer, MarkSerializer, NewMarkSerializer, graded_answers
from grading_site.api.serializers import IdField, PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import NO_CONTENT, ViewSet
from grading_site.exams.access import taught_question
from grading_site.grading.desk import actions, blank_wordings, serving
from grading_site.grading.desk.wordings import accept_wording

BlankSerializer = serializer_for(blank_wordings.Blank)
GroupResultSerializer = serializer_for(actions.GroupResult)


class QueueSerializer(Serializer):
    queue = EnumField(serving.Queue, default=serving.Queue.NEEDED)


class DeskAnswerSerializer(Serializer):
    id = serializers.IntegerField()
    text = TextField()
    revision = serializers.IntegerField()
    mark = MarkSerializer(source="standing.mark", allow_null=True)


class TurnSerializer(Serializer):
    """`answer` is null when the queue is empty, and `grade` in a `blind` check. `last_mark` is what to undo next."""

    answer = DeskAnswerSerializer(allow_null=True)
    grade = GradeSerializer(source="graded", allow_null=True)
    blind = serializers.BooleanField()
    last_mark = serializers.IntegerField(allow_null=True)


class SkipSerializer(Serializer):
    answer_id = IdField()


class TickedSerializer(SkipSerializer):
    revision = serializers.IntegerField()


class GroupMarkSerializer(Serializer):
    """An answer that was marked or changed since it was read, or that a colleague has in hand, is left alone."""

    answers = TickedSerializer(many=True)
    points = PointsField()
    comment = TextField(default="")


class UndoSerializer(Serializer):
    last_mark = IdField()


class PointWordingSerializer(Serializer):
    point = TextField(help_text="The scoring point's text.")
    wording = TextField()


class BlankDecisionSerializer(Serializer):
    """`blank`, `instead_of` and `wording` are as listed. A `right` of null takes the decision back."""

    blank = serializers.IntegerField()
    instead_of = TextField()
    wording = TextField()
    right = serializers.BooleanField(allow_null=True)


class DeskViewSet(ViewSet):
    pagination_class = None

    @extend_schema(request=QueueSerializer, responses=TurnSerializer)
    @action(["post"], detail=False)
    def next(self, request: Request, question_id: int) -> Response:
        """Take the next answer to mark. It stays the same until it is marked or skipped."""
        question = taught_question(self.user, question_id)
        turn = serving.serve(question, self.body(QueueSerializer)["queue"], teacher=self.user)
        answer = next(iter(graded_answers([turn.answer_id])), None) if turn.answer_id else None
        shown = {"answer": answer, "graded": None if turn.blind else answer}
        return Response(TurnSerializer(vars(turn) | shown).data)

    @extend_schema(request=NewMarkSerializer, responses={201: MarkSerializer})
    @action(["post"], detail=False)
    def mark(self, request: Request, question_id: int) -> Response:
        """Mark an answer. If it was served blind and its grade is still unread, the mark is a blind check."""
        question = taught_question(self.user, question_id)
        mark = actions.mark_answer(question, self.body(NewMarkSerializer), teacher=self.user)
        return Response(MarkSerializer(mark).data, status=201)

    @extend_schema(request=GroupMarkSerializer, responses=GroupResultSerializer)
    @action(["post"], detail=False, url_path="mark-group")
    def mark_group(self, request: Request, question_id: int) -> Response:
        """Give like answers one mark."""
        question, given = taught_question(self.user, question_id), self.body(GroupMarkSerializer)
        ticked = {each["answer_id"]: each["revision"] for each in given.pop("answers")}
        return Response(GroupResultSerializer(actions.mark_group(question, ticked, **given, teacher=self.user)).data)

    @extend_schema(request=SkipSerializer, responses=NO_CONTENT)
    @action(["post"], detail=False)
    def skip(self, request: Request, question_id: int) -> Response:
        """Leave an answer until after the others."""
        serving.skip(taught_question(self.user, question_id), **self.body(SkipSerializer), teacher=self.user)
        return Response(status=204)

    @extend_schema(request=UndoSerializer, responses=MarkSerializer(many=True))
    @action(["post"], detail=False)
    def undo(self, request: Request, question_id: int) -> Response:
        """Undo a mark given at the desk, and list the marks taken back."""
        question = taught_question(self.user, question_id)
        undone = actions.undo(question, self.body(UndoSerializer)["last_mark"], teacher=self.user)
        return Response(MarkSerializer(undone, many=True).data)


class WordingViewSet(ViewSet):
    lookup_url_kwarg = "question_id"

    @extend_schema(request=PointWordingSerializer, responses=NO_CONTENT)
    @action(["post"], detail=True)
    def wordings(self, request: Request, question_id: int) -> Response:
        """Accept a wording for a scoring point, and regrade."""
        accept_wording(taught_question(self.user, question_id), **self.body(PointWordingSerializer), teacher=self.user)
        return Response(status=204)

    @extend_schema(responses=BlankSerializer(many=True))
    @action(detail=True)
    def blanks(self, request: Request, question_id: int) -> Response:
        """List each blank's wordings: accepted, rejected, and near the key."""
        return self.page(BlankSerializer, blank_wordings.blanks_of(taught_question(self.user, question_id)))

    @extend_schema(request=BlankDecisionSerializer, responses=NO_CONTENT)
    @blanks.mapping.post
    def decide(self, request: Request, question_id: int) -> Response:
        """Decide a blank's wording for all who wrote it."""
        question, given = taught_question(self.user, question_id), self.body(BlankDecisionSerializer)
        right = given.pop("right")
        blank_wordings.decide_wording(question, blank_wordings.Row(**given), right=right, teacher=self.user)
        return Response(status=204)
