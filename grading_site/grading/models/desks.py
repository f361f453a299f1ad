"""What the desk remembers of each teacher. No score depends on these rows."""

from django.db import models
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Question


class DeskState(models.Model):
    """What one teacher's marking desk remembers about one question.

    `holding` is the answer on the desk, which is kept from colleagues for a while.
    `drawn` was picked at random for a blind check, and stays so until it is marked or they see its grade.
    `undoable` is the undo stack. Each entry lists pairs of ids: a mark, and the mark that it replaced or null.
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
        constraints = [models.UniqueConstraint(fields=["question", "teacher"], name="one_desk_a_teacher")]

    def __str__(self) -> str:
        return f"{self.teacher_id} at {self.question_id}"


class SeenGrade(models.Model):
    """When a teacher was last shown an answer together with its grade."""

    teacher = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["teacher", "answer"], name="one_seen_grade_an_answer")]

    def __str__(self) -> str:
        return f"{self.teacher_id} saw {self.answer_id}"
