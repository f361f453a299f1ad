"""Releasing scores, and deciding appeals."""

from collections.abc import Iterator
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.api.serializers import IdField, ModelSerializer, PointsField, Serializer, TextField
from grading_site.api.viewsets import NO_CONTENT, ViewSet
from grading_site.exams.access import taught_exam
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.models import Appeal
from grading_site.grading.release import access, actions, appeals, moves, readiness


class ReadinessSerializer(Serializer):
    """`seen` names this state of the scores. A release must quote it, so that nothing is released unseen."""

    seen = TextField()
    released = serializers.BooleanField()
    answers = serializers.IntegerField()
    marked = serializers.IntegerField()
    by_machine = serializers.IntegerField()
    doubtful = serializers.IntegerField()
    moved = serializers.IntegerField()
    could_start = serializers.IntegerField()
    undecided_texts = serializers.IntegerField()
    incomplete = serializers.IntegerField()
    blockers = serializers.ListField(child=TextField())


class ReleaseSerializer(Serializer):
    """`close_exam` keeps absent students from starting once the answers are out."""

    seen = TextField()
    accept_doubtful = serializers.BooleanField(default=False)
    close_exam = serializers.BooleanField(default=False)
    note = TextField(default="")


class ScoreChangeSerializer(Serializer):
    """`before` is null for a question that is new to the student, and `after` for one that was removed."""

    answer_id = serializers.IntegerField(source="answer.pk")
    question_id = serializers.IntegerField(source="answer.question_id")
    student = TextField(source="answer.attempt.student.number")
    before = PointsField(source="move.before", allow_null=True)
    after = PointsField(source="move.after", allow_null=True)
    total_before = PointsField()
    total_after = PointsField()


class AppealSerializer(ModelSerializer):
    """`score` is the one that the student sees now, and `seen` names it. Both are null while it is withdrawn."""

    score = PointsField(source="answer.standing.released.points", allow_null=True)
    seen = serializers.IntegerField(source="answer.standing.released_id", allow_null=True)

    class Meta:
        model = Appeal
        fields = ["id", "answer_id", "reason", "created_at", "reply", "decided_at", "score", "seen"]


class DecisionSerializer(Serializer):
    """Without `points`, the score is kept. 409 if it is no longer the one `seen` or, without that, the one appealed."""

    points = PointsField(default=None, allow_null=True)
    reply = TextField(default="")
    seen = IdField(default=None, allow_null=True)


class ReleaseViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(responses=ReadinessSerializer)
    @action(detail=True)
    def release(self, request: Request, exam_id: int) -> Response:
        """Check a release."""
        return Response(ReadinessSerializer(readiness.readiness(taught_exam(self.user, exam_id))).data)

    @extend_schema(request=ReleaseSerializer, responses=NO_CONTENT)
    @release.mapping.post
    def release_scores(self, request: Request, exam_id: int) -> Response:
        """Release scores."""
        actions.release_scores(taught_exam(self.user, exam_id), teacher=self.user, **self.body(ReleaseSerializer))
        return Response(status=204)

    @extend_schema(responses=NO_CONTENT)
    @release.mapping.delete
    def withdraw(self, request: Request, exam_id: int) -> Response:
        """Withdraw a release."""
        actions.withdraw_release(taught_exam(self.user, exam_id), teacher=self.user)
        return Response(status=204)

    @extend_schema(responses=ScoreChangeSerializer(many=True))
    @action(detail=True, url_path="release/moves")
    def moves(self, request: Request, exam_id: int) -> Response:
        """List the scores that a release would change."""
        changes = moves.changes_due(taught_exam(self.user, exam_id))

        def load(page: Any) -> Iterator[dict[str, Any]]:
            record_grades_seen(self.user, [move.answer_id for move in page])
            for move, answer in moves.with_answers(page):
                before, after = changes.totals[answer.attempt_id]
                yield {"move": move, "answer": answer, "total_before": before, "total_after": after}

        return self.page(ScoreChangeSerializer, sorted(changes.moves, key=lambda move: move.answer_id), load)

    @extend_schema(responses=AppealSerializer(many=True))
    @action(detail=True)
    def appeals(self, request: Request, exam_id: int) -> Response:
        """List appeals."""
        found = appeals.appeals_of(taught_exam(self.user, exam_id))
        return self.page(AppealSerializer, found.select_related("answer__standing__released"))


class AppealViewSet(ViewSet):
    lookup_url_kwarg = "appeal_id"

    @extend_schema(request=DecisionSerializer, responses=AppealSerializer)
    @action(["post"], detail=True)
    def decide(self, request: Request, appeal_id: int) -> Response:
        """Decide an appeal."""
        appeal, given = access.taught_appeal(self.user, appeal_id), self.body(DecisionSerializer)
        return Response(AppealSerializer(appeals.decide_appeal(appeal, teacher=self.user, **given)).data)
