"""Students' sheets and photos with their released scores and comments, as a PDF."""

import io
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from grading_site.attempts.models import Answer, Attempt
from grading_site.downloads import pdf
from grading_site.exams.models import Exam
from grading_site.filters import points
from grading_site.grading.scores import answers_on_record
from grading_site.refusals import Refusal
from grading_site.scans.pictures import clip_jpeg, jpeg_of
from grading_site.scans.transcripts import shown_clips
from grading_site.sheets.drawing import as_jpeg
from grading_site.sheets.layout import SIZES
from grading_site.sheets.marked import MarkedPage, Note, marked_pdf
from grading_site.sheets.pictures import SCALE


class _Score(NamedTuple):
    label: str
    text: str
    comment: str


def marked_sheets(exam: Exam, only: Attempt | None = None) -> HttpResponseBase:
    """One student's, or the whole class's in the roster's order."""
    if exam.released_at is None:
        raise Refusal(_("These scores are not released."))
    scanned = shown_clips().filter(answer__attempt__exam=exam).values("answer__attempt")
    attempts = exam.attempts.filter(pk__in=scanned).select_related("student").order_by("student__position", "student")
    if not (listed := list(attempts.filter(pk=only.pk) if only else attempts.filter(student__active=True))):
        raise Refusal(_("No sheet has been scanned."))
    pieces = marked_pdf(page for attempt in listed for page in _marked_pages(exam, attempt))
    return pdf(pieces, exam.title, only.student if only else _("Marked sheets"), save=not only)


def _marked_pages(exam: Exam, attempt: Attempt) -> Iterator[MarkedPage]:
    scores, total = _scores(attempt)
    heading = f"{attempt.student}  {_('Total')} {points(total)}/{points(exam.total)}"
    by_picture = defaultdict(list)
    for clip in shown_clips().filter(answer__attempt=attempt).defer("content").prefetch_related("page"):
        by_picture[clip.page_id, clip.picture_id].append(clip)
    scored = set()
    for clips in by_picture.values():
        notes = list[Note]()
        for clip in (clip for clip in clips if clip.answer_id in scores):
            # An answer with several pictures has its score at the first.
            score, is_first = scores[clip.answer_id], clip.answer_id not in scored
            scored.add(clip.answer_id)
            if clip.page is None or clip.box is None:
                said = f"{score.label}: {score.text} {score.comment}" if is_first else score.label
                notes.append(Note((0, 20 + 8 * len(notes), 12, 8), "", said))
            elif is_first:
                box = tuple(clip.box) if clip.writing is None else clip.page.reading.writings[clip.writing].box
                notes.append(Note(box, score.text, score.comment))
        yield MarkedPage(jpeg_of(clips[0]) if clips[0].is_straightened else _on_a4(clip_jpeg(clips[0])), heading, notes)


def _scores(attempt: Attempt) -> tuple[dict[int, _Score], Decimal | None]:
    """By answer, and the total. An answer that came after the release has no score yet, and then neither has that."""
    rows = answers_on_record(attempt=attempt).values_list(
        *("pk", "uncounted", "question__full_label", "question__max_score"),
        *("standing__released__points", "standing__released__mark__comment"),
    )
    scores, counted = {}, []
    for pk, uncounted, label, most, earned, comment in rows:
        if uncounted:
            scores[pk] = _Score(label, str(Answer.Uncounted(uncounted).label), "")
        else:
            scores[pk] = _Score(label, f"{points(earned)}/{points(most)}", comment or "")
            counted.append(earned)
    return scores, None if None in counted else sum(counted, Decimal(0))


def _on_a4(jpeg: bytes) -> bytes:
    """A photo, or a page that was not recognised, can be of any size."""
    width, height = SIZES["A4"]
    grey = Image.open(io.BytesIO(jpeg)).convert("L")
    return as_jpeg(ImageOps.pad(grey, (width * SCALE, height * SCALE), color="white"))
