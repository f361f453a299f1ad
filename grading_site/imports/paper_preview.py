"""A paper between reading and confirmation, as it was last read, with its pictures. `paper_edits` adds the edits."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import PurePath

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.formatting import with_pictures
from grading_site.files.limits import MAX_PAPER_PICTURE_BYTES, MAX_PAPER_PICTURES
from grading_site.files.pictures import too_many_pictures
from grading_site.files.values import Paper, PaperQuestion, Picture, ReadLine, Section
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.paper_faults import Fault
from grading_site.imports.paper_repairs import Repair
from grading_site.outline import total_points
from grading_site.refusals import Conflict, Refusal


@dataclass(kw_only=True)
class PreviewEntry:
    """`pictures` number those that the file gave it. Unless `points_given`, its points are only a suggestion.

    It cannot be imported while it has `faults`.
    """

    question: PaperQuestion
    points_given: bool
    pictures: tuple[int, ...]
    doubts: tuple[str, ...]
    faults: tuple[Fault, ...] = ()
    left_out: bool = False
    edited: bool = False


@dataclass(kw_only=True)
class PaperPreview:
    """`picture_digests` name the upload's pictures, in the order of their numbers.

    A document has `lines`, which are read again under its `repairs`. That moves positions, so it raises `revision`.
    `doubt_lines` gives the line of each doubt that has one, and `faults` are those of the instructions.
    """

    title: str = ""
    declared_total: Decimal | None = None
    questions: tuple[PreviewEntry, ...] = ()
    doubts: tuple[str, ...] = ()
    doubt_lines: dict[str, int] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()
    picture_digests: list[str] = field(default_factory=list)
    instructions: str = ""
    lines: tuple[ReadLine, ...] = ()
    empty_sections: tuple[tuple[int, Section], ...] = ()
    answers_name: str = ""
    repairs: list[Repair] = field(default_factory=list)
    revision: int = 0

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

    @property
    def identities(self) -> list[str]:
        """A name for each question that stays when others come and go: where it starts in the document."""
        seen: Counter[object] = Counter()
        names = []
        for entry in self.questions:
            seen[start := entry.question.start] += 1
            names.append(f"{start} {seen[start]}")
        return names

    def check_revision(self, seen: int | None) -> None:
        if seen not in (None, self.revision):
            raise Conflict(_("The paper has been read again since this page was opened. Reload the page."))

    def take_reading(self, paper: Paper, file_name: str) -> None:
        """The paper's pictures must be among `picture_digests`."""
        numbers = {digest: number for number, digest in enumerate(self.picture_digests)}
        doubts: dict[int | None, list[str]] = {}
        for notice in paper.warnings:
            doubts.setdefault(notice.question, []).append(notice.message)
        self.questions = tuple(
            PreviewEntry(
                question=replace(question, pictures=()),
                points_given=question.max_score is not None,
                pictures=tuple(numbers[picture.digest] for picture in question.pictures),
                doubts=tuple(doubts.get(position, ())),
            )
            for position, question in enumerate(paper.questions, 1)
        )
        self.title, self.instructions = paper.title or PurePath(file_name).stem, paper.instructions
        self.declared_total, self.lines, self.doubts = paper.declared_total, paper.lines, tuple(doubts.get(None, ()))
        self.doubt_lines = {notice.message: notice.line for notice in paper.warnings if notice.line is not None}
        self.empty_sections = paper.empty_sections
        self.revision += 1
        _show_pictures(self)


def as_read(upload: Upload) -> PaperPreview:
    preview = uploads.get(upload, UploadData.Role.PREVIEW, PaperPreview)
    count = sum(len(entry.pictures) for entry in preview.questions)
    if count and not preview.picture_digests:
        # The first release stored no digests.
        pictures = (uploads.get(upload, UploadData.Role.PICTURE, Picture, number) for number in range(count))
        preview.picture_digests = [picture.digest for picture in pictures]
        _show_pictures(preview)
    return preview


def hold_pictures(upload: Upload, preview: PaperPreview, pictures: Iterable[Picture]) -> None:
    """Store those that are new, and add them to the preview, which the caller stores."""
    digests = preview.picture_digests
    new = {digest: picture for picture in dict.fromkeys(pictures) if (digest := picture.digest) not in digests}
    if not new:
        return
    held = upload.parts.filter(role=UploadData.Role.PICTURE).aggregate(size=Sum(Length("data"), default=0))["size"]
    size = held + sum(len(picture.data) for picture in new.values())
    if len(digests) + len(new) > MAX_PAPER_PICTURES or size > MAX_PAPER_PICTURE_BYTES:
        raise Refusal(str(too_many_pictures()))
    uploads.put(upload, UploadData.Role.PICTURE, *new.values(), start=len(digests))
    digests += new


@transaction.atomic
def add_picture(upload: Upload, picture: Picture) -> None:
    uploads.lock(upload, Upload.State.READY)
    hold_pictures(upload, preview := as_read(upload), [picture])
    uploads.put(upload, UploadData.Role.PREVIEW, preview)


def picture_of(upload: Upload, preview: PaperPreview, digest: str) -> Picture | None:
    digests = preview.picture_digests
    return uploads.find(upload, UploadData.Role.PICTURE, Picture, digests.index(digest)) if digest in digests else None


def _show_pictures(preview: PaperPreview) -> None:
    """A picture that none of its question's texts shows goes below the stem."""
    for entry in preview.questions:
        question, digests = entry.question, [preview.picture_digests[number] for number in entry.pictures]
        if unplaced := [digest for digest in digests if digest not in question.material + question.html.joined]:
            prompt = with_pictures(question.html.prompt or richtext.from_text(question.prompt), unplaced)
            entry.question = replace(question, html=replace(question.html, prompt=prompt))
