"""`caifen serve`, `backup` and `restore` as a person runs them."""

import re
import socket
import sqlite3
import zipfile
from contextlib import closing

import psutil
import pytest
import requests

from tests.serving import caifen, serving, until

pytestmark = pytest.mark.usefixtures("resources")

MANY_ANSWERS = """
from tests.cast import hand_in, make_cast, make_exam
from grading_site.exams.models import Picture
from django.db import transaction
with transaction.atomic():
    exam = make_exam(make_cast())
    Picture.objects.create(question=exam.paper()[0], content_type="image/png", data=bytes(range(256)))
    for number in range({students}):
        hand_in(exam, f"s{{number}}", f"根能吸收水分，第{{number}}条侧根固定植株，还可以储存{{number}}克养料。" * 3)
"""
UNGRADED = "SELECT count(*) FROM attempts_answer WHERE id NOT IN (SELECT answer_id FROM grading_grade)"


def fill(data, students):
    for command in (["migrate"], ["shell", "-c", MANY_ANSWERS.format(students=students)]):
        done = caifen(data, *command)
        assert done.returncode == 0, done.stderr


def test_the_first_run_prints_a_link_that_creates_the_admin_and_no_process_outlives_serve(tmp_path):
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
        site.process.kill()
        until(lambda: not any(map(is_alive, family)))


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


def test_a_worker_killed_mid_run_leaves_every_answer_graded_exactly_once(tmp_path):
    fill(tmp_path, 250)
    with closing(sqlite3.connect(tmp_path / "caifen.sqlite3")) as database:
        database.executescript(
            "CREATE TABLE written (answer_id); CREATE TRIGGER tally AFTER INSERT ON grading_assessment "
            "BEGIN INSERT INTO written VALUES (new.answer_id); END"
        )
    with serving(tmp_path) as site:
        midway = "SELECT 1 FROM attempts_answer WHERE claimed_by_id NOT NULL AND (SELECT count(*) FROM written) > 0"
        until(lambda: site.query(midway))
        for worker in site.workers():
            worker.kill()
        assert site.query(UNGRADED) != [(0,)]
        until(lambda: site.query(UNGRADED) == [(0,)])
        assert site.query("SELECT count(*), count(DISTINCT answer_id) FROM written") == [(1250, 1250)]
        assert site.query("SELECT count(*) FROM grading_grade WHERE points IS NULL OR group_id IS NULL") == [(0,)]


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


def test_a_backup_of_a_running_site_restores_into_another_running_site(tmp_path):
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


def test_serve_backs_up_before_it_migrates(tmp_path):
    assert caifen(tmp_path, "migrate", "exams").returncode == 0
    with serving(tmp_path) as site:
        assert site.query("SELECT count(*) FROM grading_mark") == [(0,)]
    (saved,) = tmp_path.glob("backups/*-before-upgrade.zip")
    copy = zipfile.ZipFile(saved).extract("caifen.sqlite3", tmp_path / "unpacked")
    with closing(sqlite3.connect(copy)) as database:
        apps = {app for (app,) in database.execute("SELECT app FROM django_migrations")}
    assert "exams" in apps
    assert "grading" not in apps
