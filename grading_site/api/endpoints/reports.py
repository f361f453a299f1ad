"""The grade sheet, the paper's analysis, machine against teacher, and the site's status."""

from dataclasses import dataclass

from django.http import HttpResponseBase

from grading_site.accounts.access import signed_in_admin
from grading_site.accounts.models import Student
from grading_site.api.endpoint import Body, Endpoint, Page, operation
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.reports.access import overseen_exam
from grading_site.reports.agreement import AgreementReport, Scope, Subgroup
from grading_site.reports.analysis import PaperAnalysis, analyse_paper
from grading_site.reports.comparisons import Comparison, Kind
from grading_site.reports.exports import grade_workbook
from grading_site.reports.grade_sheet import StudentRow, listed_students, record_rows_seen, student_rows
from grading_site.reports.status import SiteStatus, site_status
from termsim_engine.learning.agreement import Agreement


@dataclass(frozen=True, kw_only=True)
class AgreementFigures:
    """For one `kind` of mark, over shares of each question's maximum. An undefined figure is null."""

    kind: Kind
    overall: Agreement
    rubric_only: Agreement
    by_course: list[Subgroup]
    by_exam: list[Subgroup]
    by_question: list[Subgroup]
    by_teacher: list[Subgroup]
    largest_disagreements: list[Comparison]


class OfKind(Body, forbid_unknown_fields=False):
    kind: Kind | None = None


def _figures(scope: Scope, wanted: OfKind) -> AgreementFigures:
    report = AgreementReport(scope, kind=wanted.kind)
    return AgreementFigures(**{name: getattr(report, name) for name in AgreementFigures.__dataclass_fields__})


class GradeSheet(Endpoint):
    @operation("List the grade sheet")
    def get(self, exam_id: int) -> Page[StudentRow]:
        exam = taught_exam(self.user, exam_id)

        def show(students: list[Student]) -> list[StudentRow]:
            rows = student_rows(exam, list(exam.paper()), students)
            record_rows_seen(self.user, rows)
            return rows

        return self.page_at_once(listed_students(exam), show)


class GradeWorkbook(Endpoint):
    @operation("Export the grade sheet")
    def get(self, exam_id: int) -> HttpResponseBase:
        exam = taught_exam(self.user, exam_id)
        return download(grade_workbook(exam, teacher=self.user), exam.title)


class Analysis(Endpoint):
    @operation("Analyse the paper")
    def get(self, exam_id: int) -> PaperAnalysis:
        return analyse_paper(taught_exam(self.user, exam_id), teacher=self.user)


class ExamAgreement(Endpoint):
    @operation("Compare machine and teacher on an exam", query=OfKind)
    def get(self, exam_id: int) -> AgreementFigures:
        return _figures(overseen_exam(self.teacher, exam_id), self.query(OfKind))


class SiteAgreement(Endpoint):
    @operation("Compare machine and teachers across courses", query=OfKind)
    def get(self) -> AgreementFigures:
        signed_in_admin(self.request)
        return _figures(None, self.query(OfKind))


class Status(Endpoint):
    @operation("Read the status of workers and resources")
    def get(self) -> SiteStatus:
        signed_in_admin(self.request)
        return site_status()
