"""Grading steps aside while a large class submits."""

from datetime import timedelta

import pytest
from django.utils import timezone

from grading_site.attempts import rush
from grading_site.grading.models import Assessment
from grading_site.grading.tasks import grade_next
from tests.cast import hand_in

HOUR = timedelta(hours=1)


@pytest.mark.parametrize(("ending", "shift"), [("student", -HOUR), ("deadline", 8 * HOUR)])
def test_grading_waits_until_a_rush_is_past_or_the_clock_is_set_back(exam, resources, monkeypatch, ending, shift):
    # Long enough for the slowest machine.
    monkeypatch.setattr(rush, "RUSH_WINDOW", HOUR)
    monkeypatch.setattr(rush, "RUSH_ATTEMPTS", 3)
    for number in range(3):
        hand_in(exam, f"s{number}")
    exam.attempts.update(ending=ending)
    grade_next()
    assert not Assessment.objects.exists()

    exam.attempts.update(submitted_at=timezone.now() + shift)
    grade_next()
    assert Assessment.objects.exists()
