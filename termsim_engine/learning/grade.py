"""An answer's final grade, after learning from the class and the teacher's marks."""

from dataclasses import dataclass
from decimal import Decimal

from termsim_engine.scoring.evidence import Doubt


@dataclass(frozen=True, kw_only=True)
class Grade:
    """`points` never depends on the answer's own mark: for a marked answer it is the held-out prediction.

    It is a multiple of the question's step (or the maximum), and equals the assessment's points plus `adjustment`.
    `uncertainty` is a standard deviation in points. `moved_by` indexes the marked answers that moved the grade most.
    `mark_order` runs from 1 over the unmarked answers, the most useful to mark first, then on over the marked ones.
    """

    points: Decimal | None
    adjustment: Decimal
    uncertainty: float
    needs_review: bool
    doubts: tuple[Doubt, ...]
    mark_order: int
    moved_by: tuple[int, ...] = ()
