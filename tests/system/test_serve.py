"""`caifen serve`, `backup` and `restore` as a person runs them."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import zipfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import click
import psutil
import pytest
import requests

from grading_site.cli import serve
from termsim_engine.lexicons.resources import MIRROR_SETTINGS
from tests.cast import PASSWORD
from tests.engine.test_encoder import write_small_bert
from tests.mirrors import Mirror
from tests.serving import MANAGE, caifen, environment, serving, until

pytestmark = pytest.mark.usefixtures("resources")

MANY_ANSWERS = """
from tests.cast import hand_in, make_cast, make_exam
from tests.cast import add_picture
from django.db import transaction
with transaction.atomic():
    exam = make_exam(make_cast())
    add_picture(exam.paper()[0], bytes(range(256)))
    for number in range({students}):
        hand_in(exam, f"s{{number}}", f"根能吸收水分，第{{number}}条侧根固定植株，还可以储存{{number}}克养料。" * 3)
"""
UNGRADED = "SELECT count(*) FROM attempts_answer WHERE id NOT IN (SELECT answer_id FROM grading_grade)"


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    """`fill(data, students)` makes a site in that folder. Each size is built once, and copied."""

    @cache
    def built(students):
        data = tmp_path_factory.mktemp("site")
        script = "from django.core.management import call_command; call_command('migrate')" + MANY_ANSWERS
        done = caifen(data, "shell", "-c", script.format(students=students))
        assert done.returncode == 0, done.stderr
        return data

    return lambda data, students: shutil.copytree(built(students), data, dirs_exist_ok=True)


def test_serve_backs_up_and_migrates_prints_a_link_that_creates_the_admin_and_no_process_outlives_it(tmp_path):
    assert caifen(tmp_path, "migrate", "exams").returncode == 0
    with serving(tmp_path) as site:
        link = until(lambda: re.search(r"http://\S+/setup/\S+", site.output))[0]
        assert requests.get(f"{site.url}/healthz").status_code == 200
        assert 'type="password"' in requests.get(link).text
        assert site.query("SELECT count(*) FROM accounts_user") == [(0,)]

        second = caifen(tmp_path, "serve", "--port", site.port + 1)
        assert second.returncode == 1
        assert "already running" in second.stderr

        family = site.process.children(recursive=True)
        assert len(family) >= 2
        assert ("running as root" in site.output) == (os.geteuid() == 0)
        assert_it_outlasts_an_unreadable_file(site)
        site.process.kill()
        until(lambda: not any(map(is_alive, family)))
        assert site.query("SELECT count(*) FROM grading_mark") == [(0,)]
    (saved,) = tmp_path.glob("backups/*-before-upgrade.zip")
    copy = zipfile.ZipFile(saved).extract("caifen.sqlite3", tmp_path / "unpacked")
    with closing(sqlite3.connect(copy)) as database:
        apps = {app for (app,) in database.execute("SELECT app FROM django_migrations")}
    assert "exams" in apps
    assert "grading" not in apps


def assert_it_outlasts_an_unreadable_file(site):
    """Each sweep clears a killed backup's leftovers, and then reads the key."""
    (site.data / "unreadable").symlink_to(site.data)
    (site.data / "unreadable").replace(site.data / "secret-key")
    for _sweep in range(2):
        (site.data / "backup.partial").mkdir()
        until(lambda: site.process.poll() is not None or not (site.data / "backup.partial").exists())
    assert site.process.poll() is None, site.output


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_port_in_use_is_refused_in_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = caifen(tmp_path, "serve", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "--port" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_on_windows_a_port_is_in_use_if_it_is_on_any_address(monkeypatch):
    """Or the demo would take this computer's visitors from a site that is open to a class."""
    monkeypatch.setattr(serve, "sys", SimpleNamespace(platform="win32"))
    with socket.create_server(("127.0.0.2", 0)) as taken, pytest.raises(click.ClickException, match="--port"):
        serve.check_free("127.0.0.1", taken.getsockname()[1])


def test_the_demo_keeps_to_its_own_data_and_starts_with_no_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        # Any request for the outside would come here, and wait unanswered.
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        offline = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy"), address)
        with serving(tmp_path, "--demo", **offline) as site:
            until(lambda: site.query(UNGRADED) == [(0,)])
            assert site.query("SELECT count(*) > 0 FROM grading_mark") == [(1,)]
            assert "Traceback" not in site.output
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert not (tmp_path / "caifen.sqlite3").exists()


def test_the_site_opens_with_no_resources_and_grades_by_itself_once_they_have_come(tmp_path, fill, resources):
    data, empty, stick = tmp_path / "data", tmp_path / "资源", tmp_path / "U盘"
    fill(data, 3)
    write_small_bert(tmp_path / "bert")
    for name in ("cilin", "parser"):
        shutil.copytree(resources.path(name), stick / resources.path(name).name)
    (stick / "hownet").mkdir()
    (stick / "hownet/WHOLE.DAT").write_text("0 pet|宠 0", "utf-8")
    (stick / "hownet/hownet.txt").write_text("猫咪\tN\tpet|宠", "utf-8")
    settings = {"CAIFEN_RESOURCES": str(empty), "CAIFEN_HOWNET": "", "CAIFEN_ENCODER": "school/small"}
    with (
        Mirror({path.name: path.read_bytes() for path in (tmp_path / "bert").iterdir()}) as mirror,
        serving(data, **settings, **dict.fromkeys(MIRROR_SETTINGS.values(), mirror.url), CAIFEN_CAREFUL="0") as site,
        requests.Session() as admin,
    ):

        def post(path, **fields):
            admin.get(site.url + path)
            return admin.post(site.url + path, fields | {"csrfmiddlewaretoken": admin.cookies["csrftoken"]})

        admin.headers["Accept-Language"] = "en"
        post("/sign-in/", username="admin", password=PASSWORD)
        until(lambda: "Fetched “encoder”" in site.output and site.query(UNGRADED) == [(3,)])
        # The pages cost far more to poll than the database.
        until(lambda: site.query("SELECT 1 FROM jobs_download WHERE transfers LIKE '%refused%'"))
        assert "or does not have the file" in admin.get(f"{site.url}/status/").text
        assert "grading waits" in requests.get(f"{site.url}/healthz").text
        assert site.query("SELECT DISTINCT tries FROM attempts_answer WHERE pending") == [(0,)]

        for built in resources.folder.glob("jieba.cache"):  # It would take seconds to build.
            shutil.copy(built, empty)
        post("/status/", source="folder", folder=str(stick))
        until(lambda: site.query(UNGRADED) == [(0,)] and requests.get(f"{site.url}/healthz").text == "ok")
        assert site.query("SELECT answer_id FROM grading_assessment WHERE failed") == []
        until(lambda: site.query("SELECT id FROM jobs_worker WHERE fingerprint LIKE '%hownet-%'"))
        assert "Starting it again" not in site.output
        assert "--uid" not in site.output
        assert "Traceback" not in site.output
    assert "shutdown" not in site.output


def test_a_backup_of_a_running_site_restores_into_another_running_site(tmp_path, fill):
    first, second, file = tmp_path / "first", tmp_path / "second", tmp_path / "备份.zip"
    fill(first, 3)
    kept = ("SELECT id, text FROM attempts_answer", "SELECT data FROM exams_picture", "SELECT * FROM accounts_user")
    with serving(first) as site:
        assert caifen(first, "backup", file).returncode == 0
        before = [site.query(sql) for sql in kept]
    assert all(before)
    with serving(second) as site:
        done = caifen(second, "restore", file)
        assert done.returncode == 0, done.stderr
        assert [site.query(sql) for sql in kept] == before
        until(lambda: site.query(UNGRADED) == [(0,)])
    assert (second / "secret-key").read_text() == (first / "secret-key").read_text()
    assert len(list(second.glob("backups/*-before-restore.zip"))) == 1

    (damaged := tmp_path / "damaged.zip").write_bytes(file.read_bytes()[:-500])
    refused = caifen(second, "restore", damaged)
    assert refused.returncode == 1
    assert "is damaged" in refused.stderr
    assert [site.query(sql) for sql in kept] == before


SAVE_IN_A_LOOP = """
import itertools
from django.db import OperationalError, close_old_connections, transaction
from grading_site.accounts.models import Course
for number in itertools.count():
    close_old_connections()
    try:
        Course.objects.exists()
        with transaction.atomic():
            Course.objects.create(name=f"saved {number}")
        print(f"saved {number}", flush=True)
    except OperationalError:
        pass
"""


@contextmanager
def running(data, *arguments, **options):
    process = subprocess.Popen([*MANAGE, *map(str, arguments)], env=environment(data), encoding="utf-8", **options)
    with process:
        try:
            yield process
        finally:
            process.kill()


def course_names(database):
    with closing(sqlite3.connect(database, timeout=30)) as opened:
        return {name for (name,) in opened.execute("SELECT name FROM accounts_course")}


def test_whatever_is_saved_during_a_restore_is_in_the_site_or_the_backup_made_before_it(tmp_path, fill):
    fill(tmp_path, 3)
    assert caifen(tmp_path, "backup", tmp_path / "old.zip").returncode == 0
    log = tmp_path / "saves"
    with log.open("w") as output, running(tmp_path, "shell", "-v0", "-c", SAVE_IN_A_LOOP, stdout=output):
        until(log.read_text)
        done = caifen(tmp_path, "restore", tmp_path / "old.zip")
        assert done.returncode == 0, done.stderr
        so_far = log.read_text()
        until(lambda: log.read_text() != so_far)
    (kept,) = tmp_path.glob("backups/*-before-restore.zip")
    before = course_names(zipfile.ZipFile(kept).extract("caifen.sqlite3", tmp_path / "unpacked"))
    after = course_names(tmp_path / "caifen.sqlite3")
    assert "saved 0" in before - after
    assert set(log.read_text().split("\n")[:-1]) <= before | after


def test_a_request_that_began_before_a_restore_writes_nothing_after_it(tmp_path, fill):
    fill(tmp_path, 3)
    assert caifen(tmp_path, "backup", tmp_path / "old.zip").returncode == 0
    request = (
        "from grading_site.accounts.models import Course; course = Course.objects.last(); print(flush=True); input(); "
        "course.teachers.clear()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with running(tmp_path, "shell", "-v0", "-c", request, **pipes) as process:
        process.stdout.readline()
        assert caifen(tmp_path, "restore", tmp_path / "old.zip").returncode == 0
        assert "restored during this request" in process.communicate("\n")[1]


def test_what_a_killed_backup_left_is_cleared_by_the_next(tmp_path, fill):
    data, elsewhere = tmp_path / "data", tmp_path / "elsewhere"
    fill(data, 3)
    with closing(sqlite3.connect(data / "caifen.sqlite3")) as database:
        database.executescript("CREATE TABLE ballast AS SELECT randomblob(30000000)")
    elsewhere.mkdir()
    with running(data, "backup", elsewhere / "killed.zip"):
        until(lambda: any(path.stat().st_size for path in elsewhere.iterdir()))
    assert [path.name for path in elsewhere.iterdir()] == [".killed.zip.partial"]
    assert caifen(data, "backup", elsewhere / "whole.zip").returncode == 0
    assert [path.name for path in elsewhere.iterdir()] == ["whole.zip"]
    assert list(data.rglob("caifen.sqlite3")) == [data / "caifen.sqlite3"]


def test_daily_backups_keep_a_short_history_and_restore(tmp_path, fill):
    data, disk, fresh = tmp_path / "data", tmp_path / "移动硬盘", tmp_path / "fresh"
    fill(data, 3)
    disk.mkdir()
    script = f"from tests.backing_up import some_months; some_months({str(disk)!a})"
    done = caifen(data, "shell", "-v0", "-c", script, CAIFEN_DAILY_BACKUP="1")
    assert done.returncode == 0, done.stderr

    assert caifen(fresh, "restore", max(disk.glob("*/*-daily.zip"))).returncode == 0
    assert course_names(fresh / "caifen.sqlite3") == course_names(data / "caifen.sqlite3")
    assert (fresh / "secret-key").read_text() == (data / "secret-key").read_text()


STUCK_JOBS = """
from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.jobs.models import Job
Answer.objects.update(pending=False)
owner = User.objects.create(username="owner")
Job.objects.create(owner=owner, function="tests.stuck.spin", arguments={}, language="en", tries=2)
Job.objects.create(owner=owner, function="tests.stuck.hold_the_gil", arguments={}, language="en", tries=2)
"""


def test_a_stuck_worker_is_restarted_and_its_work_is_given_up(tmp_path, fill):
    fill(tmp_path, 3)
    assert caifen(tmp_path, "shell", "-c", STUCK_JOBS).returncode == 0
    with serving(tmp_path, CAIFEN_STUCK_SECONDS="3", PYTHONPATH=str(Path(MANAGE[1]).parent)) as site:
        until(lambda: site.query("SELECT state FROM jobs_job") == [("failed",)] * 2)
    assert "in spin" in site.output
    assert "in hold_the_gil" in site.output
