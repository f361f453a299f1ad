"""Exams, their questions and rubrics."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Self
from uuid import UUID

import msgspec
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from msgspec import UNSET, Meta, UnsetType

from grading_site.accounts.access import taught_course
from grading_site.api.endpoint import Body, Endpoint, Id, Page, Polled, operation, polled
from grading_site.exams import access, actions, models, questions
from grading_site.exams.attachments import attach_picture, detach_picture
from grading_site.exams.moving import move_question
from grading_site.exams.pictures import picture_ids
from grading_site.exams.specs import check_spec
from grading_site.files.pictures import read_picture
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion
from grading_site.grading.rubrics.previews import Preview, run_preview, save_rubric, start_preview
from grading_site.imports.actions import File
from grading_site.jobs.access import own_job
from termsim_engine.scoring import rubric
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings

Moment = Annotated[datetime, Meta(tz=True)]
Text = Annotated[str, Meta(max_length=10_000)]


@dataclass(frozen=True)
class Exam:
    id: int
    course_id: int
    title: str
    instructions: str
    published: bool
    opens_at: datetime | None
    closes_at: datetime | None
    time_limit: int | None
    released_at: datetime | None

    @classmethod
    def of(cls, exam: models.Exam) -> Self:
        return msgspec.convert(exam, cls, from_attributes=True)


@dataclass(frozen=True)
class SetQuestion:
    """`version` grows with each change of `spec`."""

    id: int
    position: int
    version: int
    spec: rubric.Question
    explanation: str
    picture_ids: list[int]
    warnings: tuple[RubricWarning, ...]

    @classmethod
    def of(cls, question: models.Question) -> Self:
        version, pictures = question.rubric, picture_ids(question.exam, question.rubric.spec.html.joined)
        spec = version.spec
        return cls(
            question.pk, question.position, version.number, spec, version.explanation, pictures, rubric_warnings(spec)
        )


class ExamSettings(Body):
    instructions: str | UnsetType = UNSET
    opens_at: Moment | UnsetType | None = UNSET
    closes_at: Moment | UnsetType | None = UNSET
    time_limit: Id | UnsetType | None = UNSET


class NewExam(ExamSettings, kw_only=True):
    title: str


class ExamChange(ExamSettings):
    title: str | UnsetType = UNSET
    published: bool | UnsetType = UNSET


class Copy(Body):
    course_id: Id
    title: str


class NewQuestion(Body):
    """`reference` is a standard answer, whose scoring points are drafted, or a key: `AC`, `true`, or a blank a line."""

    prompt: Text
    max_score: Decimal
    type: rubric.QuestionType = rubric.QuestionType.OPEN
    reference: Text = ""
    options: tuple[Text, ...] = ()

    def spec(self) -> rubric.Question:
        # Before drafting, which divides the points.
        check_spec(rubric.Question(type=self.type, prompt=self.prompt, max_score=self.max_score))
        written = PaperQuestion(type=self.type, prompt=self.prompt, reference=self.reference, options=self.options)
        return to_spec(written, self.max_score)


class Revision(Body):
    """`version` is the one that this was made from; if someone has changed the question since, the answer is 409."""

    version: Id
    spec: rubric.Question


class Move(Body):
    position: Id


class Exams(Endpoint):
    @operation("List exams")
    def get(self, course_id: int) -> Page[Exam]:
        course = taught_course(self.user, course_id)
        return self.page(access.taught_exams(self.user).filter(course=course).order_by("pk"), Exam.of)

    @operation("Create an exam", body=NewExam, status=201)
    def post(self, course_id: int) -> Exam:
        return Exam.of(actions.create_exam(taught_course(self.user, course_id), **self.body(NewExam).given()))


class OneExam(Endpoint):
    @operation("Read an exam")
    def get(self, exam_id: int) -> Exam:
        return Exam.of(access.taught_exam(self.user, exam_id))

    @operation("Change or publish an exam", body=ExamChange)
    def patch(self, exam_id: int) -> Exam:
        exam, changes = access.taught_exam(self.user, exam_id), self.body(ExamChange).given()
        published = changes.pop("published", None)
        with transaction.atomic():
            actions.change_exam(exam, **changes)
            if published:
                actions.publish_exam(exam, without_keys=True)
            elif published is False:
                actions.unpublish_exam(exam)
        return Exam.of(access.taught_exam(self.user, exam_id))

    @operation("Delete an exam")
    def delete(self, exam_id: int) -> None:
        actions.delete_exam(access.taught_exam(self.user, exam_id))


class RestoreExam(Endpoint):
    @operation("Restore a deleted exam")
    def post(self, exam_id: int) -> Exam:
        actions.restore_exam(access.deleted_exam(self.user, exam_id))
        return Exam.of(access.taught_exam(self.user, exam_id))


class CopyExam(Endpoint):
    @operation("Copy an exam", body=Copy, status=201)
    def post(self, exam_id: int) -> Exam:
        exam, copy = access.taught_exam(self.user, exam_id), self.body(Copy)
        course = taught_course(self.user, copy.course_id)
        return Exam.of(actions.copy_exam(exam, course=course, title=copy.title, author=self.user))


class Questions(Endpoint):
    @operation("List questions")
    def get(self, exam_id: int) -> Page[SetQuestion]:
        return self.page(
            access.taught_exam(self.user, exam_id).paper().select_related("current_rubric"), SetQuestion.of
        )

    @operation("Add a question", body=NewQuestion, status=201)
    def post(self, exam_id: int) -> SetQuestion:
        exam = access.taught_exam(self.user, exam_id)
        return SetQuestion.of(questions.add_question(exam, self.body(NewQuestion).spec(), author=self.user))


class OneQuestion(Endpoint):
    @operation("Read a question")
    def get(self, question_id: int) -> SetQuestion:
        return SetQuestion.of(access.taught_question(self.user, question_id))

    @operation("Revise a question and regrade", body=Revision)
    def put(self, question_id: int) -> SetQuestion:
        question, revision = access.taught_question(self.user, question_id), self.body(Revision)
        save_rubric(question, revision.spec, teacher=self.user, based_on=revision.version)
        return SetQuestion.of(access.taught_question(self.user, question_id))

    @operation("Move a question", body=Move)
    def patch(self, question_id: int) -> SetQuestion:
        move_question(access.taught_question(self.user, question_id), to=self.body(Move).position)
        return SetQuestion.of(access.taught_question(self.user, question_id))

    @operation("Remove a question")
    def delete(self, question_id: int) -> None:
        questions.remove_question(access.taught_question(self.user, question_id))


class Previews(Endpoint):
    @operation("Preview whom a revision would move", body=Revision, status=202)
    def post(self, question_id: int) -> Polled[Preview]:
        question, revision = access.taught_question(self.user, question_id), self.body(Revision)
        return polled(start_preview(question, revision.spec, teacher=self.user, based_on=revision.version), Preview)


class OnePreview(Endpoint):
    @operation("Poll a preview")
    def get(self, job_id: UUID) -> Polled[Preview]:
        job = own_job(self.user, job_id, run_preview)
        access.taught_question(self.user, job.arguments["question_id"])
        return polled(job, Preview)


class Pictures(Endpoint):
    @operation("Add a picture", body=File, status=201)
    def post(self, question_id: int) -> SetQuestion:
        question = access.taught_question(self.user, question_id)
        attach_picture(question, read_picture(self.file().data), author=self.user)
        return SetQuestion.of(question)


class OnePicture(Endpoint):
    @operation("Download a picture")
    def get(self, picture_id: int) -> HttpResponseBase:
        picture = access.taught_picture(self.user, picture_id)
        return HttpResponse(bytes(picture.data), content_type=picture.content_type)

    @operation("Remove a picture")
    def delete(self, picture_id: int) -> None:
        detach_picture(access.taught_picture(self.user, picture_id), author=self.user)
