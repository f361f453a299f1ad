"""Reading the plain files of `similarity` and `cluster`."""

import io
from typing import BinaryIO

import click
from django.utils.translation import gettext as _

from grading_site.files.text import decode

_MOST_MEGABYTES = 10


def read_lines(file: BinaryIO, *, most: int) -> dict[int, str]:
    """The lines that are not empty, by their numbers."""
    data = file.read((_MOST_MEGABYTES << 20) + 1)
    if len(data) > _MOST_MEGABYTES << 20:
        raise click.ClickException(_("The file is larger than %(most)d MB.") % {"most": _MOST_MEGABYTES})
    numbered = enumerate(io.StringIO(decode(data), newline=None), 1)
    # A spreadsheet saves an empty row as its separators.
    lines = {number: line.rstrip("\n") for number, line in numbered if line.strip().strip(",;\t")}
    if not lines:
        raise click.ClickException(_("The file is empty."))
    if len(lines) > most:
        raise click.ClickException(
            _("The file has %(count)d lines, and the limit is %(most)d.") % {"count": len(lines), "most": most}
        )
    return lines


def check_length(text: str, *, line: int, most: int) -> None:
    if len(text) > most:
        raise click.ClickException(
            _("Line %(line)d has a text of more than %(most)d characters.") % {"line": line, "most": most}
        )
