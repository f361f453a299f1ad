"""Keeps the web server and the workers running."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

STOP_SECONDS = 5
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)


class Child:
    """One supervised process. Its descendants are remembered, since an orphan would keep holding the port."""

    def __init__(self, name: str, module: str, arguments: Sequence[str], *, background: bool = False) -> None:
        self.name, self.background = name, background
        self.command = [sys.executable, "-P", "-m", "grading_site.cli.child", module, *arguments]
        self.start()

    def start(self) -> None:
        environment = {**os.environ, "CAIFEN_SUPERVISOR": str(os.getpid())}
        self.process = psutil.Popen(self.command, stdin=subprocess.DEVNULL, env=environment)
        if self.background:
            # Grading can wait a moment for a core; a student's save cannot.
            with suppress(psutil.Error):
                self.process.nice(LOW_PRIORITY)
        self.family: set[psutil.Process] = {self.process}
        self.started = time.monotonic()

    def running(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            self.family.update(self.process.children(recursive=True))
        return self.process.poll() is None

    def ask_to_stop(self) -> None:
        if self.running():
            self.process.terminate()

    def finish(self) -> None:
        with suppress(psutil.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def worker_names(self) -> list[str]:
        """What this child may be called in the table of workers. On Windows, a launcher starts the real process."""
        return [f"{socket.gethostname()}:{process.pid}" for process in self.family]


def web_server(host: str, port: int, processes: int) -> Child:
    options = {
        "interface": "wsgi",
        "host": host,
        "port": port,
        "workers": processes,
        "blocking-threads": 8,
        "backpressure": 2048,
        "workers-kill-timeout": 3,
        "log-level": "error",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    return Child("web server", "granian", [*arguments, "--no-ws", "grading_site.wsgi:application"])


def worker() -> Child:
    arguments = ["--quiet", "--app=grading_site.jobs.celery", "worker", "--queues=waiting,bulk"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Child("worker", "celery", [*arguments, *quiet], background=True)
