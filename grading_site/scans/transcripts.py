"""An answer's text from its clips: transcribed by a worker, and corrected by a teacher."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Question
from grading_site.exams.slots import Moves, follow
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.responses.documents.unpacking import is_partly_unread
from grading_site.grading.scores import HAS_CURRENT_MARK
from grading_site.grading.tasks import request_grading
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import StepTimer
from grading_site.refusals import Conflict, Refusal
from grading_site.scans.models import Clip, Handwriting, PrintedSheet
from grading_site.scans.pictures import clip_jpeg, jpeg_of
from grading_site.scans.printing import moves_since
from grading_site.sheets.assembly import answers_of
from grading_site.sheets.values import Reason, Transcript

FAILED = Transcript(reasons=(Reason.UNREAD,))


def shown_clips() -> QuerySet[Clip]:
    """In the order in which an answer is read: its boxes, then whole pages and photos as they were added."""
    clips = Clip.objects.filter(state=Clip.State.SHOWN)
    return clips.order_by(F("place").asc(nulls_last=True), "pk")


def is_unread(clip: Clip) -> bool:
    """Whether it has ink for a worker to transcribe. A whole page holds printed text and a name, so it is not."""
    if clip.page is None:
        return clip.content is None
    return clip.content is None and clip.writing is not None


def compose(
    question: Question, sheet: PrintedSheet | None, moves: Moves | None, clips: Sequence[Clip]
) -> tuple[str, str]:
    """The transcript of all the clips, and the reasons to doubt it. `moves` are from `moves_since`."""
    text, reasons = _on_sheet(question, sheet, moves, clips) if sheet else ("", set[Reason]())
    for clip in clips:
        if clip.page is None:
            text = "\n".join(filter(None, [text, clip.transcript.text]))
            reasons |= set(clip.transcript.reasons if clip.transcript.text else FAILED.reasons)
        elif clip.box is None:
            reasons = reasons - {Reason.MISSING_PAGE} | {Reason.UNREAD}
    return text, " ".join(sorted(reasons))


def _on_sheet(
    question: Question, sheet: PrintedSheet, moves: Moves | None, clips: Iterable[Clip]
) -> tuple[str, set[Reason]]:
    readings, read = {}, defaultdict[tuple[int, int | None], Transcript](Transcript)
    for clip in clips:
        if clip.page and clip.box and clip.page.reading.code == sheet.code:
            readings[clip.page.reading.page] = clip.page.reading
            read[clip.page.reading.page, clip.writing] = clip.transcript
    transcripts = {page: [read[page, at] for at in range(len(each.writings))] for page, each in readings.items()}
    position = sheet.positions[question.pk]
    written = next(each for each in answers_of(sheet.layout, readings, transcripts) if each.question == position)
    text, dropped = follow(question.type, written.text, [moves] if moves else [])
    has_no_place = dropped or (moves is None and text)
    return text, {*written.reasons, *([Reason.UNREAD] if has_no_place else [])}


def read_again(answer_ids: Collection[int]) -> None:
    """Call it, holding the attempt's lock, when these answers' clips have changed. Their marks need another look."""
    Handwriting.objects.bulk_create([Handwriting(answer_id=pk) for pk in answer_ids], ignore_conflicts=True)
    Handwriting.objects.filter(pk__in=answer_ids).update(pending=True, corrected=False, tries=0, claimed_by=None)
    answers = Answer.objects.filter(pk__in=answer_ids)
    answers.update(revision=F("revision") + 1, saved_at=timezone.now())
    answers.exclude(attempt__submitted_at=None).update(pending=True, tries=0)


def typed_text(handwriting: Handwriting) -> str:
    """What the student typed before their photos."""
    if handwriting.sheet_id:
        return ""
    return f"\n{handwriting.answer.text}".removesuffix(f"\n{handwriting.text}")[1:]


def handwriting_to_read() -> QuerySet[Handwriting]:
    waiting = Handwriting.objects.filter(pending=True, claimed_by=None)
    return waiting.filter(answer__attempt__submitted_at__isnull=False, answer__attempt__exam__deleted_at=None)


def transcribe_next(exam_id: int, worker: Worker) -> None:
    """A question at a time, so that the teacher can start on the first while the rest are read."""
    due = handwriting_to_read().filter(answer__attempt__exam=exam_id).order_by("answer__question__position", "pk")
    timer = StepTimer()
    while (pk := due.values_list("pk", flat=True).first()) and claim(Handwriting.objects.filter(pk=pk), worker):
        claimed = Handwriting.objects.filter(pk=pk, claimed_by=worker)
        with working_on(claimed, worker, f"transcribe answer {pk}"):
            _transcribe(claimed)
        if timer.is_over():
            return


def _transcribe(claimed: QuerySet[Handwriting]) -> None:
    if (handwriting := claimed.select_related("sheet", "answer__question__current_rubric").first()) is None:
        return
    clips = list(shown_clips().filter(answer=handwriting.pk).select_related("page"))
    given_up = handwriting.tries > MAX_TRIES
    for clip in [] if given_up else filter(is_unread, clips):
        clip.content = msgspec.to_builtins(_read(clip))
        Clip.objects.filter(pk=clip.pk, turns=clip.turns).update(content=clip.content)
    with transaction.atomic():
        _lock(handwriting.answer)
        # Whatever changes the clips, or reopens the paper, takes the claim away.
        if (handwriting := claimed.select_related("sheet", "answer__question__current_rubric").first()) is None:
            return
        question, sheet = handwriting.answer.question, handwriting.sheet
        if given_up:
            _store(handwriting, "", Reason.UNREAD)
        elif handwriting.corrected:
            _store(handwriting, handwriting.text, "")
        else:
            moves = moves_since(sheet, [question])[question.pk] if sheet else None
            _store(handwriting, *compose(question, sheet, moves, clips))


def _read(clip: Clip) -> Transcript:
    from grading_site.sheets.handwriting import read_photo, read_writing

    if clip.page is None or clip.writing is None:
        return read_photo(clip_jpeg(clip))
    return read_writing(jpeg_of(clip), clip.page.reading.writings[clip.writing])


@transaction.atomic
def correct_transcript(answer: Answer, text: str, *, revision: int | None = None) -> None:
    """Say what is written, which settles every doubt about the reading. The answer is graded again; a mark stays.

    `revision` is that of the answer which the teacher looked at, if they say.
    """
    _lock(answer)
    submitted = Handwriting.objects.filter(answer=answer, answer__attempt__submitted_at__isnull=False)
    handwriting = submitted.select_related("answer").first()
    if handwriting is None or revision not in (None, handwriting.answer.revision):
        raise Conflict(_("This answer has just changed. Look at it again."))
    checked_text(text, _("Transcript"), longest=MAX_ANSWER_CHARS, required=False)
    # A first blank that was left empty is an empty first line.
    text, question = text.replace("\r\n", "\n").rstrip(), answer.question
    stored = question.kind.stored_answer(question.rubric.spec, text) if question.kind.is_picked else text
    if stored is None:
        raise Refusal(_("That is not an answer to this question."))
    handwriting.corrected = True
    _store(handwriting, stored, "")
    request_grading()


@transaction.atomic
def turn_clip(clip: Clip) -> None:
    """A quarter turn clockwise. A page turns in every answer that shows it, and a photo is read again. Marks stay."""
    _lock(clip.answer)
    is_shown = shown_clips().filter(pk=clip.pk, answer__attempt__submitted_at__isnull=False).exists()
    if clip.is_straightened or not is_shown:
        raise Refusal(_("Only a submitted photo, or a page that was not recognised, can be turned."))
    clips = clip.page.clips if clip.page else Clip.objects.filter(pk=clip.pk)
    clips.update(turns=(clip.turns + 1) % 4, content=None)
    if clip.page is None:
        Handwriting.objects.filter(pk=clip.answer_id).update(pending=True, tries=0, claimed_by=None)
        Answer.objects.filter(pk=clip.answer_id).update(pending=True, tries=0)
        request_grading()


def _lock(answer: Answer) -> None:
    list(Attempt.with_set_aside.select_for_update(no_key=True).filter(pk=answer.attempt_id).values_list("pk"))


def _store(handwriting: Handwriting, text: str, reasons: str) -> None:
    answer, typed = handwriting.answer, typed_text(handwriting)
    handwriting.text = text[: max(MAX_ANSWER_CHARS - len(typed) - bool(typed), 0)]
    handwriting.reasons = reasons if handwriting.text == text else Reason.UNREAD
    if is_partly_unread(typed) and not handwriting.corrected:
        handwriting.reasons = Reason.IN_DOCUMENT
    handwriting.pending, handwriting.claimed_by = False, None
    handwriting.save()
    whole, row = "\n".join(filter(None, [typed, handwriting.text])), Answer.objects.filter(pk=answer.pk)
    # A mark is about the picture, which has not changed. Dropping the claim discards any grading of the old text.
    is_new = whole != answer.text and not row.filter(HAS_CURRENT_MARK).exists()
    row.update(
        text=whole,
        revision=F("revision") + int(is_new),
        saved_at=timezone.now(),
        pending=True,
        tries=0,
        claimed_by=None,
    )
    if answer.question.section and answer.question.section.choose:
        recount_answers(answer.question.exam_id, [answer.attempt_id])
