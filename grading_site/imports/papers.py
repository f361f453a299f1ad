"""A paper's preview, and storing it as the teacher corrected it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import PurePath
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.courses import create_course
from grading_site.accounts.texts import checked_text
from grading_site.exams.actions import create_exam
from grading_site.exams.models import Exam
from grading_site.exams.specs import CHOICES, MAX_TEXT_CHARS, check_spec
from grading_site.exams.transfer import append_questions
from grading_site.files.papers import read_paper
from grading_site.files.specs import DEFAULT_POINTS, from_spec, to_spec
from grading_site.files.values import PaperQuestion, Picture
from grading_site.imports import uploads
from grading_site.imports.models import Part, Upload
from grading_site.imports.responses import reading
from grading_site.imports.responses.memory import Memory, remember
from grading_site.imports.responses.values import Slot
from grading_site.jobs.models import Job
from grading_site.refusals import Refusal
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.rubric import Key, Question, QuestionType


@dataclass(frozen=True, kw_only=True)
class ReadQuestion:
    """`pictures` are numbers for `picture_of`. Unless `points_given`, `question.max_score` is only a suggestion."""

    question: PaperQuestion
    points_given: bool
    pictures: tuple[int, ...]
    doubts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class PaperPreview:
    title: str
    declared_total: Decimal | None
    questions: tuple[ReadQuestion, ...]
    doubts: tuple[str, ...]


class FaultyQuestions(Refusal):
    """`faults` says what is wrong, by position in the file."""

    def __init__(self, faults: dict[int, str]) -> None:
        line = _("Question %(number)d: %(fault)s")
        super().__init__(" ".join(line % {"number": number, "fault": fault} for number, fault in faults.items()))
        self.faults = faults


def read(job: Job) -> None:
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    try:
        paper = read_paper(uploads.get(upload, Part.Role.FILE, bytes), upload.name)
    except Exception:
        uploads.forget(upload, Part.Role.FILE)
        raise
    pictures: list[Picture] = []
    questions = []
    for position, question in enumerate(paper.questions, 1):
        questions.append(
            ReadQuestion(
                question=replace(question, pictures=(), max_score=question.max_score or DEFAULT_POINTS[question.type]),
                points_given=question.max_score is not None,
                pictures=tuple(range(len(pictures), len(pictures) + len(question.pictures))),
                doubts=tuple(notice.message for notice in paper.warnings if notice.question == position),
            )
        )
        pictures += question.pictures
    preview = PaperPreview(
        title=paper.title or PurePath(upload.name).stem,
        declared_total=paper.declared_total,
        questions=tuple(questions),
        doubts=tuple(notice.message for notice in paper.warnings if notice.question is None),
    )
    uploads.open_preview(upload, preview, pictures=pictures)


def paper_preview(upload: Upload) -> PaperPreview:
    return uploads.get(upload, Part.Role.PREVIEW, PaperPreview)


def picture_of(upload: Upload, number: int) -> Picture | None:
    return uploads.find(upload, Part.Role.PICTURE, Picture, number)


def confirm_paper(
    upload: Upload, *, title: str | None = None, corrections: Mapping[int, PaperQuestion | None] | None = None
) -> Exam:
    """`corrections` replaces questions by their position in the file, from 1; None leaves one out.

    A question keeps its pictures. Responses that came with the paper start to be read.
    """
    if upload.exam and upload.state == Upload.State.DONE:
        return upload.exam
    preview = paper_preview(upload)
    kept = _corrected(preview, corrections or {})
    specs = _checked_specs(kept)
    with transaction.atomic():
        uploads.lock(upload, Upload.State.READY, Upload.State.DONE)
        if upload.exam and upload.state == Upload.State.DONE:
            return upload.exam
        upload.course = upload.course or create_course(upload.course_name, teacher=upload.owner)
        is_new_exam = upload.exam is None
        upload.exam = exam = upload.exam or create_exam(upload.course, title=preview.title if title is None else title)
        written = [
            from_spec(
                specs[position],
                pictures=_pictures(upload, preview.questions[position - 1]),
                **{name: getattr(question, name) for name in ("explanation", "label", "section", "material")},
            )
            for position, question in kept.items()
        ]
        ids = dict(zip(kept, (added.pk for added in append_questions(exam, written, author=upload.owner)), strict=True))
        numbering = [
            Slot(question_id=ids.get(position), question=item.question)
            for position, item in enumerate(preview.questions, 1)
        ]
        if is_new_exam:
            remember(exam, Memory(numbering=numbering))
        for follower in upload.followers.all():
            follower.course, follower.exam, follower.after = exam.course, exam, None
            uploads.put(follower, Part.Role.NUMBERING, numbering)
            uploads.hand_to_worker(follower, Upload.State.READING, reading.read)
            uploads.put(upload, Part.Role.OUTCOME, follower.pk)
        uploads.finish(upload)
    return exam


def follower_id(upload: Upload) -> UUID | None:
    """The responses that came with a confirmed paper."""
    return uploads.find(upload, Part.Role.OUTCOME, UUID)


def _pictures(upload: Upload, read: ReadQuestion) -> tuple[Picture, ...]:
    return tuple(uploads.get(upload, Part.Role.PICTURE, Picture, number) for number in read.pictures)


def _corrected(preview: PaperPreview, corrections: Mapping[int, PaperQuestion | None]) -> dict[int, PaperQuestion]:
    questions = {position: item.question for position, item in enumerate(preview.questions, 1)}
    if unknown := corrections.keys() - questions.keys():
        raise Refusal(_("The file has no question %(number)d.") % {"number": min(unknown)})
    kept = {position: question for position, question in (questions | dict(corrections)).items() if question}
    if not kept:
        raise Refusal(_("Keep at least one question."))
    return kept


def _checked_specs(questions: dict[int, PaperQuestion]) -> dict[int, Question]:
    specs, faults = {}, {}
    for position, question in questions.items():
        try:
            specs[position] = _checked_spec(question)
        except Refusal as fault:
            faults[position] = str(fault)
    if faults:
        raise FaultyQuestions(faults)
    return specs


def _checked_spec(question: PaperQuestion) -> Question:
    if question.max_score is None:
        raise Refusal(_("Give its points as a number."))
    checked_text(question.explanation, _("Explanation"), longest=MAX_TEXT_CHARS, required=False)
    reference = checked_text(question.reference, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
    # Points are checked before a rubric is drafted from them.
    check_spec(Question(type=question.type, prompt=question.prompt, max_score=question.max_score))
    options = question.options if question.type in CHOICES else ()
    spec = to_spec(replace(question, options=options, reference=reference), question.max_score)
    check_spec(spec)
    if spec.key and spec.type in CHOICES:
        letters = read_choice(reference, options, several=spec.type is QuestionType.MULTIPLE) or ()
        return replace(spec, key=Key(text="".join(sorted(letters))))
    if spec.key and spec.type is QuestionType.TRUE_FALSE:
        return replace(spec, key=Key(text=str(read_verdict(reference)).lower()))
    return spec
