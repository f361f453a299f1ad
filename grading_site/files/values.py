"""What the readers return and the writers take."""

from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import sha256

from termsim_engine.scoring.rubric import Html, Question, QuestionType


class BadFile(Exception):
    """The file cannot be used. The message, in the user's language, names the row and the cause."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    """A doubt for the teacher to settle. `question` counts from 1, and is None for the file as a whole."""

    message: str
    question: int | None = None


@dataclass(frozen=True, kw_only=True)
class Picture:
    """A PNG, JPEG or GIF image."""

    content_type: str
    data: bytes

    @property
    def digest(self) -> str:
        return sha256(self.data).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Section:
    """With `choose`, a student answers only that many of its main questions."""

    heading: str
    instruction: str = ""
    choose: int | None = None


@dataclass(frozen=True, kw_only=True)
class PaperQuestion:
    """`reference` is an open question's standard answer, or else a key as `termsim_engine`'s `Key.text` spells it."""

    type: QuestionType
    prompt: str
    reference: str = ""
    max_score: Decimal | None = None
    options: tuple[str, ...] = ()
    explanation: str = ""
    pictures: tuple[Picture, ...] = ()
    label: str = ""
    """The number that the file gives the question, which need not be its position."""
    section: Section | None = None
    material: str = ""
    """Rich text. Neighbouring questions with the same material share it."""
    html: Html = field(default_factory=Html)
    """The texts with their formatting, where they have any. A picture that no text shows goes below the stem."""
    exact: Question | None = None
    """The question with its edited rubric and key settings, if the file was written by Caifen."""


@dataclass(frozen=True, kw_only=True)
class Paper:
    questions: tuple[PaperQuestion, ...]
    title: str = ""
    instructions: str = ""
    declared_total: Decimal | None = None
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RosterEntry:
    number: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Roster:
    students: tuple[RosterEntry, ...]
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Response:
    """`question` is the position in the paper, from 1. `name` is the student's, if the file gives it."""

    student: str
    question: int
    text: str
    mark: Decimal | None = None
    name: str = ""


@dataclass(frozen=True, kw_only=True)
class UndividedAnswer:
    """One answer to a whole compound question, whose own numbering does not show where its parts begin.

    `questions` are the parts' positions. `suggestion` is a likely text for each, if there is one.
    """

    key: str
    student: str
    name: str
    questions: tuple[int, ...]
    text: str
    suggestion: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Responses:
    """At most one response for each student and question.

    For a file with a row for each student, `columns` pairs each heading with the question that it was taken for.
    `ambiguous` holds a question and an answer to it, such as 2, that could be an option's number or an option's text.
    They were left as written, and someone must say which is meant.
    Until someone divides an `undivided` answer, each of its parts has the whole text.
    """

    answers: tuple[Response, ...]
    columns: tuple[tuple[str, int | None], ...] = ()
    ambiguous: tuple[tuple[int, str], ...] = ()
    undivided: tuple[UndividedAnswer, ...] = ()
    warnings: tuple[Notice, ...] = ()
