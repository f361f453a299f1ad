"""Marking from the pages. The server, never the browser, says how a mark was given and whether the grade was seen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.attempts.models import on_current_text
from grading_site.exams.models import Question
from grading_site.grading.blind_checks import unseen
from grading_site.grading.desk.serving import UNMARKED, held_by_colleagues, locked_desk
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import AnswerStanding, DeskState, Mark
from grading_site.grading.scores import answers_on_record, submitted_answers, with_scores
from grading_site.refusals import Conflict

UNDO_DEPTH = 30


@transaction.atomic
def mark_answer(question: Question, new: NewMark, *, teacher: User) -> Mark:
    desk = locked_desk(question, teacher)
    answer = with_scores(answers_on_record(question=question, pk=new.answer_id))
    previous = answer.values_list("standing__mark", flat=True).first()
    if not answer.filter(UNMARKED).exists():
        source = Mark.Source.SECOND
    elif new.answer_id == desk.drawn_id:
        source, desk.drawn, desk.marks_since_check = Mark.Source.CHECK, None, 0
    else:
        source, desk.marks_since_check = Mark.Source.SINGLE, desk.marks_since_check + 1
    [mark] = record_marks(question, [new], teacher=teacher, source=source, saw_grade=source != Mark.Source.CHECK)
    if desk.holding_id == new.answer_id:
        desk.holding = None
    _remember(desk, [(mark.pk, previous)])
    return mark


@dataclass(frozen=True, kw_only=True)
class GroupResult:
    """How many of the ticked answers were marked, and why the others were not."""

    marked: int
    with_colleagues: int
    changed: int


@transaction.atomic
def mark_group(
    question: Question,
    ticked: Mapping[int, int],
    *,
    unticked: Collection[int] = (),
    points: Decimal,
    comment: str = "",
    teacher: User,
) -> GroupResult:
    """Give one mark to the `ticked` answers, which are given by id with the revision that the teacher read.

    One that was marked or changed since, or that a colleague has, is left as it is.
    The `unticked` are remembered, so that the group's next mark leaves them out too.
    """
    desk = locked_desk(question, teacher)
    waiting = with_scores(submitted_answers(question=question)).filter(UNMARKED)
    rows = list(waiting.values_list("pk", "revision", "standing__mark"))
    previous = {pk: mark for pk, revision, mark in rows if ticked.get(pk) == revision}
    held = held_by_colleagues(question, teacher) & previous.keys()
    left_out = {*desk.left_out, *unticked} - ticked.keys()
    desk.left_out = [pk for pk, _revision, _mark in rows if pk in left_out]
    desk.save()
    new = [
        NewMark(answer_id=pk, points=points, replaces=mark, comment=comment)
        for pk, mark in previous.items()
        if pk not in held
    ]
    if new:
        marks = record_marks(question, new, teacher=teacher, source=Mark.Source.GROUP, saw_grade=True)
        _remember(desk, [(mark.pk, previous[mark.answer_id]) for mark in marks])
    return GroupResult(marked=len(new), with_colleagues=len(held), changed=len(ticked) - len(previous))


@transaction.atomic
def undo(question: Question, first_mark: int, *, teacher: User) -> list[Mark]:
    """Take back the teacher's recent act that began with `first_mark`, and return the marks that were taken back.

    What they replaced is given again. A mark that someone has replaced since is left alone.
    """
    desk = locked_desk(question, teacher)
    act = next((act for act in desk.undoable if act[0][0] == first_mark), None)
    if act is None:
        raise Conflict(_("That was already undone, or is too long ago to undo."))
    desk.undoable.remove(act)
    replaced = dict(act)
    undone = list(Mark.objects.filter(pk__in=AnswerStanding.objects.filter(mark__in=replaced).values("mark")))
    earlier = Mark.objects.filter(on_current_text(), points__lte=question.max_score)
    to_restore = earlier.in_bulk([pk for pk in replaced.values() if pk])
    withdrawn = [mark for mark in undone if replaced[mark.pk] not in to_restore]
    if withdrawn:
        new = [NewMark(answer_id=mark.answer_id, points=None, replaces=mark.pk) for mark in withdrawn]
        record_marks(question, new, teacher=teacher, source=Mark.Source.SINGLE, saw_grade=withdrawn[0].saw_grade)
    for mark in undone:
        if old := to_restore.get(replaced[mark.pk]):
            _restore(desk, question, old, over=mark)
    if len(undone) == 1:
        _hand_back(desk, question, undone[0])
    desk.save()
    return undone


def _remember(desk: DeskState, act: Sequence[tuple[int, int | None]]) -> None:
    desk.undoable = [*desk.undoable, act][-UNDO_DEPTH:]
    desk.save()


def _restore(desk: DeskState, question: Question, old: Mark, *, over: Mark) -> None:
    new = NewMark(
        answer_id=old.answer_id, points=old.points, replaces=over.pk, comment=old.comment, points_met=old.points_met
    )
    source = Mark.Source(old.source)
    [again] = record_marks(
        question, [new], teacher=old.teacher, source=source, saw_grade=old.saw_grade, restored_by=desk.teacher
    )
    # The copy stands for the old mark in any further undoing.
    desk.undoable = [[[again.pk if pk == old.pk else pk, was] for pk, was in act] for act in desk.undoable]


def _hand_back(desk: DeskState, question: Question, undone: Mark) -> None:
    desk.holding_id = undone.answer_id
    if undone.source == Mark.Source.SINGLE:
        desk.marks_since_check = max(desk.marks_since_check - 1, 0)
    # A slip of the finger in a blind check is mended blind.
    if undone.source == Mark.Source.CHECK and unseen(submitted_answers(pk=undone.answer_id), question, desk.teacher):
        desk.drawn_id = undone.answer_id
