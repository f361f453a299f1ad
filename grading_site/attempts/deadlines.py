"""The server's clock ends an attempt, whatever the browser does."""

from datetime import datetime, timedelta
from itertools import islice

from django.db import connection, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from grading_site.attempts.counting import recount_answers
from grading_site.attempts.models import Attempt, ExtraTime
from grading_site.attempts.tries import count_try
from grading_site.exams.models import Exam, Section
from grading_site.prepared import prepared

GRACE = timedelta(seconds=10)
"""The page stops at the deadline. What was typed last has this long to arrive, and may then wait to be stored."""
ATTEMPTS_A_SWEEP = 200
"""About a second's work. Closing a year group's papers in one go would keep its last saves from SQLite's lock."""

# Adds a blank answer to each untouched question, and flags every answer as ungraded. The ORM needs four statements
# for this, which is a third of the cost of a submit just when a whole class submits.
QUEUE_FOR_GRADING = """
    INSERT INTO attempts_answer (attempt_id, question_id, text, revision, saved_at, stamp, writer, pending, tries)
    SELECT %(attempt)s, id, '', 0, %(now)s, 0, '', TRUE, 0 FROM exams_question
    WHERE exam_id = %(exam)s
      AND (removed_at IS NULL OR id IN (SELECT question_id FROM attempts_answer WHERE attempt_id = %(attempt)s))
    ORDER BY position
    ON CONFLICT (attempt_id, question_id) DO UPDATE SET pending = TRUE, tries = 0
"""


def extra_minutes(exam_id: int, student_id: int) -> int:
    return sum(_extra_minutes(exam_id, student_id))


@prepared
def _extra_minutes(exam_id: int, student_id: int) -> QuerySet[ExtraTime, int]:
    return ExtraTime.objects.filter(exam=exam_id, student=student_id).values_list("minutes", flat=True)


def deadline_for(
    exam: Exam, started_at: datetime, extra: int = 0, reopened_until: datetime | None = None
) -> datetime | None:
    """The time limit or the close of the exam, whichever comes first, plus the student's extra minutes."""
    limit = started_at + timedelta(minutes=exam.time_limit) if exam.time_limit else None
    regular = min(filter(None, [limit, exam.closes_at]), default=None)
    # Reopening only ever moves a deadline later, so it gives none to an exam that has none.
    granted = regular and max(filter(None, [regular + timedelta(minutes=extra), reopened_until]))
    # Once scores are released, the class knows the answers.
    return min(filter(None, [granted, exam.released_at]), default=None)


def has_expired(deadline: datetime | None, at: datetime | None = None) -> bool:
    return deadline is not None and (at or timezone.now()) > deadline + GRACE


def locked_attempt(attempt_id: int) -> Attempt:
    """The attempt with its deadline up to date, and submitted if that has passed.

    Every change to an attempt holds this lock, so a save is either part of a submission or wholly after it.
    """
    attempt = Attempt.with_set_aside.select_for_update(of=["self"]).select_related("exam").get(pk=attempt_id)
    if attempt.submitted_at is None:
        extra = extra_minutes(attempt.exam_id, attempt.student_id)
        deadline = deadline_for(attempt.exam, attempt.started_at, extra, attempt.reopened_until)
        if deadline != attempt.deadline:
            attempt.deadline = deadline
            attempt.save(update_fields=["deadline"])
        if has_expired(deadline):
            submit_attempt(attempt, Attempt.Ending.DEADLINE)
    return attempt


def check_in(attempt: Attempt, arrived: datetime) -> Attempt:
    """`locked_attempt` for a call from the student's page, noting that it is online.

    This runs for every autosave, so the usual case, in time and with no extra minutes, is a single statement.
    """
    deadline = deadline_for(attempt.exam, attempt.started_at, 0, attempt.reopened_until)
    writing = Attempt.with_set_aside.filter(pk=attempt.pk, submitted_at=None).update(seen_at=timezone.now())
    if writing and attempt.submitted_at is None and deadline == attempt.deadline and not has_expired(deadline, arrived):
        return attempt
    return locked_attempt(attempt.pk)


def timed_out_meanwhile(attempt: Attempt, arrived: datetime) -> bool:
    """Whether time ran out while a request that arrived in time was waiting. What it brings then still counts."""
    if attempt.submitted_at is None or attempt.ending != Attempt.Ending.DEADLINE or attempt.exam.released_at:
        return False
    return arrived < attempt.submitted_at and not has_expired(attempt.deadline, arrived)


@transaction.atomic
def refresh_attempt(attempt_id: int) -> Attempt:
    return locked_attempt(attempt_id)


@transaction.atomic(savepoint=False)
def submit_attempt(attempt: Attempt, ending: Attempt.Ending) -> None:
    """Hand in whatever is saved. Doing it twice changes nothing. At its deadline, a draft of homework only lapses."""
    now = timezone.now()
    if not Attempt.with_set_aside.filter(pk=attempt.pk, submitted_at=None).update(submitted_at=now, ending=ending):
        return
    attempt.submitted_at, attempt.ending = now, ending
    saved_at = connection.ops.adapt_datetimefield_value(now)
    with connection.cursor() as cursor:
        cursor.execute(QUEUE_FOR_GRADING, {"attempt": attempt.pk, "exam": attempt.exam_id, "now": saved_at})
    if _sections_with_choice(attempt.exam_id):
        recount_answers(attempt.exam_id, [attempt.pk])
    if attempt.set_aside and not attempt.lapsed:
        count_try(attempt)


@prepared
def _sections_with_choice(exam_id: int) -> QuerySet[Section, int]:
    return Section.objects.filter(exam=exam_id, choose__isnull=False).values_list("pk", flat=True)


def close_expired_attempts() -> None:
    """Submit what has run out of time, and follow the teachers' changes to the exams' times."""
    under_way = Attempt.with_set_aside.filter(submitted_at=None)
    exams = Exam.objects.filter(pk__in=under_way.values("exam"))
    due = (attempt_id for exam in exams for attempt_id in _due(exam, under_way.filter(exam=exam)))
    for attempt_id in islice(due, ATTEMPTS_A_SWEEP):
        refresh_attempt(attempt_id)


def _due(exam: Exam, attempts: QuerySet[Attempt]) -> list[int]:
    minutes = ExtraTime.objects.filter(exam=exam, student=OuterRef("student")).values("minutes")
    rows = attempts.annotate(extra=Subquery(minutes)).values_list(
        "pk", "deadline", "started_at", "extra", "reopened_until"
    )
    return [
        pk
        for pk, deadline, started_at, extra, reopened_until in rows
        if has_expired(deadline) or deadline != deadline_for(exam, started_at, extra or 0, reopened_until)
    ]
