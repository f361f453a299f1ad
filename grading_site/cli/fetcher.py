"""Fetches the language resources beside a running site.

The work has a process of its own, since converting a model takes much memory and a download must stop when told to.
"""

import math
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import click
from django.db import DatabaseError, close_old_connections
from django.utils.translation import gettext as _

from grading_site.cli.resources import show_problem
from grading_site.cli.site import use_site
from grading_site.cli.supervisor import Child
from termsim_engine.lexicons.fetching import download_size, fetch, given_up
from termsim_engine.lexicons.problems import Cause
from termsim_engine.lexicons.resources import NAMES, Resources

FIRST_PAUSE, LONGEST_PAUSE = 30, 600
REPORT_SECONDS = 2
# Trying again would cost a whole download or conversion, and end the same way.
LASTING = (Cause.CHANGED, Cause.LIBRARY, Cause.CONVERSION)


class Fetcher:
    """Starts that process while something is missing, and afresh when the admin asks."""

    def __init__(self) -> None:
        from grading_site.jobs.models import Download

        self._child: Child | None = None
        self._asked_at = Download.current().asked_at
        self._ended, self._pause = -math.inf, FIRST_PAUSE / 2

    def attend(self) -> None:
        """Call this every few seconds."""
        from grading_site.jobs import downloads
        from grading_site.jobs.models import Download

        row = Download.current()
        asked, self._asked_at = row.asked_at != self._asked_at, row.asked_at
        if asked:
            self.stop()
            self._ended, self._pause = -math.inf, FIRST_PAUSE / 2
        if self._child and not self._child.running():
            downloads.record_end(row)
            self.stop()
            self._ended, self._pause = time.monotonic(), min(2 * self._pause, LONGEST_PAUSE)
        if self._child or time.monotonic() < self._ended + self._pause:
            return
        is_first = self._ended == -math.inf
        failed = {} if is_first else {each.name: each.cause for each in downloads.transfers_of(row) if each.cause}
        if names := _wanted(downloads.chosen_resources(row), failed, asked=asked):
            if is_first:
                click.echo(_("The language resources are being fetched in the background. See Status on the site."))
            self._child = Child("fetcher", __name__, names, background=True)

    def stop(self) -> None:
        if self._child and self._child.running():
            self._child.kill()
        self._child = None


def _wanted(resources: Resources, failed: Mapping[str, Cause], *, asked: bool) -> list[str]:
    fetchable = {"hownet": not resources.hownet_folder, "entailment": resources.download_entailment}
    names = [
        name
        for name in NAMES
        if fetchable.get(name, True) and failed.get(name) not in LASTING and not resources.has(name)
    ]
    # Many schools never reach HowNet's host, so it alone is no reason to go on trying.
    if names == ["hownet"] and not asked and ("hownet" in failed or given_up(resources, "hownet")):
        return []
    return names


def fetch_and_report(names: list[str]) -> None:
    from grading_site.jobs.downloads import Stage, Transfer, chosen_resources, record_transfers, transfers_of
    from grading_site.jobs.models import Download

    row = Download.current()
    resources, earlier = chosen_resources(row), {each.name: each for each in transfers_of(row)}
    transfers = {}
    for name in NAMES:
        transfer = replace(earlier.get(name) or Transfer(name=name), size=download_size(resources, name))
        stage = Stage.WAITING if name in names else Stage.DONE if resources.has(name) else Stage.IDLE
        transfers[name] = transfer if stage is Stage.IDLE and transfer.cause else transfer.at(stage)
    finished = threading.Event()

    def keep_reporting() -> None:
        """In a thread, so that a busy database never holds up the download, nor a silent host the page."""
        is_last = False
        while not is_last:
            is_last = finished.wait(REPORT_SECONDS)
            with suppress(DatabaseError):
                close_old_connections()
                record_transfers(row, list(transfers.values()))

    reporter = threading.Thread(target=keep_reporting, daemon=True)
    reporter.start()
    for name in names:
        transfer = transfers[name]
        transfer.stage = Stage.RUNNING
        if problem := fetch(resources, name, transfer.advance):
            transfer.stage, transfer.cause, transfer.reason = Stage.FAILED, problem.cause, problem.reason
            if name not in earlier or earlier[name].cause != problem.cause:
                show_problem(problem)
        else:
            transfer.stage = Stage.DONE
            click.echo(_("Fetched “%(name)s”.") % {"name": name})
    finished.set()
    reporter.join()


if __name__ == "__main__":
    use_site()
    fetch_and_report(sys.argv[1:])
