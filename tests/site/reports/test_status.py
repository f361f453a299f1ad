import tempfile
import uuid
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.jobs.downloads import Stage, Transfer, record_end, record_transfers
from grading_site.jobs.models import Download, Worker
from tests.api_client import Api
from tests.cast import hand_in


@pytest.fixture
def page(cast, client_of):
    return lambda user=cast.admin: client_of(user).get(reverse("reports:status"))


def add_worker(fingerprint="one", hownet=True, encoder=True, **more):
    resources = {"cilin": True, "hownet": hownet, "encoder": encoder, "entailment": True}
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


def test_teachers_and_the_health_check_learn_that_grading_waits_and_the_admin_why(cast, page, client_of):
    def home():
        return client_of(cast.teacher).get(reverse("exams:home")).text

    add_worker(encoder=False)
    parser = Transfer(name="parser", stage=Stage.DONE, size=70_000_000)
    encoder = Transfer(name="encoder", stage=Stage.RUNNING, done=205_000_000, size=480_000_000, host="mirror.test")
    record_transfers(Download.current(), [parser, encoder, Transfer(name="entailment", size=574_000_000)])
    assert "are here: 50%." in home()
    assert "205 / 480 MB" in page().text
    assert client_of(cast.teacher).get("/healthz").text == "ok, but grading waits for its language resources"

    Download.objects.update(seen_at=timezone.now() - 2 * Worker.SILENCE)
    assert "not being fetched now" in page().text

    encoder.done = encoder.size
    record_transfers(Download.current(), [parser, encoder])
    record_end(Download.current())
    assert "whose download has failed" in home()
    assert "2 GB of free memory" in page().text

    Worker.objects.update(resources={"encoder": True})
    assert "language resources" not in home()


def test_the_source_is_a_named_one_or_a_folder_that_holds_resources(cast, client_of, resources, settings, tmp_path):
    def choose(source, folder=""):
        response = client_of(cast.admin).post(reverse("reports:status"), {"source": source, "folder": folder})
        return response.status_code, Download.current().source

    assert Api(cast.admin)("post", "status/fetch/", {"source": "auto"}, status=202)["downloads"]["source"] == "auto"
    assert choose("china") == (302, "china")
    for wrong in ("", "resources", tmp_path, "/" + "长" * 300, f"/{resources.folder}"):
        assert choose("folder", wrong) == (200, "china")
    settings.DEMO = True
    assert choose("folder", resources.folder) == (200, "china")
    settings.DEMO = False
    assert choose("folder", f'"{resources.folder}"') == (302, str(resources.folder))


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
