"""The registrar's forms: tags and their attainment, the analysis in Word, and the PDF of all marked papers."""

from uuid import UUID

from django.http import Http404, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts.classes import chosen_class, class_label
from grading_site.api.serializers import IdField, JobSerializer, Serializer, TextField, serializer_for
from grading_site.api.viewsets import CLASS, DOWNLOAD, NO_CONTENT, ViewSet
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.exams.tagging import tag_questions
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.tags import SEPARATOR
from grading_site.reports.analysis_document import analysis_document
from grading_site.reports.attainment import (
    Attainment,
    AttainmentReport,
    StudentAttainment,
    expect_attainment,
    tagged_exams,
)
from grading_site.scans.access import own_archive
from grading_site.scans.archive import archive_response, start_archive

AttainmentSerializer = serializer_for(Attainment)
StudentAttainmentSerializer = serializer_for(StudentAttainment)


class QuestionTagsSerializer(Serializer):
    """A kind of tag that is not given stays as it is."""

    question_id = IdField()
    objectives = serializers.ListField(child=TextField(), required=False)
    topics = serializers.ListField(child=TextField(), required=False)


class TaggingSerializer(Serializer):
    questions = serializers.ListField(child=QuestionTagsSerializer(), max_length=MAX_QUESTIONS)


class ExpectationSerializer(Serializer):
    expected_percent = serializers.IntegerField(source="percent", min_value=1, max_value=100)


class WholeCourseFilter(serializers.Serializer):
    course = serializers.BooleanField(default=False, help_text="Over all of the course's tagged exams.")


class ArchiveJobSerializer(JobSerializer):
    result_type = int
    result = serializers.IntegerField(allow_null=True, help_text="The number of pages.")


class RegistrarViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(request=TaggingSerializer, responses=NO_CONTENT)
    @action(detail=True, methods=["patch"])
    def tags(self, request: Request, exam_id: int) -> Response:
        """Tag questions with objectives and knowledge points."""
        exam, given = taught_exam(self.user, exam_id), self.body(TaggingSerializer)["questions"]
        tags = {each.pop("question_id"): each for each in given}
        if tags.keys() - {question.pk for question in exam.listed_questions}:
            raise Http404
        tag_questions(exam, {pk: {kind: SEPARATOR.join(own[kind]) for kind in own} for pk, own in tags.items()})
        return Response(status=204)

    @extend_schema(parameters=[CLASS, WholeCourseFilter], responses=AttainmentSerializer)
    @action(detail=True)
    def attainment(self, request: Request, exam_id: int) -> Response:
        """Read the attainment of objectives and knowledge points."""
        return Response(AttainmentSerializer(self._report(exam_id).summary()).data)

    @extend_schema(request=ExpectationSerializer, responses=NO_CONTENT)
    @attainment.mapping.patch
    def expect(self, request: Request, exam_id: int) -> Response:
        """Set the attainment that the exam's course expects."""
        expect_attainment(taught_exam(self.user, exam_id).course, **self.body(ExpectationSerializer))
        return Response(status=204)

    @extend_schema(parameters=[CLASS, WholeCourseFilter], responses=StudentAttainmentSerializer(many=True))
    @action(detail=True, url_path="attainment/students")
    def student_attainment(self, request: Request, exam_id: int) -> Response:
        """List each student's attainment."""
        report = self._report(exam_id)

        def load(students: list[StudentAttainment]) -> list[StudentAttainment]:
            report.record_seen(self.user, students)
            return students

        return self.page(StudentAttainmentSerializer, report.students, load)

    @extend_schema(parameters=[CLASS], responses=DOWNLOAD)
    @action(detail=True, url_path="analysis/document")
    def document(self, request: Request, exam_id: int) -> HttpResponseBase:
        """Download the paper analysis as a Word document."""
        exam, class_name = taught_exam(self.user, exam_id), chosen_class(self.request)
        written = analysis_document(exam, class_name=class_name, teacher=self.user)
        return download(written, exam.title, class_label(class_name), _("Paper analysis"), suffix="docx")

    @extend_schema(parameters=[CLASS], request=None, responses={202: ArchiveJobSerializer})
    @action(detail=True, methods=["post"], url_path="marked-papers")
    def marked_papers(self, request: Request, exam_id: int) -> Response:
        """Start making one PDF of the marked papers."""
        job = start_archive(taught_exam(self.user, exam_id), class_name=chosen_class(self.request), teacher=self.user)
        return Response(ArchiveJobSerializer(job).data, status=202)

    def _report(self, exam_id: int) -> AttainmentReport:
        exam = taught_exam(self.user, exam_id)
        exams = tagged_exams(exam.course) if self.query(WholeCourseFilter)["course"] else [exam]
        return AttainmentReport(exam.course, exams, chosen_class(self.request))


class ArchiveViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = ArchiveJobSerializer

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll a PDF of marked papers."""
        return Response(ArchiveJobSerializer(own_archive(self.user, job_id)[1]).data)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=True)
    def file(self, request: Request, job_id: UUID) -> HttpResponseBase:
        """Download a PDF of marked papers."""
        return archive_response(*own_archive(self.user, job_id))
