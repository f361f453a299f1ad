"""A worker reads an uploaded file into pages, a few at a step. Each is stored with the record of how far it came."""

import tempfile
from functools import lru_cache
from uuid import UUID

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import StepTimer
from grading_site.scans.models import FilePart, ScanFile, ScannedPage
from grading_site.scans.pictures import store_picture
from grading_site.scans.uploading import finish_file
from grading_site.sheets.sources import Pile
from grading_site.sheets.values import PageReading, Problem

MAX_EXAM_PAGES = 12_000


def files_to_split() -> QuerySet[ScanFile]:
    return ScanFile.objects.filter(finished=False, received=F("size"), claimed_by=None)


def split_next(exam_id: int, worker: Worker) -> None:
    first = files_to_split().filter(exam=exam_id).values_list("pk", flat=True).first()
    if first is None or not claim(files_to_split().filter(pk=first), worker):
        return
    claimed = ScanFile.objects.filter(pk=first, claimed_by=worker)
    file = claimed.get()
    with working_on(claimed, worker, f"read the scans in file {file.pk}"), translation.override(file.language):
        try:
            if not _read_pages(file, claimed):
                return
        except BadFile as fault:
            finish_file(file, str(fault))
        else:
            finish_file(file)
        _opened.cache_clear()


def _read_pages(file: ScanFile, claimed: QuerySet[ScanFile]) -> bool:
    """Whether the last page has been read."""
    from grading_site.sheets.reading import read_page

    if file.pages_read == file.page_count:
        return True
    if file.tries > MAX_TRIES:
        if file.page_count is None:
            raise BadFile(_("Something went wrong. The server's log has the details."))
        _store_page(file, claimed, file.name, PageReading(problem=Problem.DAMAGED))
        return False
    pile = _opened(file.pk, file.batch)
    if file.page_count is None:
        if ScannedPage.objects.filter(file__exam=file.exam_id).count() + len(pile) > MAX_EXAM_PAGES:
            raise BadFile(_("An exam can hold at most %(limit)d scanned pages.") % {"limit": MAX_EXAM_PAGES})
        claimed.update(page_count=len(pile))
    layouts, timer = [sheet.layout for sheet in file.exam.printed_sheets.all()], StepTimer()
    while file.pages_read < len(pile):
        name = " ".join(filter(None, [file.name, pile.name(file.pages_read)]))
        try:
            reading, jpeg = read_page(pile.picture(file.pages_read), layouts)
        except BadFile:
            reading, jpeg = PageReading(problem=Problem.DAMAGED), b""
        if not _store_page(file, claimed, name, reading, jpeg) or timer.is_over():
            break
    return file.pages_read == len(pile)


@transaction.atomic
def _store_page(
    file: ScanFile, claimed: QuerySet[ScanFile], name: str, reading: PageReading, jpeg: bytes = b""
) -> bool:
    """False if another worker has taken the file over."""
    if not claimed.update(pages_read=file.pages_read + 1, tries=0):
        return False
    file.pages.create(
        index=file.pages_read,
        name="".join(filter(str.isprintable, name))[-300:],
        picture=store_picture(file.exam_id, jpeg) if jpeg else None,
        content=msgspec.to_builtins(reading),
    )
    file.pages_read += 1
    return True


@lru_cache(maxsize=2)
def _opened(file_id: int, batch: UUID) -> Pile:
    """The worker's own copy, kept from one step to the next. `batch` is asked for as a restored site reuses ids."""
    copy = tempfile.TemporaryFile(dir=settings.DATA)  # noqa: SIM115
    parts = FilePart.objects.filter(file=file_id).order_by("start")
    # A query for each part, since SQLite's writers wait for a reader.
    for pk in list(parts.values_list("pk", flat=True)):
        copy.write(parts.values_list("data", flat=True).get(pk=pk))
    copy.seek(0)
    return Pile(copy)
