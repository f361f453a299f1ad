"""The real `caifen` command, in processes of its own."""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def environment(data, **more):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
    # Or one would begin a minute into any slow test.
    inherited["CAIFEN_DAILY_BACKUP"] = "0"
    return {**inherited, "CAIFEN_DATA": str(data), "LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1", **more}


def caifen(data, *arguments, **more):
    command = [*MANAGE, *map(str, arguments)]
    return subprocess.run(command, env=environment(data, **more), capture_output=True, encoding="utf-8", timeout=300)


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Site:
    def __init__(self, process, port, log, data):
        self.process, self.port, self.log, self.data = process, port, log, data
        self.url = f"http://127.0.0.1:{port}"

    @property
    def output(self):
        return self.log.read_text("utf-8")

    def workers(self):
        return [child for child in self.process.children(recursive=True) if "worker" in child.cmdline()]

    def query(self, sql):
        with closing(sqlite3.connect(self.data / "caifen.sqlite3", timeout=30)) as database:
            return database.execute(sql).fetchall()


@contextmanager
def serving(data, *arguments, open_files=None, **more):
    port = free_port()
    data.mkdir(exist_ok=True)
    log = data / f"serve-{port}.log"
    with log.open("wb") as output:
        command = [*MANAGE, "serve", "--port", str(port), *arguments]
        if open_files:
            command = ["sh", "-c", f'ulimit -n {open_files} && exec "$@"', "sh", *command]
        process = psutil.Popen(command, env=environment(data, **more), stdout=output, stderr=output)
    site = Site(process, port, log, data / "demo" if "--demo" in arguments else data)
    try:
        until(lambda: "Its data is in" in site.output or process.poll() is not None)
        assert process.poll() is None, site.output
        yield site
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait(30)
