"""Photos that a student attaches to an answer online. Like text, one that comes too late is kept for the teacher."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.attempts.counting import recount_answers
from grading_site.attempts.deadlines import locked_attempt, timed_out_meanwhile
from grading_site.attempts.invigilation import check_unreleased
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam, Question
from grading_site.files.values import BadFile
from grading_site.refusals import Conflict, Refusal
from grading_site.scans.models import Clip, Handwriting
from grading_site.scans.pictures import delete_unused_pictures, store_picture
from grading_site.scans.transcripts import read_again, typed_text
from grading_site.sheets.pictures import clean_photo
from grading_site.sheets.values import Reason

MAX_PHOTOS = 6
MAX_EVER_SENT = 100
"""To one answer, removed ones included. It bounds what a script can store."""
KEY = re.compile(r"[\w-]{1,64}", re.ASCII)
IMPORTED = "imported-"


def photos_of(attempt: Attempt) -> QuerySet[Clip]:
    photos = Clip.objects.filter(answer__attempt=attempt, page=None).exclude(state=Clip.State.REMOVED)
    return photos.select_related("answer").defer("content", "answer__text").order_by("pk")


def late_photos(exam: Exam, state: Clip.State = Clip.State.LATE) -> QuerySet[Clip]:
    """Those that wait for the teacher, or with `state` that were dismissed. There are none after release."""
    late = Clip.objects.filter(state=state, answer__attempt__exam=exam, answer__attempt__set_aside=False)
    return late.filter(answer__attempt__exam__released_at=None, answer__question__removed_at=None).order_by("pk")


def attach_photo(attempt: Attempt, question_id: int, data: bytes, *, key: str, arrived: datetime | None = None) -> Clip:
    """Safe to repeat with the same `key`. Only the pixels are kept, so no location or device is."""
    arrived = arrived or timezone.now()
    if not attempt.exam.takes_photos:
        raise Refusal(_("This exam does not take photos."))
    if not attempt.exam.questions.filter(pk=question_id, type=Question.Type.OPEN).exists():
        raise Refusal(_("Only an open question of this exam takes photos."))
    if not KEY.fullmatch(key):
        raise Refusal(_("Name the photo with a key of up to 64 letters, digits and hyphens."))
    try:
        jpeg = clean_photo(data)
    except BadFile as fault:
        raise Refusal(str(fault)) from fault
    with transaction.atomic():
        attempt = locked_attempt(attempt.pk)
        submitted = attempt.submitted_at is not None
        is_late = submitted and not timed_out_meanwhile(attempt, arrived)
        answer, _new = attempt.answers.get_or_create(question_id=question_id, defaults={"pending": submitted})
        if sent_before := answer.clips.filter(key=key).first():
            return sent_before
        state = Clip.State.LATE if is_late else Clip.State.SHOWN
        if answer.clips.filter(state=state, page=None).count() >= MAX_PHOTOS or answer.clips.count() >= MAX_EVER_SENT:
            raise Refusal(_("An answer can have at most %(limit)d photos.") % {"limit": MAX_PHOTOS})
        photo = answer.clips.create(key=key, state=state, picture=store_picture(attempt.exam_id, jpeg))
        if not is_late:
            read_again([answer.pk])
            if submitted:
                recount_answers(attempt.exam_id, [attempt.pk])
    return photo


@transaction.atomic
def remove_photo(attempt: Attempt, question_id: int, key: str) -> None:
    """Safe to repeat."""
    if locked_attempt(attempt.pk).submitted_at:
        raise Conflict(_("The paper is submitted, so its photos can no longer be removed."))
    for photo in photos_of(attempt).filter(answer__question=question_id, key=key, state=Clip.State.SHOWN):
        Clip.objects.filter(pk=photo.pk).update(state=Clip.State.REMOVED, picture=None, content=None)
        delete_unused_pictures([photo.picture_id])
        read_again([photo.answer_id])
        if not Clip.objects.filter(answer=photo.answer_id, state=Clip.State.SHOWN).exists():
            Handwriting.objects.filter(pk=photo.answer_id).delete()


@transaction.atomic
def decide_late_photo(photo: Clip, *, accept: bool) -> None:
    """One that was dismissed can still be accepted later."""
    check_unreleased(photo.answer.attempt.exam)
    attempt = locked_attempt(photo.answer.attempt_id)
    kept = Clip.objects.filter(pk=photo.pk, state__in=[Clip.State.LATE, Clip.State.DISMISSED])
    if kept.update(state=Clip.State.SHOWN if accept else Clip.State.DISMISSED) and accept:
        read_again([photo.answer_id])
        recount_answers(attempt.exam_id, [attempt.pk])


def follow_typed_text(sender: Attempt, **_signal: Any) -> None:
    """Take the transcripts off a paper's typed text, which may have changed or be about to, and add them again later.

    A reopened paper also gets its late photos, as it does its late text.
    """
    photographed = Handwriting.objects.filter(answer__attempt=sender, sheet=None)
    for handwriting in photographed.select_related("answer"):
        changes = {"text": typed_text(handwriting), "pending": sender.submitted_at is not None, "claimed_by": None}
        Answer.objects.filter(pk=handwriting.pk).update(**changes, tries=0)
    photographed.update(pending=True, tries=0, claimed_by=None)
    if sender.submitted_at is None:
        late = Clip.objects.filter(answer__attempt=sender, state=Clip.State.LATE)
        read_again(set(late.values_list("answer", flat=True)))
        late.update(state=Clip.State.SHOWN)


def copy_photos(sender: Attempt, copies: Mapping[int, int], **_signal: Any) -> None:
    """A new try starts with the earlier one's photos. A draft has no transcripts in its text."""
    for handwriting in Handwriting.objects.filter(answer__in=copies):
        answer_id = copies[handwriting.pk]
        for photo in Clip.objects.filter(answer=handwriting.pk, state=Clip.State.SHOWN).order_by("pk"):
            photo.pk, photo.answer_id = None, answer_id
            photo.save()
        handwriting.pk = answer_id
        handwriting.save(force_insert=True)
    if sender.submitted_at is None:
        follow_typed_text(sender)


def keep_imported_pictures(sender: Question, pictures: Mapping[int, Sequence[bytes] | None], **_signal: Any) -> None:
    """A document's pictures become its answer's photos. They may be anything, so a teacher reads them."""
    for answer_id, jpegs in pictures.items():
        replaced = Clip.objects.filter(answer=answer_id, page=None, key__startswith=IMPORTED)
        unused = list(replaced.values_list("picture", flat=True))
        replaced.delete()
        for at, jpeg in enumerate(jpegs or ()):
            Clip.objects.create(answer_id=answer_id, key=f"{IMPORTED}{at}", picture=store_picture(sender.exam_id, jpeg))
        delete_unused_pictures(unused)
        if jpegs is None:
            Handwriting.objects.filter(pk=answer_id, sheet=None, answer__clips=None).delete()
        else:
            unread = {"text": "", "reasons": Reason.IN_DOCUMENT, "corrected": False, "pending": False}
            Handwriting.objects.update_or_create(answer_id=answer_id, defaults=unread)
