"""What a student does: start, save and submit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import Student, User
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.deadlines import (
    check_in,
    deadline_for,
    extra_minutes,
    locked_attempt,
    submit_attempt,
    timed_out_meanwhile,
)
from grading_site.attempts.invigilation import answers_changed
from grading_site.attempts.kept import adopt_text, displaced_texts, keep_text, set_aside
from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.attempts.shuffling import shuffling_of
from grading_site.attempts.tries import current_try, tries_of
from grading_site.exams.models import Exam, Question
from grading_site.exams.slots import Moves, follow
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.prepared import prepared
from grading_site.refusals import Refusal

MAX_EDITS = 1_000
MAX_RIVAL_EDITS = 10
"""In one save, beyond one edit a question: other pages' texts for the same questions. outbox.js keeps within it."""
MAX_STAMP = 2**52
MAX_WRITER_CHARS = 32


class Window(StrEnum):
    COMING = "coming"
    OPEN = "open"
    CLOSED = "closed"


@dataclass(frozen=True, kw_only=True)
class Edit:
    """The whole text of one answer. Of two edits the one with the higher stamp stands, whichever arrives first."""

    question_id: int
    text: str
    stamp: int | None = None
    """When it was typed, in milliseconds since 1970 on the server's clock. Without one, it is the newest."""
    writer: str = ""
    """A random name for the page that it was typed on."""
    based_on: int = 0
    """The stamp of the text that the page had from the server. Another page's text that it never saw is kept."""
    layout: int | None = None
    """The question's layout on that page; see `Question`. Without one, the text is for the question as it is now."""


class Outcome(StrEnum):
    SAVED = "saved"
    OUTDATED = "outdated"
    LATE = "late"
    TOO_LONG = "too_long"


class Choice(StrEnum):
    """What a student does with their text that lost to another tab or device."""

    USE = "use"
    APPEND = "append"
    DISCARD = "discard"


@dataclass(frozen=True)
class Saved:
    """The attempt, its answers and each question's layout as they now stand, and what became of each edit."""

    attempt: Attempt
    answers: list[Answer]
    layouts: dict[int, int]
    outcomes: list[Outcome]


def stamp_of(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def window_for(exam: Exam, extra: int = 0) -> Window:
    """Whether a student with this many extra minutes could start now."""
    now = timezone.now()
    if exam.released_at or exam.deleted_at or (exam.closes_at and now - timedelta(minutes=extra) >= exam.closes_at):
        return Window.CLOSED
    return Window.OPEN if exam.published and (exam.opens_at or now) <= now else Window.COMING


@transaction.atomic
def start_attempt(exam: Exam, *, student: Student) -> Attempt:
    """Start the student's clock. Starting again, from any device, gives the same attempt."""
    if attempt := current_try(tries := tries_of(exam, student)):
        return attempt
    extra = extra_minutes(exam.pk, student.pk)
    window = window_for(exam, extra)
    if window is Window.CLOSED:
        raise Refusal(_("This exam has closed."))
    if window is Window.COMING or not exam.paper().exists():
        raise Refusal(_("This exam has not opened yet."))
    now = timezone.now()
    fields: dict[str, object] = {"started_at": now, "deadline": deadline_for(exam, now, extra), **shuffling_of(exam)}
    if exam.homework and (lapsed := next((each for each in tries if each.lapsed), None)):
        # It has been opened again, so the draft goes on.
        lapsed.answers.update(uncounted="")
        Attempt.with_set_aside.filter(pk=lapsed.pk, set_aside=True).update(submitted_at=None, ending="")
        return locked_attempt(lapsed.pk)
    which = {"set_aside": True, "submitted_at": None} if exam.homework else {"set_aside": False}
    return Attempt.with_set_aside.get_or_create(exam=exam, student=student, **which, defaults=fields)[0]


def save_answers(
    attempt: Attempt, edits: Sequence[Edit], *, submit: bool = False, arrived: datetime | None = None
) -> Saved:
    """Store the edits and, with `submit`, hand the paper in. Safe to repeat.

    Text that cannot become the answer is not refused but kept for the teacher, and its outcome says so.
    Whether it is in time depends on when the request `arrived`, however long it has waited since.
    """
    arrived = arrived or timezone.now()
    # Everybody's saves wait for this one's transaction, so its work is checked and bounded first.
    _check(edits)
    newest = {index: _storable(edits[index]) for index in _newest(edits)}
    with transaction.atomic():
        attempt = check_in(attempt, arrived)
        if reopened := (edits or submit) and timed_out_meanwhile(attempt, arrived):
            # Only within this transaction.
            attempt.submitted_at = None
            attempt.save(update_fields=["submitted_at"])
        questions = {pk: (kind, history) for pk, kind, history in _questions(attempt.exam_id)}
        answers = {answer.question_id: answer for answer in _answers(attempt.pk)}
        outcomes, stored = [Outcome.OUTDATED] * len(edits), len(answers)
        for index, edit in newest.items():
            pk = edit.question_id
            if pk not in questions:
                raise Refusal(_("That question is not in this exam."))
            if pk not in answers:
                answers[pk] = Answer(attempt=attempt, question_id=pk, pending=attempt.submitted_at is not None)
            outcomes[index] = _apply(edit, answers[pk], attempt, *questions[pk])
        if attempt.submitted_at and len(answers) > stored:
            recount_answers(attempt.exam_id, [attempt.pk])
        if submit or reopened:
            submit_attempt(attempt, Attempt.Ending.STUDENT if submit else Attempt.Ending.DEADLINE)
        if reopened:
            answers_changed.send(attempt)
    layouts = {pk: len(history) for pk, (_kind, history) in questions.items()}
    return Saved(attempt, list(answers.values()), layouts, outcomes)


@transaction.atomic
def settle_text(attempt: Attempt, kept_id: int, choice: Choice, *, student: User) -> None:
    """Take back displaced text, or let it go. Safe to repeat. Once the paper is in, only the teacher decides."""
    submitted = locked_attempt(attempt.pk).submitted_at
    if submitted or not (kept := displaced_texts(attempt.pk).filter(pk=kept_id).first()):
        return
    if choice is Choice.APPEND and kept.answer.question.kind.is_open:
        kept.text = f"{kept.answer.text}\n{kept.text}".strip()
        if len(kept.text) > MAX_ANSWER_CHARS:
            return
    if choice is Choice.DISCARD:
        set_aside(kept, by=student)
    else:
        adopt_text(kept, by=student, submitted=False)


@prepared
def _questions(exam_id: int) -> QuerySet[Question, tuple[int, str, list[Moves]]]:
    """Removed ones too: a student may have been typing as the teacher removed one."""
    return Question.objects.filter(exam=exam_id).order_by().values_list("pk", "type", "slot_moves")


@prepared
def _answers(attempt_id: int) -> QuerySet[Answer]:
    return Answer.objects.filter(attempt=attempt_id)


def _check(edits: Sequence[Edit]) -> None:
    if len(edits) > MAX_EDITS:
        raise Refusal(_("At most %(limit)d answers can be saved at once.") % {"limit": MAX_EDITS})
    for edit in edits:
        named = len(edit.writer) <= MAX_WRITER_CHARS and edit.writer.isprintable()
        if not (named and 0 <= (edit.stamp or 0) <= MAX_STAMP and (edit.layout or 0) >= 0):
            raise Refusal(_("The answer's stamp or writer is not valid."))


def _newest(edits: Sequence[Edit]) -> list[int]:
    """The indexes of the edits to store, oldest first. Of one page's edits of a question, only the newest matters."""
    order = sorted(range(len(edits)), key=lambda index: (edits[index].stamp is None, edits[index].stamp or 0))
    newest = {(edits[index].question_id, edits[index].writer): index for index in order}
    if len(newest) > len({edit.question_id for edit in edits}) + MAX_RIVAL_EDITS:
        message = _("One save can hold at most %(limit)d further texts for the same questions.")
        raise Refusal(message % {"limit": MAX_RIVAL_EDITS})
    wanted = set(newest.values())
    return [index for index in order if index in wanted]


def _storable(edit: Edit) -> Edit:
    text = edit.text.replace("\r\n", "\n").replace("\0", "")[: MAX_ANSWER_CHARS + 1]
    return replace(edit, text=text.encode("utf-8", "replace").decode("utf-8"))


def _apply(edit: Edit, answer: Answer, attempt: Attempt, question_type: str, history: list[Moves]) -> Outcome:
    now = timezone.now()
    stamp = max(stamp_of(now), answer.stamp + 1) if edit.stamp is None else edit.stamp
    too_long = len(edit.text) > MAX_ANSWER_CHARS
    text, dropped = follow(question_type, edit.text, [] if edit.layout is None else history[edit.layout :])
    changed, same_page = text != answer.text, edit.writer == answer.writer

    def keep(reason: KeptText.Reason, kept: str = text) -> None:
        if answer.pk is None:
            answer.save()
        keep_text(answer, kept[:MAX_ANSWER_CHARS], reason=reason, stamp=stamp, writer=edit.writer)

    if dropped:
        keep(KeptText.Reason.REMOVED, dropped)
    if too_long:
        keep(KeptText.Reason.TOO_LONG)
        return Outcome.TOO_LONG
    if stamp <= answer.stamp:
        if not same_page and text not in answer.text:
            keep(KeptText.Reason.OTHER_PAGE)
        return Outcome.OUTDATED if changed else Outcome.SAVED
    if attempt.submitted_at:
        if changed:
            keep(KeptText.Reason.LATE)
        return Outcome.LATE if changed else Outcome.SAVED
    if not same_page and edit.based_on != answer.stamp and answer.text not in text:
        keep_text(answer, answer.text, reason=KeptText.Reason.OTHER_PAGE, stamp=answer.stamp, writer=answer.writer)
    answer.text, answer.stamp, answer.writer, answer.saved_at = text, stamp, edit.writer, now
    answer.revision += changed
    answer.save(update_fields=["text", "stamp", "writer", "saved_at", "revision"] if answer.pk else None)
    return Outcome.SAVED
