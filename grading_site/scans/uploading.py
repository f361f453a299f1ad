"""Receiving scans in small parts, so that an upload can be resumed and never holds the database for long."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.files.limits import MAX_FILE_BYTES
from grading_site.jobs.steps import StepTimer
from grading_site.jobs.tasks import request_turn
from grading_site.refusals import Conflict, Refusal
from grading_site.scans.models import ScanFile
from grading_site.scans.sorting import request_sorting
from grading_site.sheets.sources import MAX_PAGES, MAX_SCAN_BYTES

PART_BYTES = 2**20
PARTS_A_WRITE = 4
MAX_WAITING_BYTES = 4 * MAX_SCAN_BYTES


@dataclass(frozen=True, kw_only=True)
class ChosenFile:
    """`size` is in bytes. `modified` is any short text that changes when the file does, such as its time."""

    name: str
    size: int
    modified: str = ""


@transaction.atomic
def begin_upload(exam: Exam, chosen: Sequence[ChosenFile]) -> list[ScanFile]:
    """A row for each file, in order. Choosing the files of an interrupted upload again carries it on."""
    _check(exam, chosen)
    lock_exam(exam)
    wanted = [
        ChosenFile(name=_clean(each.name)[-200:], size=each.size, modified=_clean(each.modified)[:40])
        for each in chosen
    ]
    interrupted = exam.scan_files.filter(finished=False, received__lt=F("size"))
    batch = next((file.batch for file in interrupted if _as_chosen(file) in wanted), None) or uuid.uuid4()
    begun = list(exam.scan_files.filter(batch=batch))
    files = []
    for each in wanted:
        if file := next((file for file in begun if _as_chosen(file) == each), None):
            begun.remove(file)
        language = get_language() or settings.LANGUAGE_CODE
        files.append(file or ScanFile(exam=exam, batch=batch, language=language, **vars(each)))
    ScanFile.objects.bulk_create(file for file in files if file.pk is None)
    if exam.scan_files.filter(finished=False).aggregate(size=Sum("size", default=0))["size"] > MAX_WAITING_BYTES:
        message = _("At most %(size)d GB of scans can wait to be read. Upload the rest when these are done.")
        raise Refusal(message % {"size": MAX_WAITING_BYTES // 2**30})
    return files


def add_bytes(file: ScanFile, start: int, data: bytes) -> ScanFile:
    """Store the file's bytes from `start` on, if they are the next ones. Its `received` says where to go on."""
    if not 0 < len(data) <= min(MAX_FILE_BYTES, file.size - start):
        message = _("Send at most %(size)d MB at a time, and nothing beyond the end of the file.")
        raise Refusal(message % {"size": MAX_FILE_BYTES // 2**20})
    for at in range(0, len(data), PART_BYTES):
        part, arriving = data[at : at + PART_BYTES], ScanFile.objects.filter(pk=file.pk, finished=False)
        with transaction.atomic():
            if arriving.filter(received=start + at).update(received=start + at + len(part)):
                file.parts.create(start=start + at, data=part)
    file.refresh_from_db()
    if file.received == file.size:
        request_turn()
    elif file.finished:
        raise Conflict(file.error)
    return file


def finish_file(file: ScanFile, error: str = "") -> None:
    """Its pages, if it has any, are now sorted with the rest of its batch."""
    for ids in chunks(file.parts.values_list("pk", flat=True), PARTS_A_WRITE):
        timer = StepTimer()
        file.parts.filter(pk__in=ids).delete()
        timer.rest()
    with transaction.atomic():
        ScanFile.objects.filter(pk=file.pk, finished=False).update(finished=True, error=error, claimed_by=None)
        file.parts.all().delete()
        request_sorting(file.exam_id)


def stop_uploads(exam: Exam) -> None:
    """Give up on the files that have not arrived whole. Those that have are sorted without them."""
    for file in exam.scan_files.filter(finished=False, received__lt=F("size")):
        finish_file(file, _("The upload was stopped before this file had arrived."))


def _check(exam: Exam, chosen: Sequence[ChosenFile]) -> None:
    if not exam.printed_sheets.exists():
        raise Refusal(_("Only this exam's own answer sheet can be read. Make it first."))
    if not 0 < len(chosen) <= MAX_PAGES:
        raise Refusal(_("Choose from 1 to %(limit)d files.") % {"limit": MAX_PAGES})
    for each in chosen:
        if not 0 < each.size <= MAX_SCAN_BYTES:
            message = _("“%(name)s” is empty, or larger than %(size)d MB.")
            raise Refusal(message % {"name": _clean(each.name)[-200:], "size": MAX_SCAN_BYTES // 2**20})


def _clean(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _as_chosen(file: ScanFile) -> ChosenFile:
    return ChosenFile(name=file.name, size=file.size, modified=file.modified)
