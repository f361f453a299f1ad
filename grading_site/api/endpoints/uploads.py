"""Files in and out. An upload is read by a worker, previewed, and stored only when it is confirmed."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from django.http import HttpResponseBase

from grading_site.accounts.access import taught_course
from grading_site.api.endpoint import Body, Endpoint, operation
from grading_site.downloads import download
from grading_site.exams.access import taught_exam
from grading_site.imports import actions, exports, models, papers, rosters
from grading_site.imports.access import own_upload
from grading_site.imports.responses.actions import confirm_responses, read_again, responses_preview
from grading_site.imports.responses.values import Choices, ResponsesPreview

Kind, State = models.Upload.Kind, models.Upload.State
PREVIEWS = {Kind.PAPER: papers.paper_preview, Kind.ROSTER: rosters.roster_preview, Kind.RESPONSES: responses_preview}


@dataclass(frozen=True, kw_only=True)
class Upload:
    """While `state` is `ready`, the field named after its kind holds the preview."""

    id: UUID
    kind: models.Upload.Kind
    state: models.Upload.State
    done: int
    total: int
    error: str
    exam_id: int | None
    paper: papers.PaperPreview | None = None
    roster: rosters.RosterPreview | None = None
    responses: ResponsesPreview | None = None

    @classmethod
    def of(cls, upload: models.Upload) -> Self:
        kind, job = Kind(upload.kind), upload.job
        preview = PREVIEWS[kind](upload) if upload.state == State.READY else None
        return cls(
            id=upload.pk,
            kind=kind,
            state=upload.state,
            done=job.done if job else 0,
            total=job.total if job else 0,
            error=job.error if job else "",
            exam_id=upload.exam_id,
            paper=preview if isinstance(preview, papers.PaperPreview) else None,
            roster=preview if isinstance(preview, rosters.RosterPreview) else None,
            responses=preview if isinstance(preview, ResponsesPreview) else None,
        )


class Confirmation(Body):
    """`title` is for a paper, `create_accounts` for a roster, and `choices` for responses."""

    title: str | None = None
    create_accounts: bool = True
    choices: Choices | None = None


class PaperUploads(Endpoint):
    @operation("Upload a paper as a new exam", body=actions.File, status=202)
    def post(self, course_id: int) -> Upload:
        return Upload.of(actions.upload_paper(taught_course(self.user, course_id), self.file(), teacher=self.user))


class RosterFile(Endpoint):
    @operation("Export a roster")
    def get(self, course_id: int) -> HttpResponseBase:
        course = taught_course(self.user, course_id)
        return download(exports.roster_workbook(course), course.name)

    @operation("Upload a roster", body=actions.File, status=202)
    def post(self, course_id: int) -> Upload:
        return Upload.of(actions.upload_roster(taught_course(self.user, course_id), self.file(), teacher=self.user))


class QuestionsFile(Endpoint):
    @operation("Export a paper")
    def get(self, exam_id: int) -> HttpResponseBase:
        exam = taught_exam(self.user, exam_id)
        return download(exports.paper_workbook(exam), exam.title)

    @operation("Upload more questions", body=actions.File, status=202)
    def post(self, exam_id: int) -> Upload:
        return Upload.of(actions.upload_questions(taught_exam(self.user, exam_id), self.file(), teacher=self.user))


class ResponsesFile(Endpoint):
    @operation("Export responses and marks")
    def get(self, exam_id: int) -> HttpResponseBase:
        exam = taught_exam(self.user, exam_id)
        return download(exports.responses_workbook(exam), exam.title)

    @operation("Upload responses", body=actions.File, status=202)
    def post(self, exam_id: int) -> Upload:
        return Upload.of(actions.upload_responses(taught_exam(self.user, exam_id), self.file(), teacher=self.user))


class OneUpload(Endpoint):
    @operation("Poll an upload")
    def get(self, upload_id: UUID) -> Upload:
        return Upload.of(own_upload(self.user, upload_id))

    @operation("Read responses again with other choices", body=Choices, status=202)
    def put(self, upload_id: UUID) -> Upload:
        read_again(own_upload(self.user, upload_id), self.body(Choices))
        return Upload.of(own_upload(self.user, upload_id))

    @operation("Discard an upload")
    def delete(self, upload_id: UUID) -> None:
        actions.discard_upload(own_upload(self.user, upload_id))


class ConfirmUpload(Endpoint):
    @operation("Confirm an upload", body=Confirmation)
    def post(self, upload_id: UUID) -> Upload:
        upload, given = own_upload(self.user, upload_id), self.body(Confirmation)
        if upload.kind == Kind.PAPER:
            papers.confirm_paper(upload, title=given.title)
        elif upload.kind == Kind.ROSTER:
            rosters.confirm_roster(upload, create_accounts=given.create_accounts)
        else:
            confirm_responses(upload, given.choices)
        return Upload.of(own_upload(self.user, upload_id))
