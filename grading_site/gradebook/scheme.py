"""A gradebook's settings, categories and columns: their defaults, and the actions that change them."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from grading_site.accounts.courses import lock_course
from grading_site.accounts.models import Course
from grading_site.accounts.texts import checked_text
from grading_site.attempts.models import Attempt
from grading_site.exams.papers import with_papers
from grading_site.files.amounts import tidy
from grading_site.files.score_sheets import MAX_SCORE_COLUMNS, Word
from grading_site.gradebook.models import Category, Column, Gradebook
from grading_site.refusals import Refusal

MAX_CATEGORIES = 12

# Most of the class does not sit these, and would count as missing.
_NOT_FOR_CREDIT = re.compile(r"补考|缓考|重修|模拟(?:[考试卷测题练]|\d|\b)|\b(?:make-?up|resit|mock)\b", re.IGNORECASE)
_BIG_EXAMS = re.compile(r"期中|半期|mid-?term", re.IGNORECASE), re.compile(r"期末|结课|\bfinal\b", re.IGNORECASE)


@dataclass(frozen=True)
class Scheme:
    """`columns` are in the order of their categories, with those that are left out last, and exams first in each."""

    book: Gradebook
    categories: list[Category]
    columns: list[Column]

    @property
    def empty_categories(self) -> list[Category]:
        """Those that keep everyone from having a total."""
        used = {column.category_id for column in self.columns}
        return [category for category in self.categories if category.weight and category.pk not in used]

    @property
    def unreleased_columns(self) -> list[Column]:
        """Those that keep students from seeing their totals."""
        return [one for one in self.columns if one.category and one.category.weight and not one.released]

    @property
    def version(self) -> str:
        """Changes with any setting, so that a form can tell that it is out of date."""
        rows = [model_to_dict(row) for row in (self.book, *self.categories, *self.columns)]
        return hashlib.blake2b(repr(rows).encode(), digest_size=12).hexdigest()


def read_scheme(course: Course) -> Scheme:
    """Without storing anything. An exam is a column once it has points, and is published or has papers."""
    categories = {category.pk: category for category in course.categories.all()}
    stored = list(course.columns.all())
    in_use = Q(published=True) | Exists(Attempt.objects.filter(exam=OuterRef("pk")))
    exams = {exam.pk: exam for exam in with_papers(course.exams.filter(in_use, deleted_at=None))}
    columns, placed = [], {column.exam_id for column in stored}
    for column in stored:
        if column.exam_id is None or column.exam_id in exams:
            column.exam, column.category = exams.get(column.exam_id or 0), categories.get(column.category_id or 0)
            columns.append(column)
    for exam in exams.values():
        if exam.pk not in placed:
            category = default_category(exam.title, list(categories.values()), homework=exam.homework)
            columns.append(Column(course=course, exam=exam, category=category))
    order: list[int | None] = [*categories, None]
    columns = [column for column in columns if column.maximum]
    columns.sort(key=lambda column: (order.index(column.category_id), not column.exam_id, column.exam_id or column.pk))
    book = Gradebook.objects.filter(course=course).first() or Gradebook(course=course)
    return Scheme(book, list(categories.values()), columns)


def open_scheme(course: Course) -> Scheme:
    """For a teacher. The defaults are stored as they are first seen, so that nothing moves by itself afterwards."""
    scheme = read_scheme(course)
    if scheme.categories and all(column.pk for column in scheme.columns):
        return scheme
    with transaction.atomic():
        lock_course(course)
        if Gradebook.objects.get_or_create(course=course)[1]:
            course.categories.create(name=_("Coursework"), weight=30)
            course.categories.create(name=_("Midterm"), weight=20)
            course.categories.create(name=_("Final"), weight=50, required=True)
        Column.objects.bulk_create(column for column in read_scheme(course).columns if not column.pk)
        return read_scheme(course)


def default_category(title: str, categories: Sequence[Category], *, homework: bool = False) -> Category | None:
    """The category that the title names, or else the first. Homework such as 期末复习 is not the final."""
    if not categories or (not homework and _NOT_FOR_CREDIT.search(title)):
        return None
    named = [one for one in categories if one.name.casefold() in title.casefold()]
    named += [one for exam in _BIG_EXAMS if exam.search(title) for one in categories if exam.search(one.name)]
    return named[0] if named and not homework else categories[0]


@transaction.atomic
def save_settings(book: Gradebook, categories: Sequence[Category]) -> None:
    """`categories` are all that the course is to have, in order."""
    lock_course(book.course)
    if book.rounding not in Gradebook.Rounding.values:
        raise Refusal(_("Choose a rounding."))
    if len(categories) > MAX_CATEGORIES:
        raise Refusal(_("A gradebook can have at most %(limit)d categories.") % {"limit": MAX_CATEGORIES})
    for position, category in enumerate(categories):
        category.course, category.position = book.course, position
        category.name = checked_text(category.name, _("Category"), longest=30)
        _validate(category)
    for name, count in Counter(category.name for category in categories).most_common(1):
        if count > 1:
            raise Refusal(_("Two categories are named “%(name)s”.") % {"name": name})
    if (total := sum(category.weight for category in categories)) != 100:
        raise Refusal(_("The percentages add up to %(total)s. They must make 100.") % {"total": tidy(Decimal(total))})
    kept = [category.pk for category in categories if category.pk]
    if book.course.categories.filter(pk__in=kept).count() < len(kept):
        raise Refusal(_("Choose one of this course's categories."))
    removed = book.course.categories.exclude(pk__in=kept)
    for column in read_scheme(book.course).columns:
        if column.category in removed:
            message = _("“%(column)s” is still in %(category)s. Move it before you remove the category.")
            raise Refusal(message % {"column": column, "category": column.category})
    removed.delete()
    for row in (book, *categories):
        row.save()


@transaction.atomic
def save_column(column: Column) -> Column:
    """A new typed column, or any changed one."""
    lock_course(column.course)
    typed = column.course.columns.filter(exam=None).exclude(pk=column.pk)
    if column.category_id is not None and not column.course.categories.filter(pk=column.category_id).exists():
        raise Refusal(_("Choose one of this course's categories."))
    if column.exam_id is None:
        column.title = checked_text(column.title, _("Column title"), longest=200)
        if typed.filter(title=column.title).exists():
            raise Refusal(_("There is already a column named “%(title)s”.") % {"title": column.title})
        if typed.count() >= MAX_SCORE_COLUMNS:
            raise Refusal(_("A gradebook can have at most %(limit)d typed columns.") % {"limit": MAX_SCORE_COLUMNS})
    _validate(column)
    if column.pk and column.exam_id is None:
        for text in column.scores.exclude(text__in=Word).values_list("text", flat=True).distinct():
            if Decimal(text) > column.max_score:
                raise above_maximum(column, text)
    column.save()
    return column


def delete_column(column: Column) -> None:
    if column.exam_id:
        raise Refusal(_("An exam's column cannot be deleted. Leave it out of the total instead."))
    column.delete()


def above_maximum(column: Column, points: str) -> Refusal:
    message = _("%(points)s is above the maximum of “%(column)s”, which is %(maximum)s.")
    return Refusal(message % {"points": points, "column": column, "maximum": tidy(Decimal(column.maximum))})


def _validate(row: models.Model) -> None:
    """Its numbers, by the limits on their fields."""
    for field in row._meta.fields:
        if isinstance(field, models.DecimalField):
            try:
                setattr(row, field.name, field.clean(getattr(row, field.name), row))
            except ValidationError as error:
                raise Refusal(f"{row}, {field.verbose_name}: {error.messages[0]}") from error
