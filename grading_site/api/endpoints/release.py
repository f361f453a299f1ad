"""Releasing scores, what students then see, and their appeals."""

from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from typing import Self

from django.http import Http404

from grading_site.api.endpoint import Body, Endpoint, Id, Page, operation
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.files.specs import reference_of
from grading_site.grading import models
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.release import access, actions, appeals, moves, readiness, results
from termsim_engine.scoring.evidence import Outcome


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """`seen` names this state of the scores. A release must quote it, so that nothing is released unseen."""

    seen: str
    released: bool
    answers: int
    by_machine: int
    doubtful: int
    moved: int
    could_start: int
    undecided_texts: int
    incomplete: int
    blockers: list[str]

    @classmethod
    def of(cls, exam: Exam) -> Self:
        ready = readiness.readiness(exam)
        return cls(**{field.name: getattr(ready, field.name) for field in fields(cls)})


@dataclass(frozen=True)
class Move:
    """`before` is null for a question that is new to the student, and `after` for one that was removed."""

    answer_id: int
    question_id: int
    student: str
    before: Decimal | None
    after: Decimal | None
    total_before: Decimal
    total_after: Decimal


@dataclass(frozen=True)
class Appeal:
    """`score` is the one that the student sees now, and `seen` names it. Both are null while it is withdrawn."""

    id: int
    answer_id: int
    reason: str
    created_at: datetime
    reply: str
    decided_at: datetime | None
    score: Decimal | None
    seen: int | None

    @classmethod
    def of(cls, appeal: models.Appeal) -> Self:
        shown = appeal.answer.standing.released
        return cls(
            id=appeal.pk,
            answer_id=appeal.answer_id,
            reason=appeal.reason,
            created_at=appeal.created_at,
            reply=appeal.reply,
            decided_at=appeal.decided_at,
            score=shown.points if shown else None,
            seen=shown.pk if shown else None,
        )


@dataclass(frozen=True)
class PointResult:
    text: str
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class QuestionResult:
    number: int
    answer_id: int
    prompt: str
    reference: str
    text: str
    score: Decimal
    max_score: Decimal
    by_teacher: bool
    comment: str
    points: list[PointResult]
    history: list[results.Step]
    appeals: list[Appeal]
    may_appeal: bool

    @classmethod
    def of(cls, result: results.QuestionResult) -> Self:
        return cls(
            number=result.number,
            answer_id=result.answer_id,
            prompt=result.spec.prompt,
            reference=reference_of(result.spec),
            text=result.text,
            score=result.points,
            max_score=result.spec.max_score,
            by_teacher=result.by_teacher,
            comment=result.comment,
            points=[PointResult(point.text, point.outcome) for point in result.breakdown.points],
            history=result.history,
            appeals=[Appeal.of(appeal) for appeal in result.appeals],
            may_appeal=result.may_appeal,
        )


@dataclass(frozen=True)
class MyResult:
    """`awaited` numbers the questions whose score is not released yet, and `not_sat` those with no answer on record."""

    awaited: list[int]
    not_sat: list[int]
    total: Decimal | None
    max_score: Decimal
    questions: list[QuestionResult]


class Releasing(Body):
    """`close_exam` keeps absent students from starting once the answers are out."""

    seen: str
    accept_doubtful: bool = False
    close_exam: bool = False
    note: str = ""


class Reason(Body):
    reason: str


class Decision(Body):
    """Without `points`, the score is kept. 409 if it is no longer the one `seen` or, without that, the one appealed."""

    points: Decimal | None = None
    reply: str = ""
    seen: Id | None = None


class Release(Endpoint):
    @operation("Check a release")
    def get(self, exam_id: int) -> Readiness:
        return Readiness.of(taught_exam(self.user, exam_id))

    @operation("Release scores", body=Releasing)
    def post(self, exam_id: int) -> None:
        actions.release_scores(taught_exam(self.user, exam_id), teacher=self.user, **self.body(Releasing).given())

    @operation("Withdraw a release")
    def delete(self, exam_id: int) -> None:
        actions.withdraw_release(taught_exam(self.user, exam_id), teacher=self.user)


class Moves(Endpoint):
    @operation("List the scores that a release would change")
    def get(self, exam_id: int) -> Page[Move]:
        changes = moves.changes_due(taught_exam(self.user, exam_id))

        def show(page: list[moves.Move]) -> list[Move]:
            record_grades_seen(self.user, [move.answer_id for move in page])
            return [
                Move(
                    answer.pk,
                    answer.question_id,
                    answer.attempt.student.number,
                    move.before,
                    move.after,
                    *changes.totals[answer.attempt_id],
                )
                for move, answer in moves.with_answers(page)
            ]

        return self.page_at_once(sorted(changes.moves, key=lambda move: move.answer_id), show)


class Appeals(Endpoint):
    @operation("List appeals")
    def get(self, exam_id: int) -> Page[Appeal]:
        found = appeals.appeals_of(taught_exam(self.user, exam_id))
        return self.page(found.select_related("answer__standing__released"), Appeal.of)


class DecideAppeal(Endpoint):
    @operation("Decide an appeal", body=Decision)
    def post(self, appeal_id: int) -> Appeal:
        appeal = access.taught_appeal(self.user, appeal_id)
        return Appeal.of(appeals.decide_appeal(appeal, teacher=self.user, **self.body(Decision).given()))


class Result(Endpoint):
    @operation("Read my released result")
    def get(self, exam_id: int) -> MyResult:
        if (result := results.read_result(access.own_submitted_attempt(self.user, exam_id))) is None:
            raise Http404
        questions = [QuestionResult.of(each) for each in result.questions]
        return MyResult(result.awaited, result.not_sat, result.total, result.max_score, questions)


class LodgeAppeal(Endpoint):
    @operation("Appeal a score", body=Reason, status=201)
    def post(self, answer_id: int) -> Appeal:
        answer = access.own_released_answer(self.user, answer_id)
        return Appeal.of(appeals.lodge_appeal(answer, reason=self.body(Reason).reason))
