"""Limits on what a file may hold, set above real use."""

from pathlib import Path

from django.utils.translation import gettext as _

from grading_site.files.values import BadFile

MAX_FILE_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_MEMBERS = 10_000
MAX_DOCUMENTS = 3_000
MAX_ZIP_DEPTH = 3
MAX_DOCUMENT_CHARS = 50_000
MAX_TAGS = 2_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_TABLE_CHARS = 50_000_000
MAX_ANSWER_CHARS = 10_000
MAX_INSTRUCTION_CHARS = 2_000
MAX_QUESTIONS = 1_000
MAX_PAPER_LINES = 20_000
MAX_PDF_PAGES = 200
MAX_PAPER_CHARS = 1_000_000
MAX_HIDDEN_BYTES = 20 * 2**20
MAX_PICTURE_PIXELS = 40_000_000
MAX_PAPER_PIXELS = 10 * MAX_PICTURE_PIXELS
MAX_PAPER_PICTURES = 1_000
MAX_PAPER_DRAWINGS = 300
MAX_PAPER_PICTURE_BYTES = 50 * 2**20


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadFile(_("A file can be at most %(size)d MB.") % {"size": MAX_FILE_BYTES // 2**20})


def too_many_rows() -> BadFile:
    return BadFile(_("A file can have at most %(limit)d rows.") % {"limit": MAX_ROWS})


def too_many_cells() -> BadFile:
    return BadFile(_("The table is too large. Delete any stray cells far below it or to its right, or split the file."))


def paper_too_long() -> BadFile:
    message = _("A paper can have at most %(lines)d lines and %(total)d characters, and a line at most %(limit)d.")
    return BadFile(message % {"lines": MAX_PAPER_LINES, "total": MAX_PAPER_CHARS, "limit": MAX_ANSWER_CHARS})


def check_paper_length(text: str) -> None:
    if len(text) > MAX_PAPER_CHARS or len(text.splitlines()) > 2 * MAX_PAPER_LINES:
        raise paper_too_long()


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadFile(_("Cannot read %(file)s: %(cause)s") % {"file": path, "cause": error.strerror}) from error
    check_size(len(data))
    return data
