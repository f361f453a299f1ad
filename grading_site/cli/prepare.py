"""`caifen prepare`: what must happen once before the web server and workers start."""

import click
from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from grading_site.cli.backup import migrate_with_backup
from grading_site.cli.resources import fetch_inference_model, fetch_or_refuse
from grading_site.cli.site import use_site
from termsim_engine.lexicons.resources import Resources


@click.command()
@click.option("--quick", is_flag=True, help="Leave the inference model for a later run, so that the site opens sooner.")
def prepare(quick: bool) -> None:
    """Migrate and fetch the language resources, for a site whose processes something else starts."""
    use_site()
    make_ready()
    show_setup_link(settings.PUBLIC_URL or "http://127.0.0.1:8000")
    if settings.CAREFUL and not quick:
        fetch_inference_model(Resources.from_environment())


def make_ready() -> None:
    from grading_site.grading.tasks import retry_failed

    migrate_with_backup()
    fetch_or_refuse(Resources.from_environment())
    retry_failed()


def setup_link(url: str) -> str | None:
    from grading_site.accounts.setup import setup_token

    return url + reverse("accounts:setup", args=[token]) if (token := setup_token()) else None


def show_setup_link(url: str) -> None:
    if link := setup_link(url):
        click.echo(_("Create the admin account with this one-time link:"))
        click.secho(f"  {link}", bold=True)
