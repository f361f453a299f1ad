"""Storing an uploaded paper as the teacher corrected it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.accounts.courses import create_course
from grading_site.accounts.texts import checked_text
from grading_site.exams.actions import create_exam
from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.models import Exam
from grading_site.exams.specs import check_spec
from grading_site.exams.transfer import append_questions
from grading_site.exams.types import kind_of
from grading_site.files.formatting import with_pictures
from grading_site.files.specs import from_spec, to_spec
from grading_site.files.values import PaperQuestion
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.paper_edits import FRONT, EditedPaper
from grading_site.imports.paper_faults import FaultKind
from grading_site.imports.paper_preview import PaperPreview, as_read, picture_of
from grading_site.imports.responses import reading
from grading_site.imports.responses.memory import SavedMatches, remember
from grading_site.imports.responses.values import NumberedQuestion
from grading_site.refusals import Refusal
from termsim_engine.scoring.objective import typed_key
from termsim_engine.scoring.rubric import Question


class FaultyQuestions(Refusal):
    """`faults` says what is wrong, by position in the file."""

    def __init__(self, faults: dict[int, list[str]]) -> None:
        def place(number: int) -> str:
            return _("Instructions") if number == FRONT else _("Question %(number)s") % {"number": number}

        super().__init__(" ".join(f"{place(number)}: {' '.join(said)}" for number, said in faults.items()))
        self.faults = faults


def confirm_paper(
    upload: Upload,
    *,
    title: str | None = None,
    homework: bool = False,
    corrections: Mapping[int, PaperQuestion | None] | None = None,
    accepted: Collection[tuple[FaultKind, int | None]] = (),
    revision: int | None = None,
) -> Exam:
    """`corrections` replaces questions by their position in the file, from 1; None leaves one out.

    They come on top of those stored with the upload, and so do the faults `accepted` at a position or, with None,
    everywhere. Responses that came with the paper start to be read.
    """
    if upload.exam and upload.state == Upload.State.DONE:
        return upload.exam
    paper = EditedPaper(upload)
    (preview := paper.preview()).check_revision(revision)
    kept = _corrected(preview, corrections or {})
    found = {FRONT: preview.faults} | {at: paper.faults(at, question) for at, question in kept.items()}
    faults = {
        at: [str(one) for one in each if (one.kind, at) not in accepted and (one.kind, None) not in accepted]
        for at, each in found.items()
    }
    written = _with_pictures(upload, preview, _checked(kept, faults))
    with transaction.atomic():
        uploads.lock(upload, Upload.State.READY, Upload.State.DONE)
        if upload.exam and upload.state == Upload.State.DONE:
            return upload.exam
        as_read(upload).check_revision(preview.revision)
        upload.course = upload.course or create_course(upload.course_name, teacher=upload.owner)
        is_new_exam = upload.exam is None
        title = preview.title if title is None else title
        upload.exam = exam = upload.exam or create_exam(
            upload.course, title=title, instructions=preview.instructions, homework=homework
        )
        empty = [(sum(at <= before for at in kept), section) for before, section in preview.empty_sections]
        added = append_questions(exam, written, empty_sections=empty, author=upload.owner)
        ids = dict(zip(kept, (question.pk for question in added), strict=True))
        numbering = [
            NumberedQuestion(question_id=ids.get(position), question=item.question)
            for position, item in enumerate(paper.read.questions, 1)
        ]
        if is_new_exam:
            remember(exam, SavedMatches(numbering=numbering))
        for follower in upload.followers.all():
            follower.course, follower.exam, follower.after = exam.course, exam, None
            uploads.put(follower, UploadData.Role.NUMBERING, numbering)
            uploads.hand_to_worker(follower, Upload.State.READING, reading.read)
            uploads.put(upload, UploadData.Role.OUTCOME, follower.pk)
        uploads.finish(upload)
    return exam


def follower_id(upload: Upload) -> UUID | None:
    """The responses that came with a confirmed paper."""
    return uploads.find(upload, UploadData.Role.OUTCOME, UUID)


def _corrected(preview: PaperPreview, corrections: Mapping[int, PaperQuestion | None]) -> dict[int, PaperQuestion]:
    entries = dict(enumerate(preview.questions, 1))
    if unknown := corrections.keys() - entries.keys():
        raise Refusal(_("The file has no question %(number)d.") % {"number": min(unknown)})
    kept = {
        position: _without_stale_html(question, entry.question)
        for position, entry in entries.items()
        if (question := corrections.get(position, None if entry.left_out else entry.question))
    }
    if not kept:
        raise Refusal(_("Keep at least one question."))
    return kept


def _without_stale_html(question: PaperQuestion, old: PaperQuestion) -> PaperQuestion:
    """A text that was corrected as plain text loses its formatting. The stem keeps its pictures."""
    html = question.html
    if html == old.html:
        if question.prompt != old.prompt:
            pictures = richtext.picture_digests(html.prompt)
            html = replace(html, prompt=with_pictures(richtext.from_text(question.prompt), pictures))
        html = html if question.options == old.options else replace(html, options=())
        html = html if question.reference == old.reference else replace(html, standard_answers=())
    return replace(question, html=html)


def _checked(questions: dict[int, PaperQuestion], faults: dict[int, list[str]]) -> list[PaperQuestion]:
    """`faults` are those found so far."""
    checked = []
    for position, question in questions.items():
        kept = ("explanation", "objectives", "topics", "label", "section", "material")
        place = {name: getattr(question, name) for name in kept}
        try:
            checked.append(from_spec(_checked_spec(question), **place))
        except Refusal as fault:
            faults[position].append(str(fault))
    if any(faults.values()):
        raise FaultyQuestions({position: said for position, said in faults.items() if said})
    return checked


def _checked_spec(question: PaperQuestion) -> Question:
    kind = kind_of(question.type)
    checked_text(question.explanation, _("Explanation"), longest=MAX_TEXT_CHARS, required=False)
    reference = checked_text(question.reference, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
    # Points are checked before a rubric is drafted from them.
    check_spec(Question(type=question.type, prompt=question.prompt, max_score=question.max_score or Decimal(0)))
    spec = to_spec(replace(question, options=question.options if kind.has_options else (), reference=reference))
    check_spec(spec)
    if spec.key and kind.is_picked:
        return replace(spec, key=replace(spec.key, text=typed_key(spec).text or reference))
    return spec


def _with_pictures(upload: Upload, preview: PaperPreview, questions: list[PaperQuestion]) -> list[PaperQuestion]:
    """Each with the upload's pictures that its texts show."""
    shown = [richtext.picture_digests(question.material + question.html.joined) for question in questions]
    held = {digest: picture_of(upload, preview, digest) for digest in set().union(*shown)}
    return [
        replace(question, pictures=tuple(filter(None, map(held.get, digests))))
        for question, digests in zip(questions, shown, strict=True)
    ]
