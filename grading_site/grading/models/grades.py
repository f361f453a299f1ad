"""What the machine says. Only workers write these rows, and all of them can be worked out again."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import msgspec
from django.db import models
from django.utils import timezone

from grading_site.attempts.models import Answer
from grading_site.exams.models import Question, RubricVersion
from grading_site.jobs.models import Claimable
from grading_site.llm.models import Request
from termsim_engine.clustering.group import Grouping
from termsim_engine.scoring import evidence as engine


class QuestionState(Claimable):
    """How far a question's grades have caught up.

    `changes` counts new assessments and marks. The grades are current when `learned` has reached it.
    `careful_version` is the inference model that the workers have, and is empty while they have none.
    `inherited` is the state of the earlier questions when the precedents were chosen.
    """

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="state")
    rubric = models.ForeignKey(RubricVersion, models.PROTECT, null=True, related_name="+")
    fingerprint = models.CharField(max_length=200, blank=True)
    careful_version = models.CharField(max_length=200, blank=True)
    grouping = models.CharField(max_length=10, default=Grouping.POINTS.value)
    changes = models.PositiveIntegerField(default=0)
    learned = models.PositiveIntegerField(default=0)
    inherited = models.PositiveBigIntegerField(default=0)
    regroup = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.learned}/{self.changes}"


class Judging(models.TextChoices):
    """Where an assessment is in the careful pass. One that is `BY_WORDS` needs the pass, but is not waiting for it."""

    NOT_NEEDED = "not_needed"
    BY_WORDS = "by_words"
    WAITING = "waiting"
    STAGED = "staged"
    DONE = "done"

    @classmethod
    def unfinished(cls) -> list["Judging"]:
        return [cls.WAITING, cls.STAGED]


class Consulting(models.TextChoices):
    """Where an assessment is with the language model. One that is `FAILED` is the local grader's."""

    NOT_ASKED = "not_asked"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


class Assessment(Claimable):
    """An answer against the rubric alone, with the evidence. `failed` means that a person must mark it.

    `careful_version` is the inference model that made it, if one did. `staged` is the careful assessment that is
    about to replace it. Claims and tries are the careful pass's. `request` is what the language model was asked.
    """

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="assessment")
    rubric = models.ForeignKey(RubricVersion, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=200)
    points = models.DecimalField(max_digits=6, decimal_places=2, null=True)
    failed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    content = models.JSONField()
    features = models.BinaryField()
    judging = models.CharField(max_length=10, choices=Judging, default=Judging.NOT_NEEDED, db_index=True)
    careful_version = models.CharField(max_length=200, blank=True)
    staged = models.BinaryField(null=True)
    consulting = models.CharField(max_length=10, choices=Consulting, default=Consulting.NOT_ASKED, db_index=True)
    request = models.ForeignKey(Request, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.points)

    @property
    def by_llm(self) -> bool:
        overruled = {engine.Doubt.GIVES_ORDERS, engine.Doubt.UNSUPPORTED}
        return self.consulting == Consulting.DONE and overruled.isdisjoint(self.value.doubts)

    @staticmethod
    def columns_of(value: engine.Assessment) -> dict[str, Any]:
        content = msgspec.to_builtins(replace(value, features=b""))
        return {"points": value.points, "content": content, "features": value.features}

    @cached_property
    def value(self) -> engine.Assessment:
        """Without the features, which only learning and grouping need."""
        return msgspec.convert(self.content, engine.Assessment)


class Group(models.Model):
    """Like answers to one question. Groups are replaced, ids and all, whenever the question is grouped again."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="groups")
    representative = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    size = models.PositiveIntegerField()
    has = models.JSONField(default=list)
    lacks = models.JSONField(default=list)
    phrase = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.size}: {self.phrase}"


class Grade(models.Model):
    """The assessment corrected by the teacher's marks on the other answers. `points` never saw this answer's mark.

    It is a narrow row apart from the assessment because every mark rewrites a whole class of them.
    """

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="grade")
    points = models.DecimalField(max_digits=6, decimal_places=2, null=True)
    adjustment = models.DecimalField(max_digits=6, decimal_places=2)
    uncertainty = models.FloatField()
    needs_review = models.BooleanField()
    doubts = models.JSONField(default=list)
    mark_order = models.PositiveIntegerField()
    moved_by = models.JSONField(default=list, help_text="The ids of the marked answers that moved this grade most.")
    outlying = models.BooleanField(default=False, help_text="The answer's own mark may be a slip, and moves no grade.")
    taught = models.JSONField(default=dict, help_text="Whether ticks on like answers find a point met, by its text.")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="grades")

    def __str__(self) -> str:
        return str(self.points)
