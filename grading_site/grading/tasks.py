"""The grading tasks. Each asks the database what is left to do, so a lost or repeated message does no harm."""

from django.conf import settings
from django.db import transaction
from django.db.models import F

from grading_site.attempts.deadlines import close_expired_attempts
from grading_site.attempts.models import Answer
from grading_site.exams.models import Question
from grading_site.grading.assessing import assess_batch, bring_up_to_date, claim_batch, locked_state, pending_answers
from grading_site.grading.learning import learn, ready_to_learn
from grading_site.grading.models import QuestionState
from grading_site.jobs.celery import app, send
from grading_site.jobs.models import Job, Worker
from grading_site.jobs.tasks import recover_jobs
from grading_site.jobs.worker import this_worker
from termsim_engine.clustering.group import Grouping


def request_grading() -> None:
    """Start on new answers or a changed rubric now, rather than at the next sweep."""
    send(sweep, expires=10 * settings.SWEEP_SECONDS)


@transaction.atomic
def request_learning(question: Question, *, grouping: Grouping | None = None) -> None:
    """Have the question's grades worked out again and, with `grouping`, its groups too."""
    state = locked_state(question.pk)
    state.changes, state.tries = state.changes + 1, 0
    if grouping:
        state.grouping, state.regroup = grouping.value, True
    state.save()
    send(learn_question, question.pk)


def _grading_worker() -> Worker | None:
    """During an upgrade two engines can be running. Only the newer grades, or each would undo the other's work."""
    worker = this_worker()
    newest = Worker.alive().order_by("started_at").last()
    return worker if newest is None or newest.fingerprint == worker.fingerprint else None


def _drop_own_claims() -> None:
    """A worker runs one task at a time, so any claim that it holds now was stranded by a database error."""
    for model in (Job, Answer, QuestionState):
        if (stranded := model.objects.filter(claimed_by=this_worker())).exists():
            stranded.update(claimed_by=None)


def _send_grade_next() -> None:
    """Each sweep adds one. Unless they expired, a long backlog would pile them up ahead of other bulk work."""
    send(grade_next, expires=settings.SWEEP_SECONDS)


@app.task
def sweep() -> None:
    """Runs every few seconds: closes expired attempts, and sends whatever work is due or was lost."""
    close_expired_attempts()
    _drop_own_claims()
    recover_jobs()
    if (worker := _grading_worker()) is None:
        return
    for question_id in QuestionState.objects.exclude(rubric=F("question__current_rubric")).values_list("pk", flat=True):
        bring_up_to_date(question_id, worker.fingerprint)
    if pending_answers().filter(claimed_by=None).exists() or ready_to_learn().exists():
        _send_grade_next()


@app.task
def grade_next() -> None:
    """Do about a second of whatever grading is due."""
    if (worker := _grading_worker()) is None:
        return
    if state := ready_to_learn().first():
        _send_grade_next()
        learn(state.pk, worker)
    elif claim := claim_batch(worker):
        # Sent before the work starts, so that an idle worker joins in.
        _send_grade_next()
        assess_batch(*claim, worker)
        # Learning and grouping get a task of their own, so that a waiting person can go first.
        if ready_to_learn().filter(pk=claim[0].pk).exists():
            _send_grade_next()


@app.task
def learn_question(question_id: int) -> None:
    if (worker := _grading_worker()) is None:
        return
    learn(question_id, worker)
    # A mark given meanwhile sent a task too, but another worker may have taken it and found the question claimed.
    if ready_to_learn().filter(pk=question_id, tries=0).exists():
        send(learn_question, question_id)
