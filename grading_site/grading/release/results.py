"""One student's released result, read from the frozen scores alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import groupby, takewhile

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from grading_site.attempts.counting import questions_to_answer
from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.paper import StudentPaper
from grading_site.attempts.shuffling import paper_for, shown_letters
from grading_site.attempts.tries import tries_of
from grading_site.exams.models import Exam, Question
from grading_site.grading.models import Appeal, Mark, Release, ReleasedScore
from grading_site.grading.release.appeals import may_appeal
from grading_site.grading.release.breakdown import Breakdown, breakdown_of
from grading_site.grading.subtotals import Subtotal, compound_questions
from grading_site.outline import total_points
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
    """`spec` is the question as it was when this score was frozen. `number` is its position.

    All is in the paper's own order. `seen_label` and `seen_letters` are what a shuffled paper showed in its place.
    """

    number: int
    label: str
    seen_label: str
    seen_letters: dict[str, str]
    answer_id: int
    score_id: int
    spec: engine.Question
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
class UncountedAnswer:
    """A question that "answer any k" leaves out for this student, with whatever they wrote."""

    number: int
    label: str
    reason: Answer.Uncounted
    text: str
    answer_id: int | None


@dataclass(frozen=True, kw_only=True)
class Result:
    """`awaited` and `not_sat` are positions of questions: not released yet, and with no answer on record.

    `max_score` is the most that can be earned, as on the grade sheet.
    """

    released_at: datetime
    paper: list[Question]
    max_score: Decimal
    questions: list[QuestionResult]
    subtotals: list[Subtotal]
    uncounted: list[UncountedAnswer]
    awaited: list[int]
    not_sat: list[int]
    notes: list[Release]

    @property
    def total(self) -> Decimal | None:
        return None if self.awaited or not self.questions else sum((each.points for each in self.questions), Decimal(0))


def result_of(attempt: Attempt) -> Result | None:
    """None until the exam's scores are released."""
    exam = attempt.exam
    if exam.released_at is None:
        return None
    # Until the choice of another try is released, the scores that count are still those of the earlier one.
    own = Q(answer__attempt__in=tries_of(exam, attempt.student))
    scores = ReleasedScore.objects.filter(own).select_related("mark", "rubric").order_by("pk")
    answers = {answer.question_id: answer for answer in attempt.answers.annotate(shown_id=F("standing__released"))}
    shown_ids = {answer.shown_id for answer in answers.values()}
    histories, appeals, counting = defaultdict(list), defaultdict(list), {}
    for score in scores.annotate(question_id=F("answer__question")):
        histories[score.question_id].append(score)
        if score.pk in shown_ids:
            counting[score.question_id] = score
    for appeal in Appeal.objects.filter(own).select_related("against", "outcome__rubric"):
        appeals[appeal.answer_id].append(appeal)
    paper = list(exam.paper().select_related("current_rubric"))
    points = {pk: counting[pk].points if pk in counting else None for pk in answers if not answers[pk].uncounted}
    asked = questions_to_answer(paper, points)
    seen = {question.pk: question for question in paper_for(attempt, StudentPaper(exam, paper)).questions}
    return Result(
        released_at=exam.released_at,
        paper=paper,
        max_score=total_points(paper),
        questions=[
            _question_result(
                question, seen[question.pk], shown, histories[question.pk], appeals[shown.answer_id], attempt
            )
            for question in paper
            if (shown := counting.get(question.pk))
        ],
        subtotals=[main.subtotal(points) for main in compound_questions(paper).values()],
        uncounted=[_uncounted(question, answers.get(question.pk)) for question in paper if question not in asked],
        awaited=[question.position for question in asked if question.pk in points and question.pk not in counting],
        not_sat=[question.position for question in asked if question.pk not in points],
        notes=_notes(exam),
    )


def read_result(attempt: Attempt) -> Result | None:
    """The result for its own student, who has then read the replies in it."""
    result = result_of(attempt)
    if result and (unread := [each.pk for item in result.questions for each in item.appeals if each.reply_unread]):
        Appeal.objects.filter(pk__in=unread).update(reply_unread=False)
    return result


def withdrawals() -> QuerySet[Release]:
    """The withdrawals that are in force: no release has followed them."""
    later = Release.objects.filter(exam=OuterRef("exam"), pk__gt=OuterRef("pk"), done=True)
    return Release.objects.filter(~Exists(later), kind=Release.Kind.WITHDRAWAL)


def _notes(exam: Exam) -> list[Release]:
    """The latest first. A withdrawal, and all that came before it, no longer applies."""
    acts = exam.releases.filter(done=True).order_by("-pk")
    return [act for act in takewhile(lambda act: act.kind != Release.Kind.WITHDRAWAL, acts) if act.note]


def _uncounted(question: Question, answer: Answer | None) -> UncountedAnswer:
    reason, text = (answer.uncounted, answer.text) if answer else (Answer.Uncounted.NOT_CHOSEN, "")
    return UncountedAnswer(
        number=question.position,
        label=question.full_label,
        reason=Answer.Uncounted(reason),
        text=text,
        answer_id=answer.pk if answer else None,
    )


def _question_result(
    question: Question,
    seen: Question,
    score: ReleasedScore,
    history: Sequence[ReleasedScore],
    appeals: list[Appeal],
    attempt: Attempt,
) -> QuestionResult:
    # A reworded explanation is shown at once, but not one that goes with a key that is not released yet.
    rubric = question.rubric if question.rubric.content == score.rubric.content else score.rubric
    return QuestionResult(
        number=question.position,
        label=question.full_label,
        seen_label=seen.full_label,
        seen_letters=shown_letters(seen),
        answer_id=score.answer_id,
        score_id=score.pk,
        spec=rubric.spec,
        text=score.text,
        points=score.points,
        by_teacher=score.mark is not None,
        comment=score.mark.comment if score.mark else "",
        breakdown=breakdown_of(score),
        explanation=rubric.explanation,
        history=_steps(history),
        appeals=appeals,
        may_appeal=score.attempt_id in (None, attempt.pk) and may_appeal(score, appeals),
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
