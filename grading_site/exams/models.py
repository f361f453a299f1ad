from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Course, User
from termsim_engine.scoring import rubric as engine


class Exam(models.Model):
    """Students can sit it only once it is published, and within its window. Deleting it only hides it."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Unpublished")
        COMING = "coming", _("Not yet open")
        OPEN = "open", _("Under way")
        CLOSED = "closed", _("Closed")
        RELEASED = "released", _("Scores released")

    course = models.ForeignKey(Course, models.PROTECT, related_name="exams")
    title = models.CharField(_("title"), max_length=200)
    instructions = models.TextField(_("instructions"), blank=True, max_length=10_000)
    published = models.BooleanField(default=False)
    opens_at = models.DateTimeField(_("opens"), null=True, blank=True)
    closes_at = models.DateTimeField(_("closes"), null=True, blank=True)
    time_limit = models.PositiveIntegerField(_("time limit in minutes"), null=True, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title

    def paper(self) -> models.QuerySet["Question"]:
        """The questions that count, in order."""
        return self.questions.filter(removed_at=None)

    def being_written(self) -> bool:
        return self.attempts.filter(submitted_at=None).exists()

    @property
    def state(self) -> "Exam.State":
        now = timezone.now()
        if self.released_at:
            return self.State.RELEASED
        if not self.published:
            return self.State.DRAFT
        if self.opens_at and now < self.opens_at:
            return self.State.COMING
        return self.State.CLOSED if self.closes_at and self.closes_at <= now else self.State.OPEN


class Question(models.Model):
    """This row holds only what a student may see. The key and standard answers are in its rubric.

    A removed question keeps its answers, but counts for nothing. Its `position` is among the questions that were
    left when it was removed.
    `slot_moves` has a `slots.Moves` for each edit that moved its options or blanks. A *layout* is a number of such
    edits: text written under layout `n` has still to go through `slot_moves[n:]`.
    """

    class Type(models.TextChoices):
        SINGLE = engine.QuestionType.SINGLE.value, _("Single choice")
        MULTIPLE = engine.QuestionType.MULTIPLE.value, _("Multiple choice")
        TRUE_FALSE = engine.QuestionType.TRUE_FALSE.value, _("True or false")
        BLANK = engine.QuestionType.BLANK.value, _("Fill in the blanks")
        OPEN = engine.QuestionType.OPEN.value, _("Open question")

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="questions")
    position = models.PositiveIntegerField()
    type = models.CharField(max_length=10, choices=Type)
    prompt = models.TextField()
    options = models.JSONField(default=list)
    blanks = models.PositiveSmallIntegerField(default=0)
    slot_moves = models.JSONField(default=list)
    max_score = models.DecimalField(max_digits=6, decimal_places=2)
    current_rubric = models.ForeignKey("RubricVersion", models.PROTECT, null=True, related_name="+")
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return f"{self.position}. {self.prompt[:40]}"

    @property
    def layout(self) -> int:
        return len(self.slot_moves)

    @property
    def rubric(self) -> "RubricVersion":
        # The column is null only inside the transaction that adds the question.
        assert self.current_rubric is not None
        return self.current_rubric


class RubricVersion(models.Model):
    """All that a question was graded against at one time. Never changed: an edit adds a version."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="rubric_versions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    explanation = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "number"], name="one_rubric_a_number")]

    def __str__(self) -> str:
        return f"v{self.number}"

    @cached_property
    def spec(self) -> engine.Question:
        return msgspec.convert(self.content, engine.Question)


class Picture(models.Model):
    """A picture in a stem. It lives in the database, so that one backup holds everything."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="pictures")
    content_type = models.CharField(max_length=20)
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.content_type} {self.pk}"
