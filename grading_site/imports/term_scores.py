"""The preview of a sheet of scores, and storing it in the gradebook's typed columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.courses import lock_course
from grading_site.accounts.models import Course
from grading_site.files.score_sheets import ScoreColumn, ScoreSheet, read_score_sheet
from grading_site.gradebook.entering import check_points, store_scores
from grading_site.gradebook.models import Column
from grading_site.gradebook.scheme import Scheme, default_category, open_scheme, save_column
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses.students import find_unmatched
from grading_site.imports.responses.values import Person, UnmatchedStudent
from grading_site.jobs.models import Job
from grading_site.refusals import Refusal

# Worked out from the other columns, which would then count twice.
_A_SUM = re.compile(r"总分|总评|总成绩|[合小总]计|综合|平均|\b(?:total|average|overall)\b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ColumnChoice:
    """A typed column that has this title is updated, and keeps its own maximum and category."""

    title: str
    max_score: Decimal | None = None
    category_id: int | None = None
    left_out: bool = False


@dataclass(frozen=True, kw_only=True)
class ScoreChoices:
    """`columns` follows the file's. `same_students` are the file's numbers whose unsure match is accepted."""

    columns: tuple[ColumnChoice, ...]
    same_students: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ColumnPreview:
    """`replaced` counts the scores in the gradebook that would change."""

    heading: str
    scores: int
    highest: Decimal
    examples: tuple[str, ...]
    exists: bool
    replaced: int


@dataclass(frozen=True, kw_only=True)
class ScoresPreview:
    """`unmatched` students are left out unless their match is sure or accepted. `absent` ones are not in the file."""

    choices: ScoreChoices
    columns: tuple[ColumnPreview, ...]
    matched: int
    replaced: int
    unmatched: tuple[UnmatchedStudent, ...]
    absent: tuple[Person, ...]
    doubts: tuple[str, ...]


class _Write(NamedTuple):
    """`scores` is by student id, and `stated` is the maximum that the file gives."""

    column: Column
    scores: dict[int, str]
    stated: Decimal | None


def read(job: Job) -> None:
    """The file may hold identity numbers, so it is deleted whether or not it could be read."""
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    try:
        uploads.open_preview(upload, read_score_sheet(uploads.get(upload, UploadData.Role.FILE, bytes), upload.name))
    finally:
        uploads.forget(upload, UploadData.Role.FILE)


def scores_preview(upload: Upload, choices: ScoreChoices | None = None) -> ScoresPreview:
    return _plan(upload, choices)[0]


@transaction.atomic
def confirm_scores(upload: Upload, choices: ScoreChoices | None, *, replacing: int) -> None:
    """`replacing` is how many scores the teacher was told would change. An empty cell never erases a score."""
    uploads.lock(upload, Upload.State.READY, Upload.State.DONE)
    if upload.state == Upload.State.DONE:
        return
    lock_course(_course(upload))
    preview, writes = _plan(upload, choices)
    if not any(write.scores for write in writes):
        raise Refusal(_("There is nothing to import. Tick a column, and check that the students are on the roster."))
    if len({write.column.title for write in writes}) < len(writes):
        raise Refusal(_("Two of the columns have the same title."))
    if preview.replaced != replacing:
        message = _("Scores in the gradebook that this would replace: %(count)d. Check the preview, and confirm again.")
        raise Refusal(message % {"count": preview.replaced})
    for column, scores, stated in writes:
        if not column.max_score:
            raise Refusal(_("Give the maximum of “%(column)s”.") % {"column": column})
        if column.pk and stated not in (None, column.max_score):
            message = _(
                "In the file “%(column)s” is out of %(stated)s. Change its maximum first, or use another title."
            )
            raise Refusal(message % {"column": column, "stated": stated})
        save_column(column)
        for text in set(scores.values()):
            check_points(column, text)
        store_scores(column, scores)
    uploads.finish(upload)


def _plan(upload: Upload, choices: ScoreChoices | None) -> tuple[ScoresPreview, list[_Write]]:
    course, sheet = _course(upload), uploads.get(upload, UploadData.Role.PREVIEW, ScoreSheet)
    scheme = open_scheme(course)
    choices = choices or ScoreChoices(columns=tuple(_default_choice(column, scheme) for column in sheet.columns))
    if len(choices.columns) != len(sheet.columns):
        raise Refusal(_("Give a choice for each of the file's %(count)d columns.") % {"count": len(sheet.columns)})
    roster = {student.number: student for student in course.students.all()}
    unmatched = find_unmatched(sheet.students, roster, {}, same_file=False)
    numbers = {number: number for number in sheet.students} | _matches(unmatched, choices.same_students)
    ids = {key: roster[number].pk for key, number in numbers.items() if number}
    typed = {column.title: column for column in scheme.columns if not column.exam}
    previews, writes = [], []
    for read, choice in zip(sheet.columns, choices.columns, strict=True):
        title = choice.title.strip()
        column = typed.get(title) or Column(
            course=course, title=title, max_score=choice.max_score or 0, category_id=choice.category_id
        )
        scores = {ids[key]: text for key, text in read.scores.items() if key in ids}
        held = column.scores.values_list("student", "text") if column.pk and not choice.left_out else ()
        previews.append(
            ColumnPreview(
                heading=read.title,
                scores=len(scores),
                highest=_highest(read),
                examples=tuple([text for text in scores.values() if not text.isalpha()][:3]),
                exists=bool(column.pk),
                replaced=sum(scores.get(student, text) != text for student, text in held),
            )
        )
        writes += [] if choice.left_out else [_Write(column, scores, read.maximum)]
    found = set(ids.values())
    preview = ScoresPreview(
        choices=choices,
        columns=tuple(previews),
        matched=len(ids),
        replaced=sum(each.replaced for each in previews),
        unmatched=tuple(one for one in unmatched if not one.sure or one.renamed),
        absent=tuple(Person.of(student) for student in roster.values() if student.active and student.pk not in found),
        doubts=sheet.doubts,
    )
    return preview, writes


def _matches(unmatched: Sequence[UnmatchedStudent], accepted: Sequence[str]) -> dict[str, str]:
    """Their numbers on the roster, or nothing for those who are left out."""
    same = set(accepted)
    return {one.number: one.match.number if one.match and (one.sure or one.number in same) else "" for one in unmatched}


def _default_choice(read: ScoreColumn, scheme: Scheme) -> ColumnChoice:
    """Low scores may be out of 10 or of 100, so the teacher is asked."""
    category = default_category(read.title, scheme.categories)
    is_exam = any(column.exam and column.name == read.title for column in scheme.columns)
    return ColumnChoice(
        title=read.title,
        max_score=read.maximum or (Decimal(100) if 50 < _highest(read) <= 100 else None),
        category_id=category.pk if category else None,
        left_out=is_exam or bool(_A_SUM.search(read.title)),
    )


def _highest(read: ScoreColumn) -> Decimal:
    return max(Decimal(text) for text in set(read.scores.values()) if not text.isalpha())


def _course(upload: Upload) -> Course:
    assert upload.course is not None
    return upload.course
