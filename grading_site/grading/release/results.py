"""One student's released result, read from the frozen scores alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import groupby

from django.db.models import F, Prefetch

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam, Picture, Question
from grading_site.grading.models import Appeal, Mark, Release, ReleasedScore
from grading_site.grading.release.appeals import may_appeal
from grading_site.grading.release.breakdown import Breakdown, breakdown_of
from termsim_engine.scoring import rubric as engine


@dataclass(frozen=True, kw_only=True)
class Step:
    """One entry in a score's history."""

    at: datetime
    points: Decimal
    by_teacher: bool
    first: bool
    appeal: bool
    rubric_changed: bool


@dataclass(frozen=True, kw_only=True)
class QuestionResult:
    """`spec` is the question as it was when this score was frozen."""

    number: int
    answer_id: int
    score_id: int
    spec: engine.Question
    picture_ids: list[int]
    text: str
    points: Decimal
    by_teacher: bool
    comment: str
    breakdown: Breakdown
    explanation: str
    history: list[Step]
    appeals: list[Appeal]
    may_appeal: bool


@dataclass(frozen=True, kw_only=True)
class Result:
    """`awaited` and `not_sat` are question numbers: not released yet, and never put to this student."""

    released_at: datetime
    questions: list[QuestionResult]
    awaited: list[int]
    not_sat: list[int]
    notes: list[Release]

    @property
    def total(self) -> Decimal | None:
        return None if self.awaited or not self.questions else sum((each.points for each in self.questions), Decimal(0))

    @property
    def max_score(self) -> Decimal:
        return sum((each.spec.max_score for each in self.questions), Decimal(0))


def result_of(attempt: Attempt) -> Result | None:
    """None until the exam's scores are released."""
    exam = attempt.exam
    if exam.released_at is None:
        return None
    scores = ReleasedScore.objects.filter(answer__attempt=attempt).select_related("mark", "rubric").order_by("pk")
    histories, appeals, counting = defaultdict(list), defaultdict(list), {}
    for score in scores.annotate(question_id=F("answer__question"), counting_id=F("answer__standing__released")):
        histories[score.question_id].append(score)
        if score.pk == score.counting_id:
            counting[score.question_id] = score
    for appeal in Appeal.objects.filter(answer__attempt=attempt).select_related("against", "outcome"):
        appeals[appeal.answer_id].append(appeal)
    answered = set(attempt.answers.values_list("question", flat=True))
    pictures = Prefetch("pictures", Picture.objects.defer("data"))
    paper = exam.paper().select_related("current_rubric").prefetch_related(pictures)
    numbers = {question.pk: number for number, question in enumerate(paper, 1)}
    return Result(
        released_at=exam.released_at,
        questions=[
            _question_result(question, numbers[question.pk], shown, histories[question.pk], appeals[shown.answer_id])
            for question in paper
            if (shown := counting.get(question.pk))
        ],
        awaited=[number for pk, number in numbers.items() if pk in answered and pk not in counting],
        not_sat=[number for pk, number in numbers.items() if pk not in answered],
        notes=list(exam.releases.filter(done=True).exclude(note="").order_by("-pk")),
    )


def withdrawal_of(exam: Exam) -> Release | None:
    """Why there is no result any more, if there was one."""
    return exam.releases.filter(kind=Release.Kind.WITHDRAWAL).order_by("pk").last()


def _question_result(
    question: Question, number: int, score: ReleasedScore, history: Sequence[ReleasedScore], appeals: list[Appeal]
) -> QuestionResult:
    # A reworded explanation is shown at once, but not one that goes with a key that is not released yet.
    rubric = question.rubric if question.rubric.content == score.rubric.content else score.rubric
    return QuestionResult(
        number=number,
        answer_id=score.answer_id,
        score_id=score.pk,
        spec=rubric.spec,
        picture_ids=[picture.pk for picture in question.pictures.all()],
        text=score.text,
        points=score.points,
        by_teacher=score.mark is not None,
        comment=score.mark.comment if score.mark else "",
        breakdown=breakdown_of(score),
        explanation=rubric.explanation,
        history=_steps(history),
        appeals=appeals,
        may_appeal=may_appeal(score, appeals),
    )


def _steps(history: Sequence[ReleasedScore]) -> list[Step]:
    """Only where the points changed, or who gave them."""
    runs = [list(run) for _, run in groupby(history, key=lambda score: (score.points, score.mark is None))]
    return [
        Step(
            at=score.created_at,
            points=score.points,
            by_teacher=score.mark is not None,
            first=before is None,
            appeal=score.mark is not None and score.mark.source == Mark.Source.APPEAL,
            rubric_changed=before is not None and before[-1].rubric.content != score.rubric.content,
        )
        for before, (score, *_) in zip([None, *runs], runs, strict=False)
    ]
