"""The minutes in which a large class starts or submits, when the students need the whole machine."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam

RUSH_WINDOW = timedelta(seconds=5)
RUSH_ATTEMPTS = 40


def rush_is_on() -> bool:
    """A rush ends by itself, since a student starts and submits only once, or when the clock is set back."""
    now = timezone.now()
    lately = (now - RUSH_WINDOW, now)
    started = Q(submitted_at=None, started_at__range=lately)
    submitted = Q(ending__in=[Attempt.Ending.STUDENT, Attempt.Ending.DEADLINE], submitted_at__range=lately)
    on_offer = Exam.objects.filter(published=True, released_at=None)
    return Attempt.objects.filter(started | submitted, exam__in=on_offer).count() >= RUSH_ATTEMPTS
