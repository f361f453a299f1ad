"""What a teacher does during and after a sitting: give time, reopen, submit for a student, and accept kept text."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.classes import in_class
from grading_site.accounts.models import Student, User
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.deadlines import extra_minutes, locked_attempt, submit_attempt
from grading_site.attempts.kept import adopt_text, late_texts, set_aside
from grading_site.attempts.models import Attempt, ExtraTime, KeptText
from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.refusals import Conflict, Refusal

MAX_MINUTES = 60 * 24 * 60

answers_changed = Signal()
"""Sent by an attempt, under its lock, when a teacher has reopened it or accepted other text for it."""


@transaction.atomic
def set_extra_time(exam: Exam, student: Student, *, minutes: int) -> None:
    """Before or during the exam. With enough minutes, a student who missed it can still start."""
    _check_minutes(minutes, least=0)
    attempt = Attempt.with_set_aside.select_for_update().filter(exam=exam, student=student, submitted_at=None).first()
    ExtraTime.objects.update_or_create(exam=exam, student=student, defaults={"minutes": minutes})
    if attempt:
        locked_attempt(attempt.pk)


@transaction.atomic
def extend_attempt(attempt: Attempt, *, minutes: int) -> Attempt:
    """Move the deadline by adding to the student's extra time, so that it still follows the exam's own times."""
    _check_minutes(minutes)
    check_unreleased(attempt.exam)
    attempt = locked_attempt(attempt.pk)
    if attempt.submitted_at:
        raise Conflict(_("This paper has been submitted. Reopen it instead."))
    if attempt.deadline is None:
        raise Refusal(_("This exam has no deadline to extend."))
    if attempt.reopened_until:
        attempt.reopened_until += timedelta(minutes=minutes)
        attempt.save(update_fields=["reopened_until"])
    set_extra_time(attempt.exam, attempt.student, minutes=extra_minutes(attempt.exam_id, attempt.student_id) + minutes)
    return locked_attempt(attempt.pk)


@transaction.atomic
def extend_everyone(exam: Exam, *, minutes: int, class_name: str = "") -> int:
    """Extend every attempt that is under way, and say how many there were."""
    _check_minutes(minutes)
    check_unreleased(exam)
    under_way = exam.attempts.filter(in_class(class_name, "student"), submitted_at=None)
    students = list(under_way.values_list("student", flat=True))
    more = timedelta(minutes=minutes)
    under_way.update(deadline=F("deadline") + more, reopened_until=F("reopened_until") + more)
    ExtraTime.objects.bulk_create(
        (ExtraTime(exam=exam, student_id=pk, minutes=0) for pk in students), ignore_conflicts=True
    )
    exam.extra_times.filter(student__in=students).update(minutes=F("minutes") + minutes)
    return len(students)


@transaction.atomic
def reopen_attempt(attempt: Attempt, *, minutes: int, teacher: User) -> Attempt:
    """Give the paper back for `minutes`, or until its own deadline if that is later, with any late text in place.

    The paper of an exam with no deadline stays open until it is submitted.
    """
    _check_minutes(minutes)
    check_unreleased(attempt.exam)
    if attempt.exam.homework:
        raise Refusal(_("Homework is not reopened. Return it for another try."))
    attempt = locked_attempt(attempt.pk)
    if attempt.submitted_at is None:
        raise Conflict(_("This paper is already open."))
    if attempt.ending == Attempt.Ending.SCAN:
        raise Refusal(_("This paper was written on an answer sheet, so it cannot be reopened."))
    if attempt.student.user_id is None:
        raise Refusal(_("This student has no account to sign in with."))
    attempt.submitted_at, attempt.ending = None, ""
    attempt.reopened_until = timezone.now() + timedelta(minutes=minutes)
    attempt.save(update_fields=["submitted_at", "ending", "reopened_until"])
    attempt.answers.exclude(uncounted="").update(uncounted="")
    for kept in late_texts().filter(answer__attempt=attempt):
        adopt_text(kept, by=teacher, submitted=False)
    answers_changed.send(attempt)
    return locked_attempt(attempt.pk)


def timed_out(exam: Exam, class_name: str) -> QuerySet[Attempt]:
    attempts = exam.attempts.filter(ending=Attempt.Ending.DEADLINE, student__user__isnull=False)
    return attempts.filter(in_class(class_name, "student"))


def reopen_timed_out(exam: Exam, *, minutes: int, teacher: User, class_name: str = "") -> int:
    """After an outage that outlasted the deadline: reopen every paper that its student did not get to submit."""
    _check_minutes(minutes)
    attempts = timed_out(exam, class_name)
    return len([reopen_attempt(attempt, minutes=minutes, teacher=teacher) for attempt in attempts])


@transaction.atomic
def submit_for_student(attempt: Attempt) -> Attempt:
    attempt = locked_attempt(attempt.pk)
    submit_attempt(attempt, Attempt.Ending.TEACHER)
    return attempt


@transaction.atomic
def accept_text(kept: KeptText, *, teacher: User) -> None:
    """The text becomes the answer and is graded. The answer that it replaces is kept, so this can be undone."""
    check_unreleased(kept.answer.attempt.exam)
    if kept.reason == KeptText.Reason.REMOVED:
        raise Refusal(_("The question no longer has a place for this text."))
    attempt = locked_attempt(kept.answer.attempt_id)
    kept.refresh_from_db(fields=["text"])
    adopt_text(kept, by=teacher, submitted=attempt.submitted_at is not None)
    answers_changed.send(attempt)
    recount_answers(attempt.exam_id, [attempt.pk])


def accept_late_texts(exam: Exam, *, teacher: User) -> int:
    """After an outage that hit the whole class. Each is its own transaction, so that no save waits for them all."""
    texts = list(late_texts().filter(answer__attempt__exam=exam).select_related("answer__attempt__exam"))
    for kept in texts:
        accept_text(kept, teacher=teacher)
    return len(texts)


def dismiss_text(kept: KeptText, *, teacher: User) -> None:
    """The answer stays as it is. The text is still there to accept later."""
    set_aside(kept, by=teacher)


def _check_minutes(minutes: int, least: int = 1) -> None:
    if not least <= minutes <= MAX_MINUTES:
        raise Refusal(_("Give a number of minutes from %(least)d to %(most)d.") % {"least": least, "most": MAX_MINUTES})


def check_unreleased(exam: Exam) -> None:
    """The lock makes a release come wholly before or after this change."""
    if lock_exam(exam).released_at:
        raise Refusal(_("The scores have been released, so the papers can no longer change."))
