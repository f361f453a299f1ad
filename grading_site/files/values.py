"""What the readers return and the writers take."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from hashlib import sha256

from termsim_engine.scoring.rubric import Html, PartialCredit, Question, QuestionType

# A question whose confidence is below this is one for the teacher to look at.
SURE = 0.8


class BadFile(Exception):
    """The file cannot be used. The message, in the user's language, names the row and the cause."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    """A doubt for the teacher to settle. `question` counts from 1, and is None for the file as a whole.

    `line` is the number of the document's line that it is about, if that line is in no question.
    """

    message: str
    question: int | None = None
    line: int | None = None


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
    objectives: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    """Its course objectives (课程目标) and knowledge points (知识点), as `tags.py` spells them."""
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
    partial_credit: PartialCredit = PartialCredit.NONE
    partial_points: Decimal = Decimal(0)
    any_order: bool = False
    tolerance: Decimal = Decimal(0)
    """These four are the key's settings, as the paper's rules give them."""
    start: tuple[int, int] | None = field(default=None, compare=False)
    """The line and the piece at which it starts in a document. It identifies the question across corrections."""
    confidence: float = field(default=1.0, compare=False)


class Role(StrEnum):
    """What a piece of a document is."""

    HEADING = "heading"
    INSTRUCTION = "instruction"
    MATERIAL = "material"
    STEM = "stem"
    OPTION = "option"
    ANSWER = "answer"
    EXPLANATION = "explanation"
    FURNITURE = "furniture"


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A stretch of a line with one role. `question` is a position, from 1, and `starts` says that it begins here."""

    text: str
    role: Role
    question: int | None = None
    starts: bool = False


@dataclass(frozen=True, kw_only=True)
class ReadLine:
    """A document's line, and how it was read. Its `number`, from 0, and its cut into pieces depend on the file alone.

    Lines that look alike have the same `shape`. It is `in_answers` if it came in the second file.
    """

    number: int
    text: str
    html: str
    in_answers: bool
    shape: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Correction:
    """What a line, or one `piece` of it, must be read as. The rest of the document is read around it.

    `starts` says whether a question begins here. `key_of` is the `start` of the question whose key this is.
    """

    line: int
    piece: int | None = None
    role: Role | None = None
    starts: bool | None = None
    key_of: tuple[int, int] | None = None


@dataclass(frozen=True, kw_only=True)
class Paper:
    questions: tuple[PaperQuestion, ...]
    title: str = ""
    instructions: str = ""
    declared_total: Decimal | None = None
    warnings: tuple[Notice, ...] = ()
    empty_sections: tuple[tuple[int, Section], ...] = ()
    """Those with no question, each with the number of questions before it."""
    lines: tuple[ReadLine, ...] = ()
    """Empty unless the paper came as a document, whose reading can be corrected."""


@dataclass(frozen=True, kw_only=True)
class RosterEntry:
    number: str
    name: str
    class_name: str = ""


@dataclass(frozen=True, kw_only=True)
class Roster:
    students: tuple[RosterEntry, ...]
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Response:
    """`question` is the position in the paper, from 1. `name` and `class_name` are the student's, if given."""

    student: str
    question: int
    text: str
    mark: Decimal | None = None
    name: str = ""
    class_name: str = ""
    is_mark_alone: bool = False
    """The file has no place for the answer, which is not to say that it was blank."""
    scan_doubts: tuple[str, ...] = ()
    """Why the text, which was read from a scan, may not be what the student wrote."""


@dataclass(frozen=True, kw_only=True)
class UndividedAnswer:
    """One answer to a whole compound question, or one document for a whole paper, whose own numbering is not clear.

    `questions` are the parts' positions. `suggestion` is a likely text for each, if there is one.
    A document always has one, and `doubts` are the positions at which it may be wrong.
    """

    key: str
    student: str
    name: str
    questions: tuple[int, ...]
    text: str
    suggestion: tuple[str, ...] = ()
    doubts: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class UnmatchedFile:
    """A file in a zip that is not surely one student's only one. `candidates` are those whose it may be.

    It is `shared` if its student is sure but has another. `excerpt` is how it begins.
    """

    key: str
    path: str
    excerpt: str
    reason: str
    candidates: tuple[RosterEntry, ...]
    shared: bool = False


@dataclass(frozen=True, kw_only=True)
class Responses:
    """At most one response for each student and question.

    For a file with a row for each student, `columns` pairs each heading with the question that it was taken for.
    `ambiguous` holds a question and an answer to it, such as 2, that could be an option's number or an option's text.
    They were left as written, and someone must say which is meant.
    Until someone divides an `undivided` answer, each of its parts has the whole text, or a document's suggestion.
    Of a zip's `unmatched` files, those that nobody has given to a student are left out.
    """

    answers: tuple[Response, ...]
    columns: tuple[tuple[str, int | None], ...] = ()
    ambiguous: tuple[tuple[int, str], ...] = ()
    undivided: tuple[UndividedAnswer, ...] = ()
    unmatched: tuple[UnmatchedFile, ...] = ()
    warnings: tuple[Notice, ...] = ()
