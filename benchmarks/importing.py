"""Time against rows for a file of responses, through the pages and the worker of a site of its own.

python benchmarks/importing.py 10000 30000 100000
python benchmarks/importing.py 20000 --kill-worker

Each student answers ten open questions, and one answer in five is marked. Meanwhile another connection writes a row
every 50 ms, as an autosave would, and records how long it waited. It exits with 1 if a count is wrong afterwards.
"""

import argparse
import os
import sys
import tempfile

import django
from django.core.management import call_command
from django.db import connections
from exam_day_servers import free_port, site_server


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=int, nargs="*", default=[10_000, 30_000, 100_000])
    parser.add_argument("--kill-worker", action="store_true", help="kill the worker when half is stored")
    parser.add_argument("--port", type=int, help="default: any free one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="importing-") as folder:
        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "CAIFEN_URL", "CAIFEN_DEMO"):
            os.environ.pop(name, None)
        os.environ.update(CAIFEN_DATA=folder, DJANGO_SETTINGS_MODULE="grading_site.settings.site")
        django.setup()
        call_command("migrate", verbosity=0)
        from importing_run import measure

        complete = True
        with site_server(options.port or free_port(), workers=1, web_processes=1):
            for rows in options.rows:
                figures = measure(rows, kill_worker=options.kill_worker)
                print("  ".join(f"{name}={value}" for name, value in figures.items()), flush=True)
                complete &= bool(figures["complete"])
        connections.close_all()
    return int(not complete)


if __name__ == "__main__":
    sys.exit(main())
