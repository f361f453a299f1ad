"""Copying a PostgreSQL database for a backup, with its own `pg_dump`."""

import os
import shutil
import subprocess
from pathlib import Path

import click
from django.db import connection
from django.utils.translation import gettext as _


def dump(target: Path) -> None:
    """The copy is consistent even while the site writes."""
    if not (program := shutil.which("pg_dump")):
        raise click.ClickException(_("pg_dump is not on the PATH. Install PostgreSQL's client, as new as its server."))
    options = ["--format=custom", "--no-password", f"--file={target}"]
    # psql takes the same connection options, and the password stays off the command line.
    (_psql, *arguments), variables = connection.client.settings_to_cmd_args_env(connection.settings_dict, options)
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise click.ClickException(" ".join(done.stderr.split()) or f"pg_dump: {done.returncode}")


def database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return cursor.fetchone()[0]
