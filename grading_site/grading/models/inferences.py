"""What the inference model has read, kept so that no pair of texts is read twice."""

from django.db import models

from grading_site.exams.models import Question
from grading_site.jobs.models import Job


class Inference(models.Model):
    """It is deleted with the question, or the job, that first needed it. Any row can be worked out again."""

    key = models.CharField(max_length=64, unique=True)
    value = models.BinaryField()
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.key
