"""Typing scores into cells, so that nobody replaces a score that they have not seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.courses import lock_course
from grading_site.accounts.models import Course, Student
from grading_site.attempts.excuses import set_excuse
from grading_site.chunking import CHUNK_SIZE, chunks
from grading_site.files.notices import excerpt
from grading_site.files.score_sheets import Word, read_score
from grading_site.gradebook.access import enrolled
from grading_site.gradebook.cells import read_cells
from grading_site.gradebook.models import Column, TypedScore
from grading_site.gradebook.scheme import above_maximum, open_scheme
from grading_site.refusals import Conflict, Refusal

MAX_EDITS = 20_000


@dataclass(frozen=True, kw_only=True)
class Edit:
    """`text` is points, a word such as 缺考 or `excused`, or nothing. `seen` is what the cell held before."""

    column_id: int
    student_id: int
    text: str
    seen: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What the cell now holds. `refusal` says why the edit was not made, and is empty if it was.

    In a `conflict` the cell did not hold what the edit had seen.
    """

    typed: str
    refusal: str = ""
    conflict: bool = False


@transaction.atomic
def enter_scores(course: Course, edits: Sequence[Edit]) -> list[Outcome]:
    """Each edit stands or falls alone, so one slip in a pasted column does not lose the rest."""
    if len(edits) > MAX_EDITS:
        raise Refusal(_("At most %(limit)d scores can be sent at a time.") % {"limit": MAX_EDITS})
    if len({(edit.column_id, edit.student_id) for edit in edits}) < len(edits):
        raise Refusal(_("Two of these scores are for the same cell."))
    lock_course(course)
    columns = {column.pk: column for column in open_scheme(course).columns}
    roster = enrolled(course)
    named = {edit.student_id for edit in edits} & set(roster.values_list("pk", flat=True))
    students, by_column = roster.in_bulk(named), defaultdict(list)
    for edit in edits:
        if edit.column_id in columns and edit.student_id in students:
            by_column[edit.column_id].append(edit)
    outcomes: dict[Edit, Outcome] = {}
    for column_id, own in by_column.items():
        outcomes |= _enter(columns[column_id], own, [students[edit.student_id] for edit in own])
    gone = Outcome(typed="", refusal=_("This column or student has been removed. Reload the page."))
    return [outcomes.get(edit, gone) for edit in edits]


def _enter(column: Column, edits: Sequence[Edit], students: Sequence[Student]) -> dict[Edit, Outcome]:
    texts, refusals = {}, {}
    for edit, student, [cell] in zip(edits, students, list(read_cells([column], students)), strict=True):
        try:
            text = _checked(column, edit, cell.typed)
        except Refusal as refusal:
            refusals[edit] = refusal
            continue
        if text == cell.typed:
            continue
        # An excuse is the exam's, so that its reports know of it. It stays under points that are typed later.
        excuses = (Word.DEFERRED, Word.EXCUSED)
        if column.exam and (text in (*excuses, Word.MISSING) or (not text and cell.typed in excuses)):
            set_excuse(column.exam, student, kind=text if text in excuses else "")
        texts[student.pk] = "" if column.exam and text in excuses else text
    store_scores(column, texts)
    return {
        edit: Outcome(
            typed=cell.typed or "",
            refusal=str(refusals.get(edit, "")),
            conflict=isinstance(refusals.get(edit), Conflict),
        )
        for edit, [cell] in zip(edits, read_cells([column], students), strict=True)
    }


def _checked(column: Column, edit: Edit, held: str | None) -> str:
    if held is None:
        raise Refusal(_("This student has a paper, which gives the score."))
    if (text := read_score(edit.text, column.maximum)) is None:
        raise Refusal(
            _("“%(text)s” is not a score. Type points, or absent, deferred or excused.") % {"text": excerpt(edit.text)}
        )
    check_points(column, text)
    if held not in (text, read_score(edit.seen)):
        raise Conflict(_("Someone else has changed this score meanwhile."))
    return text


def check_points(column: Column, text: str) -> None:
    if text and not text.isalpha() and Decimal(text) > column.maximum:
        raise above_maximum(column, text)


def store_scores(column: Column, texts: Mapping[int, str]) -> None:
    """By student id. An empty text empties the cell."""
    for ids in chunks([pk for pk, text in texts.items() if not text]):
        column.scores.filter(student__in=ids).delete()
    TypedScore.objects.bulk_create(
        [TypedScore(column_id=column.pk, student_id=pk, text=text) for pk, text in texts.items() if text],
        batch_size=CHUNK_SIZE,
        update_conflicts=True,
        unique_fields=["column", "student"],
        update_fields=["text"],
    )
