"""What the teacher says."""

from collections.abc import Iterable

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from termsim_engine.learning.grade import MarkDetails


class Mark(models.Model):
    """The points that a teacher gave an answer.

    It is never changed or deleted: a correction is a new mark, and one without points withdraws the last.
    `machine_points` is what the machine said just before, so it cannot have learned from this mark.
    It is null if the machine had said nothing, or if the answer had been marked before.
    `restored_by` undid a later mark, and so brought back this copy of what `teacher` had given.
    """

    class Source(models.TextChoices):
        SINGLE = "single", _("Marked singly")
        CHECK = "check", _("Blind check")
        SECOND = "second", _("Second look")
        GROUP = "group", _("Marked with its group")
        IMPORT = "import", _("Imported")
        APPEAL = "appeal", _("Appeal")

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="marks")
    answer_revision = models.PositiveIntegerField()
    teacher = models.ForeignKey(User, models.PROTECT, related_name="marks")
    restored_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    points = models.DecimalField(max_digits=6, decimal_places=2, null=True)
    comment = models.TextField(blank=True)
    points_met = models.JSONField(null=True, help_text="The texts of the scoring points ticked, if the teacher did.")
    source = models.CharField(max_length=10, choices=Source)
    machine_points = models.DecimalField(max_digits=6, decimal_places=2, null=True)
    saw_grade = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.points)

    def is_current(self, answer: Answer) -> bool:
        """Whether it is about the text as it is now: `on_current_text`, for rows that are already loaded."""
        return self.answer_revision == answer.revision


def mark_details(source: str, ticks: Iterable[str] | None = None) -> MarkDetails:
    """A mark as the engine learns from it. Marking an answer again confirms it; an appeal keeps older ticks."""
    if source == Mark.Source.APPEAL:
        return MarkDetails(appeal=True)
    return MarkDetails(confirmed=source == Mark.Source.SECOND, ticks=None if ticks is None else tuple(ticks))


class AnswerStanding(models.Model):
    """Points to an answer's latest mark and latest released score. The machine never writes here."""

    answer = models.OneToOneField(Answer, models.PROTECT, primary_key=True, related_name="standing")
    mark = models.ForeignKey(Mark, models.PROTECT, null=True, related_name="+")
    released = models.ForeignKey("ReleasedScore", models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"answer {self.answer_id}"
