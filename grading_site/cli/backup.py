"""`caifen backup`, `caifen restore`, and the backup that comes before a migration."""

import json
import os
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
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

from grading_site.cli.site import use_site

FORMAT = 1
MANIFEST, DATABASE, SECRET = "manifest.json", "caifen.sqlite3", "secret-key"


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path | None) -> None:
    """Save the whole site, even while it runs, to FILE or to the data folder's backups."""
    _use_embedded_site()
    if not connection.introspection.table_names():
        raise click.ClickException(_("There is no site in %(folder)s yet.") % {"folder": settings.DATA})
    if file and file.exists():
        raise click.ClickException(_("%(file)s already exists. Choose another name.") % {"file": file})
    click.echo(write_backup(file or _dated("backup")))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Replace the site's data with a backup, after backing up what is there now."""
    _use_embedded_site()
    with tempfile.TemporaryDirectory(dir=settings.DATA) as folder:
        unpacked = _unpack(file, Path(folder))
        if connection.introspection.table_names():
            kept = write_backup(_dated("before-restore"))
            click.echo(_("The data that was here is saved in %(file)s.") % {"file": kept}, err=True)
        _copy_database(unpacked / DATABASE, settings.DATABASES["default"]["NAME"])
        (unpacked / SECRET).chmod(0o600)
        (unpacked / SECRET).replace(settings.DATA / SECRET)
    call_command("migrate", verbosity=0)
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


def write_backup(path: Path) -> Path:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            copy, draft = Path(folder, DATABASE), Path(folder, "draft.zip")
            _copy_database(settings.DATABASES["default"]["NAME"], copy)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                    archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "caifen": version("caifen")}))
                    archive.writestr(SECRET, settings.SECRET_KEY)
                    archive.write(copy, DATABASE)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(0o600)
            return draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise click.ClickException(_("Cannot write %(file)s: %(cause)s") % {"file": path, "cause": error}) from error


def _use_embedded_site() -> None:
    use_site()
    if connection.vendor != "sqlite":
        raise click.ClickException(_("This site is on PostgreSQL. Use pg_dump and pg_restore."))


def _dated(name: str) -> Path:
    folder = settings.DATA / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{timezone.localtime():%Y%m%d-%H%M%S-%f}-{name}.zip"


def _copy_database(source: Path, target: Path) -> None:
    """SQLite's own backup takes the locks, so the copy is consistent even while the site writes to either file."""
    with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target, timeout=60)) as new:
        old.backup(new)


def _unpack(file: Path, folder: Path) -> Path:
    not_a_backup = click.ClickException(_("%(file)s is damaged, or is not a Caifen backup.") % {"file": file})
    try:
        with zipfile.ZipFile(file) as archive:
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise _too_new()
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
