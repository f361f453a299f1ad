"""A whole exam against a site of its own on loopback, with every acknowledged save checked in the database.

python benchmarks/exam_day.py --students 300 --json
python benchmarks/exam_day.py --students 1000 --postgres postgresql://postgres@127.0.0.1:5432/postgres --redis --json

It exits with 1 if anything was lost, failed, left ungraded or graded twice. docs/exam-day.md explains the figures.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connections
from exam_day_servers import HOST, free_port, fresh_database, redis_server, site_server

FAULTS = ["kill-web", "kill-worker", "kill-redis", "freeze-redis"]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--postgres", metavar="URL", help="a PostgreSQL server on which to make a throw-away database")
    parser.add_argument("--redis", action="store_true", help="start a redis-server and use it as the broker")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--web-processes", type=int, help="default: 1 on SQLite, 2 on PostgreSQL")
    parser.add_argument("--sign-in-seconds", type=float, default=60)
    parser.add_argument("--write-seconds", type=float, default=60, help="from the last sign-in to the first submit")
    parser.add_argument("--autosave-seconds", type=float, help="default: as the page does for a class of this size")
    parser.add_argument("--backlog", type=int, default=2000, help="open answers for the workers to grade meanwhile")
    parser.add_argument("--deadline", action="store_true", help="nobody submits: one deadline ends everyone's exam")
    parser.add_argument("--shuffle", action="store_true", help="shuffle the questions and options")
    parser.add_argument("--fault", choices=FAULTS, action="append", default=[], help="may be given several times")
    parser.add_argument("--port", type=int, help="default: any free one")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not 1 <= options.students <= 5000:
        parser.error("--students must be from 1 to 5000")
    if not options.redis and any("redis" in fault for fault in options.fault):
        parser.error("a fault in Redis needs --redis")
    return options


def main() -> int:
    options = read_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="exam-day-")))
        # Whatever site this shell is set up for is none of the benchmark's business.
        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "CAIFEN_URL", "CAIFEN_DEMO"):
            os.environ.pop(name, None)
        os.environ.update(CAIFEN_DATA=str(folder), DJANGO_SETTINGS_MODULE="grading_site.settings.site")
        if options.postgres:
            os.environ["DATABASE_URL"] = stack.enter_context(fresh_database(options.postgres))
        redis = stack.enter_context(redis_server(folder)) if options.redis else None
        if redis:
            os.environ["CELERY_BROKER_URL"] = f"redis://{HOST}:{redis.port}/0"
        django.setup()
        stack.callback(connections.close_all)
        call_command("migrate", verbosity=0)
        from exam_day_run import run_exam

        web_processes = options.web_processes or (2 if options.postgres else 1)
        site = site_server(options.port or free_port(), workers=options.workers, web_processes=web_processes)
        figures = run_exam(options, stack.enter_context(site), redis)
    print(json.dumps(figures) if options.json else "\n".join(f"{name:24} {value}" for name, value in figures.items()))
    return int(any(figures[name] for name in ("lost", "errors", "ungraded", "graded_twice")))


if __name__ == "__main__":
    sys.exit(main())
