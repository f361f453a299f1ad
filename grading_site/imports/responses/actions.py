"""Correcting and confirming a preview of responses."""

from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.rosters import MAX_STUDENTS, checked_prefix
from grading_site.accounts.texts import checked_text
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.students import MAX_NUMBER_CHARS
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses import reading, storing
from grading_site.imports.responses.values import Choices, Numbering, Outcome, ResponsesPreview, StudentAction
from grading_site.imports.strays import check_movable
from grading_site.refusals import Conflict, Refusal


def responses_preview(upload: Upload) -> ResponsesPreview:
    return uploads.get(upload, UploadData.Role.PREVIEW, ResponsesPreview)


def responses_outcome(upload: Upload) -> Outcome | None:
    """None until storing begins."""
    return uploads.find(upload, UploadData.Role.OUTCOME, Outcome)


def can_read_again(upload: Upload) -> bool:
    return upload.kind == Upload.Kind.RESPONSES and upload.parts.filter(role=UploadData.Role.FILE).exists()


def needs_new_preview(preview: ResponsesPreview, choices: Choices) -> bool:
    """Whether these choices could replace something that the preview did not show."""
    shown = preview.choices
    return (
        (choices.columns, set(choices.keep_apart)) != (shown.columns, set(shown.keep_apart))
        or any(shown.divisions.get(key) != texts for key, texts in choices.divisions.items())
        or any(shown.owners.get(key) != number for key, number in choices.owners.items())
        or choices.join_files != shown.join_files
        or choices.prefix not in (None, preview.prefix)
        or choices.numbering not in (None, preview.numbering, shown.numbering)
        or choices.option_numbers not in (None, shown.option_numbers)
        or any(
            person.roster_number(choices) not in (None, person.roster_number(shown))
            for person in preview.strangers
            if person.usual or person.action(choices) is not StudentAction.ADD
        )
    )


@transaction.atomic
def read_again(upload: Upload, choices: Choices | None = None) -> None:
    """Have a worker make a new preview, with these corrections or else as the file was first read."""
    uploads.lock(upload, Upload.State.READY, Upload.State.FAILED)
    if not can_read_again(upload):
        raise Refusal(_("Upload the file again."))
    if choices:
        _check(preview := responses_preview(upload), choices)
        # The columns' positions are in the numbering that the preview showed.
        if choices.columns and not choices.numbering:
            choices = replace(choices, numbering=preview.numbering or Numbering.EARLIER)
    uploads.forget(upload, UploadData.Role.BATCH, UploadData.Role.OUTCOME)
    uploads.put(upload, UploadData.Role.CHOICES, choices or Choices())
    uploads.hand_to_worker(upload, Upload.State.READING, reading.read)


@transaction.atomic
def confirm_responses(upload: Upload, choices: Choices | None = None) -> None:
    """Have a worker store them, with these choices or else the preview's. Confirming again does nothing."""
    uploads.lock(upload, Upload.State.READY, Upload.State.STORING, Upload.State.DONE)
    if upload.state != Upload.State.READY:
        return
    preview = responses_preview(upload)
    choices = choices or preview.choices
    _check(preview, choices)
    if needs_new_preview(preview, choices):
        raise Conflict(_("These corrections change what would be imported. Preview the file again first."))
    if preview.ambiguous:
        raise Refusal(_("Say first whether the file gives the options' numbers or their texts."))
    if preview.undecided_files(choices) and not choices.skip_files:
        raise Refusal(_("Say first whose each of the unmatched files is, or leave them out."))
    if preview.undivided_count and not choices.accept_undivided:
        raise Refusal(_("Some answers are not divided among their question's parts yet. Divide them, or accept them."))
    if not preview.answers:
        raise Refusal(_("There is nothing to import. Choose a question for at least one column."))
    exam = reading.exam_of(upload)
    storing.checked_questions(exam, preview)
    if preview.refusal and exam.released_at:
        raise Refusal(preview.refusal)
    if exam.course.students.filter(number__in=[move.to.number for move in preview.chosen_moves]).exists():
        check_movable(exam)
    if exam.course.students.count() + len(storing.roster_entries(preview, choices, StudentAction.ADD)) > MAX_STUDENTS:
        raise Refusal(_("A course can have at most %(limit)d students.") % {"limit": MAX_STUDENTS})
    uploads.put(upload, UploadData.Role.CHOICES, choices)
    uploads.put(upload, UploadData.Role.OUTCOME, Outcome())
    uploads.hand_to_worker(upload, Upload.State.STORING, storing.store).report(0, preview.answers)


def _check(preview: ResponsesPreview, choices: Choices) -> None:
    if choices.prefix and choices.prefix != checked_prefix(choices.prefix):
        raise Refusal(_("A prefix cannot have spaces or full-width characters."))
    headings, positions = (
        dict(preview.columns),
        {None, *range(1, len(preview.questions) + len(preview.compounds) + 1)},
    )
    for heading, position in choices.columns.items():
        if heading not in headings or position not in positions:
            raise Refusal(_("The column “%(heading)s” cannot go to that question.") % {"heading": heading[:60]})
    parts = {one.key: len(one.questions) for one in preview.undivided}
    for key, texts in choices.divisions.items():
        if texts != preview.choices.divisions.get(key) and len(texts) not in (0, parts.get(key)):
            raise Refusal(_("Give one text for each part of the question."))
        for text in texts:
            checked_text(text, _("Answer"), longest=MAX_ANSWER_CHARS, required=False)
    for number in choices.owners.values():
        checked_text(number, _("Student number"), longest=MAX_NUMBER_CHARS, required=False)
    for person in preview.strangers:
        if person.action(choices) not in person.actions:
            raise Refusal(_("That choice is not open for %(student)s.") % {"student": person})
