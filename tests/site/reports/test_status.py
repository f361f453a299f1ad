import tempfile
import uuid
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.jobs.models import Worker
from tests.cast import hand_in


@pytest.fixture
def page(cast, client_of):
    return lambda user=cast.admin: client_of(user).get(reverse("reports:status"))


def add_worker(fingerprint="one", hownet=True, **more):
    resources = {"cilin": True, "hownet": hownet, "entailment": True}
    Worker.objects.create(id=uuid.uuid4(), name="lab:1", fingerprint=fingerprint, resources=resources, **more)


def test_it_says_when_nothing_is_grading_and_how_much_waits(exam, page):
    add_worker(seen_at=timezone.now() - 2 * Worker.SILENCE)
    hand_in(exam, "00123", "固定植株")
    response = page()
    assert "No worker is running" in response.text
    assert response.context["status"].answers_waiting == 5


def test_it_says_when_hownet_is_absent_and_when_workers_differ(page, settings):
    settings.CAREFUL = True
    add_worker()
    assert '<p class="alert' not in page().text
    add_worker("two", hownet=False)
    assert "CAIFEN_HOWNET" in page().text
    assert "The workers differ" in page().text


def test_it_names_the_broker_without_its_address_or_password(page, settings):
    settings.CELERY_BROKER_URL = "redis://:hush-hush@queue.invalid/0"
    response = page()
    assert response.context["status"].broker == "redis"
    assert "hush-hush" not in response.text
    assert "queue.invalid" not in response.text


def test_only_an_admin_sees_it(cast, page):
    assert page(cast.teacher).status_code == 404


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_fails_the_health_check_and_shows_here(page, client, monkeypatch):
    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: Path("/dev/full").open("wb"))  # noqa: SIM115
    assert client.get("/healthz").status_code == 503
    assert "is full" in page().text
