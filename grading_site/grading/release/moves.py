"""Who moves: the same table serves a rubric's preview and the changes that are due after release."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.core.paginator import Paginator

from grading_site.attempts.models import Answer
from grading_site.exams.models import Question
from grading_site.grading.release.readiness import MOVES, due_answers

PAGE_SIZE = 20
SHIFTS_SHOWN = 8


@dataclass(frozen=True)
class Move:
    answer_id: int
    before: Decimal | None
    after: Decimal | None

    @property
    def gain(self) -> Decimal:
        return (self.after or Decimal(0)) - (self.before or Decimal(0))


def moves_since_release(question: Question) -> list[Move]:
    return [Move(*row) for row in due_answers(question).filter(MOVES).values_list("pk", "score", "live_points")]


def moves_table(moves: Sequence[Move], page_number: str | None) -> dict[str, Any]:
    """The context of `grading/release/moves.html`, with the largest moves first."""
    ordered = sorted(moves, key=lambda move: (-abs(move.gain), move.answer_id))
    page = Paginator(ordered, PAGE_SIZE).get_page(page_number)
    answers = Answer.objects.select_related("attempt__student").in_bulk([move.answer_id for move in page])
    return {
        "page": page,
        "rows": [(move, answers[move.answer_id]) for move in page],
        "up": sum(move.gain > 0 for move in moves),
        "down": sum(move.gain < 0 for move in moves),
        "shifts": Counter((move.before, move.after) for move in moves).most_common(SHIFTS_SHOWN),
    }
