"""Who moves: the same table serves a rubric's preview and the changes that are due after release."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Min, Q, QuerySet
from django.db.models.functions import Coalesce

from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam
from grading_site.grading.models import Release, ReleasedScore
from grading_site.grading.release.freezing import due_answers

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


@dataclass(frozen=True)
class Changes:
    """What a release would change for students who have had a result. `totals` has each one's, before and after."""

    moves: list[Move] = field(default_factory=list)
    totals: dict[int, tuple[Decimal, Decimal]] = field(default_factory=dict)
    """By attempt."""


def changes_due(exam: Exam) -> Changes:
    """Compare a release made now with what the students see or, if that was withdrawn, with what they last saw."""
    shown = _last_shown(exam).annotate(paper=Coalesce("attempt", "answer__attempt"))
    before: dict[int, dict[int, Decimal]] = defaultdict(dict)
    # What a student saw of any try is compared with the one that counts now.
    other_tries = Attempt.with_set_aside.filter(
        exam=exam, student__attempts__exam=exam, student__attempts__set_aside=False
    )
    counting = dict(other_tries.filter(set_aside=True).values_list("pk", "student__attempts"))
    for attempt, question, points in shown.values_list("paper", "answer__question", "points"):
        before[counting.get(attempt) or attempt][question] = points
    after: dict[int, tuple[int, int, Decimal | None]] = {}
    if before:
        dropped = Answer.objects.filter(Q(question__removed_at__isnull=False) | ~Q(uncounted=""), question__exam=exam)
        after |= {row[0]: (*row[1:], None) for row in dropped.values_list("pk", "attempt", "question")}
        due = due_answers(*exam.paper().select_related("current_rubric")).filter(live_points__isnull=False)
        after |= {row[0]: row[1:] for row in due.values_list("pk", "attempt", "question", "live_points")}
    changes = Changes()
    for answer, (attempt, question, new) in after.items():
        if attempt in before and (move := Move(answer, before[attempt].get(question), new)).gain:
            old_total = sum(before[attempt].values(), Decimal(0))
            _, new_total = changes.totals.get(attempt, (old_total, old_total))
            changes.moves.append(move)
            changes.totals[attempt] = old_total, new_total + move.gain
    return changes


def _last_shown(exam: Exam) -> QuerySet[ReleasedScore]:
    """The scores of the latest full release and all that followed it, oldest first."""
    release = exam.releases.filter(kind=Release.Kind.RELEASE, done=True).order_by("pk").last()
    if release is None:
        return ReleasedScore.objects.none()
    first = ReleasedScore.objects.filter(release=release).aggregate(first=Min("pk", default=0))["first"]
    return ReleasedScore.objects.filter(answer__question__exam=exam, pk__gte=first).order_by("pk")


def with_answers(moves: Sequence[Move]) -> list[tuple[Move, Answer]]:
    answers = Answer.objects.select_related("attempt__student", "question").in_bulk([move.answer_id for move in moves])
    return [(move, answers[move.answer_id]) for move in moves]


def moves_table(moves: Sequence[Move], page_number: str | None) -> dict[str, Any]:
    """The context of `grading/release/moves.html`, with the largest moves first."""
    ordered = sorted(moves, key=lambda move: (-abs(move.gain), move.answer_id))
    page = Paginator(ordered, PAGE_SIZE).get_page(page_number)
    return {
        "page": page,
        "rows": with_answers(page),
        "up": sum(move.gain > 0 for move in moves),
        "down": sum(move.gain < 0 for move in moves),
        "shifts": Counter((move.before, move.after) for move in moves).most_common(SHIFTS_SHOWN),
    }
