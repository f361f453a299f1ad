"""A student's exams, and what they can do with each."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.access import own_exams
from grading_site.attempts.actions import window_for
from grading_site.attempts.deadlines import deadline_for
from grading_site.attempts.models import Attempt, ExtraTime
from grading_site.attempts.tries import current_try, due_for, is_late
from grading_site.exams.models import Exam
from grading_site.prepared import prepared


class Stage(StrEnum):
    """In the order in which the home page lists them."""

    WRITING = "writing"
    OPEN = "open"
    COMING = "coming"
    SUBMITTED = "submitted"
    RELEASED = "released"
    CLOSED = "closed"


@dataclass(frozen=True)
class Entry:
    exam: Exam
    attempt: Attempt | None
    extra_minutes: int

    @property
    def stage(self) -> Stage:
        if self.attempt is None:
            return Stage(window_for(self.exam, self.extra_minutes))
        if self.attempt.submitted_at is None:
            return Stage.WRITING
        return Stage.RELEASED if self.exam.released_at else Stage.SUBMITTED

    @property
    def returned(self) -> bool:
        """The student has their work back for another try, to which the due date does not apply."""
        return bool(self.attempt and self.attempt.earlier_id and self.stage is Stage.WRITING)

    @property
    def closes_at(self) -> datetime | None:
        return self.exam.closes_at and self.exam.closes_at + timedelta(minutes=self.extra_minutes)

    @property
    def due_at(self) -> datetime | None:
        return due_for(self.exam, self.extra_minutes)

    @property
    def late(self) -> bool:
        """It was handed in late, or would be now."""
        in_hand = self.attempt and (self.attempt.earlier or self.attempt)
        return is_late(in_hand.first_in_at if in_hand and in_hand.submitted_at else timezone.now(), self.due_at)

    @property
    def minutes(self) -> int | None:
        """How long the student has if they start as soon as they can."""
        start = max(timezone.now(), self.exam.opens_at or timezone.now())
        deadline = deadline_for(self.exam, start, self.extra_minutes)
        return round((deadline - start) / timedelta(minutes=1)) if deadline and self.exam.time_limit else None


_attempts = prepared(lambda user_id: Attempt.with_set_aside.filter(student__user=user_id))
_extra_times = prepared(lambda user_id: ExtraTime.objects.filter(student__user=user_id).values_list("exam", "minutes"))


def timetable(user: User) -> list[Entry]:
    tries = defaultdict(list)
    for attempt in _attempts(user.pk):
        tries[attempt.exam_id].append(attempt)
    extra = dict(_extra_times(user.pk))
    entries = [Entry(exam, current_try(tries[exam.pk]), extra.get(exam.pk, 0)) for exam in own_exams(user)]

    def order(entry: Entry) -> tuple[int, float]:
        when = (entry.exam.opens_at or entry.exam.created_at).timestamp()
        return list(Stage).index(entry.stage), when if entry.stage is Stage.COMING else -when

    return sorted(entries, key=order)
