"""Who is absent, writing, offline or done."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from grading_site.attempts.excuses import excuses
from grading_site.attempts.kept import undecided_texts
from grading_site.attempts.models import Excuse
from grading_site.exams.models import Exam

OFFLINE_AFTER = timedelta(seconds=40)
"""An open page calls at least every 15 seconds, so this is two calls missed."""


class Presence(models.TextChoices):
    ABSENT = "absent", pgettext_lazy("sitting", "Not started")
    WRITING = "writing", pgettext_lazy("sitting", "Writing")
    OFFLINE = "offline", pgettext_lazy("sitting", "Offline")
    DONE = "done", pgettext_lazy("sitting", "Submitted")
    DEFERRED = Excuse.Kind.DEFERRED.value, Excuse.Kind.DEFERRED.label
    EXCUSED = Excuse.Kind.EXCUSED.value, Excuse.Kind.EXCUSED.label


@dataclass(frozen=True, kw_only=True, slots=True)
class Seat:
    """One student of the roster. The attempt's fields are None until they start."""

    student_id: int
    number: str
    name: str
    presence: Presence
    extra_minutes: int
    undecided_texts: int
    attempt_id: int | None
    deadline: datetime | None
    seen_at: datetime | None
    submitted_at: datetime | None


def presence_of(seen_at: datetime | None, submitted_at: datetime | None) -> Presence:
    if seen_at is None:
        return Presence.ABSENT
    if submitted_at:
        return Presence.DONE
    return Presence.OFFLINE if timezone.now() - seen_at > OFFLINE_AFTER else Presence.WRITING


def seats(exam: Exam) -> list[Seat]:
    """In roster order. A student who has left the course is listed only if they sat the exam."""
    rows = exam.attempts.values_list("student", "pk", "deadline", "seen_at", "submitted_at")
    attempts = {row[0]: row[1:] for row in rows}
    extra = dict(exam.extra_times.values_list("student", "minutes"))
    kept = Counter(
        undecided_texts().filter(answer__attempt__exam=exam).values_list("answer__attempt__student", flat=True)
    )
    roster = exam.course.students.filter(Q(active=True) | Q(pk__in=exam.attempts.values("student")))
    excused, found = excuses(exam), []
    for pk, number, name in roster.values_list("pk", "number", "name"):
        attempt_id, deadline, seen_at, submitted_at = attempts.get(pk, (None, None, None, None))
        found.append(
            Seat(
                student_id=pk,
                number=number,
                name=name,
                presence=Presence(excused[pk]) if pk in excused else presence_of(seen_at, submitted_at),
                extra_minutes=extra.get(pk, 0),
                undecided_texts=kept[pk],
                attempt_id=attempt_id,
                deadline=deadline,
                seen_at=seen_at,
                submitted_at=submitted_at,
            )
        )
    return found
