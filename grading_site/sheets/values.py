"""What reading a scanned page gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _

from grading_site.sheets.layout import Box, union


class Problem(StrEnum):
    """Why a picture is not a page of the sheet."""

    BLANK = "blank"
    UNRECOGNISED = "unrecognised"
    FOREIGN = "foreign"
    DAMAGED = "damaged"

    @property
    def label(self) -> str:
        return {
            self.BLANK: _("The page is empty"),
            self.UNRECOGNISED: _("Three corner marks of one page could not be found"),
            self.FOREIGN: _("The page is from another answer sheet"),
            self.DAMAGED: _("The page is damaged or too large, and could not be opened"),
        }[self]


class Reason(StrEnum):
    """Why a person must look at an answer."""

    FAINT = "faint"
    DOUBLE = "double"
    RUBBED_OUT = "rubbed_out"
    CROSSED_OUT = "crossed_out"
    HIDDEN = "hidden"
    UNREAD = "unread"
    UNSURE = "unsure"
    DIAGRAM = "diagram"
    STRUCK_OUT = "struck_out"
    INSERTION = "insertion"
    OUTSIDE = "outside"
    MISSING_PAGE = "missing_page"
    IN_DOCUMENT = "in_document"

    @property
    def label(self) -> str:
        return {
            self.FAINT: _("A bubble is faint or only partly filled"),
            self.DOUBLE: _("More than one bubble is filled"),
            self.RUBBED_OUT: _("A bubble may have been rubbed out"),
            self.CROSSED_OUT: _("A bubble may have been crossed out"),
            self.HIDDEN: _("Part of the answer's place is covered or cut off"),
            self.UNREAD: _("Some ink could not be read"),
            self.UNSURE: _("The handwriting may be misread"),
            self.DIAGRAM: _("There is a drawing or a large stroke"),
            self.STRUCK_OUT: _("Some words seem to be struck out"),
            self.INSERTION: _("Some words seem to be inserted"),
            self.OUTSIDE: _("There is writing outside the box"),
            self.MISSING_PAGE: _("The answer's page is missing"),
            self.IN_DOCUMENT: _("Its document has a picture, or something that could not be read"),
        }[self]


def is_whole(reasons: Iterable[str]) -> bool:
    """Whether, despite these reasons, all the ink was read and the transcript is close to what its student meant."""
    return set(reasons) <= {Reason.UNSURE, Reason.STRUCK_OUT, Reason.INSERTION}


@dataclass(frozen=True)
class Choice:
    """`text` is letters, `true`, `false` or nothing. With a `doubt`, it is only the likeliest reading."""

    question: int
    text: str
    doubt: Reason | None = None


@dataclass(frozen=True, kw_only=True)
class Writing:
    """One area of a page. `view` is the part to show: the box down to its last line, and any ink `outside` it."""

    question: int
    box: Box
    view: Box
    inked: bool
    outside: bool = False
    hidden: bool = False
    blank: bool = False


@dataclass(frozen=True, kw_only=True)
class PageReading:
    """`number` has `?` for a doubtful place and a space for an empty one between digits.

    `stray` ink belongs to no question. `signature` is a coarse map of the student's ink, by which a second scan of
    the same page is known.
    """

    problem: Problem | None = None
    code: str = ""
    page: int = 0
    number: str = ""
    choices: tuple[Choice, ...] = ()
    writings: tuple[Writing, ...] = ()
    stray: bool = False
    signature: str = ""

    @property
    def is_unanswered(self) -> bool:
        chosen = any(choice.text or choice.doubt for choice in self.choices)
        return not (chosen or self.stray or any(w.inked or w.outside or w.hidden for w in self.writings))


@dataclass(frozen=True)
class Transcript:
    """`boxes` has one for each character of `text`, in fractions of the picture. White space has an empty one."""

    text: str = ""
    boxes: tuple[Box, ...] = ()
    reasons: tuple[Reason, ...] = ()

    def marks(self, start: int, end: int) -> list[Box]:
        """Where a span of the text stands in the picture: a box for each line of it."""
        marks: list[Box] = []
        for box in self.boxes[start:end]:
            if not box[2]:
                continue
            if marks and marks[-1][0] <= box[0] and marks[-1][1] < box[1] + box[3] / 2 < marks[-1][1] + marks[-1][3]:
                marks[-1] = union([marks[-1], box])
            else:
                marks.append(box)
        return marks
