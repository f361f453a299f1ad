"""Grades with their evidence, groups and marks."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from django.db.models import QuerySet
from msgspec import Meta

from grading_site.api.endpoint import Body, Endpoint, Id, Page, operation
from grading_site.exams.access import taught_exam, taught_question
from grading_site.grading import marking, models
from grading_site.grading.access import taught_answer
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.desk.history import Event, history_of
from grading_site.grading.desk.listing import Filters, Show, filtered_answers
from grading_site.grading.progress import Progress, progress_by_question
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.tasks import request_learning
from grading_site.grading.trust import Trust, trust_by_question
from grading_site.grading.wording import group_name
from termsim_engine.clustering.group import Grouping
from termsim_engine.scoring.evidence import Doubt, PointEvidence


@dataclass(frozen=True, kw_only=True)
class Grade:
    """`points` is what the evidence earned plus `adjustment`, and never learned from this answer's own mark."""

    points: Decimal
    evidence: tuple[PointEvidence, ...]
    adjustment: Decimal
    moved_by: list[int]
    uncertainty: float
    needs_review: bool
    doubts: list[Doubt]
    rubric_version: int
    fingerprint: str


@dataclass(frozen=True)
class Mark:
    """Its `points` are null if it was taken back."""

    id: int
    points: Decimal | None
    comment: str


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`score` is what counts: after release, what the student sees.

    It and `grade` are null, never 0, until there is one.
    """

    id: int
    student: str
    text: str
    revision: int
    score: Decimal | None
    grade: Grade | None
    mark: Mark | None
    group_id: int | None
    mark_order: int | None


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    size: int
    representative_id: int


@dataclass(frozen=True)
class QuestionProgress:
    question_id: int
    progress: Progress
    trust: Trust


@dataclass(frozen=True)
class ExamProgress:
    busy: bool
    questions: list[QuestionProgress]


class AnswerFilters(Body, forbid_unknown_fields=False):
    show: Show = Show.ALL
    text: Annotated[str, Meta(max_length=200)] = ""
    group_id: Id | None = None


class NewMark(Body):
    """`revision` is the answer's, and `replaces` the id of its latest mark if any. If either is out of date: 409."""

    answer_id: Id
    revision: int
    points: Decimal | None
    replaces: Id | None = None
    comment: str = ""


class NewMarks(Body):
    """`saw_grade` says whether the marker could see the machine's grades, which the reports keep apart."""

    marks: Annotated[list[NewMark], Meta(min_length=1, max_length=1000)]
    saw_grade: bool = True


class Regroup(Body):
    grouping: Grouping


def _in_full(answers: QuerySet[Any]) -> QuerySet[Any]:
    related = ("attempt__student", "grade", "assessment__rubric", "standing__mark")
    return answers.select_related(*related).defer("assessment__features", "assessment__rubric__content")


def _shown(answer: Any) -> Answer:
    row, standing = getattr(answer, "grade", None), getattr(answer, "standing", None)
    mark = standing.mark if standing else None
    return Answer(
        id=answer.pk,
        student=answer.attempt.student.number,
        text=answer.text,
        revision=answer.revision,
        score=answer.score,
        grade=None if answer.machine_points is None else _grade(answer.grade, answer.assessment),
        mark=Mark(mark.pk, mark.points, mark.comment) if mark else None,
        group_id=row.group_id if row else None,
        mark_order=row.mark_order if row else None,
    )


def _grade(grade: Any, assessment: models.Assessment) -> Grade:
    return Grade(
        points=grade.points,
        evidence=assessment.value.evidence,
        adjustment=grade.adjustment,
        moved_by=grade.moved_by,
        uncertainty=grade.uncertainty,
        needs_review=grade.needs_review,
        doubts=grade.doubts,
        rubric_version=assessment.rubric.number,
        fingerprint=assessment.fingerprint,
    )


class ShowsGrades(Endpoint):
    def show(self, ids: list[int]) -> list[Answer]:
        # An answer whose grade this teacher has read can no longer serve as their blind check.
        record_grades_seen(self.user, ids)
        found = {answer.pk: answer for answer in _in_full(with_scores(submitted_answers(pk__in=ids)))}
        return [_shown(found[pk]) for pk in ids if pk in found]


class Answers(ShowsGrades):
    @operation("List answers with their grades", query=AnswerFilters)
    def get(self, question_id: int) -> Page[Answer]:
        question, wanted = taught_question(self.user, question_id), self.query(AnswerFilters)
        answers = filtered_answers(question, Filters(show=wanted.show, text=wanted.text))
        if wanted.group_id:
            answers = answers.filter(grade__group=wanted.group_id)
        return self.page_at_once(answers.order_by("pk").values_list("pk", flat=True), self.show)


class OneAnswer(ShowsGrades):
    @operation("Read an answer")
    def get(self, answer_id: int) -> Answer:
        return self.show([taught_answer(self.user, answer_id).pk])[0]


class History(Endpoint):
    @operation("List the history of a score")
    def get(self, answer_id: int) -> Page[Event]:
        return self.page_at_once(history_of(taught_answer(self.user, answer_id)), list)


class Marks(Endpoint):
    @operation("Mark answers", body=NewMarks, status=201)
    def post(self, question_id: int) -> list[Mark]:
        question, new = taught_question(self.user, question_id), self.body(NewMarks)
        marks = marking.record_marks(
            question,
            [marking.NewMark(**mark.given()) for mark in new.marks],
            teacher=self.user,
            source=models.Mark.Source.SINGLE,
            saw_grade=new.saw_grade,
        )
        return [Mark(mark.pk, mark.points, mark.comment) for mark in marks]


class Groups(Endpoint):
    @operation("List groups")
    def get(self, question_id: int) -> Page[Group]:
        groups = taught_question(self.user, question_id).groups.order_by("-size", "pk")
        return self.page(
            groups, lambda g: Group(g.pk, group_name(g.has, g.lacks, g.phrase), g.size, g.representative_id)
        )

    @operation("Group again by another method", body=Regroup)
    def put(self, question_id: int) -> None:
        request_learning(taught_question(self.user, question_id), grouping=self.body(Regroup).grouping)


class GradingProgress(Endpoint):
    @operation("Poll grading")
    def get(self, exam_id: int) -> ExamProgress:
        exam = taught_exam(self.user, exam_id)
        progress, trust = progress_by_question(exam), trust_by_question(exam)
        questions = [QuestionProgress(pk, each, trust[pk]) for pk, each in progress.items() if pk in trust]
        return ExamProgress(any(each.busy for each in progress.values()), questions)
