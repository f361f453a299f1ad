"""Marked answers of earlier exams that teach a reused question. No page, export or API call shows these rows."""

from django.db import models

from grading_site.exams.models import Question
from grading_site.grading.models.marks import Mark
from grading_site.jobs.models import Claimable


class Precedent(Claimable):
    """An earlier answer's mark, as a `share` of its maximum, and that answer assessed against this question's rubric.

    `assessment` is null until a worker has made it. `waiting`, `careful_version`, claims and tries are the careful
    pass's. `earlier_grade` is the engine's.
    """

    question = models.ForeignKey(Question, models.CASCADE, related_name="precedents", db_index=False)
    mark = models.ForeignKey(Mark, models.CASCADE, related_name="+")
    share = models.FloatField()
    earlier_grade = models.FloatField(null=True)
    assessment = models.BinaryField(null=True)
    waiting = models.BooleanField(default=False, db_index=True)
    careful_version = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "mark"], name="one_precedent_a_mark")]

    def __str__(self) -> str:
        return f"mark {self.mark_id}"
