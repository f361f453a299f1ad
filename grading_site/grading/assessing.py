"""The first half of grading: each answer against the rubric, in batches of about a second."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet

from grading_site.attempts.models import Answer
from grading_site.exams.models import Question
from grading_site.grading.careful.queueing import follow_model, queue_for_judging, queue_for_llm
from grading_site.grading.careful.steps import encode_in_pieces
from grading_site.grading.handwriting import BEING_TRANSCRIBED
from grading_site.grading.models import Assessment, Grade, Judging, Precedent, QuestionState
from grading_site.grading.scores import graded_answers
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import BATCH_CHARS, StepTimer, next_batch
from grading_site.jobs.worker import grader
from termsim_engine.scoring import evidence as engine
from termsim_engine.scoring.rubric import is_judged

Row = TypeVar("Row", bound=Any)


def pending_answers() -> QuerySet[Answer]:
    return graded_answers(pending=True, question__exam__deleted_at=None)


def answers_to_assess() -> QuerySet[Answer]:
    """The pending answers that no worker has, and whose text is there to be read."""
    return pending_answers().filter(claimed_by=None).exclude(BEING_TRANSCRIBED)


def locked_state(question_id: int) -> QuestionState:
    """Lock the question's state. Every write to its grades or marks holds this lock."""
    return QuestionState.objects.select_for_update().get_or_create(question_id=question_id)[0]


@transaction.atomic
def bring_up_to_date(question_id: int, fingerprint: str) -> Question:
    """If the rubric or the engine has changed, all of the question's answers are graded again, never only some."""
    state = locked_state(question_id)
    question = Question.objects.select_related("current_rubric").get(pk=question_id)
    if (state.rubric_id, state.fingerprint) != (question.current_rubric_id, fingerprint):
        state.rubric, state.fingerprint = question.rubric, fingerprint
        state.save(update_fields=["rubric", "fingerprint"])
        begun = Q(assessment__isnull=False) | Q(pending=True, tries__gt=0)
        Answer.objects.filter(begun, question=question).update(pending=True, tries=0)
        Precedent.objects.filter(question=question).update(
            assessment=None, waiting=False, careful_version="", tries=0, claimed_by=None
        )
    follow_model(QuestionState.objects.filter(pk=question_id), fingerprint)
    return question


def claim_batch(worker: Worker, **filters: Any) -> tuple[Question, list[Answer]] | None:
    """Claim the next answers to assess, all to one question.

    The question with the least left goes first, so that a small regrade does not wait for a large import.
    One that has failed goes last.
    """
    unclaimed = answers_to_assess().filter(**filters)
    questions = unclaimed.values_list("question").annotate(most_tries=Max("tries"), left=Count("pk"))
    shortest = questions.order_by("most_tries", "left", "question").first()
    if shortest is None:
        return None
    with transaction.atomic():
        question = bring_up_to_date(shortest[0], worker.fingerprint)
        batch = isolate_failing(next_batch(unclaimed.filter(question=question).order_by("pk"), lambda a: len(a.text)))
        claim(Answer.objects.filter(pk__in=[answer.pk for answer in batch]), worker)
    # Another worker may have taken the last of them meanwhile.
    return (question, batch) if batch else None


def isolate_failing(batch: list[Row]) -> list[Row]:
    """An answer has its last try alone, so that only the one at fault is given up on."""
    return list(takewhile(lambda answer: answer.tries < MAX_TRIES - 1, batch)) or batch[:1]


def assess_batch(question: Question, batch: Sequence[Answer], worker: Worker) -> None:
    with working_on(Answer.objects.all(), worker, f"grade answers to question {question.pk}"):
        if _should_give_up(question, batch):
            _store(question, batch, [engine.Assessment(points=None)] * len(batch), worker, failed=True)
        elif _is_ready(question, batch[0].text):
            assessments = grader().assess(question.rubric.spec, [answer.text for answer in batch])
            _store(question, batch, assessments, worker, failed=False)
        else:
            # Running out of time is not a try.
            Answer.objects.filter(pk=batch[0].pk, claimed_by=worker, tries__gt=0).update(tries=F("tries") - 1)


def _is_ready(question: Question, text: str) -> bool:
    """An answer that is too long for one step has its batch to itself, and is first encoded over several."""
    spec = question.rubric.spec
    return len(text) <= BATCH_CHARS or not is_judged(spec) or encode_in_pieces(spec, text, StepTimer())


def _should_give_up(question: Question, batch: Sequence[Answer]) -> bool:
    """Whether the batch has used up its tries. One try is enough once several answers in a row have failed."""
    tries = min(answer.tries for answer in batch)
    if not 0 < tries < MAX_TRIES:
        return tries > 0
    settled = Assessment.objects.filter(answer__question=question, answer__pending=False)
    return list(settled.order_by("-created_at").values_list("failed", flat=True)[:MAX_TRIES]) == [True] * MAX_TRIES


@transaction.atomic
def _store(
    question: Question, batch: Sequence[Answer], values: Sequence[engine.Assessment], worker: Worker, *, failed: bool
) -> None:
    state = locked_state(question.pk)
    claimed = Answer.objects.filter(question=question, claimed_by=worker)
    if (state.rubric_id, state.fingerprint) != (question.current_rubric_id, worker.fingerprint):
        claimed.update(tries=0)
        return
    # An answer that was changed meanwhile stays pending, and one that another worker took over is theirs.
    unchanged = set(claimed.select_for_update().values_list("pk", "revision"))
    judged = is_judged(question.rubric.spec) and not failed
    rows = [
        Assessment(
            answer=answer,
            rubric=question.rubric,
            fingerprint=worker.fingerprint,
            failed=failed,
            judging=Judging.BY_WORDS if judged and answer.text.strip() else Judging.NOT_NEEDED,
            **Assessment.columns_of(value),
        )
        for answer, value in zip(batch, values, strict=True)
        if (answer.pk, answer.revision) in unchanged
    ]
    ids = [row.answer_id for row in rows]
    Assessment.objects.filter(answer__in=ids).delete()
    Grade.objects.filter(answer__in=ids).delete()
    Assessment.objects.bulk_create(rows)
    if judged and state.careful_version:
        queue_for_judging(Assessment.objects.filter(answer__in=ids))
    if judged:
        queue_for_llm(Assessment.objects.filter(answer__in=ids))
    Answer.objects.filter(pk__in=ids).update(pending=False, claimed_by=None)
    QuestionState.objects.filter(pk=question.pk).update(changes=F("changes") + 1, regroup=True, tries=0)
