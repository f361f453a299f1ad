"""The record of daily backups, which the admin's page shares with the process that makes them.

It is a file beside the database, so that restoring an old backup does not bring an old record back.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock

from grading_site.refusals import Refusal
from termsim_engine.renaming import rename_when_free

OVERDUE = timedelta(days=2)
OWN_FOLDER = "caifen-backups"


@dataclass
class Record:
    """`made` has the names of the files that were written, and only those are ever deleted.

    `checked_at` is when the data was last saved, or found to be as it is in the `latest` file, whose `digest` this is.
    """

    chosen_folder: str = ""
    made: dict[str, datetime] = field(default_factory=dict)
    latest: str = ""
    digest: str = ""
    checked_at: datetime | None = None
    failed_at: datetime | None = None
    failure: str = ""

    @property
    def folder(self) -> Path:
        return Path(self.chosen_folder) if self.chosen_folder else default_folder()

    def present(self, *folders: Path) -> list[str]:
        """The names of the files that are there, newest first. `Path.is_file` would raise for a failing disk."""
        return [name for name in reversed(self.made) if any(os.path.isfile(each / name) for each in folders)]  # noqa: PTH113


@dataclass(frozen=True, kw_only=True)
class BackupStatus:
    """`newest` is when the newest file in `folder` or the data folder was made. At `checked_at` it held all data."""

    enabled: bool
    folder: str
    kept: int
    newest: datetime | None
    checked_at: datetime | None
    overdue: bool
    failure: str


def default_folder() -> Path:
    return settings.DATA / "backups"


def backup_status() -> BackupStatus:
    record = read_record()
    present, enabled = record.present(record.folder, default_folder()), settings.DAILY_BACKUP
    return BackupStatus(
        enabled=enabled,
        folder=str(record.folder),
        kept=len(record.present(record.folder)),
        newest=record.made[present[0]] if present else None,
        checked_at=record.checked_at if record.latest in present else None,
        overdue=enabled and record.checked_at is not None and timezone.now() - record.checked_at > OVERDUE,
        failure=record.failure if enabled else "",
    )


def choose_backup_folder(folder: str) -> None:
    """Empty for the data folder. The next backup is due at once, and those made so far stay where they are."""
    if not settings.DAILY_BACKUP:
        raise Refusal(_("Daily backups are switched off."))
    if folder := folder.strip().strip('"'):
        if not (Path(folder).is_absolute() and os.path.isdir(folder)):  # noqa: PTH112
            raise Refusal(_("Give the full path of a folder that exists on the computer that runs Caifen."))
        # A folder of its own, which is missing when its disk is, even if the mount point is still there.
        own = Path(folder) if Path(folder).name == OWN_FOLDER else Path(folder, OWN_FOLDER)
        try:
            own.mkdir(exist_ok=True)
            # Not `tempfile`, which on Windows tries billions of names in a folder that refuses them all.
            (probe := own / ".writable").write_bytes(b"")
            probe.unlink()
        except OSError as error:
            raise Refusal(_("Cannot write %(file)s: %(cause)s") % {"file": own, "cause": error}) from error
        folder = str(own)
    with changing_record() as record:
        record.chosen_folder, record.checked_at, record.failed_at, record.failure = folder, None, None, ""


def read_record() -> Record:
    with suppress(OSError), _lock():
        return _read()
    # The admin's page must still open when the disk takes no lock file.
    return _read()


@contextmanager
def changing_record() -> Iterator[Record]:
    with _lock():
        yield (record := _read())
        with (draft := settings.DATA / "backups.json.new").open("wb") as file:
            file.write(msgspec.json.encode(record))
            file.flush()
            os.fsync(file.fileno())
        rename_when_free(draft, settings.DATA / "backups.json")


def _read() -> Record:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((settings.DATA / "backups.json").read_bytes(), type=Record)
    return Record()


def _lock() -> FileLock:
    """Readers take it too, since Windows cannot replace a file that is being read."""
    return FileLock(settings.DATA / "backups.json.lock")
