"""Exams on paper: the answer sheet, its scans, handwriting, and students' photos."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.api.serializers import (
    FileSerializer,
    IdField,
    ModelSerializer,
    Serializer,
    TextField,
    serializer_for,
)
from grading_site.api.viewsets import DOWNLOAD, NO_CONTENT, ViewSet
from grading_site.attempts.access import own_attempt, taught_student
from grading_site.exams.access import taught_exam
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.grading.release.access import own_submitted_attempt
from grading_site.grading.scores import answers_on_record
from grading_site.lanes import ARRIVED
from grading_site.scans import access, decisions, photos, uploading
from grading_site.scans.display import written_answers
from grading_site.scans.models import Clip, Handwriting, PrintedSheet, ScanFile
from grading_site.scans.overview import ScanProgress, scan_progress
from grading_site.scans.pictures import clip_jpeg, jpeg_of, jpeg_response
from grading_site.scans.printing import SheetOptions, make_sheet, sheet_response
from grading_site.scans.returning import marked_paper
from grading_site.scans.sorting import current_survey
from grading_site.scans.transcripts import correct_transcript, turn_clip
from grading_site.sheets.assembly import DoubtKind
from grading_site.sheets.layout import DEFAULT_DIGITS, MAX_DIGITS, MAX_LINES, SIZES
from grading_site.sheets.values import Reason


class BoxSerializer(Serializer):
    question_id = IdField()
    lines = serializers.IntegerField(min_value=1, max_value=MAX_LINES)


class SheetOptionsSerializer(Serializer):
    """`boxes` sets the height of open questions' boxes. The others are sized by their points."""

    size = serializers.ChoiceField(list(SIZES), default="A4")
    two_sided = serializers.BooleanField(default=False)
    digits = serializers.IntegerField(min_value=1, max_value=MAX_DIGITS, default=DEFAULT_DIGITS)
    boxes = BoxSerializer(many=True, default=list)


class PrintedSheetSerializer(ModelSerializer):
    class Meta:
        model = PrintedSheet
        fields = ["id", "made_at"]


class NewScansSerializer(Serializer):
    """In the order in which they were scanned."""

    files = serializer_for(uploading.ChosenFile)(many=True)


class ScanFileSerializer(ModelSerializer):
    class Meta:
        model = ScanFile
        fields = ["id", "name", "size", "received", "page_count", "pages_read", "finished", "error"]


class ScanFilesSerializer(Serializer):
    files = ScanFileSerializer(many=True)


class ScannedPageSerializer(Serializer):
    id = serializers.IntegerField()
    name = TextField()
    page = serializers.IntegerField(source="reading.page", help_text="Its number on the sheet, or 0 if unknown.")
    number = TextField(source="reading.number", help_text="The student number that is filled in.")


class PageDoubtSerializer(Serializer):
    """`student_id` is the student concerned, or the likeliest."""

    kind = EnumField(DoubtKind, allow_null=True)
    refusal = TextField()
    student_id = serializers.IntegerField(source="student.pk", allow_null=True)
    pages = ScannedPageSerializer(many=True)


class ScansSerializer(ScanFilesSerializer):
    """Nothing is left to do once there are no `doubts` and `progress` has no file or answer waiting."""

    progress = serializer_for(ScanProgress)()
    doubts = PageDoubtSerializer(many=True)
    unused = PageDoubtSerializer(many=True)
    late_photo_ids = serializers.ListField(child=serializers.IntegerField())


class PagesSerializer(Serializer):
    page_ids = serializers.ListField(child=IdField(), max_length=decisions.MAX_PAGES_AT_ONCE)


class GiveSerializer(PagesSerializer):
    """With `question_ids`, the pages are shown whole beside those answers, as for an extra sheet."""

    student_id = IdField()
    question_ids = serializers.ListField(child=IdField(), default=list, max_length=MAX_QUESTIONS)


class HandwritingSerializer(Serializer):
    answer_id = serializers.IntegerField(source="handwriting.pk")
    transcript = TextField(source="handwriting.text")
    pending = serializers.BooleanField(source="handwriting.pending")
    doubts = serializers.ListField(child=EnumField(Reason), source="handwriting.doubts")
    clip_ids = serializers.SerializerMethodField()

    def get_clip_ids(self, written: Any) -> list[int]:
        return [clip.pk for clip in written.clips]


class TranscriptSerializer(Serializer):
    text = TextField()


class PhotoSerializer(ModelSerializer):
    """One that is `late` is kept for the teacher."""

    class Meta:
        model = Clip
        fields = ["id", "key", "state"]


class PhotoDecisionSerializer(Serializer):
    accept = serializers.BooleanField()


class ExamScansViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(request=SheetOptionsSerializer, responses={201: PrintedSheetSerializer})
    @action(["post"], detail=True)
    def sheets(self, request: Request, exam_id: int) -> Response:
        """Make an answer sheet."""
        exam, given = taught_exam(self.user, exam_id), self.body(SheetOptionsSerializer)
        lines = {box["question_id"]: box["lines"] for box in given.pop("boxes")}
        return Response(PrintedSheetSerializer(make_sheet(exam, SheetOptions(**given, lines=lines))).data, status=201)

    @extend_schema(responses=ScansSerializer)
    @action(detail=True)
    def scans(self, request: Request, exam_id: int) -> Response:
        """Poll the scans, and list the pages that need a person."""
        exam = taught_exam(self.user, exam_id)
        survey = current_survey(exam)
        found = {"progress": scan_progress(exam), "files": exam.scan_files.all(), "doubts": survey.doubts}
        late = photos.late_photos(exam).values_list("pk", flat=True)
        return Response(ScansSerializer(found | {"unused": survey.unused, "late_photo_ids": list(late)}).data)

    @extend_schema(request=NewScansSerializer, responses={201: ScanFilesSerializer})
    @scans.mapping.post
    def begin_upload(self, request: Request, exam_id: int) -> Response:
        """Begin or resume an upload of scans. Then send each file's parts."""
        exam = taught_exam(self.user, exam_id)
        files = uploading.begin_upload(exam, self.body(NewScansSerializer)["files"])
        return Response(ScanFilesSerializer({"files": files}).data, status=201)

    @extend_schema(request=GiveSerializer, responses=NO_CONTENT)
    @action(["post"], detail=True, url_path="scans/give")
    def give(self, request: Request, exam_id: int) -> Response:
        """Give scanned pages to a student."""
        exam, given = taught_exam(self.user, exam_id), self.body(GiveSerializer)
        decisions.give_pages(exam, given["page_ids"], taught_student(exam, given["student_id"]), given["question_ids"])
        return Response(status=204)

    @extend_schema(request=PagesSerializer, responses=NO_CONTENT)
    @action(["post"], detail=True, url_path="scans/set-aside")
    def set_aside(self, request: Request, exam_id: int) -> Response:
        """Set scanned pages aside."""
        decisions.set_aside(taught_exam(self.user, exam_id), self.body(PagesSerializer)["page_ids"])
        return Response(status=204)

    @extend_schema(responses=HandwritingSerializer(many=True))
    @action(detail=True)
    def handwriting(self, request: Request, exam_id: int) -> Response:
        """List the answers that were written by hand."""
        answers = answers_on_record(question__exam=taught_exam(self.user, exam_id))
        ids = Handwriting.objects.filter(answer__in=answers).order_by("pk").values_list("pk", flat=True)
        return self.page(HandwritingSerializer, ids, lambda some: written_answers(answer__in=some).values())


class ScanViewSet(ViewSet):
    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="sheets/<int:sheet_id>")
    def sheet(self, request: Request, sheet_id: int) -> HttpResponseBase:
        """Download an answer sheet."""
        return sheet_response(access.taught_sheet(self.user, sheet_id))

    @extend_schema(request=FileSerializer, responses=ScanFileSerializer)
    @action(["put"], detail=False, url_path="scan-files/<int:file_id>/<int:start>", parser_classes=[MultiPartParser])
    def part(self, request: Request, file_id: int, start: int) -> Response:
        """Send a file's bytes from `start` on, up to 20 MB at a time. `received` says where to go on."""
        file = access.taught_file(self.user, file_id)
        return Response(ScanFileSerializer(uploading.add_bytes(file, start, self.body(FileSerializer).data)).data)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="scanned-pages/<int:page_id>")
    def scanned_page(self, request: Request, page_id: int) -> HttpResponseBase:
        """Download the picture of a scanned page."""
        return jpeg_response(jpeg_of(access.taught_page(self.user, page_id)))

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="clips/<int:clip_id>")
    def clip(self, request: Request, clip_id: int) -> HttpResponseBase:
        """Download a box of handwriting, or a photo."""
        return jpeg_response(clip_jpeg(access.taught_clip(self.user, clip_id)))

    @extend_schema(request=PhotoDecisionSerializer, responses=NO_CONTENT)
    @clip.mapping.patch
    def decide_photo(self, request: Request, clip_id: int) -> Response:
        """Accept or dismiss a late photo."""
        photos.decide_late_photo(access.taught_clip(self.user, clip_id), **self.body(PhotoDecisionSerializer))
        return Response(status=204)

    @extend_schema(request=None, responses=NO_CONTENT)
    @action(["post"], detail=False, url_path="clips/<int:clip_id>/turn")
    def turn(self, request: Request, clip_id: int) -> Response:
        """Turn a photo, or a page that was not recognised, a quarter clockwise."""
        turn_clip(access.taught_clip(self.user, clip_id))
        return Response(status=204)

    @extend_schema(request=TranscriptSerializer, responses=NO_CONTENT)
    @action(["put"], detail=False, url_path="answers/<int:answer_id>/transcript")
    def transcript(self, request: Request, answer_id: int) -> Response:
        """Say what is written or filled in. The answer is graded again, and a mark stays."""
        correct_transcript(access.taught_written_answer(self.user, answer_id), **self.body(TranscriptSerializer))
        return Response(status=204)

    @extend_schema(request=FileSerializer, responses=PhotoSerializer)
    @action(
        ["put"],
        detail=False,
        url_path="my/attempts/<int:attempt_id>/questions/<int:question_id>/photos/<slug:key>",
        parser_classes=[MultiPartParser],
    )
    def photo(self, request: Request, attempt_id: int, question_id: int, key: str) -> Response:
        """Attach a photo to my answer, under a key of my choosing."""
        attempt, data = own_attempt(self.user, attempt_id), self.body(FileSerializer).data
        photo = photos.attach_photo(attempt, question_id, data, key=key, arrived=request.META.get(ARRIVED))
        return Response(PhotoSerializer(photo).data)

    @extend_schema(responses=NO_CONTENT)
    @photo.mapping.delete
    def remove_photo(self, request: Request, attempt_id: int, question_id: int, key: str) -> Response:
        """Remove a photo from my answer."""
        photos.remove_photo(own_attempt(self.user, attempt_id), question_id, key)
        return Response(status=204)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="my/exams/<int:exam_id>/marked-sheet")
    def own_marked(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Download my marked sheet."""
        return marked_paper(own_submitted_attempt(self.user, exam_id))
