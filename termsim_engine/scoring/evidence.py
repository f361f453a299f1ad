"""Why an answer got its grade. Plain values; offsets are code points of the raw answer."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum


class Outcome(StrEnum):
    MET = "met"
    PARTLY = "partly"
    MISSED = "missed"
    CONTRADICTED = "contradicted"


class MatchKind(StrEnum):
    SAME = "same"
    SOUND = "sound"
    CILIN = "cilin"
    HOWNET = "hownet"
    DEPENDENCY = "dependency"
    MEANING = "meaning"
    QUOTED = "quoted"


class Doubt(StrEnum):
    """A reason for a person to look."""

    NEGATED = "negated"
    ANTONYM = "antonym"
    CONTRADICTS = "contradicts"
    SWAPPED = "swapped"
    WRONG_NUMBER = "wrong_number"
    WRONG_FORMULA = "wrong_formula"
    WRONG_VERDICT = "wrong_verdict"
    FORFEITED = "forfeited"
    COPIED_QUESTION = "copied_question"
    COPIED_MATERIAL = "copied_material"
    SHUFFLED = "shuffled"
    KEYWORD_LIST = "keyword_list"
    GIVES_ORDERS = "gives_orders"
    UNSUPPORTED = "unsupported"
    PERSON_ONLY = "person_only"
    NO_STANDARD = "no_standard"
    UNCHECKED_RUBRIC = "unchecked_rubric"
    UNFORESEEN = "unforeseen"
    NEAR_KEY = "near_key"
    OTHER_ORDER = "other_order"
    UNREADABLE = "unreadable"
    HANDWRITING = "handwriting"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True, kw_only=True)
class Match:
    """The student's words `text[start:end]`, and the rubric's words that they stand for."""

    start: int
    end: int
    kind: MatchKind
    wanted: str


@dataclass(frozen=True, kw_only=True)
class PointEvidence:
    """What became of one scoring point or, by the paper's method, of one standard sentence."""

    text: str
    weight: Decimal
    earned: Decimal
    outcome: Outcome
    matches: tuple[Match, ...] = ()
    doubt: Doubt | None = None


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One answer against the rubric alone. It depends on no other answer, so a class can be assessed in any batches.

    `points` is the sum of what `evidence` earned, or None if there is nothing to grade against.
    `features` is all that learning and grouping need of the language resources; only the engine reads it.
    """

    points: Decimal | None
    evidence: tuple[PointEvidence, ...] = ()
    standard_answer: int = 0
    doubts: tuple[Doubt, ...] = ()
    features: bytes = b""
