"""Grading steps aside while a large class submits."""

from datetime import timedelta

from django.utils import timezone

from grading_site.attempts.rush import RUSH_ATTEMPTS, RUSH_WINDOW
from grading_site.grading.models import Assessment
from grading_site.grading.tasks import grade_next
from tests.cast import hand_in


def test_grading_waits_for_the_end_of_a_rush(exam, resources):
    for number in range(RUSH_ATTEMPTS):
        hand_in(exam, f"s{number}")
    # However long that took.
    exam.attempts.update(submitted_at=timezone.now() + timedelta(minutes=1))
    grade_next()
    assert not Assessment.objects.exists()

    exam.attempts.update(submitted_at=timezone.now() - RUSH_WINDOW)
    grade_next()
    assert Assessment.objects.exists()
