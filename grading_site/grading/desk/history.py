"""All that has happened to an answer's score."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.attempts.models import Answer
from grading_site.grading.models import Mark


@dataclass(frozen=True, kw_only=True)
class Event:
    at: datetime
    who: str
    what: str
    points: Decimal | None
    by_teacher: bool
    machine_points: Decimal | None = None
    comment: str = ""
    earlier_text: bool = False


def history_of(answer: Answer) -> list[Event]:
    """Marks and released scores, the latest first."""
    marks = [
        Event(
            at=mark.created_at,
            who=str(mark.restored_by or mark.teacher),
            what=_what_was_done(mark),
            points=mark.points,
            by_teacher=True,
            machine_points=mark.machine_points,
            comment=mark.comment,
            earlier_text=not mark.is_current(answer),
        )
        for mark in answer.marks.select_related("teacher", "restored_by").order_by("pk")
    ]
    released = [
        Event(
            at=score.created_at,
            who=str(score.by),
            what=_("Released to the student"),
            points=score.points,
            by_teacher=score.mark_id is not None,
            earlier_text=score.answer_revision != answer.revision,
        )
        for score in answer.released_scores.select_related("by").defer("text", "assessment").order_by("pk")
    ]
    return sorted(marks + released, key=lambda event: event.at)[::-1]


def _what_was_done(mark: Mark) -> str:
    if mark.points is None:
        return _("Mark taken back")
    if mark.restored_by:
        return _("Undone, back to the mark by %(teacher)s") % {"teacher": mark.teacher}
    return mark.get_source_display()
