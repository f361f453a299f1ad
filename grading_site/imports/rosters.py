"""A roster's preview, its corrections, and storing it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course
from grading_site.accounts.rosters import RosterChange, apply_roster, preview_roster
from grading_site.accounts.texts import checked_text
from grading_site.files.rosters import read_roster
from grading_site.files.students import MAX_NAME_CHARS, MAX_NUMBER_CHARS, clean_number
from grading_site.files.values import RosterEntry
from grading_site.imports import uploads
from grading_site.imports.models import Part, Upload
from grading_site.jobs.models import Job
from grading_site.refusals import Refusal


@dataclass(frozen=True, kw_only=True)
class RosterRow:
    number: str
    name: str
    left_out: bool = False


@dataclass(frozen=True, kw_only=True)
class ReadRoster:
    rows: tuple[RosterRow, ...]
    doubts: tuple[str, ...]

    @property
    def entries(self) -> list[RosterEntry]:
        return [RosterEntry(number=row.number, name=row.name) for row in self.rows if not row.left_out]


@dataclass(frozen=True, kw_only=True)
class RosterPreview(ReadRoster):
    """`change` is what confirming would do if accounts were asked for."""

    change: RosterChange


def read(job: Job) -> None:
    """The file may hold identity numbers, so it is deleted whether or not it could be read."""
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    try:
        roster = read_roster(uploads.get(upload, Part.Role.FILE, bytes), upload.name)
        preview_roster(_course(upload), roster.students, teacher=upload.owner, create_accounts=False)
        rows = tuple(RosterRow(number=student.number, name=student.name) for student in roster.students)
        uploads.open_preview(upload, ReadRoster(rows=rows, doubts=tuple(notice.message for notice in roster.warnings)))
    except Exception:
        uploads.forget(upload, Part.Role.FILE)
        raise


def roster_preview(upload: Upload) -> RosterPreview:
    roster = uploads.get(upload, Part.Role.PREVIEW, ReadRoster)
    change = preview_roster(_course(upload), roster.entries, teacher=upload.owner, create_accounts=True)
    return RosterPreview(rows=roster.rows, doubts=roster.doubts, change=change)


@transaction.atomic
def correct_roster(upload: Upload, corrections: Mapping[int, RosterRow]) -> None:
    """Replace rows of the preview by their position, from 1."""
    uploads.lock(upload, Upload.State.READY)
    roster = uploads.get(upload, Part.Role.PREVIEW, ReadRoster)
    rows = dict(enumerate(roster.rows, 1))
    for position, row in corrections.items():
        if position not in rows:
            raise Refusal(_("The file has no student %(number)d.") % {"number": position})
        rows[position] = replace(rows[position], left_out=True) if row.left_out else _checked(row)
    roster = replace(roster, rows=tuple(rows.values()))
    for number, count in Counter(entry.number for entry in roster.entries).most_common(1):
        if count > 1:
            raise Refusal(_("Two students have the number %(number)s.") % {"number": number})
    uploads.put(upload, Part.Role.PREVIEW, roster)


@transaction.atomic
def confirm_roster(upload: Upload, *, create_accounts: bool) -> RosterChange:
    uploads.lock(upload, Upload.State.READY, Upload.State.DONE)
    if upload.state == Upload.State.DONE:
        return uploads.get(upload, Part.Role.OUTCOME, RosterChange)
    entries = uploads.get(upload, Part.Role.PREVIEW, ReadRoster).entries
    change = apply_roster(_course(upload), entries, teacher=upload.owner, create_accounts=create_accounts)
    uploads.put(upload, Part.Role.OUTCOME, change)
    uploads.finish(upload)
    return change


def _checked(row: RosterRow) -> RosterRow:
    return RosterRow(
        number=checked_text(clean_number(row.number), _("Student number"), longest=MAX_NUMBER_CHARS),
        name=checked_text(row.name, _("Name"), longest=MAX_NAME_CHARS, required=False),
    )


def _course(upload: Upload) -> Course:
    assert upload.course is not None
    return upload.course
