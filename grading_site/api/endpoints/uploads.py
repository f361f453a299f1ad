"""Files in and out. An upload is read by a worker, previewed, and stored only when it is confirmed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField, IterableField

from grading_site.accounts.access import taught_course
from grading_site.accounts.classes import chosen_class
from grading_site.api.serializers import FileSerializer, IdField, PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import CLASS, DOWNLOAD, ViewSet
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.exams.pictures import picture_response
from grading_site.files.values import Correction, Role, Section
from grading_site.imports import actions, exports, paper_reading, papers, rosters, term_scores
from grading_site.imports.access import own_upload
from grading_site.imports.models import Upload
from grading_site.imports.paper_edits import paper_preview
from grading_site.imports.paper_faults import FaultKind
from grading_site.imports.paper_preview import PaperPreview, as_read, picture_of
from grading_site.imports.responses.actions import confirm_responses, read_again, responses_preview
from grading_site.imports.responses.values import Choices, ResponsesPreview
from grading_site.imports.uploads import File
from grading_site.refusals import Refusal
from grading_site.reports.analysis import analyse_paper
from grading_site.reports.exports import analysis_workbook, grade_workbook
from termsim_engine.scoring.rubric import QuestionType

Kind = Upload.Kind
PREVIEWS = {
    Kind.PAPER: paper_preview,
    Kind.ROSTER: rosters.roster_preview,
    Kind.RESPONSES: responses_preview,
    Kind.SCORES: term_scores.scores_preview,
}
ChoicesSerializer = serializer_for(Choices)


class UploadSerializer(Serializer):
    """While `state` is `ready`, the field named after its kind holds the preview."""

    id = serializers.UUIDField()
    kind = serializers.ChoiceField(Kind.choices)
    state = serializers.ChoiceField(Upload.State.choices)
    done = serializers.IntegerField(source="job.done", default=0)
    total = serializers.IntegerField(source="job.total", default=0)
    error = TextField(source="job.error", default="")
    exam_id = serializers.IntegerField(allow_null=True)
    paper = serializer_for(PaperPreview)(allow_null=True)
    roster = serializer_for(rosters.RosterPreview)(allow_null=True)
    responses = serializer_for(ResponsesPreview)(allow_null=True)
    scores = serializer_for(term_scores.ScoresPreview)(allow_null=True)

    def to_representation(self, instance: Upload) -> dict[str, Any]:
        preview = PREVIEWS[Kind(instance.kind)](instance) if instance.state == Upload.State.READY else None
        found = {"state": instance.state, "job": instance.job, instance.kind: preview}
        return super().to_representation(vars(instance) | found)


class QuestionCorrectionSerializer(Serializer):
    """`position` counts the file's questions from 1. What is not given stays as it was read."""

    position = IdField()
    left_out = serializers.BooleanField(default=False)
    type = EnumField(QuestionType, required=False)
    prompt = TextField(required=False)
    options = IterableField(child=TextField(), container=tuple, required=False)
    reference = TextField(required=False)
    explanation = TextField(required=False)
    max_score = PointsField(required=False)
    label = TextField(required=False)  # type: ignore[assignment]
    section = serializer_for(Section)(required=False, allow_null=True)
    material = TextField(required=False, help_text="HTML. Neighbours with the same one share it.")


class AcceptanceSerializer(Serializer):
    """A fault that is none. `position` is a question's, or 0 for the instructions; without it, everywhere."""

    kind = EnumField(FaultKind)
    position = serializers.IntegerField(min_value=0, default=None)


class LineCorrectionSerializer(Serializer):
    """What a line of `paper.lines`, or one `piece` of it, must be read as. Both count from 0."""

    line = serializers.IntegerField(min_value=0)
    piece = serializers.IntegerField(min_value=0, required=False)
    role = EnumField(Role, required=False)
    starts = serializers.BooleanField(required=False, help_text="True splits a question here, and false joins two.")
    key_of = IterableField(
        child=serializers.IntegerField(), container=tuple, required=False, help_text="The `start` of a question."
    )


class RepairSerializer(Serializer):
    corrections = LineCorrectionSerializer(many=True)


class PaperFilesSerializer(FileSerializer):
    answers = serializers.FileField(required=False, help_text="Its keys and standard answers, if they are apart.")

    def validate(self, attrs: dict[str, Any]) -> list[File]:  # type: ignore[override]
        return [File(attrs[name].name, attrs[name].read()) for name in ("file", "answers") if name in attrs]


class RowCorrectionSerializer(Serializer):
    """`position` counts the file's students from 1. What is not given stays as it is."""

    position = IdField()
    left_out = serializers.BooleanField(required=False)
    number = TextField(required=False)
    name = TextField(required=False)
    class_name = TextField(required=False)


class RosterCorrectionSerializer(Serializer):
    rows = RowCorrectionSerializer(many=True, default=list)
    prefix = TextField(required=False, help_text="Goes before each number, to keep a second class apart.")


class ConfirmationSerializer(Serializer):
    """`create_accounts` is for a roster, `choices` for responses, and `scores` and `replacing` for scores.

    The rest are for a paper.
    """

    title = TextField(default=None, allow_null=True)
    homework = serializers.BooleanField(default=False)
    corrections = QuestionCorrectionSerializer(many=True, default=list)
    accept = AcceptanceSerializer(many=True, default=list)
    create_accounts = serializers.BooleanField(default=True)
    choices = ChoicesSerializer(default=None, allow_null=True)
    scores = serializer_for(term_scores.ScoreChoices)(default=None, allow_null=True)
    replacing = serializers.IntegerField(default=0, help_text="How many of the gradebook's scores are to change.")


def _corrected(items: Sequence[Any], corrections: list[dict[str, Any]]) -> dict[int, Any]:
    """The corrected items of a preview by position, from 1."""
    corrected = {}
    for changes in corrections:
        if (position := changes.pop("position")) > len(items):
            raise Refusal(_("The preview has no position %(number)d.") % {"number": position})
        corrected[position] = replace(items[position - 1], **changes)
    return corrected


def _corrected_paper(upload: Upload, corrections: list[dict[str, Any]]) -> dict[int, Any]:
    left_out = [each["position"] for each in corrections if each.pop("left_out")]
    read = [each.question for each in paper_preview(upload).questions]
    return _corrected(read, corrections) | dict.fromkeys(left_out)


def _accepted(upload: Upload) -> Response:
    return Response(UploadSerializer(upload).data, status=202)


takes_upload = extend_schema(request=FileSerializer, responses={202: UploadSerializer})
takes_paper = extend_schema(request=PaperFilesSerializer, responses={202: UploadSerializer})


class CourseFileViewSet(ViewSet):
    parser_classes = [MultiPartParser]

    @takes_paper
    @action(["post"], detail=False)
    def paper(self, request: Request, course_id: int) -> Response:
        """Upload a paper as a new exam."""
        course = taught_course(self.user, course_id)
        return _accepted(actions.upload_paper(course, *self.body(PaperFilesSerializer), teacher=self.user))

    @extend_schema(parameters=[CLASS], responses=DOWNLOAD)
    @action(detail=False)
    def roster(self, request: Request, course_id: int) -> HttpResponseBase:
        """Export a roster."""
        course = taught_course(self.user, course_id)
        return download(exports.roster_workbook(course, chosen_class(request)), course.name)

    @takes_upload
    @roster.mapping.post
    def upload_roster(self, request: Request, course_id: int) -> Response:
        """Upload a roster."""
        course = taught_course(self.user, course_id)
        return _accepted(actions.upload_roster(course, self.body(FileSerializer), teacher=self.user))

    @takes_upload
    @action(["post"], detail=False)
    def scores(self, request: Request, course_id: int) -> Response:
        """Upload scores for the gradebook."""
        course = taught_course(self.user, course_id)
        return _accepted(actions.upload_scores(course, self.body(FileSerializer), teacher=self.user))


class ExamFileViewSet(ViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False)
    def paper(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Export a paper."""
        exam = taught_exam(self.user, exam_id)
        return download(exports.paper_workbook(exam), exam.title)

    @takes_paper
    @paper.mapping.post
    def upload_questions(self, request: Request, exam_id: int) -> Response:
        """Upload more questions."""
        exam = taught_exam(self.user, exam_id)
        return _accepted(actions.upload_questions(exam, *self.body(PaperFilesSerializer), teacher=self.user))

    @extend_schema(parameters=[CLASS], responses=DOWNLOAD)
    @action(detail=False)
    def responses(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Export responses and marks."""
        exam = taught_exam(self.user, exam_id)
        return download(exports.responses_workbook(exam, chosen_class(request)), exam.title)

    @takes_upload
    @responses.mapping.post
    def upload_responses(self, request: Request, exam_id: int) -> Response:
        """Upload responses."""
        exam = taught_exam(self.user, exam_id)
        return _accepted(actions.upload_responses(exam, self.body(FileSerializer), teacher=self.user))

    @extend_schema(parameters=[CLASS], responses=DOWNLOAD)
    @action(detail=False)
    def grades(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Export the grade sheet."""
        exam = taught_exam(self.user, exam_id)
        return download(grade_workbook(exam, teacher=self.user, class_name=chosen_class(request)), exam.title)

    @extend_schema(parameters=[CLASS], responses=DOWNLOAD)
    @action(detail=False)
    def analysis(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Export the paper's analysis."""
        exam = taught_exam(self.user, exam_id)
        analysis = analyse_paper(exam, teacher=self.user, class_name=chosen_class(request))
        return download(analysis_workbook(analysis), exam.title)


class UploadViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "upload_id", "uuid"
    serializer_class = UploadSerializer

    def retrieve(self, request: Request, upload_id: UUID) -> Response:
        """Poll an upload."""
        return Response(UploadSerializer(own_upload(self.user, upload_id)).data)

    @extend_schema(request=ChoicesSerializer, responses={202: UploadSerializer})
    def update(self, request: Request, upload_id: UUID) -> Response:
        """Read responses again with other choices."""
        read_again(own_upload(self.user, upload_id), self.body(ChoicesSerializer))
        return _accepted(own_upload(self.user, upload_id))

    @extend_schema(request=RosterCorrectionSerializer)
    def partial_update(self, request: Request, upload_id: UUID) -> Response:
        """Correct a roster's preview."""
        upload, given = own_upload(self.user, upload_id), self.body(RosterCorrectionSerializer)
        if (upload.kind, upload.state) != (Kind.ROSTER, Upload.State.READY):
            raise Refusal(_("This upload is not a roster that is waiting to be confirmed."))
        read = rosters.roster_preview(upload)
        rosters.correct_roster(upload, _corrected(read.rows, given["rows"]), prefix=given.get("prefix", read.prefix))
        return self.retrieve(request, upload_id)

    def destroy(self, request: Request, upload_id: UUID) -> Response:
        """Discard an upload."""
        actions.discard_upload(own_upload(self.user, upload_id))
        return Response(status=204)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=True, url_path="pictures/<slug:digest>")
    def picture(self, request: Request, upload_id: UUID, digest: str) -> HttpResponseBase:
        """Download a picture of a paper's preview."""
        upload = own_upload(self.user, upload_id)
        is_previewed = (upload.kind, upload.state) == (Kind.PAPER, Upload.State.READY)
        if not (is_previewed and (picture := picture_of(upload, as_read(upload), digest))):
            raise Http404
        return picture_response(picture)

    @extend_schema(request=RepairSerializer, responses={202: UploadSerializer})
    @action(["post"], detail=True)
    def repair(self, request: Request, upload_id: UUID) -> Response:
        """Correct how a paper's lines are read."""
        upload, given = own_upload(self.user, upload_id), self.body(RepairSerializer)
        paper_reading.repair(upload, [Correction(**each) for each in given["corrections"]])
        return _accepted(upload)

    @extend_schema(request=None, responses={202: UploadSerializer})
    @action(["post"], detail=True)
    def repeat(self, request: Request, upload_id: UUID) -> Response:
        """Do a paper's last repair to similar lines."""
        paper_reading.repeat_repair(upload := own_upload(self.user, upload_id))
        return _accepted(upload)

    @extend_schema(request=None, responses={202: UploadSerializer})
    @action(["post"], detail=True)
    def undo(self, request: Request, upload_id: UUID) -> Response:
        """Undo a paper's last repair."""
        paper_reading.undo_repair(upload := own_upload(self.user, upload_id))
        return _accepted(upload)

    @takes_upload
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def answers(self, request: Request, upload_id: UUID) -> Response:
        """Add a paper's keys and standard answers from another file."""
        paper_reading.add_answers(upload := own_upload(self.user, upload_id), self.body(FileSerializer))
        return _accepted(upload)

    @extend_schema(request=None, responses={202: UploadSerializer})
    @action(["post"], detail=True, url_path="ask-model")
    def ask_model(self, request: Request, upload_id: UUID) -> Response:
        """Send a paper's text to the site's language model, which says what each line is."""
        paper_reading.ask_model(upload := own_upload(self.user, upload_id))
        return _accepted(upload)

    @extend_schema(request=ConfirmationSerializer)
    @action(["post"], detail=True)
    def confirm(self, request: Request, upload_id: UUID) -> Response:
        """Confirm an upload."""
        upload, given = own_upload(self.user, upload_id), self.body(ConfirmationSerializer)
        if upload.kind == Kind.PAPER:
            corrections = _corrected_paper(upload, given["corrections"]) if upload.state == Upload.State.READY else {}
            accepted = {(each["kind"], each["position"]) for each in given["accept"]}
            papers.confirm_paper(
                upload, title=given["title"], homework=given["homework"], corrections=corrections, accepted=accepted
            )
        elif upload.kind == Kind.ROSTER:
            rosters.confirm_roster(upload, create_accounts=given["create_accounts"])
        elif upload.kind == Kind.SCORES:
            term_scores.confirm_scores(upload, given["scores"], replacing=given["replacing"])
        else:
            confirm_responses(upload, given["choices"])
        return self.retrieve(request, upload_id)
