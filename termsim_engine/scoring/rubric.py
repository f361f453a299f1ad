"""What a question is graded against. Plain values: importing this loads no language resource."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum


class QuestionType(StrEnum):
    SINGLE = "single"
    MULTIPLE = "multiple"
    TRUE_FALSE = "true_false"
    BLANK = "blank"
    OPEN = "open"


class Method(StrEnum):
    """How open answers are graded."""

    POINTS = "points"
    PAPER = "paper"


class PartialCredit(StrEnum):
    """What a multiple-choice answer earns with some right options and no wrong one."""

    NONE = "none"
    HALF = "half"
    PROPORTIONAL = "proportional"


@dataclass(frozen=True, kw_only=True)
class Rejection:
    """A `wording` that a teacher has judged wrong for the blank that accepts `instead_of`."""

    wording: str
    instead_of: str


@dataclass(frozen=True, kw_only=True)
class Key:
    """The right answer to a closed question.

    `text` is option letters (`ACD`), `true` or `false`, or one blank a line with `|` between its alternatives.
    A wording in `rejected` is not doubted, however near the key it is.
    """

    text: str
    partial_credit: PartialCredit = PartialCredit.NONE
    any_order: bool = False
    tolerance: Decimal = Decimal(0)
    rejected: tuple[Rejection, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class ScoringPoint:
    text: str
    weight: Decimal
    accepted: tuple[str, ...] = ()
    forfeiting: tuple[str, ...] = ()
    person_only: bool = False


@dataclass(frozen=True, kw_only=True)
class StandardAnswer:
    """One way to answer. With `best_n`, only that many of its points count."""

    text: str
    points: tuple[ScoringPoint, ...]
    best_n: int | None = None


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """An answer is graded against whichever standard answer serves it best. With none, only marks can grade it."""

    standard_answers: tuple[StandardAnswer, ...] = ()
    cap: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class Html:
    """A question's texts with their formatting, for whoever shows them. No grade depends on it."""

    prompt: str = ""
    options: tuple[str, ...] = ()
    standard_answers: tuple[str, ...] = ()

    @property
    def joined(self) -> str:
        return "".join((self.prompt, *self.options, *self.standard_answers))


@dataclass(frozen=True, kw_only=True)
class Question:
    """All that a grade depends on, besides the answers, the marks and the engine.

    `material` is the passage, case or table that the question is about. Unlike `prompt`, an answer may quote it.
    """

    type: QuestionType
    prompt: str
    max_score: Decimal
    step: Decimal = Decimal("0.5")
    options: tuple[str, ...] = ()
    key: Key | None = None
    rubric: Rubric = Rubric()
    method: Method = Method.POINTS
    material: str = ""
    html: Html = Html()
