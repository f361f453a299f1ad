from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Course, Student
from grading_site.exams.models import Exam
from grading_site.files.amounts import MAX_POINTS

_ABOVE_ZERO = [MinValueValidator(Decimal("0.01")), MaxValueValidator(MAX_POINTS)]


class Gradebook(models.Model):
    """It is made when a teacher first opens it."""

    class Rounding(models.TextChoices):
        WHOLE = "whole", _("To a whole number: 59.5 is 60")
        TENTH = "tenth", _("To one decimal place: 59.45 is 59.5")
        HUNDREDTH = "hundredth", _("To two decimal places: 59.445 is 59.45")
        DOWN = "down", _("Down to a whole number: 59.9 is 59")

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="gradebook")
    rounding = models.CharField(max_length=10, choices=Rounding, default=Rounding.WHOLE)
    shows_totals = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.course)


class Category(models.Model):
    """`weight` is its percentage of the term total. A student who is excused from a `required` one has no total."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="categories")
    name = models.CharField(max_length=30)
    weight = models.DecimalField(
        _("Percentage"), max_digits=5, decimal_places=2, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    required = models.BooleanField(default=False)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.name


class Column(models.Model):
    """An exam or homework, or else a typed column, which has its own `title` and `max_score`.

    Without a category it is left out of the total. `weight` is relative to the category's other columns.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="columns")
    exam = models.OneToOneField(Exam, models.CASCADE, null=True, related_name="column")
    title = models.CharField(max_length=200)
    max_score = models.DecimalField(_("Maximum"), max_digits=6, decimal_places=2, default=100, validators=_ABOVE_ZERO)
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True, related_name="columns")
    weight = models.DecimalField(_("Weight"), max_digits=6, decimal_places=2, default=1, validators=_ABOVE_ZERO)
    shown = models.BooleanField(default=False)
    empty_is_missing = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.exam.title if self.exam else self.title

    @cached_property
    def maximum(self) -> Decimal:
        return self.exam.total if self.exam else self.max_score

    @property
    def released(self) -> bool:
        return self.exam.released_at is not None if self.exam else self.shown


class TypedScore(models.Model):
    """`text` is points or a word, as `files.score_sheets.read_score` gives them.

    In an exam's column it stands in for a paper that the student does not have, such as one sat later elsewhere.
    """

    column = models.ForeignKey(Column, models.CASCADE, related_name="scores", db_index=False)
    student = models.ForeignKey(Student, models.CASCADE, related_name="typed_scores")
    text = models.CharField(max_length=10)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "student"], name="one_typed_score_a_cell")]

    def __str__(self) -> str:
        return self.text
