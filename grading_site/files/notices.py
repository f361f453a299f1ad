"""Collecting a file's doubts."""

from django.utils.translation import gettext as _

from grading_site.files.lines import FILE_NOTE, Line, plain
from grading_site.files.values import Notice

MAX_NOTICES = 500
EXCERPT_CHARS = 40


def excerpt(text: str) -> str:
    """Enough of a text to find it by."""
    words = " ".join(plain(text[:1000]).split())
    return words if len(words) <= EXCERPT_CHARS else words[:EXCERPT_CHARS] + "…"


def redrawn_doubt() -> str:
    return _("It has a drawing or a formula that was redrawn as a picture. Compare it with the original.")


def left_out_doubt(text: str) -> str:
    return _("Its hidden or struck-out text “%(text)s” was left out.") % {"text": excerpt(text)}


class Notices:
    """Past a number that anyone would read, notices are only counted."""

    def __init__(self) -> None:
        self._kept: dict[Notice, None] = {}
        self._more = 0

    def add(self, message: str, question: int | None = None, *, line: int | None = None) -> None:
        notice = Notice(message=message, question=question, line=line)
        if len(self._kept) < MAX_NOTICES or notice in self._kept:
            self._kept[notice] = None
        else:
            self._more += 1

    def about_file(self, lines: list[Line]) -> None:
        for doubt in (doubt for line in lines if line.style == FILE_NOTE for doubt in line.doubts):
            self.add(doubt)

    def skipped_sheet(self, name: str) -> None:
        self.add(_("Sheet “%(sheet)s” has no header that fits, and was left out.") % {"sheet": name})

    def all(self) -> tuple[Notice, ...]:
        more = [Notice(message=_("And %(count)d more.") % {"count": self._more})] if self._more else []
        return (*self._kept, *more)
