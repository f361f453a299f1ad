"""What a release stored opens whole. record.py made the data, with the release's own code."""

import gzip
import json
import os
import shutil
import zipfile
from pathlib import Path

import psycopg
import pytest

from benchmarks.exam_day_servers import fresh_database
from tests.serving import caifen

RELEASE = Path(__file__).parent / "release-1"
VARIABLES = {"CAIFEN_SECRET_KEY": "for-the-upgrade-test", "CAIFEN_TIME_ZONE": "UTC"}
# The changelog says how.
CHANGED_ON_PURPOSE = {"bands"}
ASK_AGAIN = """
import gzip, json
from django.test import Client
from tests.workers import work

def ask(call):
    headers = {{"Authorization": "Bearer " + call["token"], "Accept-Language": "en"}}
    response = Client().get("/api/" + call["path"], headers=headers)
    return response.json() if response["Content-Type"] == "application/json" else response.getvalue().hex()

calls = json.load(gzip.open({replies!r}))
opened = [ask(call) for call in calls]
work()
print(json.dumps([opened, [ask(call) for call in calls]]))
"""


def differences(old, new, place):
    """A reply may gain fields, but keeps every one that it had."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old.keys() - CHANGED_ON_PURPOSE:
            yield from differences(old[name], new.get(name, "(missing)"), f"{place} {name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place} {index}")
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{place}: {old!r} became {new!r}"


def scores(calls, replies):
    sheets = [reply for call, reply in zip(calls, replies, strict=True) if call["path"].endswith("/grades/")]
    return [[entry and entry["score"] for entry in row["entries"]] for sheet in sheets for row in sheet["results"]]


def assert_opens_whole(data, replies, **variables):
    asked = caifen(data, "shell", "-v0", "-c", ASK_AGAIN.format(replies=str(replies)), **variables)
    assert asked.returncode == 0, asked.stderr
    opened, regraded = json.loads(asked.stdout)
    calls = json.loads(gzip.decompress(replies.read_bytes()))
    changed = [
        difference
        for call, reply in zip(calls, opened, strict=True)
        for difference in differences(call["reply"], reply, call["path"])
    ]
    assert changed == []
    assert scores(calls, regraded) == scores(calls, [call["reply"] for call in calls])


def test_a_data_folder_is_backed_up_and_upgraded_in_place(tmp_path, resources):
    with zipfile.ZipFile(RELEASE / "backup.zip") as backup:
        backup.extract("caifen.sqlite3", tmp_path)
    assert caifen(tmp_path, "prepare", **VARIABLES).returncode == 0
    assert len(list(tmp_path.glob("backups/*-before-upgrade.zip"))) == 1
    assert_opens_whole(tmp_path, RELEASE / "sqlite.json.gz", **VARIABLES)


def test_a_backup_is_restored_with_its_secret(tmp_path, resources):
    backup = shutil.copy(RELEASE / "backup.zip", tmp_path)
    assert caifen(tmp_path / "data", "restore", backup).returncode == 0
    assert_opens_whole(tmp_path / "data", RELEASE / "sqlite.json.gz", CAIFEN_TIME_ZONE="UTC")


@pytest.mark.skipif("CAIFEN_TEST_POSTGRES" not in os.environ, reason="needs CAIFEN_TEST_POSTGRES")
def test_a_postgresql_database_is_upgraded(tmp_path, resources):
    with fresh_database(os.environ["CAIFEN_TEST_POSTGRES"]) as url:
        with psycopg.connect(url) as database:
            database.execute(gzip.decompress((RELEASE / "postgres.sql.gz").read_bytes()))
        assert caifen(tmp_path, "prepare", DATABASE_URL=url, **VARIABLES).returncode == 0
        assert_opens_whole(tmp_path, RELEASE / "postgres.json.gz", DATABASE_URL=url, **VARIABLES)
