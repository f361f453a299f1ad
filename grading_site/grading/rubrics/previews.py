"""Who would move under a changed rubric: the whole class graded as the workers would, with nothing saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import mean
from typing import Any

import msgspec
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.answers import checked_moves
from grading_site.exams.models import Question, RubricVersion
from grading_site.exams.questions import revise_question
from grading_site.exams.slots import Moves, follow
from grading_site.exams.specs import check_spec, revised_spec
from grading_site.grading.careful.steps import assess_some
from grading_site.grading.models import Precedent, TrialAssessment
from grading_site.grading.models.marks import mark_details
from grading_site.grading.release.moves import Move
from grading_site.grading.reuse.precedents import precedents_of
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.tasks import request_grading
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.steps import StepTimer, Unfinished, next_batch
from termsim_engine.learning import grade as engine_grades
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.evidence import Assessment

CONTESTED_SHARE = Decimal("0.25")


@dataclass(frozen=True, kw_only=True)
class Preview:
    """The errors are the mean distance from the teacher's marks of grades that did not see those marks.

    `contested` goes from a mark to the new grade, where the change takes the machine well away from that mark.
    """

    answers: int
    marked: int
    moves: list[Move]
    contested: list[Move]
    error_before: Decimal | None
    error_after: Decimal | None


def start_preview(
    question: Question, spec: engine.Question, *, teacher: User, based_on: int, moves: Moves | None = None
) -> Job:
    """Answers follow their options and blanks as they will when it is saved."""
    check_spec(spec)
    followed = checked_moves(question, revised_spec(spec), moves)
    return start_job(
        run_preview,
        owner=teacher,
        question_id=question.pk,
        spec=spec,
        based_on=based_on,
        moves=moves,
        followed=followed,
    )


def preview_of(job: Job) -> Preview:
    return msgspec.convert(job.result, Preview)


def previewed_spec(job: Job) -> engine.Question:
    return msgspec.convert(job.arguments["spec"], engine.Question)


def save_rubric(
    question: Question,
    spec: engine.Question,
    *,
    teacher: User,
    based_on: int,
    explanation: str | None = None,
    moves: Moves | None = None,
) -> RubricVersion:
    """Add a version and regrade. Marks stay, and released scores stay until the change is released too."""
    version = revise_question(question, spec, author=teacher, based_on=based_on, explanation=explanation, moves=moves)
    request_grading()
    return version


def run_preview(
    job: Job, question_id: int, spec: dict[str, Any], followed: Moves | None = None, **_for_saving: Any
) -> Preview | Unfinished:
    question = msgspec.convert(spec, engine.Question)
    answers = submitted_answers(question=question_id).exclude(assessment__failed=True).order_by("pk")
    answers = answers.exclude(handwriting__reasons__gt="").annotate(ending=F("attempt__ending"))
    history = [followed] if followed else []

    def text_of(answer: Any) -> str:
        """An imported answer was written on the paper as it was printed, so it does not move."""
        return follow(question.type, answer.text, [] if answer.ending == Attempt.Ending.IMPORT else history)[0]

    tried = TrialAssessment.objects.filter(job=job)
    earlier = Precedent.objects.filter(question=question_id).values_list("mark__answer", flat=True)
    to_assess = Answer.objects.filter(Q(pk__in=answers.values("pk")) | Q(pk__in=list(earlier))).order_by("pk")
    left = to_assess.annotate(ending=F("attempt__ending")).exclude(
        Exists(tried.filter(answer=OuterRef("pk"), answer_revision=OuterRef("revision")))
    )
    timer = StepTimer()
    while batch := next_batch(left.only("text", "revision"), lambda answer: len(answer.text)):
        assessments = assess_some(question, list(map(text_of, batch)), timer, question_id=question_id)
        _keep(job, batch, assessments)
        if len(assessments) < len(batch) or timer.is_over():
            return Unfinished(None, tried.count(), to_assess.count())
    packed = dict(tried.values_list("answer", "packed"))
    preview = _compare(question, answers, packed, text_of, precedents_of(question_id, {}, packed))
    tried.delete()
    return preview


def _keep(job: Job, batch: Sequence[Answer], assessments: list[Assessment]) -> None:
    rows = [
        TrialAssessment(job=job, answer=answer, answer_revision=answer.revision, packed=msgspec.msgpack.encode(value))
        for answer, value in zip(batch, assessments, strict=False)
    ]
    TrialAssessment.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["job", "answer"], update_fields=["answer_revision", "packed"]
    )


def _compare(
    question: engine.Question,
    answers: QuerySet[Answer],
    packed: dict[int, bytes | memoryview],
    text_of: Callable[[Any], str],
    precedents: Sequence[engine_grades.Precedent],
) -> Preview:
    from termsim_engine.grader import grade_class

    fields = (
        "pk",
        "text",
        "ending",
        "score",
        "machine_points",
        "teacher_points",
        "current_mark",
        "standing__mark__source",
    )
    rows = [row for row in with_scores(answers).values_list(*fields, named=True) if row.pk in packed]
    assessments = [msgspec.msgpack.decode(packed[row.pk], type=Assessment) for row in rows]
    marks = {at: row.current_mark for at, row in enumerate(rows) if row.current_mark is not None}
    details = {at: mark_details(rows[at].standing__mark__source) for at in marks}
    graded = grade_class(question, list(map(text_of, rows)), assessments, marks, details, precedents=precedents)
    grades = [grade.points for grade in graded]
    unmarked = [
        Move(row.pk, row.score, grade) for row, grade in zip(rows, grades, strict=True) if row.teacher_points is None
    ]
    errors = {
        at: (abs(before - mark), abs(after - mark))
        for at, mark in marks.items()
        if (before := rows[at].machine_points) is not None and (after := grades[at]) is not None
    }
    margin = question.max_score * CONTESTED_SHARE
    return Preview(
        answers=len(rows),
        marked=len(rows) - len(unmarked),
        moves=[move for move in unmarked if move.before != move.after],
        contested=[
            Move(rows[at].pk, marks[at], grades[at])
            for at, (before, after) in errors.items()
            if after - before > margin
        ],
        error_before=mean(before for before, _after in errors.values()) if errors else None,
        error_after=mean(after for _before, after in errors.values()) if errors else None,
    )
