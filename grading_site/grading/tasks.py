"""The grading tasks. Each asks the database what is left to do, so a lost or repeated message does no harm."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max

from grading_site.attempts.deadlines import close_expired_attempts
from grading_site.attempts.models import Answer
from grading_site.attempts.rush import rush_is_on
from grading_site.exams.models import Question
from grading_site.grading.assessing import answers_to_assess, assess_batch, bring_up_to_date, claim_batch, locked_state
from grading_site.grading.careful.consulting import answers_to_consult, consult_some
from grading_site.grading.careful.judging import answers_to_judge, judge_next
from grading_site.grading.careful.queueing import follow_model, queue_for_judging
from grading_site.grading.learning import learn, ready_to_learn
from grading_site.grading.models import Assessment, Judging, QuestionState
from grading_site.grading.reuse.precedents import follow_earlier_marks, judge_precedents, precedents_to_judge
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.uncounted import drop_uncounted_grades
from grading_site.jobs.celery import app, send
from grading_site.jobs.claims import MAX_TRIES, release_all
from grading_site.jobs.models import Worker
from grading_site.jobs.sharing import OTHER_WORK, FairShare, Turn
from grading_site.jobs.tasks import delete_expired, job_turns, request_turn
from grading_site.jobs.worker import can_grade, careful_version, this_worker
from grading_site.llm.sending import open_requests
from grading_site.repeats.middleware import forget_old_forms
from termsim_engine.clustering.group import Grouping

_share, _careful_share = FairShare(), FairShare()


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
    """This worker, if it may grade. During an upgrade only the newer engine does, or each would undo the other."""
    worker = this_worker()
    newest = Worker.alive().order_by("started_at").last()
    return worker if newest is None or newest.fingerprint == worker.fingerprint else None


def _gradable() -> dict[str, Any]:
    """A filter for answers or questions' states. Only open questions need the language resources."""
    return {} if can_grade() else {"question__type__in": [kind for kind in Question.Type if kind != Question.Type.OPEN]}


def retry_failed() -> None:
    """Try again what grading gave up on and no teacher has marked, since its cause may have been repaired."""
    failed = with_scores(submitted_answers(assessment__failed=True)).filter(teacher_points=None)
    Answer.objects.filter(pk__in=failed.values("pk")).update(pending=True, tries=0)
    QuestionState.objects.filter(tries__gte=MAX_TRIES).update(tries=0)
    queue_for_judging(Assessment.objects.filter(judging=Judging.BY_WORDS))


@app.task
def sweep() -> None:
    """Runs every few seconds: closes expired attempts, and sends whatever work is due or was lost."""
    close_expired_attempts()
    drop_uncounted_grades()
    release_all(this_worker())
    delete_expired()
    forget_old_forms()
    if worker := _grading_worker():
        changed = QuestionState.objects.exclude(rubric=F("question__current_rubric"))
        for question_id in changed.values_list("pk", flat=True):
            bring_up_to_date(question_id, worker.fingerprint)
        follow_model(QuestionState.objects.all(), worker.fingerprint)
        if not rush_is_on():
            follow_earlier_marks()
    if _turns() or _careful_turns():
        request_turn()
    if answers_to_consult().exists() or open_requests().exists():
        send(consult, expires=10 * settings.SWEEP_SECONDS)


@app.task
def consult() -> None:
    """Sent only by the sweep, so that a class is relearned once for several seconds of the model's replies."""
    if can_grade() and _grading_worker():
        consult_some()
        request_turn()


@app.task
def grade_next() -> None:
    """Do about a second of work for whichever course, or person with jobs, has had the least of this worker."""
    if turns := _turns():
        # Sent before the work starts, so that an idle worker joins in.
        request_turn()
        _share.serve_one(turns)
    elif turns := _careful_turns():
        request_turn()
        _careful_share.serve_one(turns)


def _turns() -> dict[Hashable, Turn]:
    turns = job_turns()
    if rush_is_on():
        return turns
    for other_turns in OTHER_WORK:
        turns |= other_turns()
    if (worker := _grading_worker()) is None:
        return turns
    gradable = _gradable()
    # Learning comes second so that it replaces assessing as a course's turn.
    for due, take in ((answers_to_assess(), _assess_next), (ready_to_learn(), _learn_next)):
        courses = due.filter(**gradable).values_list("question__exam__course")
        for course, tries in courses.annotate(most_tries=Max("tries")).order_by():
            turns["course", course] = Turn(partial(take, course, worker), tries > 0)
    return turns


def _careful_turns() -> dict[Hashable, Turn]:
    """The careful pass has a worker only when nothing else needs it."""
    if not (version := careful_version()) or not can_grade() or rush_is_on() or (worker := _grading_worker()) is None:
        return {}
    turns: dict[Hashable, Turn] = {}
    # A course's own answers come second, so that they replace its precedents as its turn.
    for left, counter, take in (
        (precedents_to_judge, "tries", judge_precedents),
        (answers_to_judge, "assessment__tries", judge_next),
    ):
        due = left(question__state__careful_version=version).values_list("question__exam__course")
        for course, tries in due.annotate(most_tries=Max(counter)).order_by():
            turns[course] = Turn(partial(take, course, worker), tries > 0)
    return turns


def _assess_next(course_id: int, worker: Worker) -> None:
    if claim := claim_batch(worker, question__exam__course=course_id, **_gradable()):
        assess_batch(*claim, worker)
        # Learning and grouping get a task of their own, so that a waiting person can go first.
        if ready_to_learn().filter(pk=claim[0].pk).exists():
            request_turn()


def _learn_next(course_id: int, worker: Worker) -> None:
    ready = ready_to_learn().filter(question__exam__course=course_id, **_gradable())
    if state := ready.order_by("tries", "pk").first():
        learn(state.pk, worker)


@app.task
def learn_question(question_id: int) -> None:
    if (worker := _grading_worker()) is None or not ready_to_learn().filter(pk=question_id, **_gradable()).exists():
        return
    learn(question_id, worker)
    # A mark given meanwhile sent a task too, but another worker may have taken it and found the question claimed.
    if ready_to_learn().filter(pk=question_id, tries=0).exists():
        send(learn_question, question_id)
