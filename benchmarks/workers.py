"""How fast the workers grade, and how long a teacher waits for them, on a site of its own on loopback.

python benchmarks/workers.py FOLDER
python benchmarks/workers.py FOLDER --postgres postgresql://postgres@127.0.0.1:5432/postgres --redis --workers 2

FOLDER holds paper.csv and answers.csv, with a row for each answer and the columns 学号, 题号 and 答案.
docs/deployment.md explains the figures.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connections
from exam_day_servers import HOST, free_port, fresh_database, redis_server, site_server

MAX_ANSWERS = 100_000


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", metavar="URL", help="a PostgreSQL server on which to make a throw-away database")
    parser.add_argument("--redis", action="store_true", help="start a redis-server and use it as the broker")
    parser.add_argument("--workers", type=int, default=1, choices=range(1, 17), metavar="N")
    parser.add_argument("--graded", type=int, default=2_000, help="answers to time the grading of")
    parser.add_argument("--imported", type=int, default=30_000, help="answers in the large import")
    options = parser.parse_args()
    if not all(1 <= count <= MAX_ANSWERS for count in (options.graded, options.imported)):
        parser.error(f"--graded and --imported must be from 1 to {MAX_ANSWERS}")
    return options


def main() -> None:
    options = read_options()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="workers-")))
        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "CAIFEN_URL", "CAIFEN_DEMO"):
            os.environ.pop(name, None)
        # One core for each worker, as in docker-compose.yml.
        os.environ.update(CAIFEN_DATA=str(folder), OMP_NUM_THREADS="1")
        os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.site"
        if options.postgres:
            os.environ["DATABASE_URL"] = stack.enter_context(fresh_database(options.postgres))
        if options.redis:
            os.environ["CELERY_BROKER_URL"] = f"redis://{HOST}:{stack.enter_context(redis_server(folder)).port}"
        django.setup()
        stack.callback(connections.close_all)
        call_command("migrate", verbosity=0)
        from workers_run import measure

        with site_server(free_port(), workers=options.workers, web_processes=1) as site:
            for name, value in measure(options, site, options.workers):
                print(f"{name:24} {value}", flush=True)


if __name__ == "__main__":
    main()
