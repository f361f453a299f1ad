"""A student's tries at homework: which is in hand, which counts, and whether the work is late.

Each try is an attempt. A draft does not count until it is handed in, so the earlier try goes on counting meanwhile.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from grading_site.accounts.models import Student
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam
from grading_site.prepared import prepared

try_begun = Signal()
"""Sent by a new try, with `copies`: its answers' ids, by those of the answers whose text they were given."""
try_counted = Signal()
"""Sent by a try that has just come to count in place of another, which is `replaced`."""


def tries_of(exam: Exam, student: Student) -> list[Attempt]:
    """Oldest first. An exam has at most one."""
    tries = _tries(exam.pk, student.pk)
    for attempt in tries:
        attempt.exam = exam
    return tries


@prepared
def _tries(exam_id: int, student_id: int) -> QuerySet[Attempt]:
    return Attempt.with_set_aside.filter(exam=exam_id, student=student_id).order_by("pk")


def drafts_of(exam: Exam) -> QuerySet[Attempt]:
    """Those that are open. Unlike an exam's papers, they keep no release waiting."""
    return exam.attempts(manager="with_set_aside").filter(submitted_at=None, set_aside=True)


def hold_drafts(exam: Exam, students: Iterable[Any]) -> None:
    """Call it before changing which of these students' tries counts. One who is handing in holds their draft first."""
    list(drafts_of(exam).filter(student__in=students).select_for_update(no_key=True).order_by("pk").values_list("pk"))


def current_try(tries: Iterable[Attempt]) -> Attempt | None:
    """The one that its student is writing, or else the one that counts."""
    live = (each for each in tries if each.submitted_at is None or not each.set_aside)
    return min(live, key=lambda each: each.submitted_at is not None, default=None)


def copy_try(earlier: Attempt, new: Attempt, *, blank: Collection[int] = ()) -> None:
    """Store `new` as a try that does not count yet, with the earlier one's answers, except to `blank` questions."""
    new.exam_id, new.student_id, new.set_aside = earlier.exam_id, earlier.student_id, True
    new.save()
    answers, copies = [], {}
    for old in earlier.answers.all():
        answers.append(answer := Answer(attempt=new, question_id=old.question_id, pending=new.submitted_at is not None))
        if old.question_id not in blank:
            answer.text, answer.writer, copies[old.pk] = old.text, old.writer, answer
    Answer.objects.bulk_create(answers)
    try_begun.send(new, copies={pk: answer.pk for pk, answer in copies.items()})


def count_try(attempt: Attempt) -> None:
    """Make a try that is closed the one that counts. Counting a draft that lapsed hands it in, as of now."""
    counting = Attempt.objects.filter(exam=attempt.exam_id, student=attempt.student_id)
    replaced = counting.select_for_update(no_key=True).first()
    counting.update(set_aside=True)
    if attempt.lapsed:
        attempt.submitted_at, attempt.ending = timezone.now(), Attempt.Ending.TEACHER
    attempt.first_in_at = replaced.first_in_at if replaced else attempt.first_in_at or attempt.submitted_at
    attempt.set_aside = False
    attempt.save(update_fields=["submitted_at", "ending", "first_in_at", "set_aside"])
    if replaced:
        try_counted.send(attempt, replaced=replaced)


def due_for(exam: Exam, extra: int) -> datetime | None:
    return exam.due_at and exam.due_at + timedelta(minutes=extra)


def is_late(first_in_at: datetime | None, due: datetime | None) -> bool:
    """Work that is due at 23:59 is on time for all of that minute."""
    return bool(first_in_at and due and first_in_at >= due + timedelta(minutes=1))


def late_students(exam: Exam) -> set[int]:
    """Never stored, so that it follows the due date and each student's extra time."""
    if exam.due_at is None:
        return set()
    extra = dict(exam.extra_times.values_list("student", "minutes"))
    after = exam.attempts.filter(first_in_at__gt=exam.due_at).values_list("student", "first_in_at")
    return {pk for pk, first_in_at in after if is_late(first_in_at, due_for(exam, extra.get(pk, 0)))}
