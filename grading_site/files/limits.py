"""Limits on what a file may hold, set above real use."""

from pathlib import Path

from django.utils.translation import gettext as _

from grading_site.files.values import BadFile

MAX_FILE_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_ANSWER_CHARS = 10_000
MAX_QUESTIONS = 1_000
MAX_PICTURE_PIXELS = 40_000_000


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadFile(_("A file can be at most %(size)d MB.") % {"size": MAX_FILE_BYTES // 2**20})


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadFile(_("Cannot read %(file)s: %(cause)s") % {"file": path, "cause": error.strerror}) from error
    check_size(len(data))
    return data
