"""From a submitted answer to its grade, with workers that die and engines that change."""

import time
import uuid
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone

from grading_site.accounts.models import Course
from grading_site.grading.assessing import claim_batch
from grading_site.grading.models import Assessment
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.tasks import grade_next, retry_failed, sweep
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job, Worker
from grading_site.jobs.sharing import FairShare
from grading_site.jobs.steps import Unfinished
from grading_site.jobs.worker import grader, this_worker
from termsim_engine.grader import Grader
from termsim_engine.lexicons.resources import Resources
from tests.cast import hand_in, make_exam


def scores(**filters):
    answers = with_scores(submitted_answers(**filters)).order_by("question__position", "pk")
    return list(answers.values_list("score", flat=True))


def other_worker(**fields):
    defaults = {"fingerprint": this_worker().fingerprint, "started_at": this_worker().started_at - timedelta(hours=1)}
    return Worker.objects.create(id=uuid.uuid4(), name="elsewhere", resources={}, **{**defaults, **fields})


def test_a_whole_paper_is_null_until_it_is_graded(exam, work):
    attempt = hand_in(exam, "00123", "吸收土壤中的水分，固定植株，储存营养物质", "B", "AC", "true", "种皮\n胚芽")
    assert scores(attempt=attempt) == [None] * 5
    work()
    assert scores(attempt=attempt) == [6, 2, 2, 0, Decimal(1)]


@pytest.mark.parametrize("clock", [-2 * Worker.SILENCE, timedelta(hours=8)], ids=["past", "fast clock"])
def test_what_a_silent_worker_had_claimed_is_graded_by_another(exam, work, clock):
    attempt = hand_in(exam, "00123", "固定植株")
    claim_batch(other_worker(seen_at=timezone.now() + clock))
    assert attempt.answers.filter(claimed_by__isnull=False).exists()
    work()
    assert scores(attempt=attempt) == [2, 0, 0, 0, 0]


def test_a_new_engine_regrades_all_of_a_question_and_not_only_its_new_answers(exam, work):
    hand_in(exam, "00123", "固定植株")
    work()
    Worker.objects.update(fingerprint="newer")
    hand_in(exam, "00124", "储存营养物质")
    work()
    assert list(Assessment.objects.values_list("fingerprint", flat=True)) == ["newer"] * 10


def test_an_older_engine_stands_by_while_a_newer_one_runs(exam, resources):
    hand_in(exam, "00123", "固定植株")
    newer = other_worker(fingerprint="newer", started_at=timezone.now())
    grade_next()
    assert not Assessment.objects.exists()
    newer.delete()
    grade_next()
    assert Assessment.objects.exists()


def test_a_claim_stranded_by_a_database_error_is_freed_by_the_next_sweep(exam, work):
    attempt = hand_in(exam, "00123", "固定植株")
    claim_batch(this_worker())
    work()
    assert scores(attempt=attempt) == [2, 0, 0, 0, 0]


@pytest.fixture(autouse=True)
def new_worker(monkeypatch):
    monkeypatch.setattr("grading_site.grading.tasks._share", FairShare())


def endless_job(job):
    """Each step takes a second by `fake_clock`."""
    time.perf_counter.skip()
    return Unfinished(None, job.step, 0)


@pytest.fixture
def fake_clock(monkeypatch):
    """Only `endless_job` takes any time."""

    class Clock:
        seconds = 0

        def __call__(self):
            return self.seconds

        def skip(self):
            self.seconds += 1

    monkeypatch.setattr(time, "perf_counter", Clock())


def test_one_teachers_many_jobs_hold_up_neither_a_course_nor_a_colleague(cast, exam, resources, fake_clock):
    for _ in range(6):
        start_job(endless_job, owner=cast.other_teacher)
    attempt = hand_in(exam, "00123", "固定植株")
    for _ in range(12):
        grade_next()
    assert scores(attempt=attempt) == [2, 0, 0, 0, 0]

    Job.objects.update(step=1)
    colleagues = start_job(endless_job, owner=cast.teacher)
    for _ in range(12):
        grade_next()
    colleagues.refresh_from_db()
    assert colleagues.step == 6
    assert set(Job.objects.filter(owner=cast.other_teacher).values_list("step", flat=True)) == {2}


def test_a_course_with_a_long_question_is_not_held_up_by_anothers_many_short_ones(cast, exam, resources):
    for _ in range(4):
        hand_in(make_exam(cast), "00123")
    other = make_exam(replace(cast, course=Course.objects.exclude(pk=cast.course.pk).get()))
    for number in "12":
        hand_in(other, number)
    grade_next()
    grade_next()
    assert Assessment.objects.filter(answer__question__exam=other).exists()


@pytest.fixture
def poison(monkeypatch):
    """The engine fails on any batch that holds 毒. The list is of those batches."""
    assess, failures = Grader.assess, []

    def failing(self, question, texts):
        if any("毒" in text for text in texts):
            failures.append(texts)
            raise RuntimeError("poisoned")
        return assess(self, question, texts)

    monkeypatch.setattr(Grader, "assess", failing)
    return failures


def test_only_the_answer_that_fails_is_left_to_a_person_until_the_next_start(exam, work, poison, monkeypatch):
    for number, text in enumerate(["固定植株", "有毒", "储存营养物质"]):
        hand_in(exam, str(number), text)
    work()
    assert scores(question=exam.paper()[0]) == [2, None, 2]
    monkeypatch.undo()
    retry_failed()
    work()
    assert scores(question=exam.paper()[0]) == [2, 0, 2]


def test_a_question_on_which_every_answer_fails_is_soon_given_up(exam, work, poison):
    for number in range(12):
        hand_in(exam, str(number), "有毒")
    work()
    assert Assessment.objects.filter(failed=True).count() == 12
    assert len(poison) == 5


def test_open_answers_wait_for_a_damaged_model_and_the_status_page_says_so(cast, exam, work, client_of, monkeypatch):
    attempt = hand_in(exam, "00123", "固定植株")
    assert grader().fingerprint  # Settled for the life of the process, so not while the model is damaged.
    with monkeypatch.context() as damaged:
        damaged.setattr(Resources, "has", lambda self, name: name != "encoder")
        for _ in range(12):
            sweep()
            grade_next()
        assert list(attempt.answers.filter(pending=True).values_list("question__type", "tries")) == [("open", 0)]
        assert "is waiting for its language resources" in client_of(cast.admin).get(reverse("reports:status")).text
    work()
    assert scores(attempt=attempt) == [2, 0, 0, 0, 0]


def test_expired_sessions_are_deleted(cast, client_of, work):
    client_of(cast.student)
    Session.objects.update(expire_date=timezone.now() - timedelta(minutes=1))
    current = client_of(cast.teacher).session.session_key
    work()
    assert list(Session.objects.values_list("pk", flat=True)) == [current]
