"""What a student does: start, save and submit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.attempts.deadlines import check_in, deadline_for, extra_minutes, submit_attempt
from grading_site.attempts.kept import keep_text
from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.models import Exam, Question
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.refusals import Refusal

MAX_EDITS = 1_000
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


class Outcome(StrEnum):
    SAVED = "saved"
    OUTDATED = "outdated"
    LATE = "late"
    TOO_LONG = "too_long"


@dataclass(frozen=True)
class Saved:
    """The attempt and its answers as they now stand, and what became of each edit."""

    attempt: Attempt
    answers: list[Answer]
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
    if attempt := Attempt.objects.filter(exam=exam, student=student).first():
        return attempt
    extra = extra_minutes(exam.pk, student.pk)
    window = window_for(exam, extra)
    if window is Window.CLOSED:
        raise Refusal(_("This exam has closed."))
    if window is Window.COMING or not exam.paper().exists():
        raise Refusal(_("This exam has not opened yet."))
    now = timezone.now()
    times = {"started_at": now, "deadline": deadline_for(exam, now, extra)}
    return Attempt.objects.get_or_create(exam=exam, student=student, defaults=times)[0]


@transaction.atomic
def save_answers(attempt: Attempt, edits: Sequence[Edit], *, submit: bool = False) -> Saved:
    """Store the edits and, with `submit`, hand the paper in. Safe to repeat.

    Text that cannot become the answer is not refused but kept for the teacher, and its outcome says so.
    """
    _check(edits)
    attempt = check_in(attempt)
    answers = _answers_for(attempt, edits)
    outcomes = [_apply(_storable(edit), answers[edit.question_id], attempt) for edit in edits]
    if submit:
        submit_attempt(attempt, Attempt.Ending.STUDENT)
    return Saved(attempt, list(answers.values()), outcomes)


def _check(edits: Sequence[Edit]) -> None:
    if len(edits) > MAX_EDITS:
        raise Refusal(_("At most %(limit)d answers can be saved at once.") % {"limit": MAX_EDITS})
    for edit in edits:
        named = len(edit.writer) <= MAX_WRITER_CHARS and edit.writer.isprintable()
        if not (named and 0 <= (edit.stamp or 0) <= MAX_STAMP):
            raise Refusal(_("The answer's stamp or writer is not valid."))


def _answers_for(attempt: Attempt, edits: Sequence[Edit]) -> dict[int, Answer]:
    """The attempt's answers by question, with an unsaved one for each question that is edited for the first time."""
    answers = {answer.question_id: answer for answer in Answer.objects.filter(attempt=attempt)}
    if new := {edit.question_id for edit in edits} - answers.keys():
        # Removed questions count here: a student may have been typing as the teacher removed one.
        if not new <= set(Question.objects.filter(exam=attempt.exam_id).values_list("pk", flat=True)):
            raise Refusal(_("That question is not in this exam."))
        pending = attempt.submitted_at is not None
        answers |= {pk: Answer(attempt=attempt, question_id=pk, pending=pending) for pk in new}
    return answers


def _storable(edit: Edit) -> Edit:
    text = edit.text.replace("\r\n", "\n").replace("\0", "")
    return replace(edit, text=text.encode("utf-8", "replace").decode("utf-8"))


def _apply(edit: Edit, answer: Answer, attempt: Attempt) -> Outcome:
    now = timezone.now()
    stamp = max(stamp_of(now), answer.stamp + 1) if edit.stamp is None else edit.stamp
    changed, same_page = edit.text != answer.text, edit.writer == answer.writer

    def keep(reason: KeptText.Reason) -> None:
        if answer.pk is None:
            answer.save()
        keep_text(answer, edit.text[:MAX_ANSWER_CHARS], reason=reason, stamp=stamp, writer=edit.writer)

    if len(edit.text) > MAX_ANSWER_CHARS:
        keep(KeptText.Reason.TOO_LONG)
        return Outcome.TOO_LONG
    if stamp <= answer.stamp:
        if not same_page and edit.text not in answer.text:
            keep(KeptText.Reason.OTHER_PAGE)
        return Outcome.OUTDATED if changed else Outcome.SAVED
    if attempt.submitted_at:
        if changed:
            keep(KeptText.Reason.LATE)
        return Outcome.LATE if changed else Outcome.SAVED
    if not same_page and edit.based_on != answer.stamp and answer.text not in edit.text:
        keep_text(answer, answer.text, reason=KeptText.Reason.OTHER_PAGE, stamp=answer.stamp, writer=answer.writer)
    answer.text, answer.stamp, answer.writer, answer.saved_at = edit.text, stamp, edit.writer, now
    answer.revision += changed
    answer.save(update_fields=["text", "stamp", "writer", "saved_at", "revision"] if answer.pk else None)
    return Outcome.SAVED
