"""What the verbs that use the site's database share."""

import os

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection
from django.utils import translation
from django.utils.translation import gettext as _

from grading_site.settings import offline


def use_site() -> None:
    """Set Django up on the site's data. Models can be imported only after this."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.site"
    try:
        django.setup()
    except (OSError, ValueError, ImproperlyConfigured) as error:
        raise click.ClickException(str(error)) from error
    translation.activate(offline.LANGUAGE_CODE)
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise click.ClickException(_("Cannot open the database: %(cause)s") % {"cause": error}) from error
