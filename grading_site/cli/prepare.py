"""`caifen prepare`: what must happen once before the web server and workers start."""

import signal
import sys
import time
from contextlib import suppress

import click
from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.urls import reverse
from django.utils.translation import gettext as _

from grading_site.cli.backup import migrate_with_backup
from grading_site.cli.daily_backup import DailyBackup
from grading_site.cli.fetcher import Fetcher
from grading_site.cli.resources import fetch_inference_model, fetch_or_refuse
from grading_site.cli.site import use_site
from termsim_engine.lexicons.fetching import is_sound
from termsim_engine.lexicons.resources import BASE_NAMES, Resources


@click.command()
@click.option("--quick", is_flag=True, help="Fetch nothing, so that the site opens at once.")
@click.option("--watch", is_flag=True, help="Keep running, and fetch and back up daily as `serve` does.")
def prepare(quick: bool, watch: bool) -> None:
    """Migrate and fetch the language resources, for a site whose processes something else starts."""
    use_site()
    make_ready()
    show_setup_link(settings.PUBLIC_URL or "http://127.0.0.1:8000")
    if watch:
        _keep_watch()
    elif not quick:
        fetch_or_refuse(found := Resources.from_environment())
        if settings.CAREFUL:
            fetch_inference_model(found)


def _keep_watch() -> None:
    """For a site that `serve` does not run. The processes that fetch and back up end with this one."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    fetcher, daily_backup = Fetcher(), DailyBackup()
    while True:
        with suppress(DatabaseError, OSError):
            close_old_connections()
            daily_backup.attend()
            fetcher.attend()
        time.sleep(settings.SWEEP_SECONDS)


def make_ready() -> None:
    from grading_site.grading.tasks import retry_failed

    migrate_with_backup()
    # Before a worker trusts a folder that was copied here without its checksums.
    for name in BASE_NAMES:
        is_sound(Resources.from_environment(), name)
    retry_failed()


def setup_link(url: str) -> str | None:
    from grading_site.accounts.setup import setup_token

    return url + reverse("accounts:setup", args=[token]) if (token := setup_token()) else None


def show_setup_link(url: str) -> None:
    if link := setup_link(url):
        click.echo(_("Create the admin account with this one-time link:"))
        click.secho(f"  {link}", bold=True)
