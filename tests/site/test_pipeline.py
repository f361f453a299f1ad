"""From a submitted answer to its grade, with workers that die and engines that change."""

import uuid
from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from grading_site.grading.assessing import claim_batch
from grading_site.grading.models import Assessment
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.tasks import grade_next
from grading_site.jobs.models import Worker
from grading_site.jobs.worker import this_worker
from tests.cast import hand_in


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


def test_what_a_silent_worker_had_claimed_is_graded_by_another(exam, work):
    attempt = hand_in(exam, "00123", "固定植株")
    claim_batch(other_worker(seen_at=timezone.now() - 2 * Worker.SILENCE))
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
