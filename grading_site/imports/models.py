import uuid

from django.db import models
from django.utils import timezone

from grading_site.accounts.models import Course, User
from grading_site.exams.models import Exam
from grading_site.jobs.models import Job


class Upload(models.Model):
    """A file on its way in. Nothing of it reaches a course until its owner confirms the preview.

    It is deleted with its latest job, a day after that began, which is how an abandoned upload expires.
    A paper with no `course` is for a new one, and a paper with no `exam` for a new exam.
    Responses that came with a paper wait `after` it, and are read once it is confirmed.
    """

    class Kind(models.TextChoices):
        PAPER = "paper"
        ROSTER = "roster"
        RESPONSES = "responses"
        SCORES = "scores"

    class State(models.TextChoices):
        WAITING = "waiting"
        READING = "reading"
        READY = "ready"
        STORING = "storing"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200)
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="+")
    course_name = models.CharField(max_length=200, blank=True)
    exam = models.ForeignKey(Exam, models.CASCADE, null=True, related_name="+")
    after = models.ForeignKey("self", models.CASCADE, null=True, related_name="followers")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    stage = models.CharField(max_length=10, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> "Upload.State":
        """The stage that it has reached, unless its job has given up.

        A job may also read a ready paper again. However that ends, the preview is still there.
        """
        job = self.job.state if self.job else Job.State.DONE
        if self.stage == self.State.READY:
            return self.State.READING if job == Job.State.PENDING else self.State.READY
        return (
            self.State.FAILED if job == Job.State.FAILED and self.stage != self.State.DONE else self.State(self.stage)
        )

    @property
    def busy(self) -> bool:
        return self.state in (self.State.READING, self.State.STORING)


class UploadData(models.Model):
    """What an upload holds, as MessagePack, in rows small enough to read and write without holding anyone up."""

    class Role(models.TextChoices):
        FILE = "file"
        DOCUMENT = "document"
        PREVIEW = "preview"
        PICTURE = "picture"
        NUMBERING = "numbering"
        CHOICES = "choices"
        BATCH = "batch"
        OUTCOME = "outcome"
        MEMORY = "memory"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    role = models.CharField(max_length=10, choices=Role)
    index = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "role", "index"], name="one_part_a_place")]

    def __str__(self) -> str:
        return f"{self.role} {self.index}"


class FileMatch(models.Model):
    """How a file was matched to an exam's questions and students. `content` is a `responses.memory.SavedMatches`."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64, blank=True)
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "digest"], name="one_match_a_file")]

    def __str__(self) -> str:
        return self.digest
