"""An answer's final grade, after learning from the class and the teacher's marks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from termsim_engine.scoring.evidence import Assessment, Doubt


@dataclass(frozen=True, kw_only=True)
class MarkDetails:
    """What is known of a mark besides its points. `ticks` are the texts of the scoring points ticked, if any were.

    A `confirmed` mark is learnt from however far out it is.
    """

    confirmed: bool = False
    appeal: bool = False
    ticks: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """An answer that was marked when the question was set before. `assessment` is against today's rubric.

    `share` is its mark as a share of the maximum that it had then. `earlier_grade` is the share that words alone
    gave it under the rubric of that time, if the teacher has edited the rubric since.
    """

    text: str
    assessment: Assessment
    share: float
    earlier_grade: float | None = None
    ticks: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Grade:
    """`points` never depends on the answer's own mark: for a marked answer it is the held-out prediction.

    It is a multiple of the question's step (or the maximum), and equals the assessment's points plus `adjustment`.
    `uncertainty` is a standard deviation in points. `moved_by` indexes the marked answers that moved the grade most.
    `mark_order` runs from 1 over the unmarked answers, the most useful to mark first, then on over the marked ones.
    `outlying` says that the answer's own mark may be a slip, and has moved no other grade.
    `taught` says, by a scoring point's text, whether ticks on like answers find it met, where it was read otherwise.
    """

    points: Decimal | None
    adjustment: Decimal
    uncertainty: float
    needs_review: bool
    doubts: tuple[Doubt, ...]
    mark_order: int
    moved_by: tuple[int, ...] = ()
    outlying: bool = False
    taught: Mapping[str, bool] = field(default_factory=dict, hash=False)
