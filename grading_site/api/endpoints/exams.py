"""Exams and their pictures."""

from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts.access import taught_course
from grading_site.api.endpoints.courses import DeletedFilter
from grading_site.api.serializers import FileSerializer, IdField, ModelSerializer, Serializer, TextField, TimeField
from grading_site.api.viewsets import DOWNLOAD, NO_CONTENT, ViewSet
from grading_site.attempts.access import visible_picture
from grading_site.exams import access, actions
from grading_site.exams.attachments import detach_picture
from grading_site.exams.models import Exam, Picture, Question
from grading_site.exams.pictures import picture_response, store_pictures
from grading_site.files.pictures import read_picture
from grading_site.richtext import picture_digests


class ExamSerializer(ModelSerializer):
    classes = serializers.ListField(child=TextField(), read_only=True)

    class Meta:
        model = Exam
        fields = ["id", "course_id", "title", "instructions", "published"]
        fields += ["opens_at", "closes_at", "time_limit", "takes_photos", "homework", "due_at", "released_at"]
        fields += ["shuffles_questions", "shuffles_options", "classes"]


class NewExamSerializer(Serializer):
    title = TextField()
    instructions = TextField(required=False)
    opens_at = TimeField(required=False, allow_null=True)
    closes_at = TimeField(required=False, allow_null=True)
    time_limit = IdField(required=False, allow_null=True, help_text="In minutes.")
    takes_photos = serializers.BooleanField(required=False, help_text="Students may attach photos to open questions.")
    shuffles_questions = serializers.BooleanField(required=False, help_text="For those who start an exam from now on.")
    shuffles_options = serializers.BooleanField(required=False, help_text="For those who start an exam from now on.")
    homework = serializers.BooleanField(required=False, help_text="It has a due date in place of a time limit.")
    due_at = TimeField(required=False, allow_null=True, help_text="Later work is accepted until `closes_at`, as late.")
    classes = serializers.ListField(child=TextField(), required=False, help_text="Those it is set for. Empty: all.")


class ExamChangeSerializer(NewExamSerializer):
    published = serializers.BooleanField()


class CopySerializer(Serializer):
    course_id = IdField()
    title = TextField()


class PictureSerializer(ModelSerializer):
    """Rich text shows it with `<img src="SRC">`."""

    src = serializers.SerializerMethodField()

    class Meta:
        model = Picture
        fields = ["id", "digest", "src"]

    def get_src(self, picture: Picture) -> str:
        return reverse("picture", args=[picture.digest])


def picture_ids(html: str, question: Question, context: Any) -> list[int]:
    """The pictures that a question's rich text shows. The serializer's `context` keeps its exam's, for a whole list."""
    digests = picture_digests(html)
    if digests and "pictures" not in context:
        context["pictures"] = dict(question.exam.pictures.values_list("digest", "pk"))
    return [pk for digest in digests if (pk := context["pictures"].get(digest))]


class CourseExamViewSet(ViewSet):
    serializer_class = ExamSerializer

    @extend_schema(parameters=[DeletedFilter])
    def list(self, request: Request, course_id: int) -> Response:
        """List exams."""
        exams = taught_course(self.user, course_id).exams.order_by("pk")
        return self.page(ExamSerializer, exams.filter(deleted_at__isnull=not self.query(DeletedFilter)["deleted"]))

    @extend_schema(request=NewExamSerializer)
    def create(self, request: Request, course_id: int) -> Response:
        """Create an exam."""
        exam = actions.create_exam(taught_course(self.user, course_id), **self.body(NewExamSerializer))
        return Response(ExamSerializer(exam).data, status=201)


class ExamViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"
    serializer_class = ExamSerializer

    def retrieve(self, request: Request, exam_id: int) -> Response:
        """Read an exam."""
        return Response(ExamSerializer(access.taught_exam(self.user, exam_id)).data)

    @extend_schema(request=ExamChangeSerializer)
    def partial_update(self, request: Request, exam_id: int) -> Response:
        """Change or publish an exam."""
        exam, changes = access.taught_exam(self.user, exam_id), self.body(ExamChangeSerializer, partial=True)
        published = changes.pop("published", None)
        with transaction.atomic():
            actions.change_exam(exam, **changes)
            if published:
                actions.publish_exam(exam, without_keys=True)
            elif published is False:
                actions.unpublish_exam(exam)
        return self.retrieve(request, exam_id)

    def destroy(self, request: Request, exam_id: int) -> Response:
        """Delete an exam."""
        actions.delete_exam(access.taught_exam(self.user, exam_id))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def restore(self, request: Request, exam_id: int) -> Response:
        """Restore a deleted exam."""
        actions.restore_exam(access.deleted_exam(self.user, exam_id))
        return self.retrieve(request, exam_id)

    @extend_schema(request=CopySerializer, responses={201: ExamSerializer})
    @action(["post"], detail=True)
    def copy(self, request: Request, exam_id: int) -> Response:
        """Copy an exam."""
        exam, given = access.taught_exam(self.user, exam_id), self.body(CopySerializer)
        course = taught_course(self.user, given["course_id"])
        copy = actions.copy_exam(exam, course=course, title=given["title"], author=self.user)
        return Response(ExamSerializer(copy).data, status=201)

    @extend_schema(request=FileSerializer, responses={201: PictureSerializer})
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def pictures(self, request: Request, exam_id: int) -> Response:
        """Store a picture for rich text."""
        exam, picture = access.taught_exam(self.user, exam_id), read_picture(self.body(FileSerializer).data)
        store_pictures(exam, [picture])
        return Response(PictureSerializer(exam.pictures.filter(digest=picture.digest).first()).data, status=201)


class PictureViewSet(ViewSet):
    lookup_url_kwarg = "picture_id"

    @extend_schema(responses=DOWNLOAD)
    def retrieve(self, request: Request, picture_id: int) -> HttpResponseBase:
        """Download a picture."""
        return picture_response(access.taught_picture(self.user, picture_id))

    @extend_schema(responses=NO_CONTENT)
    def destroy(self, request: Request, picture_id: int) -> Response:
        """Remove a picture from every text of its exam."""
        detach_picture(access.taught_picture(self.user, picture_id), author=self.user)
        return Response(status=204)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="by-digest/<slug:digest>")
    def by_digest(self, request: Request, digest: str) -> HttpResponseBase:
        """Download the picture that rich text shows as `/pictures/DIGEST/`, as a teacher or a student."""
        return picture_response(visible_picture(self.user, digest=digest))
