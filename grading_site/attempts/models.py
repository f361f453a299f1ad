from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Student, User
from grading_site.exams.models import Exam, Question
from grading_site.jobs.models import Claimable


class CountingAttempts(models.Manager["Attempt"]):
    def get_queryset(self) -> models.QuerySet["Attempt"]:
        return super().get_queryset().filter(set_aside=False)


class Attempt(models.Model):
    """A student's one sitting of an exam. A student with no attempt is absent, which is not the same as scoring 0.

    A submitted attempt has an answer, perhaps blank, to each question that was put to the student.
    `known_paper` is the `paper.Snapshot` of the paper as the student first saw it, or last acknowledged it.
    The exam's two `shuffles_` settings are copied when the student starts, so that no paper changes under its writer.
    `deadline` is worked out by `deadlines.py`, afresh for every save and sweep until the attempt is submitted.
    One that is `set_aside` keeps its answers and marks, but counts for nothing. A deleted paper is one.

    At homework each try is an attempt, and all but the one that counts are set aside, as is a draft; see `tries.py`.
    `earlier` is the try that was returned, with `note`, to begin this one.
    `first_in_at` is when the student first handed this homework in, if that is known, which says whether it is late.
    """

    class Ending(models.TextChoices):
        STUDENT = "student", _("Submitted by the student")
        DEADLINE = "deadline", _("Submitted when time ran out")
        TEACHER = "teacher", _("Submitted by the teacher")
        IMPORT = "import", _("Collected elsewhere")
        SCAN = "scan", _("Handed in on paper")

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="attempts")
    student = models.ForeignKey(Student, models.PROTECT, related_name="attempts")
    started_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    reopened_until = models.DateTimeField(null=True, blank=True)
    known_paper = models.JSONField(null=True, blank=True)
    shuffles_questions = models.BooleanField(default=False, db_default=False)
    shuffles_options = models.BooleanField(default=False, db_default=False)
    seen_at = models.DateTimeField(default=timezone.now, help_text="When the student's page last reached the server.")
    set_aside = models.BooleanField(default=False, db_default=False)
    earlier = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="later")
    note = models.TextField(blank=True, default="", db_default="")
    first_in_at = models.DateTimeField(null=True, blank=True)

    objects = CountingAttempts()
    with_set_aside = models.Manager["Attempt"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["exam", "student"], condition=condition, name=name)
            for name, condition in (
                ("one_try_counts", models.Q(set_aside=False)),
                ("one_draft", models.Q(submitted_at=None)),
            )
        ]
        indexes = [
            models.Index(fields=["exam", "student"], name="tries"),
            models.Index(fields=["deadline"], condition=models.Q(submitted_at=None), name="open_attempts"),
        ]

    def __str__(self) -> str:
        return f"{self.student}: {self.exam}"

    @property
    def lapsed(self) -> bool:
        """A draft of homework that closed before it was handed in. It is kept, and does not count."""
        return self.set_aside and self.ending == self.Ending.DEADLINE


class Answer(Claimable):
    """Choices are letters (`ACD`), a verdict is `true` or `false`, and blanks are one a line.

    `revision` grows with every change of `text`, so a grade or a mark can tell whether it is about this text.
    `pending` is how the database says what is ungraded: whoever submits or changes a submitted answer sets it,
    with `tries` at 0, and a worker clears it. Nothing needs to reach the broker for that.
    `stamp` and `writer` say when and on which page the text was typed; see `actions.Edit`.
    `uncounted` is empty unless "answer any k" leaves this submitted answer out; `counting.py` keeps it up to date.
    """

    class Uncounted(models.TextChoices):
        NOT_CHOSEN = "not_chosen", _("Not chosen")
        EXTRA = "extra", _("Extra, not counted")

    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="answers")
    question = models.ForeignKey(Question, models.PROTECT, related_name="answers")
    text = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=0)
    saved_at = models.DateTimeField(default=timezone.now)
    stamp = models.BigIntegerField(default=0)
    writer = models.CharField(max_length=32, blank=True)
    pending = models.BooleanField(default=False)
    uncounted = models.CharField(max_length=10, choices=Uncounted, blank=True, default="", db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "question"], name="one_answer_a_question")]
        indexes = [models.Index(fields=["question", "id"], condition=models.Q(pending=True), name="pending_answers")]

    def __str__(self) -> str:
        return self.text[:40]


UNSURE_TRANSCRIPT = models.Q(handwriting__pending=True) | models.Q(handwriting__reasons__gt="")
"""Filter for answers whose handwriting is unread or in doubt, so that their text may not be what was written."""
HAS_UNSURE_TRANSCRIPT = models.Case(models.When(UNSURE_TRANSCRIPT, then=True), default=False)


def on_current_text(path: str = "") -> models.Q:
    """Filter for a mark, or anything else with an `answer_revision`, that is about its answer's text as it is now.

    `path` leads to it from an answer. Without one, the filter is for the marks themselves.
    """
    if path:
        return models.Q((f"{path}__answer_revision", models.F("revision")))
    return models.Q(answer_revision=models.F("answer__revision"))


class KeptText(models.Model):
    """Text that a student wrote but that is not their answer. The teacher can make it so, unless it is `REMOVED`."""

    class Reason(models.TextChoices):
        LATE = "late", _("Arrived after the paper was submitted")
        OTHER_PAGE = "other_page", _("Written in another tab or on another device")
        TOO_LONG = "too_long", _("Too long; this is its beginning")
        REPLACED = "replaced", _("The answer before other text was accepted")
        REMOVED = "removed", _("In an option or blank that was removed")

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="kept_texts")
    text = models.TextField(blank=True)
    reason = models.CharField(max_length=10, choices=Reason)
    stamp = models.BigIntegerField()
    writer = models.CharField(max_length=32, blank=True)
    received_at = models.DateTimeField(default=timezone.now)
    decided_at = models.DateTimeField(null=True, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    accepted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text[:40]


class ExtraTime(models.Model):
    """Minutes added for one student, both to the time limit and to the time at which the exam closes."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="extra_times")
    student = models.ForeignKey(Student, models.CASCADE, related_name="extra_times")
    minutes = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "student"], name="one_extra_time_a_student")]

    def __str__(self) -> str:
        return f"+{self.minutes}"


class Excuse(models.Model):
    """Why a student who has no paper is not absent. A `deferred` score is still to come; an `excused` one never is.

    If they hand in a paper after all, the paper counts and this is ignored; see `excuses.py`.
    """

    class Kind(models.TextChoices):
        DEFERRED = "deferred", _("Deferred")
        EXCUSED = "excused", _("Excused")

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="excuses")
    student = models.ForeignKey(Student, models.CASCADE, related_name="excuses")
    kind = models.CharField(max_length=10, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "student"], name="one_excuse_a_student")]

    def __str__(self) -> str:
        return self.get_kind_display()
