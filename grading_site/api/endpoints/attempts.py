"""Sitting an exam, and watching over it."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Self

import msgspec
from django.http import HttpResponse, HttpResponseBase
from msgspec import Meta

from grading_site.accounts.users import join_course
from grading_site.api.endpoint import Body, Endpoint, Page, operation
from grading_site.attempts import access, actions, invigilation, models
from grading_site.attempts.deadlines import refresh_attempt
from grading_site.attempts.monitoring import Seat, seats
from grading_site.attempts.paper import PaperItem, student_paper
from grading_site.attempts.timetable import Entry, Stage, timetable
from grading_site.exams.access import taught_exam


@dataclass(frozen=True)
class Attempt:
    id: int
    exam_id: int
    started_at: datetime
    deadline: datetime | None
    submitted_at: datetime | None

    @classmethod
    def of(cls, attempt: models.Attempt) -> Self:
        return msgspec.convert(attempt, cls, from_attributes=True)


@dataclass(frozen=True)
class MyExam:
    id: int
    course: str
    title: str
    stage: Stage
    opens_at: datetime | None
    closes_at: datetime | None
    attempt: Attempt | None

    @classmethod
    def of(cls, entry: Entry) -> Self:
        exam, attempt = entry.exam, Attempt.of(entry.attempt) if entry.attempt else None
        return cls(exam.pk, exam.course.name, exam.title, entry.stage, exam.opens_at, entry.closes_at, attempt)


@dataclass(frozen=True)
class Written:
    question_id: int
    text: str


@dataclass(frozen=True)
class NewText(Written):
    """With the question's `layout` as it was read, the text follows options and blanks that have moved since."""

    layout: int | None = None


@dataclass(frozen=True)
class Sitting:
    """The questions and answers are there only while the student may see the paper."""

    attempt: Attempt
    questions: list[PaperItem]
    answers: list[Written]

    @classmethod
    def of(cls, attempt: models.Attempt) -> Self:
        attempt = refresh_attempt(attempt.pk)
        if not access.may_see_questions(attempt):
            return cls(Attempt.of(attempt), [], [])
        answers = [Written(*row) for row in attempt.answers.order_by("pk").values_list("question", "text")]
        return cls(Attempt.of(attempt), student_paper(attempt.exam), answers)


@dataclass(frozen=True)
class Receipt:
    """An outcome for each answer sent. Text that did not become the answer is kept for the teacher."""

    attempt: Attempt
    outcomes: list[actions.Outcome]


@dataclass(frozen=True)
class KeptText:
    id: int
    answer_id: int
    text: str
    reason: models.KeptText.Reason
    received_at: datetime
    accepted: bool


class Save(Body):
    answers: list[NewText] = []
    submit: bool = False


class Minutes(Body):
    minutes: Annotated[int, Meta(ge=0, le=100_000)]


class Joining(Body):
    code: str
    new_password: str = ""


class MyExams(Endpoint):
    @operation("List my exams")
    def get(self) -> Page[MyExam]:
        return self.page(timetable(self.user), MyExam.of)


class JoinCourse(Endpoint):
    @operation("Join a course that invited me", body=Joining)
    def post(self) -> None:
        join_course(self.user, **self.body(Joining).given())


class Start(Endpoint):
    @operation("Start an exam")
    def post(self, exam_id: int) -> Sitting:
        exam, student = access.own_exam(self.user, exam_id)
        return Sitting.of(actions.start_attempt(exam, student=student))


class MyAttempt(Endpoint):
    @operation("Read my attempt")
    def get(self, attempt_id: int) -> Sitting:
        return Sitting.of(access.own_attempt(self.user, attempt_id))

    @operation("Save answers or submit", body=Save)
    def patch(self, attempt_id: int) -> Receipt:
        attempt, save = access.own_attempt(self.user, attempt_id), self.body(Save)
        edits = [actions.Edit(**asdict(each), writer="api") for each in save.answers]
        saved = actions.save_answers(attempt, edits, submit=save.submit)
        attempt.refresh_from_db()
        return Receipt(Attempt.of(attempt), saved.outcomes)


class MyPicture(Endpoint):
    @operation("Download a picture of my paper")
    def get(self, picture_id: int) -> HttpResponseBase:
        picture = access.own_picture(self.user, picture_id)
        return HttpResponse(bytes(picture.data), content_type=picture.content_type)


class Seats(Endpoint):
    @operation("List who is sitting")
    def get(self, exam_id: int) -> Page[Seat]:
        return self.page_at_once(seats(taught_exam(self.user, exam_id)), list)


class ExtraTime(Endpoint):
    @operation("Set extra time", body=Minutes)
    def put(self, exam_id: int, student_id: int) -> None:
        exam = taught_exam(self.user, exam_id)
        invigilation.set_extra_time(exam, access.taught_student(exam, student_id), minutes=self.body(Minutes).minutes)


class Extend(Endpoint):
    @operation("Extend an attempt", body=Minutes)
    def post(self, attempt_id: int) -> Attempt:
        attempt = access.taught_attempt(self.user, attempt_id)
        return Attempt.of(invigilation.extend_attempt(attempt, minutes=self.body(Minutes).minutes))


class Reopen(Endpoint):
    @operation("Reopen an attempt", body=Minutes)
    def post(self, attempt_id: int) -> Attempt:
        attempt = access.taught_attempt(self.user, attempt_id)
        return Attempt.of(invigilation.reopen_attempt(attempt, minutes=self.body(Minutes).minutes, teacher=self.user))


class SubmitFor(Endpoint):
    @operation("Submit for a student")
    def post(self, attempt_id: int) -> Attempt:
        return Attempt.of(invigilation.submit_for_student(access.taught_attempt(self.user, attempt_id)))


class KeptTexts(Endpoint):
    @operation("List late and replaced texts")
    def get(self, attempt_id: int) -> Page[KeptText]:
        kept = models.KeptText.objects.filter(answer__attempt=access.taught_attempt(self.user, attempt_id))
        return self.page(kept.order_by("pk"), lambda text: msgspec.convert(text, KeptText, from_attributes=True))


class AcceptText(Endpoint):
    @operation("Accept a kept text")
    def post(self, kept_id: int) -> None:
        invigilation.accept_text(access.taught_kept_text(self.user, kept_id), teacher=self.user)
