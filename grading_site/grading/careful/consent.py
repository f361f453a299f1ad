"""A teacher's switch for the language model on one exam, and what they are told before and after."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam
from grading_site.grading.careful.queueing import NOT_RELEASED, queue_for_llm
from grading_site.grading.locks import lock_scores
from grading_site.grading.models import Assessment, Consulting
from grading_site.grading.scores import submitted_answers
from grading_site.grading.tasks import request_grading
from grading_site.llm.connection import check_destination, current_endpoint
from grading_site.llm.models import Consent, Request
from grading_site.llm.sending import unheld_requests
from grading_site.llm.wording import FAILURES
from termsim_engine.chat import Failure
from termsim_engine.llm.judging import expected_tokens
from termsim_engine.scoring.rubric import is_judged

USUAL_ANSWER_CHARS = 100


@dataclass(frozen=True, kw_only=True)
class ExpectedUse:
    """For the answers handed in, and if more can come, one of usual length from every other student."""

    requests: int
    tokens_sent: int
    tokens_received: int


@dataclass(frozen=True, kw_only=True)
class Fallback:
    """So many answers keep their local grade, for this reason."""

    failure: Failure
    reason: str
    answers: int


def expected_use(exam: Exam) -> ExpectedUse:
    to_come = 0
    if not exam.released_at and (exam.published or not exam.attempts.exists()):
        handed_in = exam.attempts.exclude(submitted_at=None).values("student")
        to_come = exam.roster().exclude(pk__in=handed_in).count()
    requests = sent = received = 0
    for question in exam.paper().select_related("current_rubric"):
        if is_judged(spec := question.rubric.spec):
            answers = submitted_answers(question=question).filter(NOT_RELEASED).exclude(text="")
            texts = answers.order_by().values_list("text", flat=True).distinct()
            lengths = [len(text) for text in texts] + [USUAL_ANSWER_CHARS] * to_come
            tokens = expected_tokens(spec, len(lengths), sum(lengths))
            requests, sent, received = requests + len(lengths), sent + tokens[0], received + tokens[1]
    return ExpectedUse(requests=requests, tokens_sent=round(sent, -2), tokens_received=round(received, -2))


def fallbacks(exam: Exam) -> list[Fallback]:
    failed = submitted_answers(question__exam=exam, assessment__consulting=Consulting.FAILED)
    counts = failed.values_list("assessment__request__failure").annotate(Count("pk")).order_by()
    return [Fallback(failure=Failure(cause), reason=str(FAILURES[cause]), answers=count) for cause, count in counts]


def is_on(exam: Exam | int) -> bool:
    """Whether the exam may use the model that the site has now."""
    endpoint = current_endpoint()
    return bool(endpoint and Consent.objects.filter(exam=exam, url=endpoint.url, model=endpoint.model).exists())


@transaction.atomic
def turn_on(exam: Exam, *, teacher: User, url: str, model: str) -> None:
    """`url` and `model` are what the teacher was told. If it is on already, what failed is tried again."""
    check_destination(url, model)
    lock_scores(exam)
    if not is_on(exam):
        turn_off(exam)
        Consent.objects.create(exam=exam, url=url, model=model, given_by=teacher)
    Request.objects.filter(question__exam=exam).exclude(failure="").delete()
    assessments = Assessment.objects.filter(answer__question__exam=exam)
    assessments.filter(consulting=Consulting.FAILED).update(consulting=Consulting.NOT_ASKED)
    queue_for_llm(assessments)
    request_grading()


@transaction.atomic
def turn_off(exam: Exam) -> None:
    """Nothing more is sent, and the local grades come back. Replies are kept, in case it is turned on again."""
    lock_scores(exam)
    Consent.objects.filter(exam=exam).delete()
    Answer.objects.filter(question__exam=exam, assessment__consulting=Consulting.DONE).update(pending=True, tries=0)
    asked = Assessment.objects.filter(answer__question__exam=exam).exclude(consulting=Consulting.NOT_ASKED)
    asked.update(consulting=Consulting.NOT_ASKED, request=None)
    unheld_requests().filter(question__exam=exam).delete()
    request_grading()
