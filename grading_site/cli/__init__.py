"""The `caifen` command."""

import importlib
import io
import os
import sys

import click
import django

from grading_site.cli.runtime import require_runtime

# Each verb's module is imported only when it is asked for, so that no verb pays for another's libraries.
VERBS = {
    "serve": "serve",
    "prepare": "prepare",
    "grade": "grade",
    "copies": "copies",
    "sheet": "sheet",
    "evaluate": "evaluate",
    "similarity": "similarity",
    "cluster": "cluster",
    "inspect": "inspect",
    "resources": "resources",
    "backup": "backup",
    "restore": "backup",
    "password": "password",
}
# These set Django up themselves, on the site's data.
SITE_VERBS = {"serve", "prepare", "backup", "restore", "password"}


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command = getattr(importlib.import_module(f"{__name__}.{VERBS[cmd_name]}"), cmd_name)
        # Or the list of verbs would cut it off at the line's end.
        command.short_help = command.get_short_help_str(limit=200)
        return command


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="caifen", prog_name="caifen")
def caifen() -> None:
    """Caifen grades Chinese short answers."""


def main(command: str = "caifen") -> None:
    """`command` is what the user types before a verb. Help and advice repeat it."""
    from grading_site.files.values import BadFile

    for stream in (sys.stdout, sys.stderr):
        # Piped output would otherwise take Windows' legacy code page, which lacks many characters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    require_runtime()
    if not set(sys.argv[1:2]) & SITE_VERBS:
        os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.offline"
        django.setup()
    try:
        caifen(prog_name=command)
    except BadFile as refusal:
        sys.exit(str(refusal))
