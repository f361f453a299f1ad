"""`caifen serve`: the whole site from one command."""

import http.client
import os
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

import click
import segno
from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.urls import reverse
from django.utils.translation import gettext as _
from filelock import AcquireReturnProxy, FileLock, Timeout

from grading_site.addresses import EVERYWHERE, network_addresses
from grading_site.cli import supervisor
from grading_site.cli.backup import clear_scratch
from grading_site.cli.daily_backup import DailyBackup
from grading_site.cli.fetcher import Fetcher
from grading_site.cli.prepare import make_ready, show_setup_link
from grading_site.cli.site import use_site
from grading_site.settings.folders import data_folder, secret_key

RESTART_SECONDS = 3


class AlreadyRunning(click.ClickException):
    pass


@click.command()
@click.option("--demo", is_flag=True, help="Open a sample class, kept apart from your own data.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets the classroom in.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 64), help="Grading processes.")
@click.option("--web-processes", default=1, show_default=True, type=click.IntRange(1, 64))
def serve(demo: bool, host: str, port: int, workers: int, web_processes: int) -> None:
    """Run the site: the web server and a grading worker."""
    host = "127.0.0.1" if host == "localhost" else host
    with lock_site(host, demo=demo):
        check_free(host, port)
        if sys.platform != "win32" and os.geteuid() == 0:
            click.echo(_("Caifen is running as root, which it does not need. An ordinary account is safer."), err=True)
        run_site(host, port, _announce, workers=workers, web_processes=web_processes)


def lock_site(host: str, *, demo: bool) -> AcquireReturnProxy:
    """Set Django up on the data folder, which only one process may serve."""
    os.environ["CAIFEN_SERVED_ON"] = host
    if demo:
        _switch_to_demo_data()
    use_site()
    try:
        return FileLock(settings.DATA / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise AlreadyRunning(_("Caifen is already running on %(folder)s.") % {"folder": settings.DATA}) from None


def run_site(
    host: str, port: int, announce: Callable[[str, int], None], *, workers: int = 1, web_processes: int = 1
) -> None:
    make_ready()
    # Old messages say nothing that the database does not.
    shutil.rmtree(settings.DATA / "broker", ignore_errors=True)
    if settings.DEMO:
        from grading_site.cli.demo import create_demo

        create_demo()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    children = [supervisor.web_server(host, port, web_processes), *(supervisor.worker() for _n in range(workers))]
    fetcher = Fetcher()
    try:
        _wait_until_ready(children[0], host, port)
        announce(host, port)
        _supervise(children, fetcher)
    except KeyboardInterrupt:
        pass
    finally:
        fetcher.stop()
        for child in children:
            child.ask_to_stop()
        for child in children:
            _bury(child)


def _switch_to_demo_data() -> None:
    """Anyone can sign in to the demo, so it shares no database, broker or secret with the real site."""
    for name in ("DATABASE_URL", "CELERY_BROKER_URL", "CAIFEN_SECRET_KEY"):
        os.environ.pop(name, None)
    os.environ.update(CAIFEN_DATA=str(data_folder() / "demo"), CAIFEN_DEMO="1")


def check_free(host: str, port: int) -> None:
    family, everywhere = (socket.AF_INET6, "::") if ":" in host else (socket.AF_INET, "0.0.0.0")
    try:
        socket.create_server((host, port), family=family).close()
        if sys.platform == "win32":
            # Windows lets one program listen everywhere while another takes its visitors at a single address.
            for address in (everywhere, _local(host)):
                with socket.socket(family) as probe:
                    # Listening too would make the firewall ask.
                    probe.bind((address, port))
    except OSError as error:
        message = _("Cannot listen on %(host)s, port %(port)d (%(cause)s). Choose another with --host or --port.")
        cause = str(error.strerror).partition(" (while")[0]
        raise click.ClickException(message % {"host": host, "port": port, "cause": cause}) from error


def _local(host: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def responds(host: str, port: int) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(_local(host), port, timeout=5)) as probe:
        probe.request("GET", reverse("health"), headers={"Host": "localhost"})
        probe.getresponse()
        return True
    return False


def _wait_until_ready(web: supervisor.Child, host: str, port: int) -> None:
    while web.running():
        if responds(host, port):
            return
        time.sleep(0.1)
    raise click.ClickException(_("The web server did not start."))


def _announce(host: str, port: int) -> None:
    local = _local(host)
    url = settings.PUBLIC_URL or f"http://{f'[{local}]' if ':' in local else local}:{port}"
    click.echo(_("Caifen is running at %(url)s/ (press Ctrl+C to stop).") % {"url": url})
    click.echo(_("Its data is in %(folder)s") % {"folder": settings.DATA})
    if host in EVERYWHERE and not settings.PUBLIC_URL:
        addresses = [f"http://{address}:{port}/" for address in network_addresses()]
        for address in addresses:
            click.echo(_("Address for the class: %(url)s") % {"url": address})
        if addresses:
            segno.make_qr(addresses[0]).terminal(compact=True)
    if settings.DEMO:
        click.echo(_("This is the demo. Its sign-in page has a button for the teacher, a student and the admin."))
    show_setup_link(url)


def _supervise(children: list[supervisor.Child], fetcher: Fetcher) -> None:
    """Restart whatever dies, and stand in for Celery beat, which cannot share a worker's process on Windows."""
    from grading_site.grading.tasks import request_grading

    key, next_sweep, daily_backup = secret_key(), 0.0, DailyBackup()
    while True:
        if time.monotonic() >= next_sweep:
            next_sweep = time.monotonic() + settings.SWEEP_SECONDS
            # A file that cannot be read for a moment, as while an antivirus holds it, must not stop the site.
            with suppress(DatabaseError, OSError):
                close_old_connections()
                request_grading()
                _kill_silent_workers(children)
                daily_backup.attend()
                fetcher.attend()
            with suppress(OSError):
                clear_scratch()
                # Restoring another site's backup brings its key, which the children read only as they start.
                if key != (key := secret_key()):
                    for child in children:
                        child.ask_to_stop()
        for child in children:
            if not child.running() and time.monotonic() - child.started > RESTART_SECONDS:
                click.echo(_("A process stopped (%(name)s). Starting it again.") % {"name": child.name}, err=True)
                _bury(child)
                child.start()
        time.sleep(1)


def _kill_silent_workers(children: list[supervisor.Child]) -> None:
    """A worker stops itself when a task is stuck. This is for one that is frozen whole, or stuck as it starts."""
    from grading_site.jobs.models import Worker

    alive = set(Worker.alive().values_list("name", flat=True))
    for child in children:
        if child.background and child.running():
            # Counted down by sweeps, so that time for which the computer slept does not count.
            child.seconds_to_report -= settings.SWEEP_SECONDS
            if alive.intersection(child.worker_names()):
                child.seconds_to_report = max(settings.STUCK_SECONDS, Worker.SILENCE.seconds)
            elif child.seconds_to_report < 0:
                child.kill()


def _bury(child: supervisor.Child) -> None:
    """A dead worker's claims are freed now, rather than when its silence is noticed."""
    from grading_site.jobs.models import Worker

    child.finish()
    with suppress(DatabaseError):
        Worker.objects.filter(name__in=child.worker_names()).delete()
