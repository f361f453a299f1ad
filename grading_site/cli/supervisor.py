"""Keeps the web server and the workers running."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import click
import psutil
from django.utils.translation import gettext as _

START_SECONDS = 300
STOP_SECONDS = 5
# With the spare files, this is under macOS's ceiling of 10,240.
MAX_CONNECTIONS = 10_000
FEW_CONNECTIONS = 2_000
SPARE_FILES = 100
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)


class Child:
    """One supervised process. Its descendants are remembered, since an orphan would keep holding the port."""

    def __init__(self, name: str, module: str, arguments: Sequence[str], *, background: bool = False) -> None:
        self.name, self.background = name, background
        self.command = [sys.executable, "-P", "-m", "grading_site.cli.child", module, *arguments]
        self.start()

    def start(self) -> None:
        # A child writes to the same terminal or log, so it needs the same encoding.
        encoding = f"{sys.stdout.encoding}:backslashreplace"
        environment = {**os.environ, "CAIFEN_SUPERVISOR": str(os.getpid()), "PYTHONIOENCODING": encoding}
        self.process = psutil.Popen(self.command, stdin=subprocess.DEVNULL, env=environment)
        if self.background:
            # Grading can wait a moment for a core; a student's save cannot.
            with suppress(psutil.Error):
                self.process.nice(LOW_PRIORITY)
        self.family: set[psutil.Process] = {self.process}
        self.started = time.monotonic()
        self.seconds_to_report = START_SECONDS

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
        self.kill()

    def kill(self) -> None:
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def worker_names(self) -> list[str]:
        """What this child may be called in the table of workers. On Windows, a launcher starts the real process."""
        return [f"{socket.gethostname()}:{process.pid}" for process in self.family]


def raise_open_file_limit() -> int:
    """Raise this process's limit, which its children inherit, and return how many connections it leaves room for."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + SPARE_FILES
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return MAX_CONNECTIONS
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        soft = allowed
    return max(soft - SPARE_FILES, soft // 4)


def web_server(host: str, port: int, processes: int) -> Child:
    if sys.platform == "win32" and processes > 1:
        # granian would say so only in a warning, which its log level hides.
        click.echo(_("Windows allows only one web process, so --web-processes has no effect."), err=True)
    connections = raise_open_file_limit()
    options = {
        "interface": "asginl",
        "host": host,
        "port": port,
        "workers": processes,
        "backpressure": connections,
        "workers-kill-timeout": 3,
        "log-level": "error",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    if connections < FEW_CONNECTIONS:
        # Connections past the limit wait for a place, so nobody may keep one between requests.
        arguments.append("--no-http1-keep-alive")
    return Child("web server", "granian", [*arguments, "--no-ws", "grading_site.asgi:application"])


def worker() -> Child:
    arguments = ["--quiet", "--app=grading_site.jobs.celery", "worker", "--queues=waiting,bulk"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Child("worker", "celery", [*arguments, *quiet], background=True)
