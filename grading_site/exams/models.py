from decimal import Decimal

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from grading_site import richtext
from grading_site.accounts.classes import NO_CLASS
from grading_site.accounts.models import Course, Student, User
from grading_site.exams.types import kind_of
from grading_site.exams.types.base import Kind
from grading_site.outline import total_points
from termsim_engine.scoring import rubric as engine


class Exam(models.Model):
    """Students can sit it only once it is published, and within its window. Deleting it only hides it.

    `homework` has no time limit. Work that is handed in after `due_at` is late, and is accepted until `closes_at`.
    `classes` names the classes that it is set for. With none, it is for everyone. A student who changes class
    once it is over stays expected or not, and `moved` says which, by their id, where today's class would say otherwise.
    """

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
    takes_photos = models.BooleanField(default=False, db_default=False)
    shuffles_questions = models.BooleanField(default=False, db_default=False)
    shuffles_options = models.BooleanField(default=False, db_default=False)
    homework = models.BooleanField(default=False, db_default=False)
    classes = models.JSONField(default=list, db_default=[])
    moved = models.JSONField(default=dict, db_default={})
    due_at = models.DateTimeField(null=True, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title

    def is_set_for(self, class_name: str) -> bool:
        return not self.classes or (class_name or NO_CLASS) in self.classes

    def expects(self, student_id: int, class_name: str) -> bool:
        """Whether a student who has no paper is absent."""
        return bool(self.moved.get(str(student_id), self.is_set_for(class_name)))

    def admits(self, student_id: int, class_name: str) -> bool:
        """One who joined its class late may still hand in, though they need not."""
        return self.is_set_for(class_name) or self.expects(student_id, class_name)

    def roster(self) -> models.QuerySet[Student]:
        """The enrolled students whom it `expects`, and any other who has a paper."""
        students = self.course.students.filter(active=True)
        if not self.classes:
            return students
        named = models.Q(class_name__in=["" if name == NO_CLASS else name for name in self.classes])
        named &= ~models.Q(pk__in=list(self.moved))
        named |= models.Q(pk__in=[pk for pk, expected in self.moved.items() if expected])
        return students.filter(named | models.Q(pk__in=self.attempts(manager="with_set_aside").values("student")))

    def is_over(self) -> bool:
        """With no end to go by, or on paper, it is over once it has been sat."""
        end = self.due_at or self.closes_at
        if self.released_at or (end and end <= timezone.now()):
            return True
        return not (end and self.published) and self.attempts.exists()

    def paper(self) -> models.QuerySet["Question"]:
        """The questions that count, in order."""
        return self.questions.filter(removed_at=None).prefetch_related("section", "material")

    @property
    def total(self) -> Decimal:
        """The most that a student can earn."""
        return total_points(self.listed_questions)

    @cached_property
    def listed_questions(self) -> list["Question"]:
        """The paper, read once. `papers.with_counts` fills it in for many exams at a time."""
        return list(self.paper())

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


class Section(models.Model):
    """With `choose`, only that many of its main questions count; `outline.counted_questions` says which."""

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="sections")
    position = models.PositiveIntegerField()
    heading = models.CharField(max_length=200)
    instruction = models.TextField(blank=True)
    choose = models.PositiveSmallIntegerField(null=True, blank=True)
    restarts_numbering = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.heading


class Material(models.Model):
    """A passage, case, poem or table, shown once above the questions that share it.

    Under a `compound` one they are numbered as the parts of one question, 21（1）, 21（2）, and its text may be empty.
    """

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="materials")
    section = models.ForeignKey(Section, models.SET_NULL, null=True, related_name="materials")
    html = models.TextField(blank=True)
    compound = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=1)
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text[:40]

    @property
    def text(self) -> str:
        return richtext.to_text(self.html)


class Question(models.Model):
    """This row holds what a student may see, and the teacher's tags. The key and standard answers are in its rubric.

    It is the smallest thing with its own answer and score, so a sub-question is a question like any other.
    `numbering.py` works out its `position` in the paper, from 1, its `label`, such as 21（2）, and its `full_label`,
    which tells it from all others where its section is not in view.
    A removed question keeps its answers and its `sort_order`, but counts for nothing.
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
    section = models.ForeignKey(Section, models.SET_NULL, null=True, related_name="questions")
    material = models.ForeignKey(Material, models.PROTECT, null=True, related_name="questions")
    sort_order = models.PositiveIntegerField(default=0)
    position = models.PositiveIntegerField()
    custom_label = models.CharField(max_length=20, blank=True)
    label = models.CharField(max_length=60, default="")
    full_label = models.CharField(max_length=70, default="")
    type = models.CharField(max_length=10, choices=Type)
    prompt = models.TextField()
    prompt_html = models.TextField(default="")
    options = models.JSONField(default=list)
    options_html = models.JSONField(default=list)
    blanks = models.PositiveSmallIntegerField(default=0)
    slot_moves = models.JSONField(default=list)
    objectives = models.JSONField(default=list, help_text="Course objectives (课程目标). A numbered one is its number.")
    topics = models.JSONField(default=list, help_text="Knowledge points (知识点).")
    max_score = models.DecimalField(max_digits=6, decimal_places=2)
    current_rubric = models.ForeignKey("RubricVersion", models.PROTECT, null=True, related_name="+")
    removed_at = models.DateTimeField(null=True, blank=True)

    option_order = ""
    """On a student's shuffled copy, the paper's own letter of each option as it is listed: `CADB`."""

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return f"{self.full_label}. {self.prompt[:40]}"

    @property
    def kind(self) -> Kind:
        return kind_of(self.type)

    @property
    def lacks_options(self) -> bool:
        return self.kind.has_options and len(self.options) < 2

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


class Lineage(models.Model):
    """Questions of one `family` are the same question, set at different times. `lineage.py` decides which are.

    This one learns from the marks on earlier ones in `teacher`'s courses, and with no `teacher` from none. If they
    were `declined`, later questions do not get them either. It may be of `former_family`, if a teacher says so.
    """

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="lineage")
    digest = models.CharField(max_length=64, db_index=True)
    family = models.CharField(max_length=64, db_index=True)
    former_family = models.CharField(max_length=64, blank=True)
    teacher = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    declined = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.family


class Picture(models.Model):
    """Rich text names it by its `digest`. It lives in the database, so that one backup holds everything."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="pictures")
    digest = models.CharField(max_length=64, db_index=True)
    content_type = models.CharField(max_length=20)
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.content_type} {self.pk}"
