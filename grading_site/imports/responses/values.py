"""What an upload of responses holds between its steps."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from grading_site.accounts.models import Student
from grading_site.files.responses.compounds import Compound
from grading_site.files.values import PaperQuestion, UndividedAnswer, UnmatchedFile


@dataclass(frozen=True, kw_only=True)
class NumberedQuestion:
    """A question as the file would number it. With no id, the teacher left it out of the paper."""

    question_id: int | None
    question: PaperQuestion


@dataclass(frozen=True)
class ImportedAnswer:
    """`student` is the number in the file. `text` is already in the form that the site stores.

    `pictures` are the JPEGs that it has placeholders for.
    """

    student: str
    text: str
    mark: Decimal | None
    is_mark_alone: bool = False
    pictures: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Batch:
    question_id: int
    answers: list[ImportedAnswer]


class StudentAction(StrEnum):
    ADD = "add"
    MATCH = "match"
    RENAME = "rename"
    """Match, and give the student the name in the file."""
    LEAVE_OUT = "leave_out"


class Numbering(StrEnum):
    """What a file's question numbers follow, once questions have been left out, moved or removed."""

    EARLIER = "earlier"
    CURRENT = "current"


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The teacher's corrections. The defaults replace nothing that was typed or marked on the site.

    `columns` gives a heading's question, as `QuestionPreview.position` counts them, or None to leave it out.
    `students` settles unmatched students by their number in the file. Others with no sure match follow `add_students`.
    `keep_apart` lists numbers in the file that are not corrections of an earlier paper's, although they look it.
    `prefix` goes before each number in the file. `option_numbers` says whether choices are the options' numbers.
    These two and `numbering` are worked out if they are None.
    A column may also go to one of the preview's `compounds`. `divisions` gives each part's text for an undivided
    answer, by its key. With `accept_undivided`, each part of any other such answer gets the whole text, and a
    document its suggestion.
    `owners` gives a zip's unmatched file to a student's number, by its key, or with "" leaves it out. `join_files`
    reads all of one student's documents as one. With `skip_files`, any other unmatched file is left out.
    With `late`, homework that is new on the site is taken as handed in now, which may be after its due date.
    """

    columns: dict[str, int | None] = field(default_factory=dict)
    students: dict[str, StudentAction] = field(default_factory=dict)
    add_students: bool = True
    blank_papers_count: bool = False
    replace_typed: bool = False
    replace_marks: bool = False
    erase: bool = False
    keep_apart: tuple[str, ...] = ()
    prefix: str | None = None
    option_numbers: bool | None = None
    numbering: Numbering | None = None
    divisions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    accept_undivided: bool = False
    owners: dict[str, str] = field(default_factory=dict)
    join_files: bool = False
    skip_files: bool = False
    late: bool = False


@dataclass(frozen=True, kw_only=True)
class Person:
    number: str
    name: str

    @staticmethod
    def of(student: Student) -> "Person":
        return Person(number=student.number, name=student.name)

    def __str__(self) -> str:
        return self.number if self.name in ("", self.number) else f"{self.number} {self.name}"


@dataclass(frozen=True, kw_only=True)
class UnmatchedStudent(Person):
    """In the file but not, as written, on the roster. `match` is who they may be; a `sure` one is taken.

    `usual` is what becomes of them if an earlier file or a removal has settled it. A `taken` number is someone else's.
    """

    match: Person | None = None
    sure: bool = False
    usual: StudentAction | None = None
    taken: bool = False
    class_name: str = ""
    """From the file, for a student who is added. It never changes the class of one on the roster."""

    @property
    def renamed(self) -> bool:
        """The number is on the roster under another name."""
        return self.match is not None and self.match.number == self.number

    @property
    def doubtful(self) -> bool:
        """Not simply a new student."""
        return bool(self.match or self.usual or self.taken)

    @property
    def actions(self) -> list[StudentAction]:
        """Those that are open to them."""
        is_open = {
            StudentAction.MATCH: self.match,
            StudentAction.RENAME: self.renamed,
            StudentAction.ADD: not (self.taken or self.renamed),
        }
        return [action for action in StudentAction if is_open.get(action, True)]

    def action(self, choices: Choices) -> StudentAction:
        default = (
            StudentAction.ADD if choices.add_students and StudentAction.ADD in self.actions else StudentAction.LEAVE_OUT
        )
        return choices.students.get(self.number) or self.usual or (StudentAction.MATCH if self.sure else default)

    def roster_number(self, choices: Choices) -> str | None:
        """None if they are left out."""
        if (action := self.action(choices)) is StudentAction.LEAVE_OUT:
            return None
        return self.match.number if self.match and action is StudentAction.MATCH else self.number


@dataclass(frozen=True, kw_only=True)
class ImportedPaper(Person):
    attempt_id: int


@dataclass(frozen=True, kw_only=True)
class Move:
    """An earlier file's paper, which this file gives under another number."""

    paper: ImportedPaper
    to: Person


@dataclass(frozen=True)
class NewTry:
    """The file changes these answers of a try at homework. `student` is the number in the file."""

    student: str
    attempt_id: int
    question_ids: tuple[int, ...]


class Effect(StrEnum):
    """What the file does, or would do if allowed, to an answer or its mark."""

    NEW_ANSWER = "new_answer"
    SAME_ANSWER = "same_answer"
    CHANGED_ANSWER = "changed_answer"
    NEW_TRY = "new_try"
    TYPED_ANSWER = "typed_answer"
    """It differs from what the student typed on the site."""
    ERASED_ANSWER = "erased_answer"
    """It is blank where the site has an answer."""
    MISSING_ANSWER = "missing_answer"
    """It was imported, but the file has its student and its question and no row for it."""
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
    label: str = ""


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
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class ResponsesPreview:
    """What importing would do, as the site stood at `compared_at`.

    The `absent` are on the roster with no answers anywhere. `blank_papers` are in the file with nothing but blanks.
    Those still `writing` on the site are left alone. `missing` papers were imported before and are not in the file.
    `numbering` is None if it makes no difference. `ambiguous` answers wait for `choices.option_numbers`.
    `undivided_count` answers wait to be divided. `undivided` lists the first of them, then those that are divided.
    `refusal` says why the file cannot be imported while the scores are released.
    `files` are those of a zip that are put to the teacher.
    """

    compared_at: datetime
    choices: Choices
    students: int
    questions: tuple[QuestionPreview, ...]
    columns: tuple[tuple[str, int | None], ...]
    doubts: tuple[str, ...]
    strangers: tuple[UnmatchedStudent, ...]
    absent: tuple[Person, ...]
    blank_papers: tuple[Person, ...]
    writing: tuple[Person, ...]
    effects: dict[Effect, Tally]
    batches: int
    missing: tuple[ImportedPaper, ...] = ()
    moves: tuple[Move, ...] = ()
    prefix: str = ""
    numbering: Numbering | None = None
    ambiguous: tuple[tuple[int, str], ...] = ()
    compounds: tuple[Compound, ...] = ()
    undivided: tuple[UndividedAnswer, ...] = ()
    undivided_count: int = 0
    refusal: str = ""
    files: tuple[UnmatchedFile, ...] = ()
    new_tries: tuple[NewTry, ...] = ()

    def undecided_files(self, choices: Choices) -> list[UnmatchedFile]:
        decided = self.choices.owners | choices.owners
        return [one for one in self.files if one.key not in decided and not (one.shared and choices.join_files)]

    @property
    def answers(self) -> int:
        return sum(question.answers for question in self.questions if question.question_id)

    @property
    def chosen_moves(self) -> list[Move]:
        return [move for move in self.moves if move.to.number not in self.choices.keep_apart]

    @property
    def marks(self) -> int:
        return sum(question.marks for question in self.questions if question.question_id)


@dataclass(kw_only=True)
class Outcome:
    """How far storing has come. `kept` counts answers and marks that the file was not allowed to replace."""

    moved: int = 0
    enrolled: int = 0
    tries: int = 0
    batches: int = 0
    seen: int = 0
    answers: int = 0
    marks: int = 0
    kept: int = 0
