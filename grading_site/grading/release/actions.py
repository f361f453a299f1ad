"""Releasing an exam's scores, releasing later changes, and withdrawing them."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.deadlines import submit_attempt
from grading_site.attempts.models import Attempt
from grading_site.attempts.tries import drafts_of
from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.grading.careful.queueing import queue_for_judging, queue_for_llm
from grading_site.grading.locks import lock_scores
from grading_site.grading.models import AnswerStanding, Assessment, Release, ReleasedScore
from grading_site.grading.release.freezing import copy_scores, due_answers, point_to
from grading_site.grading.release.readiness import Readiness, readiness, state_of_scores
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.refusals import Conflict, Refusal

MAX_NOTE_CHARS = 1_000
ABANDONED_AFTER = timedelta(hours=1)


def release_scores(
    exam: Exam, *, teacher: User, seen: str, accept_doubtful: bool = False, close_exam: bool = False, note: str = ""
) -> Release:
    """Show the students their scores or, once they have them, the changes that are due. All are shown or none.

    `seen` is from the `readiness` that the teacher was shown. `accept_doubtful` holds for that state alone.
    Call it outside a transaction: it takes many short ones, so that other exams' autosaves get their turn.
    """
    note = checked_text(note, _("Note to the students"), longest=MAX_NOTE_CHARS, required=False)
    exam.refresh_from_db()
    ready = readiness(exam)
    _check(ready, seen, accept_doubtful=accept_doubtful, close_exam=close_exam)
    for abandoned in exam.releases.filter(done=False, created_at__lt=timezone.now() - ABANDONED_AFTER):
        _discard(abandoned)
    release = Release.objects.create(
        exam=exam,
        kind=Release.Kind.CHANGE if ready.released else Release.Kind.RELEASE,
        by=teacher,
        note=note,
        answers=ready.answers,
        by_machine=ready.by_machine,
        doubts_accepted=ready.doubtful,
        moved=ready.moved,
    )
    try:
        for ids in chunks(due_answers(*(due.question for due in ready.questions)).values_list("pk", flat=True)):
            copy_scores(with_scores(submitted_answers(pk__in=ids)), by=teacher, release=release)
        _finish(release, seen)
    except Conflict:
        _discard(release)
        raise
    exam.refresh_from_db()
    return release


@transaction.atomic
def withdraw_release(exam: Exam, *, teacher: User, note: str = "") -> Release:
    """Hide the results again and let the scores follow marks and grades. The exam stays closed, and the log stays."""
    note = checked_text(note, _("Note to the students"), longest=MAX_NOTE_CHARS, required=False)
    lock_scores(exam)
    if not Exam.objects.filter(pk=exam.pk, released_at__isnull=False).update(released_at=None):
        raise Conflict(_("These scores are not released."))
    exam.released_at = None
    AnswerStanding.objects.filter(answer__question__exam=exam).update(released=None)
    recount_answers(exam.pk)
    queue_for_judging(assessments := Assessment.objects.filter(answer__question__exam=exam))
    queue_for_llm(assessments)
    return Release.objects.create(exam=exam, kind=Release.Kind.WITHDRAWAL, by=teacher, note=note, done=True)


def _changed_meanwhile() -> Conflict:
    return Conflict(_("The scores have changed since you looked. Nothing was released; check them again."))


def _check(ready: Readiness, seen: str, *, accept_doubtful: bool, close_exam: bool) -> None:
    if ready.seen != seen:
        raise _changed_meanwhile()
    if ready.blockers:
        raise Refusal(" ".join(ready.blockers))
    if ready.doubtful and not accept_doubtful:
        raise Refusal(_("Mark the doubtful answers, or accept the machine's grades for them."))
    if ready.could_start and not close_exam:
        raise Refusal(_("Some students could still hand in this exam. Agree to close it, as the answers will be out."))


@transaction.atomic
def _finish(release: Release, seen: str) -> None:
    exam = lock_scores(release.exam)
    # Nothing can be handed in once the answers are out. Closing the drafts also waits for any that is on its way.
    for draft in drafts_of(exam).order_by("pk"):
        submit_attempt(draft, Attempt.Ending.DEADLINE)
    if state_of_scores(exam) != seen:
        raise _changed_meanwhile()
    point_to(ReleasedScore.with_unfinished.filter(release=release))
    release.done = True
    release.save(update_fields=["done"])
    if exam.released_at is None:
        exam.released_at = timezone.now()
        _close(exam)
        exam.save(update_fields=["released_at", "opens_at", "due_at", "closes_at"])


def _close(exam: Exam) -> None:
    """Withdrawing the release must not let an absent student start a paper whose answers are out."""
    now = timezone.now()
    if exam.published and (exam.closes_at is None or exam.closes_at > now):
        exam.closes_at = now
        exam.opens_at = exam.opens_at if exam.opens_at and exam.opens_at < now else None
        exam.due_at = exam.due_at and min(exam.due_at, now)
    exam.extra_times.exclude(student__in=exam.attempts.values("student")).delete()


def _discard(release: Release) -> None:
    prepared = ReleasedScore.with_unfinished.filter(release=release)
    for ids in chunks(prepared.values_list("pk", flat=True)):
        prepared.filter(pk__in=ids).only("pk").delete()
    release.delete()
