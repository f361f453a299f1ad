"""What a teacher decides about scanned pages. No decision destroys an answer or a mark."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.attempts.models import Attempt
from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.refusals import Conflict, Refusal
from grading_site.scans import placing
from grading_site.scans.models import Clip, ScannedPage
from grading_site.scans.overview import answers_without_page
from grading_site.scans.pictures import delete_unused_pictures
from grading_site.scans.sorting import Survey, request_sorting, sort_pages
from grading_site.scans.transcripts import correct_transcript

MAX_PAGES_AT_ONCE = 100


@contextmanager
def _deciding(exam: Exam, page_ids: Collection[int]) -> Iterator[list[ScannedPage]]:
    """A step of sorting follows at once, so that the teacher sees the outcome without waiting for a worker."""
    with transaction.atomic():
        exam.released_at = lock_exam(exam).released_at
        pages = list(ScannedPage.objects.filter(file__exam=exam, pk__in=list(page_ids)[:MAX_PAGES_AT_ONCE]))
        if not pages or len(pages) != len(set(page_ids)):
            raise Refusal(_("Choose from 1 to %(limit)d of this exam's pages.") % {"limit": MAX_PAGES_AT_ONCE})
        yield pages
        ScannedPage.objects.bulk_update(pages, ["student", "ignored", "checked", "refusal"])
        request_sorting(exam.pk)
    sort_pages(exam)


def give_pages(exam: Exam, page_ids: Collection[int], student: Student, question_ids: Collection[int] = ()) -> None:
    """They take the place of the student's earlier scans of the same pages, which are set aside.

    With `question_ids` they are instead shown whole beside those answers, which are then marked by hand.
    """
    with _deciding(exam, page_ids) as pages:
        if not student.active:
            raise Refusal(_("Choose a student who is on the roster."))
        clips = Clip.objects.filter(page__in=pages)
        if question_ids:
            placing.withdraw(exam, clips.exclude(answer__attempt__student=student))
            for page in pages:
                placing.attach_page(exam, page, student, question_ids)
                page.ignored = page.checked = True
            return
        if any(page.reading.problem for page in pages):
            raise Refusal(_("This page was not recognised. Say which questions it goes with."))
        placed = [page for page in pages if page.clips.filter(place__isnull=False).exists()]
        placing.withdraw(exam, clips.exclude(page__in=placed))
        if placed:
            placing.move_pages(exam, placed, student, exam.printed_sheets.get(code=placed[0].reading.code))
        _replace_earlier(exam, student, [page for page in pages if page not in placed])
        for page in pages:
            page.student, page.ignored, page.refusal = student, False, ""


def _replace_earlier(exam: Exam, student: Student, new: list[ScannedPage]) -> None:
    """Pages of another printing go too, as a paper is read by one layout."""
    if not new:
        return
    clips = Clip.objects.filter(answer__attempt__student=student, answer__attempt__exam=exam, place__isnull=False)
    numbers = {page.reading.page for page in new}
    old = [
        page
        for page in ScannedPage.objects.filter(pk__in=clips.values("page"))
        if page.reading.page in numbers or page.reading.code != new[0].reading.code
    ]
    # A slip in typing whose sheet it is must not push out a student's own, so the same number must be on both.
    if old and not ({page.reading.number for page in old} & {page.reading.number for page in new}) - {""}:
        message = _("%(student)s already has this page. To replace it, scan their whole sheet again or set it aside.")
        raise Refusal(message % {"student": student})
    placing.take_out(Clip.objects.filter(page__in=old))
    ScannedPage.objects.filter(pk__in=[page.pk for page in old]).update(student=None, ignored=True)


def set_aside(exam: Exam, page_ids: Collection[int]) -> None:
    """They stay on the list of unused pages, from which they can be given to a student again."""
    with _deciding(exam, page_ids) as pages:
        placing.withdraw(exam, Clip.objects.filter(page__in=pages))
        for page in pages:
            page.student, page.ignored, page.checked, page.refusal = None, True, True, ""


def dismiss_stray_ink(exam: Exam, page_ids: Collection[int]) -> None:
    with _deciding(exam, page_ids) as pages:
        for page in pages:
            page.checked = True


@transaction.atomic
def count_as_blank(attempt: Attempt) -> None:
    """The student handed in no such page, so the answers that it would have held are blank."""
    for answer in answers_without_page(attempt.exam).filter(attempt=attempt).select_related("question__current_rubric"):
        correct_transcript(answer, answer.text)


def delete_unused_pages(exam: Exam) -> int:
    """For good, as they may be another class's. All must be sorted first: a back is known by the page before it."""
    survey = Survey(exam)
    if survey.doubts or survey.to_place or exam.scan_files.filter(finished=False).exists():
        raise Conflict(_("Sort out the other pages first."))
    unused = {page.pk: page.picture_id for each in survey.unused for page in each.pages}
    deleted = 0
    for ids in chunks(unused, MAX_PAGES_AT_ONCE):
        with transaction.atomic():
            lock_exam(exam)
            Clip.objects.filter(page__in=ids, answer__attempt__set_aside=True).delete()
            deleted += ScannedPage.objects.filter(pk__in=ids, clips=None).delete()[0]
    delete_unused_pictures(unused.values())
    request_sorting(exam.pk)
    return deleted
