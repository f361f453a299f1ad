"""What an upload of responses holds between its steps."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from grading_site.files.values import PaperQuestion


@dataclass(frozen=True, kw_only=True)
class Slot:
    """A question as the file would number it. With no id, the teacher left it out of the paper."""

    question_id: int | None
    question: PaperQuestion


@dataclass(frozen=True)
class Given:
    """`student` is the number in the file. `text` is already in the form that the site stores."""

    student: str
    text: str
    mark: Decimal | None


@dataclass(frozen=True)
class Batch:
    question_id: int
    answers: list[Given]


class Fate(StrEnum):
    ADD = "add"
    MATCH = "match"
    LEAVE_OUT = "leave_out"


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The teacher's corrections. The defaults replace nothing that was typed or marked on the site.

    `columns` gives a heading's question, as `QuestionPreview.position` counts them, or None to leave it out.
    `students` settles strangers by their number in the file. Others with no sure match follow `add_students`.
    """

    columns: dict[str, int | None] = field(default_factory=dict)
    students: dict[str, Fate] = field(default_factory=dict)
    add_students: bool = True
    blank_papers_count: bool = False
    replace_typed: bool = False
    replace_marks: bool = False
    erase: bool = False


@dataclass(frozen=True, kw_only=True)
class Person:
    number: str
    name: str

    def __str__(self) -> str:
        return self.number if self.name in ("", self.number) else f"{self.number} {self.name}"


@dataclass(frozen=True, kw_only=True)
class Stranger(Person):
    """In the file but not, as written, on the roster. `match` is who they may be; a `sure` one is taken."""

    match: Person | None = None
    sure: bool = False

    @property
    def renamed(self) -> bool:
        """The number is on the roster under another name."""
        return self.match is not None and self.match.number == self.number

    def fate(self, choices: Choices) -> Fate:
        usual = Fate.MATCH if self.sure else Fate.ADD if choices.add_students and not self.renamed else Fate.LEAVE_OUT
        return choices.students.get(self.number, usual)


class Effect(StrEnum):
    """What the file does, or would do if allowed, to an answer or its mark."""

    NEW_ANSWER = "new_answer"
    SAME_ANSWER = "same_answer"
    CHANGED_ANSWER = "changed_answer"
    TYPED_ANSWER = "typed_answer"
    """It differs from what the student typed on the site."""
    ERASED_ANSWER = "erased_answer"
    """It is blank where the site has an answer."""
    NEW_MARK = "new_mark"
    SAME_MARK = "same_mark"
    CHANGED_MARK = "changed_mark"
    SITE_MARK = "site_mark"
    """It differs from a mark given on the site."""
    OUTDATED_MARK = "outdated_mark"
    """The answer changes, and the file has no mark to replace the one that it has."""


@dataclass(frozen=True, kw_only=True)
class Example:
    student: str
    question: int
    old: str
    new: str


@dataclass(kw_only=True)
class Tally:
    count: int = 0
    examples: list[Example] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class QuestionPreview:
    """`position` counts the questions as the file was read. `unreadable` answers are no choice or verdict."""

    position: int
    question_id: int | None
    question: PaperQuestion
    answers: int
    blank: int
    marks: int
    unreadable: int
    example: str
    doubts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ResponsesPreview:
    """What importing would do, as the site stood at `compared_at`.

    The `absent` are on the roster with no answers anywhere. `blank_papers` are in the file with nothing but blanks.
    Those still `writing` on the site are left alone.
    """

    compared_at: datetime
    choices: Choices
    students: int
    questions: tuple[QuestionPreview, ...]
    columns: tuple[tuple[str, int | None], ...]
    doubts: tuple[str, ...]
    strangers: tuple[Stranger, ...]
    absent: tuple[Person, ...]
    blank_papers: tuple[Person, ...]
    writing: tuple[Person, ...]
    effects: dict[Effect, Tally]
    batches: int

    @property
    def answers(self) -> int:
        return sum(question.answers for question in self.questions if question.question_id)

    @property
    def marks(self) -> int:
        return sum(question.marks for question in self.questions if question.question_id)


@dataclass(kw_only=True)
class Outcome:
    """How far storing has come. `kept` counts answers and marks that the file was not allowed to replace."""

    enrolled: int = 0
    batches: int = 0
    seen: int = 0
    answers: int = 0
    marks: int = 0
    kept: int = 0
