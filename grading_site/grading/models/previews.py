"""Scratch work for a preview of who moves under a rubric that is not saved yet."""

from django.db import models

from grading_site.jobs.models import Job


class TrialAssessment(models.Model):
    """One answer's assessment, kept between the steps of its job and deleted when that ends."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+", db_index=False)
    answer = models.ForeignKey("attempts.Answer", models.CASCADE, related_name="+")
    answer_revision = models.PositiveIntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "answer"], name="one_trial_an_answer")]

    def __str__(self) -> str:
        return f"answer {self.answer_id}"
