"""Who is absent, writing, offline or done."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from grading_site.attempts.attendance import listed_students
from grading_site.attempts.excuses import excuses
from grading_site.attempts.kept import undecided_texts
from grading_site.attempts.models import Attempt, Excuse
from grading_site.attempts.pace import offline_after
from grading_site.attempts.tries import late_students
from grading_site.exams.models import Exam


class Presence(models.TextChoices):
    ABSENT = "absent", pgettext_lazy("sitting", "Not started")
    WRITING = "writing", pgettext_lazy("sitting", "Writing")
    OFFLINE = "offline", pgettext_lazy("sitting", "Offline")
    DONE = "done", pgettext_lazy("sitting", "Submitted")
    DEFERRED = Excuse.Kind.DEFERRED.value, Excuse.Kind.DEFERRED.label
    EXCUSED = Excuse.Kind.EXCUSED.value, Excuse.Kind.EXCUSED.label
    DRAFT = "draft", pgettext_lazy("homework", "Draft, not handed in")
    RETURNED = "returned", pgettext_lazy("homework", "Returned")


IN_AN_EXAM = (Presence.ABSENT, Presence.WRITING, Presence.OFFLINE, Presence.DONE)


@dataclass(frozen=True, kw_only=True, slots=True)
class Seat:
    """One student of the roster. The attempt's fields are None until they start.

    At homework they are those of the try that counts, or else of the draft. `tries` counts those that were handed in.
    """

    student_id: int
    number: str
    name: str
    class_name: str
    presence: Presence
    extra_minutes: int
    undecided_texts: int
    attempt_id: int | None
    deadline: datetime | None
    seen_at: datetime | None
    submitted_at: datetime | None
    late: bool
    tries: int

    @property
    def missing(self) -> bool:
        """Has not handed in. A draft is not handed in, and work that was returned has been."""
        return self.presence in (Presence.ABSENT, Presence.DRAFT)


def shown_try(tries: Sequence[Any]) -> Any:
    """Of a student's attempts, or rows of them: the one that counts, or else the latest."""
    return max(tries, key=lambda each: (not each.set_aside, each.pk), default=None)


def presence_of(tries: Sequence[Any], silence: timedelta) -> Presence:
    if (shown := shown_try(tries)) is None:
        return Presence.ABSENT
    if shown.set_aside:
        return Presence.DRAFT
    if shown.submitted_at:
        return Presence.RETURNED if any(each.earlier_id and not each.submitted_at for each in tries) else Presence.DONE
    return Presence.OFFLINE if timezone.now() - shown.seen_at > silence else Presence.WRITING


def seats(exam: Exam, class_name: str = "") -> list[Seat]:
    """In roster order. A student who has left the course is listed only if they sat the exam."""
    columns = ("student", "pk", "deadline", "seen_at", "submitted_at", "ending", "set_aside", "earlier_id")
    tries, late = defaultdict(list), late_students(exam)
    for row in exam.attempts(manager="with_set_aside" if exam.homework else "objects").values_list(
        *columns, named=True
    ):
        tries[row.student].append(row)
    extra = dict(exam.extra_times.values_list("student", "minutes"))
    kept = Counter(
        undecided_texts().filter(answer__attempt__exam=exam).values_list("answer__attempt__student", flat=True)
    )
    excused, silence, found = excuses(exam), offline_after(exam), []
    for pk, number, name, own_class in listed_students(exam, class_name).values_list(
        "pk", "number", "name", "class_name"
    ):
        shown = shown_try(tries[pk])
        found.append(
            Seat(
                student_id=pk,
                number=number,
                name=name,
                class_name=own_class,
                presence=Presence(excused.get(pk) or presence_of(tries[pk], silence)),
                extra_minutes=extra.get(pk, 0),
                undecided_texts=kept[pk],
                attempt_id=shown and shown.pk,
                deadline=shown and shown.deadline,
                seen_at=shown and shown.seen_at,
                submitted_at=shown.submitted_at if shown and not shown.set_aside else None,
                late=pk in late,
                tries=sum(each.ending not in ("", Attempt.Ending.DEADLINE) for each in tries[pk]),
            )
        )
    return found
