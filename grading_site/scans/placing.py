"""Putting scanned pages into a student's paper, taking them out, and moving them to another's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.kept import keep_text
from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.models import Exam
from grading_site.imports.strays import check_movable, delete_paper, exchange_answers
from grading_site.refusals import Refusal
from grading_site.scans.models import Clip, Handwriting, PrintedSheet, ScannedPage
from grading_site.scans.printing import moves_since
from grading_site.scans.transcripts import compose, is_unread, read_again, shown_clips
from grading_site.sheets.values import Transcript

WRITER = "scan"
WRITTEN = Q(text__gt="") | Q(handwriting__isnull=False)


def place_pages(exam: Exam, student: Student, sheet: PrintedSheet, pages: Sequence[ScannedPage]) -> Attempt:
    """The caller holds the exam's lock. The sheet's other questions, if unanswered, wait for their missing pages.

    Answers that were typed or imported are replaced only by pages that the teacher has given to this student.
    """
    now = timezone.now()
    attempt = Attempt.objects.select_for_update(no_key=True).get_or_create(
        exam=exam, student=student, defaults={"submitted_at": now, "ending": Attempt.Ending.SCAN}
    )[0]
    if attempt.submitted_at is None:
        raise Refusal(_("%(student)s is still writing.") % {"student": student})
    new = defaultdict(list)
    for page in pages:
        for question_id, clip in _clips_of(page, sheet):
            new[question_id].append(clip)
    replaced = list(attempt.answers.filter(WRITTEN, question__in=new, handwriting__sheet=None))
    if replaced and not any(page.student_id == student.pk for page in pages):
        raise Refusal(_("%(student)s already has answers that were typed or imported.") % {"student": student})
    for answer in replaced:
        keep_text(answer, answer.text, reason=KeptText.Reason.REPLACED, stamp=answer.stamp, writer=answer.writer)
        answer.kept_texts.filter(reason=KeptText.Reason.REPLACED, decided_at=None).update(decided_at=now)
    _write_answers(attempt, sheet, new)
    Attempt.objects.filter(pk=attempt.pk).update(ending=Attempt.Ending.SCAN)
    recount_answers(exam.pk, [attempt.pk])
    return attempt


def _clips_of(page: ScannedPage, sheet: PrintedSheet) -> Iterator[tuple[int, Clip]]:
    """Each with its question's id."""
    reading, ids = page.reading, {position: pk for pk, position in sheet.positions.items()}
    shared = {"page": page, "picture_id": page.picture_id, "place": reading.page}
    for choice in reading.choices:
        yield ids[choice.question], Clip(box=sheet.layout.pages[reading.page - 1].box_of(choice.question), **shared)
    for index, writing in enumerate(reading.writings):
        content = None if writing.inked or writing.outside or writing.hidden else msgspec.to_builtins(Transcript())
        yield ids[writing.question], Clip(box=writing.view, writing=index, content=content, **shared)


def _write_answers(attempt: Attempt, sheet: PrintedSheet, new: dict[int, list[Clip]]) -> None:
    """In bulk, and whole where there is no handwriting to wait for, since most of a paper is bubbles."""
    stored = {answer.question_id: answer for answer in attempt.answers.all()}
    missing = sheet.positions.keys() - set(attempt.answers.filter(WRITTEN).values_list("question", flat=True))
    questions = list(attempt.exam.questions.filter(pk__in=new.keys() | missing).select_related("current_rubric"))
    earlier = defaultdict(list)
    for clip in shown_clips().filter(answer__attempt=attempt, answer__question__in=new).select_related("page"):
        earlier[clip.answer_id].append(clip)
    moves, answers, handwritings = moves_since(sheet, questions), [], []
    for question in questions:
        old = stored.get(question.pk) or Answer()
        clips = [*earlier[old.pk], *new.get(question.pk, [])]
        pending = any(map(is_unread, clips))
        text, reasons = ("", "") if pending else compose(question, sheet, moves[question.pk], clips)
        changes = {"text": text, "revision": old.revision + 1, "stamp": old.stamp + 1, "writer": WRITER}
        answers.append(Answer(attempt=attempt, question=question, pending=True, **changes))
        handwritings.append(Handwriting(answer=answers[-1], sheet=sheet, text=text, reasons=reasons, pending=pending))
    Answer.objects.bulk_create(
        answers,
        update_conflicts=True,
        unique_fields=["attempt", "question"],
        update_fields=["text", "revision", "saved_at", "stamp", "writer", "pending", "tries"],
    )
    Handwriting.objects.bulk_create(
        handwritings,
        update_conflicts=True,
        unique_fields=["answer"],
        update_fields=["sheet", "text", "reasons", "corrected", "pending", "tries", "claimed_by"],
    )
    for answer in answers:
        for clip in new.get(answer.question_id, []):
            clip.answer = answer
    Clip.objects.bulk_create(clip for clips in new.values() for clip in clips)


def _holders(clips: QuerySet[Clip]) -> list[Attempt]:
    """The papers that show these clips, locked."""
    holders = Attempt.with_set_aside.filter(pk__in=clips.values("answer__attempt"))
    return list(holders.select_for_update(no_key=True).order_by("pk"))


def withdraw(exam: Exam, clips: QuerySet[Clip]) -> None:
    """Take them out. A paper that has nothing else is deleted whole instead, so its marks return if its pages do."""
    for attempt in _holders(clips.filter(answer__attempt__set_aside=False)):
        check_movable(exam)
        if _has_content(attempt, besides=clips):
            take_out(clips.filter(answer__attempt=attempt))
        else:
            delete_paper(attempt, remove_student=False)


def _has_content(attempt: Attempt, besides: QuerySet[Clip]) -> bool:
    typed = attempt.answers.filter(text__gt="", handwriting__sheet=None)
    return typed.exists() or Clip.objects.filter(answer__attempt=attempt).exclude(pk__in=besides).exists()


def take_out(clips: QuerySet[Clip]) -> None:
    """Their answers stay, with their marks, and are read again without them."""
    holders, answer_ids = _holders(clips), set(clips.values_list("answer", flat=True))
    clips.delete()
    read_again(answer_ids)
    for attempt in holders:
        recount_answers(attempt.exam_id, [attempt.pk])


def move_pages(exam: Exam, pages: Collection[ScannedPage], to: Student, sheet: PrintedSheet) -> None:
    """Placed pages take their answers and marks along. Any that the other student has in their place come back."""
    check_movable(exam)
    for attempt in _holders(Clip.objects.filter(page__in=pages)):
        if attempt.student_id == to.pk:
            continue
        if to.attempts.filter(exam=exam).exclude(ending=Attempt.Ending.SCAN).exists():
            raise Refusal(_("%(student)s already has answers that were typed or imported.") % {"student": to})
        questions = attempt.answers.filter(clips__page__in=pages).values_list("question", flat=True)
        exchange_answers(attempt, place_pages(exam, to, sheet, []), set(questions))
        if not _has_content(attempt, besides=Clip.objects.none()):
            delete_paper(attempt, remove_student=False)


def attach_page(exam: Exam, page: ScannedPage, student: Student, question_ids: Collection[int]) -> None:
    """Show a page whole with these of the student's answers: an extra sheet, or one that could not be recognised."""
    attempt = Attempt.objects.select_for_update(no_key=True).filter(exam=exam, student=student).first()
    if attempt is None or attempt.submitted_at is None:
        attempt = place_pages(exam, student, exam.printed_sheets.latest("made_at"), [])
    found = set(attempt.answers.filter(question__in=question_ids).values_list("pk", flat=True))
    if not found or page.picture_id is None:
        raise Refusal(_("%(student)s has no answer that this page could go with.") % {"student": student})
    new = found - set(page.clips.filter(place=None).values_list("answer", flat=True))
    Clip.objects.bulk_create(Clip(answer_id=pk, page=page, picture_id=page.picture_id) for pk in new)
    read_again(new)
    recount_answers(exam.pk, [attempt.pk])
