"""Calls `native` in its own process."""

import os
import subprocess
import sys

from django.utils.translation import gettext as _

from grading_site.files.kinds import damaged
from grading_site.files.values import BadFile

SECONDS = 120


def read_apart(data: bytes, *arguments: str) -> bytes:
    command = [sys.executable, "-P", "-m", "grading_site.files.native", *arguments]
    # openpyxl imports numpy, whose thread pool would reserve much of the memory allowed.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    try:
        return subprocess.run(
            command, input=data, capture_output=True, timeout=SECONDS, check=True, env=environment
        ).stdout
    except subprocess.SubprocessError as error:
        if b"memory" in (getattr(error, "stderr", None) or b"").lower():
            raise too_many_cells() from error
        raise damaged() from error


def too_many_cells() -> BadFile:
    return BadFile(_("The table is too large. Delete any stray cells far below it or to its right, or split the file."))
