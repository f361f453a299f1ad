"""A site whose language resources have not come, and may never."""

from datetime import timedelta

import pytest
from django.urls import reverse

from grading_site.grading.tasks import grade_next, sweep
from grading_site.jobs.models import Worker
from grading_site.jobs.worker import grader
from termsim_engine.lexicons.resources import Resources
from tests.cast import hand_in
from tests.marking import Desk
from tests.releasing import RIGHT, WEAK, answer_to, mark, release, result_page, scores


@pytest.fixture(autouse=True)
def no_heartbeat_needed(monkeypatch):
    monkeypatch.setattr(Worker, "SILENCE", timedelta(hours=1))


def page(client, exam, name="release:release"):
    return client.get(reverse(name, args=[exam.pk]))


def test_what_is_marked_by_hand_is_released_and_stays_when_the_models_come(exam, teacher, student, work, monkeypatch):
    hand_in(exam, "00123", *WEAK)
    hand_in(exam, "00124", *RIGHT)
    question = exam.paper()[0]
    assert grader().fingerprint  # Settled for the life of the process, so not while a model is missing.
    with monkeypatch.context() as offline:
        offline.setattr(Resources, "has", lambda self, name: name != "encoder")
        sweep()
        for _ in range(12):
            grade_next()
        assert "Mark question 1" in page(teacher, exam, "grading:overview").text
        desk = Desk(teacher, question, "needed")
        desk.mark(2, comment="还有两点没有答")
        assert page(teacher, exam).context["ready"].blockers == ["1 answer has no score."]
        assert "is waiting for its language resources" in page(teacher, exam).text
        assert "queue is empty" in desk.mark(6).text
        assert "Go to release" in page(teacher, exam, "grading:overview").text
        assert release(teacher, exam).status_code == 302
    assert "还有两点没有答" in result_page(student, exam).text

    Worker.objects.update(resources={"encoder": True})
    work()
    assert sorted(scores(question).values()) == [2, 6]
    assert page(teacher, exam).context["ready"].answers == 0


def test_a_grade_that_has_yet_to_learn_from_a_mark_is_not_released(cast, exam, sat, teacher):
    Worker.objects.update(resources={"encoder": False})
    mark(answer_to(sat[0], 1), 3, cast.teacher)
    assert page(teacher, exam).context["ready"].blockers == ["Grading is still running."]
    mark(answer_to(sat[1], 1), 6, cast.teacher)
    assert release(teacher, exam).status_code == 302
