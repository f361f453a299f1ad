"""Runs a module as a child of `serve`, and ends with `serve` however that ends: `python -m ...child MODULE ARGS`."""

import os
import runpy
import sys
import threading
import warnings
from contextlib import suppress

import psutil


def wait_for_end(supervisor: psutil.Process) -> None:
    while supervisor.is_running() and supervisor.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.TimeoutExpired):
            supervisor.wait(1)


def watch() -> None:
    with suppress(psutil.NoSuchProcess):
        wait_for_end(psutil.Process(int(os.environ["CAIFEN_SUPERVISOR"])))
    for descendant in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            descendant.kill()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=watch, daemon=True).start()
    # Celery's advice is an option that `serve` lacks. `serve` gives the warning itself.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # Celery writes "Warm shutdown" and its advice on Ctrl+C to this stream alone, even with --quiet.
    sys.__stdout__ = None  # type: ignore[misc]
    sys.argv.pop(0)
    with suppress(KeyboardInterrupt):
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
