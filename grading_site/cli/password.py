"""`caifen password`, for an admin who cannot sign in."""

import click
from django.db import connection
from django.utils.translation import gettext as _

from grading_site.cli.site import use_site


@click.command()
@click.argument("username")
def password(username: str) -> None:
    """Unlock USERNAME's account and print a new password for it."""
    use_site()
    from grading_site.accounts.models import User
    from grading_site.accounts.users import reset_password, stored_username

    if User._meta.db_table not in connection.introspection.table_names():
        raise click.ClickException(_("There are no accounts yet. Start the site to create the admin."))
    account = User.objects.filter(username=stored_username(username)).first()
    if account is None:
        message = _("There is no user %(username)s. The admins are: %(admins)s")
        raise click.ClickException(message % {"username": username, "admins": admin_usernames()})
    if not account.is_active:
        raise click.ClickException(_("This account is deactivated. An admin can reactivate it under Teachers."))
    reset_password(account)
    click.echo(_("Sign in with this password, then choose your own:"), err=True)
    click.echo(account.first_password)


def admin_usernames() -> str:
    from grading_site.accounts.models import User

    admins = User.objects.filter(role=User.Role.ADMIN, is_active=True)
    return ", ".join(admins.values_list("username", flat=True)) or "–"
