"""A worker's turn at the careful pass. Results are staged, and replace the words' assessments some at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet

from grading_site.exams.models import Question
from grading_site.grading.assessing import bring_up_to_date, isolate_failing, locked_state
from grading_site.grading.careful.queueing import leave_to_words, request_relearning
from grading_site.grading.careful.steps import judge_some
from grading_site.grading.models import Assessment, Consulting, Judging, QuestionState
from grading_site.grading.scores import UP_TO_DATE, graded_answers
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import STEP_SECONDS, StepTimer, next_batch
from grading_site.jobs.worker import careful_version
from termsim_engine.scoring import evidence as engine

# Half the usual step, since whoever is kept waiting may need the model too.
SECONDS = STEP_SECONDS / 2
BATCH_ANSWERS = 16
# Staged results are used once there is one for every so many still waiting, so a class is relearned a few dozen times.
WAITING_FOR_EACH_STAGED = 10
# After this many of a question's answers have been given up on, the fault is taken to be the model's.
MOST_FAILED_ANSWERS = 3


class _Row(NamedTuple):
    pk: int
    text: str
    tries: int


def answers_to_judge(**filters: Any) -> QuerySet[Any]:
    """The answers whose careful pass is unfinished and that no worker has."""
    return graded_answers(
        assessment__judging__in=Judging.unfinished(),
        assessment__claimed_by=None,
        question__exam__deleted_at=None,
        **filters,
    ).filter(UP_TO_DATE)


def judge_next(course_id: int, worker: Worker) -> None:
    """The doubtful answers of every question go first, and within a question the least certain."""
    due = answers_to_judge(question__exam__course=course_id, question__state__careful_version=careful_version())
    waiting = due.filter(assessment__judging=Judging.WAITING)
    doubtful = waiting.filter(grade__needs_review=True)
    some = next((each for each in (doubtful, waiting) if each.exists()), due)
    if (question_id := some.order_by("question").values_list("question", flat=True).first()) is None:
        return
    with transaction.atomic():
        question = bring_up_to_date(question_id, worker.fingerprint)
        batch = _claim_batch(some.filter(question=question, assessment__judging=Judging.WAITING), worker)
    claimed = Assessment.objects.filter(pk__in=[row.pk for row in batch])
    with working_on(claimed, worker, f"judge answers to question {question_id} carefully"):
        if batch and batch[0].tries >= MAX_TRIES:
            _give_up(question, claimed.filter(claimed_by=worker))
        elif batch:
            texts = [row.text for row in batch]
            values = judge_some(question.rubric.spec, texts, StepTimer(SECONDS), question_id=question_id)
            _stage(question, claimed.filter(claimed_by=worker), batch, values)
        _use_staged(question, now=not batch)


def _claim_batch(answers: QuerySet[Any], worker: Worker) -> list[_Row]:
    ordered = answers.order_by("-assessment__tries", F("grade__uncertainty").desc(nulls_last=True), "pk")
    rows = [_Row(*row) for row in ordered.values_list("pk", "text", "assessment__tries")[:BATCH_ANSWERS]]
    batch = isolate_failing(next_batch(rows, lambda row: len(row.text)))
    claim(Assessment.objects.filter(pk__in=[row.pk for row in batch]), worker)
    return batch


@transaction.atomic
def _stage(
    question: Question, claimed: QuerySet[Assessment], batch: Sequence[_Row], values: Sequence[engine.Assessment]
) -> None:
    """An assessment that was replaced meanwhile is no longer claimed. Running out of time is not a try."""
    locked_state(question.pk)
    for row, value in zip(batch, values, strict=False):
        claimed.filter(pk=row.pk).update(judging=Judging.STAGED, staged=msgspec.msgpack.encode(value))
    claimed.update(tries=F("tries") - 1, claimed_by=None)


@transaction.atomic
def _give_up(question: Question, claimed: QuerySet[Assessment]) -> None:
    locked_state(question.pk)
    failed = Assessment.objects.filter(answer__question=question, judging=Judging.BY_WORDS, tries__gte=MAX_TRIES)
    claimed.update(judging=Judging.BY_WORDS)
    request_relearning(QuestionState.objects.filter(pk=question.pk), regroup=not _count(question, Judging.WAITING))
    if failed.count() >= MOST_FAILED_ANSWERS:
        _use_staged(question, now=True)
        leave_to_words([question.pk])


@transaction.atomic
def _use_staged(question: Question, *, now: bool = False) -> None:
    """The grades stay meanwhile, and so do the groups until the last answer, so that the desk can be used."""
    state = locked_state(question.pk)
    staged, waiting = _count(question, Judging.STAGED), _count(question, Judging.WAITING)
    if not staged or (staged * WAITING_FOR_EACH_STAGED < waiting and not now):
        return
    rows = Assessment.objects.filter(answer__question=question, judging=Judging.STAGED)
    # The language model's replies are kept, and will be used on the new assessments.
    rows.filter(consulting=Consulting.DONE).update(consulting=Consulting.WAITING)
    for pk, packed in list(rows.values_list("pk", "staged")):
        columns = Assessment.columns_of(msgspec.msgpack.decode(packed or b"", type=engine.Assessment))
        done = {"judging": Judging.DONE, "staged": None, "careful_version": state.careful_version}
        Assessment.objects.filter(pk=pk).update(**columns, **done)
    request_relearning(QuestionState.objects.filter(pk=question.pk), regroup=not waiting)


def _count(question: Question, judging: Judging) -> int:
    return graded_answers(question=question, pending=False, assessment__judging=judging).count()
