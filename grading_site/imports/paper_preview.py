"""A paper between reading and confirmation: as it was read, and as the teacher has corrected it so far."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length

from grading_site import richtext
from grading_site.files.formatting import with_pictures
from grading_site.files.limits import MAX_PAPER_PICTURE_BYTES, MAX_PAPER_PICTURES
from grading_site.files.papers.table_structure import label_of
from grading_site.files.pictures import too_many_pictures
from grading_site.files.specs import DEFAULT_POINTS, from_spec
from grading_site.files.values import Paper, PaperQuestion, Picture, Section
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.outline import total_points
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Question


@dataclass(kw_only=True)
class PreviewEntry:
    """`pictures` number those that the file gave it. Unless `points_given`, its points are only a suggestion."""

    question: PaperQuestion
    points_given: bool
    pictures: tuple[int, ...]
    doubts: tuple[str, ...]
    left_out: bool = False


@dataclass(kw_only=True)
class PaperPreview:
    """`picture_digests` name the upload's pictures, in the order of their numbers."""

    title: str
    declared_total: Decimal | None
    questions: tuple[PreviewEntry, ...]
    doubts: tuple[str, ...]
    picture_digests: list[str] = field(default_factory=list)
    instructions: str = ""

    @property
    def kept(self) -> list[PaperQuestion]:
        return [entry.question for entry in self.questions if not entry.left_out]

    @property
    def total(self) -> Decimal:
        return total_points(self.kept)

    @property
    def suggested_points(self) -> dict[str, Decimal | None]:
        """By type, for the questions that have no points of their own."""
        return {entry.question.type: entry.question.max_score for entry in self.questions if not entry.points_given}

    def set_points(self, typed: Mapping[int, Decimal | None], by_type: Mapping[str, Decimal | None]) -> None:
        """`typed` is by position. Points that are neither as they were nor their type's become the question's own."""
        suggested = self.suggested_points
        for position, entry in enumerate(self.questions, 1):
            old, kind = entry.question.max_score, entry.question.type
            points, usual = typed.get(position, old), by_type.get(kind, suggested.get(kind))
            entry.points_given = entry.points_given or points not in (old, usual)
            entry.question = replace(entry.question, max_score=points if entry.points_given else usual)

    def set_question(self, position: int, spec: Question, *, explanation: str, label: str) -> None:
        entry = self.questions[position - 1]
        old = entry.question
        if label != old.label:
            label = label_of(label, "", self.questions[position - 2].question.label if position > 1 else "")
        entry.question = from_spec(
            spec, explanation=explanation, label=label, section=old.section, material=old.material
        )
        entry.points_given = entry.points_given or spec.max_score != old.max_score
        # The teacher has now seen to it.
        entry.doubts = () if entry.question.reference else entry.doubts

    def set_section(self, position: int, section: Section) -> None:
        """For the question at `position`, and those after it in its section."""
        for entry in self._sharing(position, "section"):
            entry.question = replace(entry.question, section=section)

    def set_material(self, position: int, html: str) -> None:
        """For the question at `position`, and those after it that share its material."""
        for entry in self._sharing(position, "section", "material"):
            entry.question = replace(entry.question, material=html)

    def _sharing(self, position: int, *names: str) -> Iterator[PreviewEntry]:
        first = self.questions[position - 1].question
        for entry in self.questions[position - 1 :]:
            if any(getattr(entry.question, name) != getattr(first, name) for name in names):
                return
            yield entry


def open_preview(upload: Upload, paper: Paper, *, title: str) -> None:
    pictures = list(dict.fromkeys(picture for question in paper.questions for picture in question.pictures))
    numbers = {picture: number for number, picture in enumerate(pictures)}
    entries = tuple(
        PreviewEntry(
            question=replace(question, pictures=(), max_score=question.max_score or DEFAULT_POINTS[question.type]),
            points_given=question.max_score is not None,
            pictures=tuple(numbers[picture] for picture in question.pictures),
            doubts=tuple(notice.message for notice in paper.warnings if notice.question == position),
        )
        for position, question in enumerate(paper.questions, 1)
    )
    doubts = tuple(notice.message for notice in paper.warnings if notice.question is None)
    preview = PaperPreview(
        title=title,
        instructions=paper.instructions,
        declared_total=paper.declared_total,
        questions=entries,
        doubts=doubts,
    )
    uploads.open_preview(upload, _showing(preview, pictures), pictures=pictures)


def as_read(upload: Upload) -> PaperPreview:
    preview = uploads.get(upload, UploadData.Role.PREVIEW, PaperPreview)
    count = sum(len(entry.pictures) for entry in preview.questions)
    if count and not preview.picture_digests:
        # The first release stored no digests.
        return _showing(
            preview, [uploads.get(upload, UploadData.Role.PICTURE, Picture, number) for number in range(count)]
        )
    return preview


def paper_preview(upload: Upload) -> PaperPreview:
    """With the corrections so far."""
    return uploads.find(upload, UploadData.Role.CHOICES, PaperPreview) or as_read(upload)


@contextmanager
def correcting(upload: Upload) -> Iterator[PaperPreview]:
    """Lend out the preview, and store it as it is left."""
    with transaction.atomic():
        uploads.lock(upload, Upload.State.READY)
        yield (preview := paper_preview(upload))
        uploads.put(upload, UploadData.Role.CHOICES, preview)


def add_picture(upload: Upload, picture: Picture) -> None:
    with correcting(upload) as preview:
        if (digest := picture.digest) not in (digests := preview.picture_digests):
            held = upload.parts.filter(role=UploadData.Role.PICTURE).aggregate(size=Sum(Length("data"), default=0))[
                "size"
            ]
            if len(digests) >= MAX_PAPER_PICTURES or held + len(picture.data) > MAX_PAPER_PICTURE_BYTES:
                raise Refusal(str(too_many_pictures()))
            uploads.put(upload, UploadData.Role.PICTURE, picture, start=len(digests))
            digests.append(digest)


def picture_of(upload: Upload, preview: PaperPreview, digest: str) -> Picture | None:
    digests = preview.picture_digests
    return uploads.find(upload, UploadData.Role.PICTURE, Picture, digests.index(digest)) if digest in digests else None


def _showing(preview: PaperPreview, pictures: Sequence[Picture]) -> PaperPreview:
    """A picture that none of its question's texts shows goes below the stem."""
    preview.picture_digests = [picture.digest for picture in pictures]
    for entry in preview.questions:
        question, digests = entry.question, [preview.picture_digests[number] for number in entry.pictures]
        if unplaced := [digest for digest in digests if digest not in question.material + question.html.joined]:
            prompt = with_pictures(question.html.prompt or richtext.from_text(question.prompt), unplaced)
            entry.question = replace(question, html=replace(question.html, prompt=prompt))
    return preview
