"""Which answer a teacher gets next. Two teachers never get the same one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Question
from grading_site.grading.assessing import locked_state
from grading_site.grading.blind_checks import (
    checks_available,
    checks_wanted,
    draw_check,
    judged_by_machine,
    record_grades_seen,
    reserve,
)
from grading_site.grading.models import DeskState, Mark
from grading_site.grading.scores import DOUBTFUL, MARKED_EARLIER_TEXT, enrolled_answers, submitted_answers, with_scores
from grading_site.grading.second_marker import SecondLook, second_looks_in
from grading_site.refusals import Refusal
from termsim_engine.learning.stopping import check_is_due

HELD_FOR = timedelta(minutes=10)
CANDIDATES = 30
MOST_SKIPPED = 500
UNMARKED = Q(teacher_points=None) | MARKED_EARLIER_TEXT
BY_HAND = MARKED_EARLIER_TEXT | Q(teacher_points=None, pending=False, assessment__failed=True)
NEEDS_A_MARK = MARKED_EARLIER_TEXT | DOUBTFUL | Q(live_points=None)


class Queue(StrEnum):
    """The queue holds all that is `NEEDED`. Past its end a teacher can mark `MORE`, or only blind `CHECKS`."""

    NEEDED = "needed"
    MORE = "more"
    CHECKS = "checks"


@dataclass(frozen=True, kw_only=True)
class Turn:
    """The answer that a teacher is served. `answer_id` is None when the queue has nothing for them.

    Undo would take back the act that began with `last_mark`, which gave `last_count` marks.
    """

    answer_id: int | None
    blind: bool
    look: SecondLook | None
    last_mark: int | None
    last_count: int
    with_colleagues: int


def locked_desk(question: Question, teacher: User) -> DeskState:
    locked_state(question.pk)
    return DeskState.objects.get_or_create(question=question, teacher=teacher)[0]


def held_by_colleagues(question: Question, teacher: User) -> set[int]:
    present = DeskState.objects.filter(question=question, served_at__gt=timezone.now() - HELD_FOR).exclude(
        teacher=teacher
    )
    return {pk for pair in present.values_list("holding", "drawn") for pk in pair if pk}


@transaction.atomic
def serve(question: Question, queue: Queue, *, teacher: User, stay_on: int | None = None) -> Turn:
    """The answer that the teacher is on, if it still needs them or is `stay_on`, or else the next."""
    state, desk = locked_state(question.pk), locked_desk(question, teacher)
    colleagues = DeskState.objects.filter(question=question).exclude(pk=desk.pk)
    taken = held_by_colleagues(question, teacher)
    answers = with_scores(enrolled_answers(question=question)).exclude(pk__in=taken)
    if desk.drawn_id and not answers.filter(pk=desk.drawn_id, teacher_points=None).exists():
        desk.drawn = None
    # These marks have not been learned from yet, so `mark_order` may still put their near-copies first.
    unlearnt = Mark.objects.filter(answer__question=question).order_by("-pk").values_list("answer", flat=True)
    avoid = {*taken, *unlearnt[: min(state.changes - state.learned, CANDIDATES)]}
    looks = second_looks_in([question])[question.pk] if queue is Queue.NEEDED else {}
    looks = {pk: look for pk, look in looks.items() if pk not in taken}

    if stay_on and submitted_answers(pk=stay_on).exists():
        chosen: int | None = stay_on
    elif queue is Queue.CHECKS:
        chosen = _draw(desk, question, avoid)
    else:
        wanted = UNMARKED if queue is Queue.MORE else NEEDS_A_MARK
        chosen = _next_in_queue(desk, question, answers, wanted, looks, avoid)

    blind = chosen is not None and chosen == desk.drawn_id
    desk.holding_id, desk.served_at = chosen, timezone.now()
    desk.save()
    if chosen:
        colleagues.filter(holding=chosen).update(holding=None)
        colleagues.filter(drawn=chosen).update(drawn=None)
    if chosen and not blind:
        record_grades_seen(teacher, [chosen])
    return Turn(
        answer_id=chosen,
        blind=blind,
        look=looks.get(chosen) if chosen else None,
        last_mark=desk.undoable[-1][0][0] if desk.undoable else None,
        last_count=len(desk.undoable[-1]) if desk.undoable else 0,
        with_colleagues=len(taken),
    )


@transaction.atomic
def skip(question: Question, answer_id: int, *, teacher: User) -> None:
    """Put off the answer on the desk until the others have been served."""
    desk = locked_desk(question, teacher)
    if answer_id == desk.drawn_id:
        raise Refusal(_("A blind check cannot be skipped: leaving out the hard ones would flatter the machine."))
    if answer_id == desk.holding_id:
        desk.skipped = [*(pk for pk in desk.skipped if pk != answer_id), answer_id][-MOST_SKIPPED:]
        desk.holding = None
        desk.save()


def _next_in_queue(
    desk: DeskState,
    question: Question,
    answers: QuerySet[Any],
    wanted: Q,
    looks: Mapping[int, SecondLook],
    avoid: Collection[int],
) -> int | None:
    """In order: what only a person can score, likely slips, the `wanted` answers with blind checks among them, the
    checks that the estimate still lacks, the other second looks, and whatever was skipped.
    """
    fresh = answers.exclude(pk__in=desk.skipped)
    if (by_hand := _most_useful(fresh.filter(BY_HAND), avoid)) and not answers.filter(BY_HAND, pk=desk.holding_id):
        return by_hand
    if desk.holding_id in looks or answers.filter(UNMARKED, pk=desk.holding_id).exists():
        return desk.holding_id
    lacking = checks_wanted(question)
    if lacking and (rest := judged_by_machine(question)).count() <= lacking:
        # It is less work to mark these few than to check them.
        wanted |= Q(pk__in=rest.values("pk"))
    available = checks_available(question, desk.teacher) if lacking else 0
    # Once only the reserve is left to draw from, it is served as blind checks alone.
    spared = reserve(question, desk.teacher) if 0 < lacking == available else set()
    is_due = desk.drawn_id or check_is_due(desk.marks_since_check, lacking)
    return (
        next((pk for pk, look in looks.items() if look.outlying and pk not in desk.skipped), None)
        or (_draw(desk, question, avoid) if is_due else None)
        or _most_useful(fresh.filter(wanted).exclude(pk__in=spared), avoid)
        or (_draw(desk, question, avoid) if 0 < lacking <= available else None)
        or _in_turn(desk, [*answers.filter(wanted).values_list("pk", flat=True), *looks])
    )


def _draw(desk: DeskState, question: Question, avoid: Collection[int]) -> int | None:
    """Draw a blind check at random. The draw stands until it is marked."""
    desk.drawn_id = desk.drawn_id or draw_check(question, desk.teacher, avoid=avoid)
    return desk.drawn_id


def _most_useful(waiting: QuerySet[Any], avoid: Collection[int]) -> int | None:
    """The first by `mark_order` that is unlike the answers in `avoid`, if one of the first few is."""
    ranked = waiting.order_by(F("grade__mark_order").asc(nulls_last=True), "pk")
    candidates = list(ranked.values_list("pk", "text", "grade__group")[:CANDIDATES])
    if not candidates:
        return None
    lately = Answer.objects.filter(pk__in=avoid).values_list("text", "grade__group")
    alike = {sign for signs in lately for sign in signs if sign is not None}
    return next((pk for pk, *signs in candidates if alike.isdisjoint(signs)), candidates[0][0])


def _in_turn(desk: DeskState, waiting: list[int]) -> int | None:
    """The first not skipped, or the one skipped longest ago."""
    skipped = {pk: rank for rank, pk in enumerate(desk.skipped, 1)}
    return min(waiting, key=lambda pk: skipped.get(pk, 0), default=None)
