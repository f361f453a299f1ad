"""The language model's part in the careful pass: queue a request for each open answer, and use the replies.

Nothing here waits for the model. `llm/sending.py` sends the requests.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from grading_site.exams.models import Question
from grading_site.grading.assessing import locked_state
from grading_site.grading.careful.queueing import request_relearning
from grading_site.grading.models import Assessment, Consulting, Judging, QuestionState
from grading_site.grading.scores import UP_TO_DATE, submitted_answers
from grading_site.jobs.steps import BATCH_TEXTS, StepTimer, next_batch
from grading_site.llm.models import Request
from grading_site.llm.sending import unheld_requests
from termsim_engine.chat import ChatError, Failure
from termsim_engine.llm.judging import judging_prompt, read_ruling
from termsim_engine.llm.masking import Masker

# Masking a text and checking a reply are about this much quicker than grading it, so a batch holds more.
TIMES_QUICKER_THAN_GRADING = 10

logger = logging.getLogger(__name__)


def answers_to_consult(**filters: Any) -> QuerySet[Any]:
    waiting = submitted_answers(assessment__consulting=Consulting.WAITING, question__exam__deleted_at=None, **filters)
    return waiting.filter(UP_TO_DATE)


def consult_some() -> None:
    """About a second's work. Doubtful answers go first, and a reply is used once the local grade is final."""
    wanted = answers_to_consult(assessment__request=OuterRef("pk"))
    if (unwanted := unheld_requests().filter(~Exists(wanted), job=None)).exists():
        unwanted.delete()
    replied = answers_to_consult(assessment__request__finished_at__isnull=False)
    replied = replied.exclude(assessment__judging__in=Judging.unfinished())
    timer = StepTimer()
    order = (F("grade__needs_review").desc(nulls_last=True), F("grade__uncertainty").desc(nulls_last=True), "pk")
    for due, handle in ((replied, _use_replies), (answers_to_consult(assessment__request=None), _queue_requests)):
        first = dict(due.order_by(*order).values_list("pk", "question")[:BATCH_TEXTS])
        for question_id in dict.fromkeys(first.values()):
            with transaction.atomic():
                locked_state(question_id)
                question = Question.objects.select_related("current_rubric", "exam").get(pk=question_id)
                handle(question, _masked(question, due.filter(pk__in=first).order_by(*order)))
            if timer.is_over():
                break


def _masked(question: Question, answers: QuerySet[Any]) -> list[tuple[Assessment, str]]:
    """The question's assessments among `answers`, each with its text as the model may see it."""
    students = question.exam.course.students.values_list("number", "name", "user__username", "user__name")
    mask = Masker(question.rubric.spec, (each for student in students for each in student if each))
    rows = answers.filter(assessment__rubric=question.rubric).select_related("assessment__request")
    batch = next_batch(rows, lambda answer: len(answer.text) // TIMES_QUICKER_THAN_GRADING)
    return [(answer.assessment, mask(answer.text)) for answer in batch]


def _queue_requests(question: Question, answers: Sequence[tuple[Assessment, str]]) -> None:
    """Copies share a request, and one that was answered before is not sent again."""
    if not answers:
        return
    consent = question.exam.llm
    where: dict[str, Any] = {"url": consent.url, "model": consent.model, "question_id": question.pk}
    requests = {row: Request.of(judging_prompt(question.rubric.spec, text), **where) for row, text in answers}
    Request.objects.bulk_create(requests.values(), ignore_conflicts=True)
    ids = dict(Request.objects.filter(key__in=[each.key for each in requests.values()]).values_list("key", "pk"))
    for row, request in requests.items():
        Assessment.objects.filter(pk=row.pk).update(request=ids[request.key])


def _use_replies(question: Question, answers: Sequence[tuple[Assessment, str]]) -> None:
    from termsim_engine.llm.evidence import with_ruling

    spec = question.rubric.spec
    for row, text in answers:
        assert row.request
        try:
            ruling = read_ruling(spec, text, row.request.reply)
            value = with_ruling(spec, replace(row.value, features=bytes(row.features)), ruling)
        except Exception as error:
            # Whatever the cause: an answer that stayed waiting would hold up every exam's, and their release.
            if not isinstance(error, ChatError):
                logger.exception("Could not use the language model's reply about answer %d", row.pk)
            Request.objects.filter(pk=row.request.pk, failure="").update(failure=Failure.NONSENSE)
            Assessment.objects.filter(pk=row.pk).update(consulting=Consulting.FAILED)
        else:
            Assessment.objects.filter(pk=row.pk).update(**Assessment.columns_of(value), consulting=Consulting.DONE)
    is_last = not answers_to_consult(question=question).exists()
    request_relearning(QuestionState.objects.filter(pk=question.pk), regroup=is_last)
