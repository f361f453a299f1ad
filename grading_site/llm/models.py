import hashlib
from typing import Any

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone

from grading_site.exams.models import Exam, Question
from grading_site.jobs.models import Job
from termsim_engine.chat import Prompt


class Connection(models.Model):
    """The endpoint that an admin has set up. There is one row at most, and its key is encrypted."""

    url = models.CharField(max_length=300)
    model = models.CharField(max_length=200)
    encrypted_key = models.BinaryField()
    parallel = models.PositiveSmallIntegerField()
    timeout = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return self.url


class Consent(models.Model):
    """A teacher's leave to send an exam's answers to this model at this address, and to no other."""

    exam = models.OneToOneField(Exam, models.CASCADE, primary_key=True, related_name="llm")
    url = models.CharField(max_length=300)
    model = models.CharField(max_length=200)
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    given_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.model


class Request(models.Model):
    """One prompt for one model, kept with its reply so that it is paid for once. It goes with its question or job.

    It is open until `finished_at`, and then has a `reply` or a `failure`. A worker's thread has it until `held_until`.
    """

    key = models.CharField(max_length=64, unique=True)
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    url = models.CharField(max_length=300)
    model = models.CharField(max_length=200)
    prompt = models.JSONField(null=True)
    held_until = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True, db_index=True)
    reply = models.TextField(blank=True)
    failure = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return self.key

    @classmethod
    def of(cls, prompt: Prompt, *, url: str, model: str, **owner: Any) -> "Request":
        """An unsaved request. `owner` is its `question_id` or `job_id`."""
        key = hashlib.sha256(msgspec.json.encode([owner, url, model, prompt])).hexdigest()
        return cls(key=key, url=url, model=model, prompt=msgspec.to_builtins(prompt), **owner)
