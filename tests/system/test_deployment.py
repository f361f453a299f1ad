"""docker-compose.yml's own commands and health checks, as plain processes against real PostgreSQL and Redis."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import requests
import yaml

from benchmarks.exam_day_servers import fresh_database, redis_server
from tests.serving import MANAGE, caifen, environment, free_port, until

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text("utf-8"))["services"]
PUBLIC_HOST = "exam.example.edu"
DOT_ENV = {"POSTGRES_PASSWORD": "for-this-test", "CAIFEN_URL": f"https://{PUBLIC_HOST}"}
STUDENTS = 30
HAND_IN = f"""
from tests.cast import hand_in, make_cast, make_exam
exam = make_exam(make_cast())
for number in range({STUDENTS}):
    hand_in(exam, str(number), f"根从土壤里吸水，还用{{number + 2}}条侧根固定植株。", "B" if number % 2 else "A")
"""
# As the fetcher runs it, without the minute that it waits.
WATCH = """
from grading_site.cli import daily_backup, prepare
daily_backup.LOOK_SECONDS = 0
prepare.prepare(["--watch"])
"""


def interpolate(value):
    """`${NAME:-default}` and `${NAME:?message}`, as Compose fills them in from `.env`."""
    return re.sub(r"\$\{(\w+):(?:-(.*?)|\?.*?)\}", lambda found: DOT_ENV.get(found[1], found[2]), str(value))


class Container:
    """One service, with a folder in place of its /tmp, and loopback addresses in place of the Compose network's."""

    def __init__(self, name, folder, addresses):
        folder.mkdir()
        self.service, self.folder = SERVICES[name], folder
        self.places = {"/tmp": str(folder), **addresses}
        given = self.service["environment"].items()
        variables = {name: DOT_ENV.get(name) if value is None else self.localize(value) for name, value in given}
        self.variables = {name: value for name, value in variables.items() if value is not None}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.options = {"env": environment(folder.parent / "data", PATH=path, **self.variables), "cwd": folder}

    def localize(self, text):
        return re.sub("|".join(map(re.escape, self.places)), lambda found: self.places[found[0]], interpolate(text))

    def __enter__(self):
        command = shlex.split(self.localize(self.service["command"]))
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def healthy(self):
        check = self.localize(self.service["healthcheck"]["test"])
        return subprocess.run(check, shell=True, capture_output=True, **self.options).returncode == 0

    def wait_until_healthy(self):
        until(lambda: self.process.poll() is not None or self.healthy())
        assert self.process.poll() is None, self.log


@pytest.fixture
def addresses(tmp_path):
    if "CAIFEN_TEST_POSTGRES" not in os.environ:
        pytest.skip("needs a server's URL in CAIFEN_TEST_POSTGRES")
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on the PATH")
    with fresh_database(os.environ["CAIFEN_TEST_POSTGRES"]) as database, redis_server(tmp_path) as redis:
        yield {
            "postgresql://caifen@postgres/caifen": database,
            "redis://redis": f"redis://127.0.0.1:{redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(free_port()),
        }


def test_the_compose_services_start_become_healthy_grade_an_exam_and_back_it_up(addresses, resources, tmp_path):
    with Container("prepare", tmp_path / "prepare", addresses) as prepare:
        assert prepare.process.wait(300) == 0, prepare.log
    assert f"https://{PUBLIC_HOST}/setup/" in prepare.log

    names = ["web", "beat", *["worker"] * int(interpolate(SERVICES["worker"]["deploy"]["replicas"]))]
    containers = [Container(name, tmp_path / f"{name}-{index}", addresses) for index, name in enumerate(names)]
    assert not any(container.healthy() for container in containers)
    with ExitStack() as stack:
        fetcher = stack.enter_context(Container("fetcher", tmp_path / "fetcher", addresses))
        for container in containers:
            stack.enter_context(container)
        for container in containers:
            container.wait_until_healthy()

        # Nothing tells the workers of these answers but the sweep that beat sends.
        done = caifen(tmp_path / "data", "shell", "-c", HAND_IN, **prepare.variables)
        assert done.returncode == 0, done.stderr
        database = stack.enter_context(psycopg.connect(prepare.variables["DATABASE_URL"], autocommit=True))
        ungraded = "SELECT 1 FROM attempts_answer WHERE id NOT IN (SELECT answer_id FROM grading_grade)"
        until(lambda: not database.execute(ungraded).fetchone())
        earning = "SELECT count(*) FROM grading_grade WHERE points > 0"
        assert database.execute(earning).fetchone() == (STUDENTS + STUDENTS // 2,)
        assert database.execute("SELECT count(*) FROM jobs_worker").fetchone() == (2,)
        until(lambda: database.execute("SELECT 1 FROM jobs_download").fetchone())
        containers.append(fetcher)
        assert [container.log for container in containers if "Traceback" in container.log] == []
        assert_served_only_over_https(f"http://127.0.0.1:{addresses['8000']}", "/sign-in/")
    assert {container.process.returncode for container in containers} == {0}
    assert_backed_up_daily(tmp_path / "data", prepare.variables)


def assert_backed_up_daily(data, variables):
    watching = environment(data, **variables, CAIFEN_DAILY_BACKUP="1", CAIFEN_CAREFUL="0")
    with subprocess.Popen([*MANAGE, "shell", "-c", WATCH], env=watching) as fetcher:
        try:
            (backup,) = until(lambda: list(data.glob("backups/*-daily.zip")))
        finally:
            fetcher.terminate()
    with zipfile.ZipFile(backup) as archive, fresh_database(os.environ["CAIFEN_TEST_POSTGRES"]) as new:
        assert archive.read("secret-key") == (data / "secret-key").read_bytes()
        subprocess.run(["pg_restore", "--single-transaction", "-d", new], input=archive.read("caifen.dump"), check=True)
        with psycopg.connect(new) as restored:
            assert restored.execute("SELECT count(*) FROM attempts_attempt").fetchone() == (STUDENTS,)


def assert_served_only_over_https(site, path):
    plain = {"Host": PUBLIC_HOST}
    proxied = {**plain, "X-Forwarded-Proto": "https"}
    redirect = requests.get(site + path, headers=plain, allow_redirects=False)
    assert redirect.headers["Location"] == f"https://{PUBLIC_HOST}{path}"
    page = requests.get(site + path, headers=proxied, allow_redirects=False)
    assert page.status_code == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert requests.get(site + path, headers={**proxied, "Host": "other.example.edu"}).status_code == 400


def test_djangos_deployment_check_is_clean_behind_an_https_proxy_and_only_there(tmp_path):
    check = ("check", "--deploy", "--fail-level=WARNING")
    clean = caifen(tmp_path, *check, CAIFEN_URL=DOT_ENV["CAIFEN_URL"])
    assert clean.returncode == 0, clean.stderr
    assert "no issues (0 silenced)" in clean.stdout
    assert "SECURE_SSL_REDIRECT" in caifen(tmp_path, *check).stderr


def test_a_public_address_may_lack_its_scheme_and_one_that_cannot_work_is_refused(tmp_path):
    visit = "from django.test import Client; print(Client().get('/', headers={'host': 'exam.lan:81'}).status_code)"
    assert caifen(tmp_path, "shell", "-v0", "-c", visit, CAIFEN_URL="Exam.lan:81/").stdout == "302\n"
    refused = caifen(tmp_path, "serve", CAIFEN_URL="https://example.edu/exams")
    assert refused.returncode == 1
    assert refused.stderr.startswith("Error: CAIFEN_URL must be")
