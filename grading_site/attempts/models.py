from django.db import models
from django.utils import timezone

from grading_site.accounts.models import Student
from grading_site.exams.models import Exam, Question
from grading_site.jobs.models import Worker


class Attempt(models.Model):
    """A student's one sitting of an exam. A student with no attempt is absent, which is not the same as scoring 0.

    A submitted attempt has an answer, perhaps blank, to each question that was put to the student.
    """

    class Ending(models.TextChoices):
        STUDENT = "student"
        DEADLINE = "deadline"
        IMPORT = "import"

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="attempts")
    student = models.ForeignKey(Student, models.PROTECT, related_name="attempts")
    started_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "student"], name="one_attempt_a_student")]
        indexes = [models.Index(fields=["deadline"], condition=models.Q(submitted_at=None), name="open_attempts")]

    def __str__(self) -> str:
        return f"{self.student}: {self.exam}"


class Answer(models.Model):
    """Choices are letters (`ACD`), a verdict is `true` or `false`, and blanks are one a line.

    `revision` grows with every change of `text`, so a grade or a mark can tell whether it is about this text.
    `pending` is how the database says what is ungraded: whoever submits or changes a submitted answer sets it,
    with `tries` at 0, and a worker clears it. Nothing needs to reach the broker for that.
    """

    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="answers")
    question = models.ForeignKey(Question, models.PROTECT, related_name="answers")
    text = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=0)
    saved_at = models.DateTimeField(default=timezone.now)
    pending = models.BooleanField(default=False)
    tries = models.PositiveSmallIntegerField(default=0)
    claimed_by = models.ForeignKey(Worker, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "question"], name="one_answer_a_question")]
        indexes = [models.Index(fields=["question", "id"], condition=models.Q(pending=True), name="pending_answers")]

    def __str__(self) -> str:
        return self.text[:40]
