"""What the desk remembers of each teacher. No score depends on these rows."""

from django.db import models
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Question


class Place(models.Model):
    """One teacher's place in one question.

    `holding` is on their desk, and is kept from colleagues for a while. `drawn` was picked at random for a blind check,
    and stays so until it is marked or they see its grade.
    `undoable` has a list for each recent act, of pairs: a mark's id, and that of the mark which it replaced, or null.
    `left_out` has the answers that they unticked when marking a group.
    """

    teacher = models.ForeignKey(User, models.CASCADE, related_name="+")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    holding = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="+")
    drawn = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="+")
    served_at = models.DateTimeField(default=timezone.now)
    marks_since_check = models.PositiveIntegerField(default=0)
    skipped = models.JSONField(default=list)
    undoable = models.JSONField(default=list)
    left_out = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "teacher"], name="one_place_a_teacher")]

    def __str__(self) -> str:
        return f"{self.teacher_id} at {self.question_id}"


class Sighting(models.Model):
    """When a teacher was last shown an answer together with its grade."""

    teacher = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["teacher", "answer"], name="one_sighting_an_answer")]

    def __str__(self) -> str:
        return f"{self.teacher_id} saw {self.answer_id}"
