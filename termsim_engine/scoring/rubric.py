"""What a question is graded against. Plain values: importing this loads no language resource."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

DEFAULT_STEP = Decimal("0.5")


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
    """What a multiple-choice answer earns with some right options and no wrong one.

    `FIXED` is the key's `partial_points`, and `PER_OPTION` is that much for each option chosen.
    """

    NONE = "none"
    HALF = "half"
    PROPORTIONAL = "proportional"
    FIXED = "fixed"
    PER_OPTION = "per_option"

    @property
    def has_amount(self) -> bool:
        return self in (PartialCredit.FIXED, PartialCredit.PER_OPTION)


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
    partial_points: Decimal = Decimal(0)
    any_order: bool = False
    tolerance: Decimal = Decimal(0)
    rejected: tuple[Rejection, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class WeakerWording:
    """An answer that says this and no more of the point `earns` only that much of it."""

    text: str
    earns: Decimal


@dataclass(frozen=True, kw_only=True)
class ScoringPoint:
    """An answer that gets a `decisive` point wrong earns nothing for the question."""

    text: str
    weight: Decimal
    accepted: tuple[str, ...] = ()
    forfeiting: tuple[str, ...] = ()
    person_only: bool = False
    weaker: tuple[WeakerWording, ...] = ()
    decisive: bool = False


@dataclass(frozen=True, kw_only=True)
class Limit:
    """A rule for some of a standard answer's points, given by their indices.

    Only their `best_n` count, and for `cap` at most. An answer that earns none of them earns `cap_if_missed` at most.
    """

    points: tuple[int, ...]
    best_n: int | None = None
    cap: Decimal | None = None
    cap_if_missed: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class StandardAnswer:
    """One way to answer. With `best_n`, only that many of its points count.

    `notes` are instructions that only a marker can apply. If it is `open_ended`, other sound answers may earn too.
    """

    text: str
    points: tuple[ScoringPoint, ...]
    best_n: int | None = None
    limits: tuple[Limit, ...] = ()
    notes: tuple[str, ...] = ()
    open_ended: bool = False


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """An answer is graded against whichever standard answer serves it best. With none, only marks can grade it.

    It is `confirmed` once a teacher has accepted a draft that was in doubt.
    """

    standard_answers: tuple[StandardAnswer, ...] = ()
    cap: Decimal | None = None
    confirmed: bool = False

    @property
    def amounts(self) -> list[Decimal]:
        """Every weight and cap in it, and what its weaker wordings earn."""
        amounts = [self.cap]
        for answer in self.standard_answers:
            amounts += [point.weight for point in answer.points]
            amounts += [each.earns for point in answer.points for each in point.weaker]
            amounts += [cap for limit in answer.limits for cap in (limit.cap, limit.cap_if_missed)]
        return [amount for amount in amounts if amount is not None]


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
    step: Decimal = DEFAULT_STEP
    options: tuple[str, ...] = ()
    key: Key | None = None
    rubric: Rubric = Rubric()
    method: Method = Method.POINTS
    material: str = ""
    html: Html = Html()


def learns_from_marks(question: Question) -> bool:
    """Whether marks on some answers move the grades of others that are only like them."""
    return question.type is QuestionType.OPEN and question.method is Method.POINTS and question.max_score > 0


def is_judged(question: Question) -> bool:
    """Whether the inference model, or a language model, has anything to judge in answers to this question."""
    points = (point for standard in question.rubric.standard_answers for point in standard.points)
    return learns_from_marks(question) and not all(point.person_only for point in points)
