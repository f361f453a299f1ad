"""How the paper differs from the one that a student knows. It is stored, so a student who was away is told too."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TypedDict

from django.core.cache import cache
from django.utils.translation import gettext as _

from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import Outline, digest, outline, student_paper
from grading_site.exams.models import Exam

SNAPSHOT_SECONDS = 3600


class Snapshot(TypedDict):
    """A digest of the instructions, and each question's id and version, in order."""

    instructions: str
    ids: list[int]
    versions: list[str]


@dataclass(frozen=True)
class Change:
    message: str
    question_id: int | None = None


def unread_changes(attempt: Attempt, paper: Outline) -> list[Change]:
    """For a page that shows this paper. The first one that the student is shown has none."""
    now = _snapshot(attempt.exam, paper)
    if attempt.known_paper is None:
        Attempt.objects.filter(pk=attempt.pk).update(known_paper=now)
        return []
    return _compare(attempt.known_paper, now)


def acknowledge_changes(attempt: Attempt, version: str) -> None:
    """The student has read the changes up to this version of the paper. If there are more, they are all shown again."""
    paper = outline(attempt.exam)
    if paper.version == version:
        Attempt.objects.filter(pk=attempt.pk).update(known_paper=_snapshot(attempt.exam, paper))


def _snapshot(exam: Exam, paper: Outline) -> Snapshot:
    key = f"snapshot-{paper.version}"
    found: Snapshot | None = cache.get(key)
    if found is None:
        items = student_paper(exam)
        ids, versions = [item.id for item in items], [item.version for item in items]
        found = Snapshot(instructions=digest(exam.instructions), ids=ids, versions=versions)
        cache.set(key, found, SNAPSHOT_SECONDS)
    return found


def _compare(old: Snapshot, new: Snapshot) -> list[Change]:
    changes = [Change(_("The instructions have changed."))] if old["instructions"] != new["instructions"] else []
    old_numbers = {pk: number for number, pk in enumerate(old["ids"], 1)}
    # Questions that only shifted to make room for others have not moved.
    blocks = SequenceMatcher(None, old["ids"], new["ids"], autojunk=False).get_matching_blocks()
    unmoved = {pk for start, _start, size in blocks for pk in old["ids"][start : start + size]}
    for number, (pk, version) in enumerate(zip(new["ids"], new["versions"], strict=True), 1):
        if (was := old_numbers.pop(pk, None)) is None:
            changes.append(Change(_("Question %(number)d is new.") % {"number": number}, pk))
            continue
        numbers = {"number": number, "was": was}
        if pk not in unmoved and was != number:
            changes.append(Change(_("Question %(was)d has moved, and is now question %(number)d.") % numbers, pk))
        if version != old["versions"][was - 1]:
            changes.append(Change(_("Question %(number)d has changed. Check your answer.") % numbers, pk))
    removed = _("What was question %(was)d has been removed.")
    return changes + [Change(removed % {"was": was}) for was in old_numbers.values()]
