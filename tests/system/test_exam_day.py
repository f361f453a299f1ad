"""A short exam on real servers, some of which are killed or frozen part-way."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).resolve().parents[2] / "benchmarks" / "exam_day.py"
STUDENTS = 20
SHORT = ["--sign-in-seconds=4", "--write-seconds=10", "--autosave-seconds=1", "--backlog=200"]


def assert_survives(faults, *options):
    command = [sys.executable, BENCHMARK, f"--students={STUDENTS}", *SHORT, *options, "--json"]
    run = subprocess.run([*command, *(f"--fault={fault}" for fault in faults)], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
    figures = json.loads(run.stdout)
    assert figures["faults"] == faults
    assert figures["submitted"] == STUDENTS < figures["acknowledged"]
    assert figures["retries"] > 0, "the students never noticed that the web server was gone"
    assert figures["dead_connections"] > 0
    assert [figures[name] for name in ("lost", "errors", "ungraded", "graded_twice")] == [0, 0, 0, 0]
    return figures


def test_the_embedded_site_loses_nothing_when_its_processes_are_killed(resources):
    assert assert_survives(["kill-web", "kill-worker"], "--shuffle")["database"] == "sqlite"


@pytest.mark.skipif("CAIFEN_TEST_POSTGRES" not in os.environ, reason="needs a server's URL in CAIFEN_TEST_POSTGRES")
@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server on the PATH")
def test_postgresql_and_redis_with_two_workers_lose_nothing_when_the_broker_fails_too(resources):
    faults = ["kill-web", "kill-worker", "kill-redis", "freeze-redis"]
    figures = assert_survives(faults, f"--postgres={os.environ['CAIFEN_TEST_POSTGRES']}", "--redis", "--workers=2")
    assert (figures["database"], figures["broker"]) == ("postgresql", "redis")
