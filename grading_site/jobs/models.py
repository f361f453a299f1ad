import uuid
from datetime import timedelta

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone


class Claimable(models.Model):
    """A row of work that one worker at a time takes, through `claims.py`."""

    tries = models.PositiveSmallIntegerField(default=0)
    claimed_by = models.ForeignKey("jobs.Worker", models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True


class Job(Claimable):
    """Work that a worker does for one person, whose page polls this row. It is deleted after a day."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    function = models.CharField(max_length=200)
    arguments = models.JSONField(encoder=DjangoJSONEncoder)
    language = models.CharField(max_length=10)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING, db_index=True)
    result = models.JSONField(encoder=DjangoJSONEncoder, null=True)
    error = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    step = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    sent_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.function} ({self.state})"

    @property
    def pending(self) -> bool:
        return self.state == self.State.PENDING

    def report(self, done: int, total: int) -> None:
        """Show progress to the person who is waiting."""
        self.done, self.total = done, total
        Job.objects.filter(pk=self.pk).update(done=done, total=total)


class Worker(models.Model):
    """A running worker process. When it falls silent its row is deleted, which frees whatever it had claimed."""

    SILENCE = timedelta(seconds=30)

    id = models.UUIDField(primary_key=True)
    name = models.CharField(max_length=300)
    fingerprint = models.CharField(max_length=200)
    careful_version = models.CharField(max_length=200, blank=True)
    resources = models.JSONField(help_text="Each language resource's name, and whether this worker has it.")
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        """By the database's clock, which all machines share. It too can be set back, leaving a row in the future."""
        return cls.objects.filter(seen_at__gt=Now() - cls.SILENCE, seen_at__lt=Now() + cls.SILENCE)


class Download(models.Model):
    """The one row through which the admin's page and the process that fetches the language resources talk."""

    source = models.TextField(blank=True)
    asked_at = models.DateTimeField(null=True)
    transfers = models.JSONField(default=list)
    seen_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.source

    @classmethod
    def current(cls) -> "Download":
        return cls.objects.get_or_create(pk=1)[0]
