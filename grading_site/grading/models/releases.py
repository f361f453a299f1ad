"""What students are told, and what they say to it."""

from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam, RubricVersion
from grading_site.grading.models.marks import Mark
from termsim_engine.scoring import evidence as engine


class Release(models.Model):
    """One act in an exam's log. Its scores are copied a few at a time, and count for nothing until it is `done`."""

    class Kind(models.TextChoices):
        RELEASE = "release", _("Scores released")
        CHANGE = "change", _("Changes released")
        WITHDRAWAL = "withdrawal", _("Release withdrawn")

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="releases")
    kind = models.CharField(max_length=10, choices=Kind)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    note = models.TextField(blank=True, help_text="For the students.")
    answers = models.PositiveIntegerField(default=0)
    by_machine = models.PositiveIntegerField(default=0)
    doubts_accepted = models.PositiveIntegerField(default=0)
    moved = models.PositiveIntegerField(default=0)
    done = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.exam_id}"


class ShownScores(models.Manager["ReleasedScore"]):
    def get_queryset(self) -> models.QuerySet["ReleasedScore"]:
        return super().get_queryset().exclude(release__done=False)


class ReleasedScore(models.Model):
    """A score with all that its student sees of it. Never changed: a later change is a new row.

    With no `mark` it is the machine's, and `doubtful` then says that `by` accepted it in spite of a doubt.
    With no `release` it was changed on its own, as by the decision on an appeal.
    """

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="released_scores")
    # The paper that the answer was in, since a merge can move it. Null in scores from the first release.
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True, related_name="+", db_index=False)
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+", db_index=False)
    points = models.DecimalField(max_digits=6, decimal_places=2)
    mark = models.ForeignKey(Mark, models.PROTECT, null=True, related_name="+")
    doubtful = models.BooleanField(default=False)
    rubric = models.ForeignKey(RubricVersion, models.PROTECT, related_name="+")
    answer_revision = models.PositiveIntegerField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    text = models.TextField(blank=True)
    assessment = models.JSONField(null=True)
    taught = models.JSONField(null=True, help_text="As the grade had it.")

    objects = ShownScores()
    with_unfinished = models.Manager["ReleasedScore"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "answer"], name="one_score_a_release")]

    def __str__(self) -> str:
        return str(self.points)

    @cached_property
    def assessed(self) -> engine.Assessment | None:
        return msgspec.convert(self.assessment, engine.Assessment) if self.assessment else None


class Appeal(models.Model):
    """A student asks for a second look at `against`. It is open until it has an `outcome`."""

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="appeals")
    against = models.ForeignKey(ReleasedScore, models.PROTECT, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    outcome = models.ForeignKey(ReleasedScore, models.PROTECT, null=True, related_name="+")
    reply = models.TextField(blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    reply_unread = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["answer"], condition=models.Q(outcome=None), name="one_open_appeal")
        ]

    def __str__(self) -> str:
        return self.reason[:40]
