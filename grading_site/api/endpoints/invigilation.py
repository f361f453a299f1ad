"""A teacher watches over a sitting, and puts papers right afterwards."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts.classes import chosen_class
from grading_site.api.endpoints.sitting import AttemptSerializer, SittingSerializer, with_paper
from grading_site.api.serializers import IdField, ModelSerializer, Serializer, serializer_for
from grading_site.api.viewsets import CLASS, NO_CONTENT, ViewSet
from grading_site.attempts import access, invigilation
from grading_site.attempts.deadlines import refresh_attempt
from grading_site.attempts.excuses import set_excuse
from grading_site.attempts.models import Excuse, KeptText
from grading_site.attempts.monitoring import Seat, seats
from grading_site.exams.access import taught_exam
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.imports import strays
from grading_site.imports.access import taught_paper

SeatSerializer = serializer_for(Seat)


class KeptTextSerializer(ModelSerializer):
    class Meta:
        model = KeptText
        fields = ["id", "answer_id", "text", "reason", "received_at", "accepted", "decided_at"]


class MinutesSerializer(Serializer):
    minutes = serializers.IntegerField(min_value=0, max_value=100_000)


class ExcuseSerializer(Serializer):
    kind = serializers.ChoiceField(Excuse.Kind.choices, allow_blank=True, help_text="Empty takes the excuse back.")


class CountSerializer(Serializer):
    count = serializers.IntegerField()


class RemoveStudentSerializer(serializers.Serializer):
    remove_student = serializers.BooleanField(
        default=False, help_text="Also take its student off the roster, if they have no account and no other paper."
    )


class PaperMoveSerializer(Serializer, RemoveStudentSerializer):
    """If that student has a paper too, it gets this one's answers to the questions in `take`, or the better ones."""

    student_id = IdField()
    take = serializers.ListField(child=IdField(), default=None, allow_null=True, max_length=MAX_QUESTIONS)


class InvigilationViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"
    serializer_class = CountSerializer

    @extend_schema(parameters=[CLASS], responses=SeatSerializer(many=True))
    @action(detail=True)
    def seats(self, request: Request, exam_id: int) -> Response:
        """List who is sitting."""
        return self.page(SeatSerializer, seats(taught_exam(self.user, exam_id), class_name=chosen_class(request)))

    @extend_schema(request=MinutesSerializer, responses=NO_CONTENT)
    @action(["put"], detail=True, url_path="seats/<int:student_id>/extra-time")
    def extra_time(self, request: Request, exam_id: int, student_id: int) -> Response:
        """Set a student's extra time."""
        exam = taught_exam(self.user, exam_id)
        invigilation.set_extra_time(exam, access.taught_student(exam, student_id), **self.body(MinutesSerializer))
        return Response(status=204)

    @extend_schema(request=ExcuseSerializer, responses=NO_CONTENT)
    @action(["put"], detail=True, url_path="seats/<int:student_id>/excuse")
    def excuse(self, request: Request, exam_id: int, student_id: int) -> Response:
        """Excuse a student who has no paper."""
        exam = taught_exam(self.user, exam_id)
        set_excuse(exam, access.taught_student(exam, student_id), **self.body(ExcuseSerializer))
        return Response(status=204)

    @extend_schema(parameters=[CLASS], request=MinutesSerializer)
    @action(["post"], detail=True)
    def extend(self, request: Request, exam_id: int) -> Response:
        """Extend every attempt that is under way."""
        exam, given = taught_exam(self.user, exam_id), self.body(MinutesSerializer)
        return Response({"count": invigilation.extend_everyone(exam, **given, class_name=chosen_class(request))})

    @extend_schema(parameters=[CLASS], request=MinutesSerializer)
    @action(["post"], detail=True)
    def reopen(self, request: Request, exam_id: int) -> Response:
        """Reopen every attempt that ran out of time."""
        exam, given = taught_exam(self.user, exam_id), self.body(MinutesSerializer)
        count = invigilation.reopen_timed_out(exam, **given, teacher=self.user, class_name=chosen_class(request))
        return Response({"count": count})

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="accept-late-texts")
    def accept_late_texts(self, request: Request, exam_id: int) -> Response:
        """Accept every late text."""
        return Response({"count": invigilation.accept_late_texts(taught_exam(self.user, exam_id), teacher=self.user)})


class AttemptViewSet(ViewSet):
    lookup_url_kwarg = "attempt_id"
    serializer_class = AttemptSerializer

    @extend_schema(responses=SittingSerializer)
    def retrieve(self, request: Request, attempt_id: int) -> Response:
        """Read a student's paper as it stands."""
        attempt = refresh_attempt(access.taught_attempt(self.user, attempt_id).pk)
        return Response(SittingSerializer(with_paper(attempt)).data)

    @extend_schema(parameters=[RemoveStudentSerializer])
    def destroy(self, request: Request, attempt_id: int) -> Response:
        """Delete a paper. Moving it to a student brings it back."""
        strays.delete_paper(taught_paper(self.user, attempt_id), **self.query(RemoveStudentSerializer))
        return Response(status=204)

    @extend_schema(request=PaperMoveSerializer, responses=NO_CONTENT)
    @action(["post"], detail=True)
    def move(self, request: Request, attempt_id: int) -> Response:
        """Move a paper to another student."""
        attempt, given = taught_paper(self.user, attempt_id), self.body(PaperMoveSerializer)
        strays.move_paper(attempt, access.taught_student(attempt.exam, given.pop("student_id")), **given)
        return Response(status=204)

    @extend_schema(request=MinutesSerializer)
    @action(["post"], detail=True)
    def extend(self, request: Request, attempt_id: int) -> Response:
        """Extend an attempt."""
        attempt, given = access.taught_attempt(self.user, attempt_id), self.body(MinutesSerializer)
        return Response(AttemptSerializer(invigilation.extend_attempt(attempt, **given)).data)

    @extend_schema(request=MinutesSerializer)
    @action(["post"], detail=True)
    def reopen(self, request: Request, attempt_id: int) -> Response:
        """Reopen an attempt."""
        attempt, given = access.taught_attempt(self.user, attempt_id), self.body(MinutesSerializer)
        return Response(AttemptSerializer(invigilation.reopen_attempt(attempt, **given, teacher=self.user)).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def submit(self, request: Request, attempt_id: int) -> Response:
        """Submit for a student."""
        attempt = invigilation.submit_for_student(access.taught_attempt(self.user, attempt_id))
        return Response(AttemptSerializer(attempt).data)

    @extend_schema(responses=KeptTextSerializer(many=True))
    @action(detail=True, url_path="kept-texts")
    def kept_texts(self, request: Request, attempt_id: int) -> Response:
        """List late and replaced texts."""
        kept = KeptText.objects.filter(answer__attempt=access.taught_attempt(self.user, attempt_id))
        return self.page(KeptTextSerializer, kept.order_by("pk"))


@extend_schema(request=None, responses=NO_CONTENT)
class KeptTextViewSet(ViewSet):
    lookup_url_kwarg = "kept_id"

    @action(["post"], detail=True)
    def accept(self, request: Request, kept_id: int) -> Response:
        """Make a kept text the answer."""
        invigilation.accept_text(access.taught_kept_text(self.user, kept_id), teacher=self.user)
        return Response(status=204)

    @action(["post"], detail=True)
    def dismiss(self, request: Request, kept_id: int) -> Response:
        """Dismiss a kept text. It can still be accepted later."""
        invigilation.dismiss_text(access.taught_kept_text(self.user, kept_id), teacher=self.user)
        return Response(status=204)
