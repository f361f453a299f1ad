"""The daily backup, in a process of its own so that it can give way to an exam."""

import hashlib
import shutil
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import click
import msgspec
from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.cli import postgres
from grading_site.cli.backup import dated_name, open_database, write_backup
from grading_site.cli.site import use_site
from grading_site.cli.supervisor import Child
from grading_site.jobs.backups import Record, changing_record, default_folder, read_record
from grading_site.settings.folders import secret_key

LOOK_SECONDS = 60
RETRY = timedelta(minutes=15)
DAYS_KEPT, MONTHS_KEPT = 7, 3
SPARE_BYTES = 500 * 2**20
# These change whenever the site runs or somebody signs in, which alone is no reason for another backup.
RESTLESS_TABLES = ("sqlite_", "django_session", "axes_", "jobs_", "repeats_")
RESTLESS_COLUMNS = ("last_login",)


class DailyBackup:
    """Starts that process when the day's backup is due, and stops it if an exam begins."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self.next_look = time.monotonic() + LOOK_SECONDS

    def attend(self) -> None:
        """Call this every few seconds."""
        # A full disk, on which not even the failure can be recorded, must not stop the site.
        with suppress(OSError):
            if child := self.child:
                if not child.running():
                    self.child = None
                    if child.process.returncode:
                        _record_failure(_("It stopped unexpectedly. The server's log has the details."))
                elif _exam_is_on():
                    self.child = None
                    child.kill()
            elif time.monotonic() >= self.next_look:
                self.next_look = time.monotonic() + LOOK_SECONDS
                if settings.DAILY_BACKUP and _is_due(read_record()) and _has_data() and not _exam_is_on():
                    self.child = Child("backup", __name__, [], background=True)


def _is_due(record: Record) -> bool:
    if record.failed_at:
        return abs(timezone.now() - record.failed_at) >= RETRY
    return not _done_today(record)


def _done_today(record: Record) -> bool:
    """By the calendar, so that a computer that is on for an hour a day, at any hour, gets one each day."""
    return record.checked_at is not None and timezone.localdate(record.checked_at) == timezone.localdate()


def _has_data() -> bool:
    from grading_site.accounts.models import Student
    from grading_site.exams.models import Question

    return Student.objects.exists() or Question.objects.exists()


def _exam_is_on() -> bool:
    """Or about to open. Homework holds no backup up, nor does a paper that was left or has stood open for hours."""
    from grading_site.attempts.models import Attempt
    from grading_site.exams.models import Exam

    now = timezone.now()
    writing = Attempt.objects.filter(
        submitted_at=None, seen_at__gt=now - timedelta(minutes=2), started_at__gt=now - timedelta(hours=6)
    ).filter(exam__homework=False)
    soon = now - timedelta(minutes=5), now + timedelta(minutes=15)
    opening = Exam.objects.filter(published=True, homework=False, deleted_at=None, opens_at__range=soon)
    return writing.exists() or opening.exists()


def back_up() -> None:
    """While the chosen folder fails, the day's backup goes to the data folder, and the failure stays on show."""
    record = read_record()
    if cause := _back_up_to(record.folder, record):
        if record.chosen_folder and (_done_today(record) or not _back_up_to(default_folder(), record)):
            cause += " " + _("Meanwhile, backups are kept in %(folder)s.") % {"folder": default_folder()}
        _record_failure(cause)


def _back_up_to(folder: Path, before: Record) -> str:
    """Unless the data is as it was. Older files go only once the new one has been read back.

    Returns the cause of a failure.
    """
    latest = before.latest
    try:
        if folder == default_folder():
            folder.mkdir(exist_ok=True)
        elif not folder.is_dir():
            return _("%(folder)s is missing. Is its disk plugged in?") % {"folder": folder}
        digest = _digest()
        if not digest or digest != before.digest or latest not in before.present(folder):
            _check_room(folder)
            # Recorded first, so that the file is known however this process ends.
            with changing_record() as record:
                record.made[latest := dated_name("daily")] = timezone.now()
            write_backup(folder / latest, check=True)
    except (click.ClickException, OSError, sqlite3.Error) as error:
        if latest != before.latest:
            with changing_record() as record:
                del record.made[latest]
        return str(error)
    with changing_record() as record:
        if record.folder == before.folder:
            record.latest, record.digest, record.checked_at = latest, digest, timezone.now()
            record.failed_at, record.failure = None, ""
            _prune(record, folder)
    return ""


def _record_failure(cause: str) -> None:
    click.echo(_("The daily backup failed: %(cause)s") % {"cause": cause}, err=True)
    with changing_record() as record:
        record.failed_at, record.failure = timezone.now(), cause


def _digest() -> str:
    """Empty on PostgreSQL, whose data is saved whether or not it has changed."""
    if connection.vendor != "sqlite":
        return ""
    digest = hashlib.sha256(secret_key().encode())
    with open_database(settings.DATABASES["default"]["NAME"]) as live:
        for (table,) in live.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name").fetchall():
            if not table.startswith(RESTLESS_TABLES):
                columns = [name for (name,) in live.execute("SELECT name FROM pragma_table_info(?)", [table])]
                listed = ", ".join(f'"{name}"' for name in columns if name not in RESTLESS_COLUMNS)
                for row in live.execute(f'SELECT {listed} FROM "{table}"'):
                    digest.update(msgspec.msgpack.encode([table, row]))
    return digest.hexdigest()


def _check_room(folder: Path) -> None:
    """The database is copied within the data folder, and then packed into `folder`, where it is at most as large."""
    if connection.vendor == "sqlite":
        size = sum(file.stat().st_size for file in settings.DATA.glob("caifen.sqlite3*"))
    else:
        size = postgres.database_bytes()
    copies = 2 if folder.stat().st_dev == settings.DATA.stat().st_dev else 1
    for place in (folder, settings.DATA):
        if shutil.disk_usage(place).free < (needed := copies * size + SPARE_BYTES):
            message = _("The disk of %(folder)s needs %(size)d MB free.")
            raise click.ClickException(message % {"folder": place, "size": needed // 2**20})


def _prune(record: Record, folder: Path) -> None:
    present = record.present(folder)
    kept = {record.latest, *_worth_keeping({name: record.made[name] for name in present})}
    for name in present:
        # On Windows, a file that another program has open cannot be deleted. It goes another day.
        if name not in kept:
            with suppress(OSError):
                (folder / name).unlink()
                del record.made[name]


def _worth_keeping(newest_first: Mapping[str, datetime]) -> list[str]:
    """Files are counted, not days, so that a holiday pushes nothing out."""
    first_of_month = {f"{timezone.localdate(made):%Y-%m}": name for name, made in newest_first.items()}
    return [*list(newest_first)[:DAYS_KEPT], *list(first_of_month.values())[:MONTHS_KEPT]]


if __name__ == "__main__":
    use_site()
    back_up()
