"""What students are told."""

from django.db import models
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.grading.models.marks import Mark


class ReleasedScore(models.Model):
    """A score as its student sees it. Never changed: a later change is a new row. With no `mark` it is the machine's."""

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="released_scores")
    points = models.DecimalField(max_digits=6, decimal_places=2)
    mark = models.ForeignKey(Mark, models.PROTECT, null=True, related_name="+")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.points)
