"""Students' sheets with their released scores and comments, as a PDF."""

from collections import defaultdict
from collections.abc import Iterator

from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from grading_site.attempts.models import Answer, Attempt
from grading_site.downloads import pdf
from grading_site.exams.models import Exam
from grading_site.filters import points
from grading_site.grading.scores import answers_on_record
from grading_site.refusals import Refusal
from grading_site.scans.models import Clip
from grading_site.scans.pictures import jpeg_of
from grading_site.scans.transcripts import shown_clips
from grading_site.sheets.marked import MarkedPage, Note, marked_pdf


def marked_sheets(exam: Exam, only: Attempt | None = None) -> HttpResponseBase:
    """One student's, or the whole class's in the roster's order."""
    if exam.released_at is None:
        raise Refusal(_("These scores are not released."))
    scanned = Clip.objects.filter(page__file__exam=exam).values("answer__attempt")
    attempts = exam.attempts.filter(pk__in=scanned).select_related("student").order_by("student__position", "student")
    if not (listed := list(attempts.filter(pk=only.pk) if only else attempts.filter(student__active=True))):
        raise Refusal(_("No sheet has been scanned."))
    pieces = marked_pdf(page for attempt in listed for page in _marked_pages(exam, attempt))
    return pdf(pieces, exam.title, only.student if only else _("Marked sheets"), save=not only)


def _marked_pages(exam: Exam, attempt: Attempt) -> Iterator[MarkedPage]:
    answers = answers_on_record(attempt=attempt).values_list(
        "pk", "uncounted", "question__max_score", "standing__released__points", "standing__released__mark__comment"
    )
    notes, counted = {}, []
    for pk, uncounted, most, score, comment in answers:
        if uncounted:
            notes[pk] = "–", str(Answer.Uncounted(uncounted).label)
        else:
            notes[pk] = f"{points(score)}/{points(most)}", comment or ""
            counted.append(score)
    total = None if None in counted else sum(counted)
    heading = f"{attempt.student}  {_('Total')} {points(total)}/{points(exam.total)}"
    clips = shown_clips().filter(answer__attempt=attempt, page__isnull=False).defer("content")
    by_page = defaultdict(list)
    for clip in clips:
        by_page[clip.page_id].append(clip)
    for on_page in by_page.values():
        # An answer with several boxes has its score at the first.
        boxed = (clip for clip in on_page if clip.box and clip.answer_id in notes)
        marks = [Note(tuple(clip.box), *notes.pop(clip.answer_id)) for clip in boxed]
        yield MarkedPage(jpeg_of(on_page[0]), heading, marks)
