"""The servers that the exam-day benchmark starts for itself on loopback, and the faults it causes in them."""

import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import psutil
import psycopg

HOST = "127.0.0.1"
START_SECONDS = 300


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, command: list[str], port: int) -> None:
        self.command, self.port = command, port

    def start(self) -> None:
        self.process = psutil.Popen(self.command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        give_up = time.monotonic() + START_SECONDS
        while not self.ready():
            if self.process.poll() is not None or time.monotonic() > give_up:
                self.process.kill()
                raise SystemExit(f"Could not start: {' '.join(self.command)}")
            time.sleep(0.1)

    def ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.resume()
            self.process.terminate()
        self.process.wait()


class Site(Server):
    def ready(self) -> bool:
        with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, self.port, timeout=5)) as probe:
            probe.request("GET", "/healthz")
            return probe.getresponse().status == 200
        return False

    def children(self, module: str) -> list[psutil.Process]:
        """The processes that `caifen serve` runs that module in."""
        alive = [child for child in self.process.children() if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in alive if module in child.cmdline()]

    def cpu_seconds(self, module: str) -> float:
        family = [each for child in self.children(module) for each in [child, *child.children(recursive=True)]]
        return sum(times.user + times.system for times in map(psutil.Process.cpu_times, family))


def site_server(port: int, *, workers: int, web_processes: int) -> Site:
    caifen = [sys.executable, "-c", "from grading_site.cli import main; main()"]
    options = [f"--host={HOST}", f"--port={port}", f"--workers={workers}", f"--web-processes={web_processes}"]
    return Site([*caifen, "serve", *options], port)


def redis_server(folder: Path) -> Server:
    """It stores nothing, so a restart loses every queued message."""
    port = free_port()
    return Server(["redis-server", "--bind", HOST, "--port", str(port), "--save", "", "--dir", str(folder)], port)


def kill_with_descendants(process: psutil.Process) -> None:
    for member in [process, *process.children(recursive=True)]:
        member.kill()


@contextmanager
def fresh_database(server_url: str) -> Iterator[str]:
    """The URL of a new database on that PostgreSQL server. It is dropped afterwards."""
    name = f"exam_day_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
