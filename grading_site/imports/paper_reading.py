"""Reading an uploaded paper, and reading it again after a repair, with its answers, or with a language model's help.

Every reading is a job, since in the web process it would hold up students' saves. A file is parsed only once.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import TypeVar

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_PAPER_LINES
from grading_site.files.lines import Line
from grading_site.files.papers import Document, no_questions, open_paper, read_document
from grading_site.files.papers.model_roles import LINES_A_REQUEST, ask_roles
from grading_site.files.values import BadFile, Correction, Paper, Picture
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.paper_preview import PaperPreview, as_read, hold_pictures
from grading_site.imports.paper_repairs import Repair, corrected_lines, corrections_of, readings, similar, within
from grading_site.imports.uploads import File
from grading_site.jobs.models import Job
from grading_site.llm.asking import ask_in_job
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Request
from grading_site.llm.wording import FAILURES
from grading_site.refusals import Refusal
from termsim_engine.chat import Failure

T = TypeVar("T")
MAX_CORRECTIONS = 5 * MAX_PAPER_LINES
# The indexes of an upload's two files, and of their documents.
PAPER, ANSWERS = 0, 1


class _HeldPicture(Picture):
    """Stands in for a picture in stored lines, which would otherwise repeat its bytes. `data` is its digest."""

    @property
    def digest(self) -> str:
        return self.data.decode()


def read(job: Job) -> None:
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    try:
        document = open_paper(uploads.get(upload, UploadData.Role.FILE, bytes))
        file = uploads.find(upload, UploadData.Role.FILE, File, ANSWERS)
        answers = _open_answers(file) if file else None
        paper = read_document(document, answers)
        if not (paper.questions or paper.lines):
            raise no_questions(upload.name)
    except Exception:
        uploads.forget(upload, UploadData.Role.FILE)
        raise
    preview = PaperPreview(answers_name=file.name if file else "")
    with transaction.atomic():
        uploads.lock(upload, Upload.State.READING)
        _hold(upload, preview, paper, {PAPER: document, ANSWERS: answers})
        preview.take_reading(paper, upload.name)
        uploads.open_preview(upload, preview)


@transaction.atomic
def repair(upload: Upload, corrections: Sequence[Correction], *, revision: int | None = None) -> None:
    preview = _repairable(upload, revision)
    if not corrections:
        raise Refusal(_("Select a line first."))
    starts = {entry.question.start for entry in preview.questions}
    for each in corrections:
        if not 0 <= each.line < len(preview.lines) or not 0 <= (each.piece or 0) < len(preview.lines[each.line].pieces):
            raise Refusal(_("The paper has no such line, or the line no such piece."))
        if each.key_of and each.key_of not in starts:
            raise Refusal(_("No question starts there."))
    _start_repair(upload, preview, corrections)


@transaction.atomic
def repeat_repair(upload: Upload, *, revision: int | None = None) -> None:
    """Do to similar lines what the last repair did."""
    preview = _repairable(upload, revision)
    if not (preview.repairs and preview.repairs[-1].similar):
        raise Refusal(_("No other lines are like those of the last repair."))
    _start_repair(upload, preview, preview.repairs[-1].similar)


@transaction.atomic
def undo_repair(upload: Upload, *, revision: int | None = None) -> None:
    preview = _repairable(upload, revision)
    if not preview.repairs:
        raise Refusal(_("There is nothing to undo."))
    _start_repair(upload, preview, [])


@transaction.atomic
def add_answers(upload: Upload, file: File) -> None:
    """In place of any that it has."""
    _repairable(upload)
    uploads.hand_to_worker(upload, Upload.State.READY, read_answers)
    uploads.put(upload, UploadData.Role.FILE, file.checked(), start=ANSWERS)


@transaction.atomic
def ask_model(upload: Upload) -> None:
    """Sends the text of the paper and its answers to the site's language model."""
    if not current_endpoint():
        raise Refusal(FAILURES[Failure.NOT_SET_UP])
    _repairable(upload)
    uploads.hand_to_worker(upload, Upload.State.READY, read_with_model)


def is_asking_model(upload: Upload) -> bool:
    return upload.job is not None and upload.job.function.endswith(read_with_model.__name__)


def stop_reading_again(upload: Upload) -> None:
    """Go back to the preview as it was. What has not been sent to a model yet is not sent."""
    if upload.job_id and upload.stage == Upload.State.READY:
        Job.objects.filter(pk=upload.job_id, state=Job.State.PENDING).update(state=Job.State.DONE)
        Request.objects.filter(job=upload.job_id).delete()


def read_repaired(job: Job, corrections: list[object], revision: int) -> None:
    """With no `corrections`, the last repair is taken back."""
    upload = uploads.upload_of(job, Upload.State.READY)
    if upload is None or (preview := as_read(upload)).revision != revision:
        return
    new = Repair(corrections=msgspec.convert(corrections, list[Correction]))
    repairs = [*preview.repairs, new] if corrections else preview.repairs[:-1]
    paper = _reading(upload, repairs)
    with transaction.atomic():
        _lock_for(job, upload)
        _store(upload, preview, paper, repairs)


def read_answers(job: Job) -> None:
    upload = uploads.upload_of(job, Upload.State.READY)
    if upload and (file := uploads.find(upload, UploadData.Role.FILE, File, ANSWERS)):
        preview, answers = as_read(upload), _open_answers(file)
        # Corrections to one file of answers mean nothing for another.
        repairs = within(preview.repairs, sum(not line.in_answers for line in preview.lines))
        paper = read_document(_document(upload, PAPER) or [], answers, corrections_of(repairs))
        if not paper.lines:
            raise BadFile(_("A paper and its answers can be two files only if both are documents, not tables."))
        with transaction.atomic():
            _lock_for(job, upload)
            _hold(upload, preview, paper, {ANSWERS: answers})
            preview.answers_name = file.name
            _store(upload, preview, paper, repairs)
            uploads.forget(upload, UploadData.Role.FILE)


def read_with_model(job: Job) -> None:
    if (upload := uploads.upload_of(job, Upload.State.READY)) is None:
        return
    preview, answered = as_read(upload), count()

    def ask(instructions: str, data: str, reply: type[T]) -> T:
        if done := next(answered) * LINES_A_REQUEST:
            job.report(max(done, job.done), len(preview.lines))
        return ask_in_job(job, instructions, data, reply)

    if not (corrections := ask_roles(preview.lines, ask)):
        raise Refusal(_("The language model reads every line the same way."))
    repairs = [*preview.repairs, Repair(corrections=corrections, by_model=True)]
    paper = _reading(upload, repairs)
    if not paper.questions:
        raise Refusal(_("The language model found no question."))
    with transaction.atomic():
        _lock_for(job, upload)
        _store(upload, preview, paper, repairs)


def _repairable(upload: Upload, revision: int | None = None) -> PaperPreview:
    """Locks it. Its stage stays as it is through the job that follows, so that the preview comes back if that fails."""
    uploads.lock(upload, *Upload.State)
    if (upload.kind, upload.state) != (Upload.Kind.PAPER, Upload.State.READY):
        raise Refusal(_("This upload is not a paper that is waiting to be confirmed."))
    preview = as_read(upload)
    preview.check_revision(revision)
    if not preview.lines:
        raise Refusal(_("This file sets out its questions itself, so it has no lines to read again."))
    return preview


def _start_repair(upload: Upload, preview: PaperPreview, corrections: Sequence[Correction]) -> None:
    if len(corrections_of(preview.repairs)) + len(corrections) > MAX_CORRECTIONS and corrections:
        raise Refusal(_("A paper can have at most %(limit)d corrections.") % {"limit": MAX_CORRECTIONS})
    uploads.hand_to_worker(
        upload, Upload.State.READY, read_repaired, corrections=corrections, revision=preview.revision
    )


def _lock_for(job: Job, upload: Upload) -> None:
    """Refuses if the job has been stopped."""
    uploads.lock(upload, Upload.State.READING)
    if upload.job_id != job.pk:
        raise Refusal


def _reading(upload: Upload, repairs: list[Repair]) -> Paper:
    return read_document(_document(upload, PAPER) or [], _document(upload, ANSWERS), corrections_of(repairs))


def _store(upload: Upload, preview: PaperPreview, paper: Paper, repairs: list[Repair]) -> None:
    if len(repairs) > len(preview.repairs):
        *earlier, new = repairs
        before = readings(preview.lines, [entry.question for entry in preview.questions])
        changed = {at for at, now in enumerate(readings(paper.lines, paper.questions)) if now != before[at]}
        new.similar = similar(repairs, preview.lines, paper.lines)
        new.also_changed = sorted(changed - corrected_lines([new]))
        repairs = [*within(earlier, len(paper.lines)), new]
    preview.take_reading(paper, upload.name)
    preview.repairs = repairs
    uploads.put(upload, UploadData.Role.PREVIEW, preview)


def _open_answers(file: File) -> Document:
    try:
        return open_paper(file.data)
    except BadFile as fault:
        raise BadFile(f"{file.name}: {fault}") from fault


def _hold(upload: Upload, preview: PaperPreview, paper: Paper, documents: dict[int, Document | None]) -> None:
    """Store the pictures of newly opened files, and their lines if those can be read again."""
    pictures = [picture for question in paper.questions for picture in question.pictures]

    @cache
    def held(picture: Picture) -> Picture:
        pictures.append(picture)
        return Picture(content_type=picture.content_type, data=picture.digest.encode())

    for index, lines in documents.items():
        if paper.lines and isinstance(lines, list):
            uploads.put(upload, UploadData.Role.DOCUMENT, _swapped(lines, held), start=index)
    hold_pictures(upload, preview, pictures)


def _document(upload: Upload, index: int) -> list[Line] | None:
    lines = uploads.find(upload, UploadData.Role.DOCUMENT, list[Line], index)
    return lines and _swapped(lines, cache(lambda picture: _HeldPicture(**vars(picture))))


def _swapped(lines: list[Line], swap: Callable[[Picture], Picture]) -> list[Line]:
    return [
        replace(
            line,
            pictures=list(map(swap, line.pictures)),
            runs=[replace(run, picture=run.picture and swap(run.picture)) for run in line.runs],
            cells=[_swapped(cell, swap) for cell in line.cells],
        )
        if line.pictures or any(run.picture for run in line.runs)
        else line
        for line in lines
    ]
