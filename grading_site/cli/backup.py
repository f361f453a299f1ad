"""`caifen backup`, `caifen restore`, and the backup that comes before a migration."""

import json
import os
import secrets
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from grading_site.cli import postgres
from grading_site.cli.site import use_site
from grading_site.settings.folders import replace_secret_key, secret_key
from termsim_engine.renaming import rename_when_free

FORMAT = 1
MANIFEST, DATABASE, DUMP, SECRET = "manifest.json", "caifen.sqlite3", "caifen.dump", "secret-key"
SCRATCH, LOCK, DESTINATION = "backup.partial", "backup.lock", "destination"


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path | None) -> None:
    """Save the whole site, even while it runs, to FILE or to the data folder's backups."""
    use_site()
    if not connection.introspection.table_names():
        raise click.ClickException(_("There is no site in %(folder)s yet.") % {"folder": settings.DATA})
    if file and file.exists():
        raise click.ClickException(_("%(file)s already exists. Choose another name.") % {"file": file})
    click.echo(write_backup(file or _dated("backup")))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Replace the site's data with a backup, after backing up what is there now."""
    use_site()
    if connection.vendor != "sqlite":
        raise _needs_pg_restore()
    with _scratch() as folder:
        unpacked = _unpack(file, folder / "unpacked")
        _upgrade(unpacked / DATABASE)
        in_use = bool(connection.introspection.table_names())
        with open_database(settings.DATABASES["default"]["NAME"]) as live:
            live.execute("ATTACH ? AS restored", [str(unpacked / DATABASE)])
            # One write lock from the old data's backup to its replacement, so that no save falls between the two.
            live.execute("BEGIN IMMEDIATE")
            if in_use:
                kept = _write_zip(_dated("before-restore"), folder)
                click.echo(_("The data that was here is saved in %(file)s.") % {"file": kept}, err=True)
            _replace_tables(live)
            live.commit()
        replace_secret_key(unpacked / SECRET)
    click.echo(_("Restored from %(file)s.") % {"file": file})


def migrate_with_backup() -> None:
    executor = MigrationExecutor(connection)
    _refuse_newer(set(executor.loader.applied_migrations))
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if connection.vendor == "sqlite" and executor.loader.applied_migrations:
        kept = write_backup(_dated("before-upgrade"))
        click.echo(_("The data is saved in %(file)s before the upgrade.") % {"file": kept}, err=True)
    call_command("migrate", verbosity=0)


def write_backup(path: Path, *, check: bool = False) -> Path:
    """With `check`, the file gets its name only once it has been read back."""
    with _scratch() as folder:
        return _write_zip(path, folder, check=check)


def clear_scratch() -> None:
    """Delete what a killed backup or restore left behind, unless another is running."""
    if (settings.DATA / SCRATCH).exists():
        with suppress(Timeout, OSError), FileLock(settings.DATA / LOCK, timeout=0):
            _delete_scratch()


@contextmanager
def _scratch() -> Iterator[Path]:
    """A working folder for one backup or restore at a time. Its name is fixed, so that leftovers can be found."""
    folder = settings.DATA / SCRATCH
    try:
        with FileLock(settings.DATA / LOCK):
            _delete_scratch()
            folder.mkdir(mode=0o700)
            try:
                yield folder
            finally:
                _delete_scratch()
    except (OSError, sqlite3.Error) as error:
        raise _cannot_write(settings.DATA, error) from error


def _delete_scratch() -> None:
    folder = settings.DATA / SCRATCH
    with suppress(OSError, ValueError):
        _draft_of(Path(os.fsdecode((folder / DESTINATION).read_bytes()))).unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def _write_zip(path: Path, scratch: Path, *, check: bool = False) -> Path:
    """The file appears whole or not at all, and only its owner can read it."""
    draft = _draft_of(path)
    try:
        (scratch / DESTINATION).write_bytes(os.fsencode(path.absolute()))
        draft.touch(mode=0o600, exist_ok=False)
        copy = _copy_database(scratch)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "caifen": version("caifen")}))
                archive.writestr(SECRET, secret_key())
                archive.write(copy, copy.name)
            file.flush()
            os.fsync(file.fileno())
        if check:
            copy.unlink()
            _read_back(draft, scratch / "unpacked")
        return rename_when_free(draft, path)
    except (OSError, sqlite3.Error, zipfile.BadZipFile, zlib.error) as error:
        raise _cannot_write(path, error) from error


def _copy_database(folder: Path) -> Path:
    if connection.vendor != "sqlite":
        postgres.dump(folder / DUMP)
        return folder / DUMP
    # The copy is consistent even while the site writes, and holds nothing that was deleted, such as uploads.
    with open_database(settings.DATABASES["default"]["NAME"]) as live:
        live.execute("VACUUM INTO ?", [str(folder / DATABASE)])
    return folder / DATABASE


def _read_back(file: Path, folder: Path) -> None:
    if connection.vendor == "sqlite":
        _unpack(file, folder)
    else:
        with zipfile.ZipFile(file) as archive:
            archive.extractall(folder)


def _cannot_write(path: Path, error: Exception) -> click.ClickException:
    return click.ClickException(_("Cannot write %(file)s: %(cause)s") % {"file": path, "cause": error})


def _needs_pg_restore() -> click.ClickException:
    return click.ClickException(_("A site on PostgreSQL is restored with pg_restore, as the deployment guide shows."))


def _dated(name: str) -> Path:
    folder = settings.DATA / "backups"
    folder.mkdir(exist_ok=True)
    return folder / dated_name(name)


def dated_name(name: str) -> str:
    return f"{timezone.localtime():%Y%m%d-%H%M%S-%f}-{name}.zip"


def open_database(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(database, timeout=60))


def _upgrade(database: Path) -> None:
    """Migrate the copy first, so that the running site never meets old tables, nor is left with them by a failure."""
    live = connection.settings_dict["NAME"]
    connection.close()
    connection.settings_dict["NAME"] = database
    try:
        call_command("migrate", verbosity=0)
    finally:
        connection.close()
        connection.settings_dict["NAME"] = live


def _replace_tables(live: sqlite3.Connection) -> None:
    """With those of the attached database. SQLite's own backup cannot write inside a transaction."""
    schema = "SELECT type, name, sql FROM {}.sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY type != 'table'"
    quote = connection.ops.quote_name
    for kind, name, _sql in live.execute(schema.format("main")).fetchall():
        live.execute(f"DROP {kind} IF EXISTS main.{quote(name)}")
    for kind, name, sql in live.execute(schema.format("restored")).fetchall():
        live.execute(sql)
        if kind == "table":
            live.execute(f"INSERT INTO main.{quote(name)} SELECT * FROM restored.{quote(name)}")
    live.execute("DELETE FROM main.sqlite_sequence")
    live.execute("INSERT INTO main.sqlite_sequence SELECT * FROM restored.sqlite_sequence")
    # By this the database backend knows a request that began on the old data.
    live.execute(f"PRAGMA main.user_version = {secrets.randbits(31)}")


def _unpack(file: Path, folder: Path) -> Path:
    not_a_backup = click.ClickException(_("%(file)s is damaged, or is not a Caifen backup.") % {"file": file})
    try:
        with zipfile.ZipFile(file) as archive:
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise _too_new()
            if DUMP in archive.namelist():
                raise _needs_pg_restore()
            archive.extractall(folder, [DATABASE, SECRET])
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise not_a_backup
            _refuse_newer(set(database.execute("SELECT app, name FROM django_migrations")))
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError, sqlite3.Error) as error:
        raise not_a_backup from error
    return folder


def _refuse_newer(applied: set[tuple[str, str]]) -> None:
    if applied - set(MigrationLoader(None).disk_migrations):
        raise _too_new()


def _too_new() -> click.ClickException:
    return click.ClickException(_("This data is from a newer version of Caifen. Upgrade Caifen to open it."))
