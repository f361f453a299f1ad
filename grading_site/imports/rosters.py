"""A roster's preview, its corrections, and storing it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course
from grading_site.accounts.names import class_prefix, names_alike
from grading_site.accounts.rosters import (
    RosterChange,
    apply_roster,
    checked_class,
    checked_prefix,
    names_by_number,
    preview_roster,
)
from grading_site.accounts.texts import checked_text
from grading_site.files.rosters import read_roster
from grading_site.files.students import MAX_NAME_CHARS, MAX_NUMBER_CHARS, clean_number
from grading_site.files.values import Notice, Roster, RosterEntry
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.jobs.models import Job
from grading_site.refusals import Refusal


@dataclass(frozen=True, kw_only=True)
class RosterRow:
    number: str
    name: str
    class_name: str = ""
    left_out: bool = False


@dataclass(frozen=True, kw_only=True)
class ReadRoster:
    rows: tuple[RosterRow, ...]
    doubts: tuple[str, ...]
    prefix: str = ""
    """Goes before each row's number, to keep a second class apart."""

    @property
    def entries(self) -> list[RosterEntry]:
        return [
            RosterEntry(number=self.prefix + row.number, name=row.name, class_name=row.class_name)
            for row in self.rows
            if not row.left_out
        ]


@dataclass(frozen=True, kw_only=True)
class RosterPreview(ReadRoster):
    """`change` is what confirming would do if accounts were asked for."""

    change: RosterChange

    @cached_property
    def has_classes(self) -> bool:
        return any(row.class_name for row in self.rows)


def read(job: Job) -> None:
    """The file may hold identity numbers, so it is deleted whether or not it could be read."""
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    try:
        roster = read_roster(uploads.get(upload, UploadData.Role.FILE, bytes), upload.name)
        preview_roster(_course(upload), roster.students, teacher=upload.owner, create_accounts=False)
        roster = _without_merging(roster, _course(upload))
        read = _kept_apart(roster, names_by_number(_course(upload)))
        uploads.open_preview(upload, replace(read, doubts=(*read.doubts, *_coming_back(read, _course(upload)))))
    except Exception:
        uploads.forget(upload, UploadData.Role.FILE)
        raise


def _without_merging(roster: Roster, course: Course) -> Roster:
    """One class for students who are now in several is the course's own group, such as 高数1班, and replaces none."""
    known = dict(course.students.exclude(class_name="").values_list("number", "class_name"))
    named = {student.class_name for student in roster.students}
    now = {known[student.number] for student in roster.students if student.number in known}
    if len(named) > 1 or len(now) < 2 or named & {"", *now}:
        return roster
    message = _("The file gives everyone the class %(name)s, which was not taken, as they are in several classes here.")
    return Roster(
        students=tuple(replace(student, class_name="") for student in roster.students),
        warnings=(*roster.warnings, Notice(message=message % {"name": named.pop()})),
    )


def _kept_apart(roster: Roster, on_roster: Mapping[str, str]) -> ReadRoster:
    """Nobody takes over another's number, account and papers unless the teacher says so."""
    prefix = class_prefix({student.number: student.name for student in roster.students}, on_roster)
    rows, doubts = [], [notice.message for notice in roster.warnings]
    for student in roster.students:
        holder = on_roster.get(prefix + student.number, "")
        rows.append(RosterRow(**vars(student), left_out=not names_alike(student.name, holder)))
        if rows[-1].left_out:
            message = _("%(number)s is %(holder)s, so %(name)s is left out. If they are one person, untick Leave out.")
            doubts.append(message % {"number": prefix + student.number, "holder": holder, "name": student.name})
    return ReadRoster(rows=tuple(rows), doubts=tuple(doubts), prefix=prefix)


def _coming_back(roster: ReadRoster, course: Course) -> list[str]:
    """The registrar's file may be older than a student's leaving."""
    numbers = {entry.number for entry in roster.entries}
    message = _("%(student)s was removed from the roster, and will be put back unless you tick Leave out.")
    return [message % {"student": one} for one in course.students.filter(active=False) if one.number in numbers]


def roster_preview(upload: Upload) -> RosterPreview:
    roster = uploads.get(upload, UploadData.Role.PREVIEW, ReadRoster)
    change = preview_roster(_course(upload), roster.entries, teacher=upload.owner, create_accounts=True)
    return RosterPreview(rows=roster.rows, doubts=roster.doubts, prefix=roster.prefix, change=change)


@transaction.atomic
def correct_roster(upload: Upload, corrections: Mapping[int, RosterRow], *, prefix: str) -> None:
    """Replace rows of the preview by their position, from 1."""
    uploads.lock(upload, Upload.State.READY)
    roster = uploads.get(upload, UploadData.Role.PREVIEW, ReadRoster)
    rows = dict(enumerate(roster.rows, 1))
    for position, row in corrections.items():
        if position not in rows:
            raise Refusal(_("The file has no student %(number)d.") % {"number": position})
        rows[position] = replace(rows[position], left_out=True) if row.left_out else _checked(row)
    roster = replace(roster, rows=tuple(rows.values()), prefix=checked_prefix(prefix))
    for number, count in Counter(entry.number for entry in roster.entries).most_common(1):
        if count > 1:
            raise Refusal(_("Two students have the number %(number)s.") % {"number": number})
    preview_roster(_course(upload), roster.entries, teacher=upload.owner, create_accounts=False)
    uploads.put(upload, UploadData.Role.PREVIEW, roster)


@transaction.atomic
def confirm_roster(upload: Upload, *, create_accounts: bool) -> RosterChange:
    uploads.lock(upload, Upload.State.READY, Upload.State.DONE)
    if upload.state == Upload.State.DONE:
        return uploads.get(upload, UploadData.Role.OUTCOME, RosterChange)
    entries = uploads.get(upload, UploadData.Role.PREVIEW, ReadRoster).entries
    change = apply_roster(
        _course(upload), entries, teacher=upload.owner, create_accounts=create_accounts, previewed=True
    )
    uploads.put(upload, UploadData.Role.OUTCOME, change)
    uploads.finish(upload)
    return change


def _checked(row: RosterRow) -> RosterRow:
    return RosterRow(
        number=checked_text(clean_number(row.number), _("Student number"), longest=MAX_NUMBER_CHARS),
        name=checked_text(row.name, _("Name"), longest=MAX_NAME_CHARS, required=False),
        class_name=checked_class(row.class_name),
    )


def _course(upload: Upload) -> Course:
    assert upload.course is not None
    return upload.course
