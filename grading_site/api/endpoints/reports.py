"""The grade sheet, the paper's analysis, machine against teacher, and the site's status."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.accounts.access import signed_in_admin
from grading_site.accounts.classes import chosen_class
from grading_site.accounts.models import Student
from grading_site.api.serializers import JobSerializer, Serializer, serializer_for
from grading_site.api.viewsets import CLASS, ViewSet
from grading_site.attempts.attendance import listed_students
from grading_site.exams.access import taught_exam
from grading_site.jobs.backups import choose_backup_folder
from grading_site.jobs.downloads import choose_source
from grading_site.reports import access
from grading_site.reports.agreement import AgreementReport, Scope, Subgroup
from grading_site.reports.analysis import PaperAnalysis, analyse_paper
from grading_site.reports.comparisons import Comparison, Kind
from grading_site.reports.copying import SimilarPapers, current_check
from grading_site.reports.grade_sheet import StudentRow, record_rows_seen, student_rows
from grading_site.reports.status import SiteStatus, site_status
from termsim_engine.learning.agreement import Agreement

RowSerializer = serializer_for(StudentRow)
AnalysisSerializer = serializer_for(PaperAnalysis)
StatusSerializer = serializer_for(SiteStatus)


class AgreementReportSerializer(Serializer):
    """For one `kind` of mark, over shares of each question's maximum. An undefined figure is null."""

    kind = EnumField(Kind)
    overall = serializer_for(Agreement)()
    rubric_only = serializer_for(Agreement)()
    by_course = serializer_for(Subgroup)(many=True)
    by_exam = serializer_for(Subgroup)(many=True)
    by_question = serializer_for(Subgroup)(many=True)
    by_teacher = serializer_for(Subgroup)(many=True)
    largest_disagreements = serializer_for(Comparison)(many=True)


class CopiesSerializer(JobSerializer):
    """Ask again until `state` is `done`. The strongest pair is first. It is evidence, and changes no score."""

    result_type = list[SimilarPapers]
    result = serializer_for(SimilarPapers)(many=True, allow_null=True)


class KindFilter(serializers.Serializer):
    kind = EnumField(Kind, default=None)


class ReportViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(responses=CopiesSerializer)
    @action(detail=True)
    def copies(self, request: Request, exam_id: int) -> Response:
        """List the pairs of papers that share rare wording."""
        return Response(CopiesSerializer(current_check(taught_exam(self.user, exam_id), self.user)).data)

    @extend_schema(parameters=[CLASS], responses=RowSerializer(many=True))
    @action(detail=True)
    def grades(self, request: Request, exam_id: int) -> Response:
        """List the grade sheet."""
        exam = taught_exam(self.user, exam_id)

        def load(students: list[Student]) -> list[StudentRow]:
            rows = student_rows(exam, list(exam.paper()), students)
            record_rows_seen(self.user, rows)
            return rows

        return self.page(RowSerializer, listed_students(exam, class_name=chosen_class(request)), load)

    @extend_schema(parameters=[CLASS], responses=AnalysisSerializer)
    @action(detail=True)
    def analysis(self, request: Request, exam_id: int) -> Response:
        """Analyse the paper."""
        found = analyse_paper(taught_exam(self.user, exam_id), teacher=self.user, class_name=chosen_class(request))
        return Response(AnalysisSerializer(found).data)


@extend_schema(parameters=[KindFilter], responses=AgreementReportSerializer)
class AgreementViewSet(ViewSet):
    @action(detail=False, url_path="agreement")
    def site(self, request: Request) -> Response:
        """Compare machine and teachers across courses."""
        signed_in_admin(request)
        return self._report(None)

    @action(detail=False, url_path="courses/<int:course_id>/agreement")
    def course(self, request: Request, course_id: int) -> Response:
        """Compare machine and teachers in a course."""
        return self._report(access.overseen_course(self.teacher, course_id))

    @action(detail=False, url_path="exams/<int:exam_id>/agreement")
    def exam(self, request: Request, exam_id: int) -> Response:
        """Compare machine and teachers on an exam."""
        return self._report(access.overseen_exam(self.teacher, exam_id))

    @action(detail=False, url_path="questions/<int:question_id>/agreement")
    def question(self, request: Request, question_id: int) -> Response:
        """Compare machine and teachers on a question."""
        return self._report(access.overseen_question(self.teacher, question_id))

    def _report(self, scope: Scope) -> Response:
        return Response(AgreementReportSerializer(AgreementReport(scope, **self.query(KindFilter))).data)


class SourceSerializer(serializers.Serializer):
    """`source` is auto, official, china, or a folder on the server."""

    source = serializers.CharField(max_length=1000)  # type: ignore[assignment]


class BackupFolderSerializer(serializers.Serializer):
    folder = serializers.CharField(
        max_length=1000, allow_blank=True, help_text="On the server. Empty: the data folder."
    )


class StatusViewSet(ViewSet):
    @extend_schema(responses=StatusSerializer)
    @action(detail=False)
    def status(self, request: Request) -> Response:
        """Read the status of workers and resources."""
        signed_in_admin(request)
        return Response(StatusSerializer(site_status()).data)

    @extend_schema(request=BackupFolderSerializer, responses=StatusSerializer)
    @action(detail=False, methods=["post"], url_path="status/backup-folder")
    def backup_folder(self, request: Request) -> Response:
        """Choose where daily backups are kept."""
        signed_in_admin(request)
        choose_backup_folder(**self.body(BackupFolderSerializer))
        return self.status(request)

    @extend_schema(request=SourceSerializer, responses={202: StatusSerializer})
    @action(detail=False, methods=["post"], url_path="status/fetch")
    def fetch(self, request: Request) -> Response:
        """Fetch the missing language resources now."""
        signed_in_admin(request)
        choose_source(**self.body(SourceSerializer))
        return Response(StatusSerializer(site_status()).data, status=202)
