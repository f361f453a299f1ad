"""Actions on courses."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course, User
from grading_site.accounts.texts import checked_text
from grading_site.refusals import Refusal


@transaction.atomic
def create_course(name: str, *, teacher: User) -> Course:
    course = Course.objects.create(name=_checked_name(name))
    course.teachers.add(teacher)
    return course


def rename_course(course: Course, name: str) -> None:
    course.name = _checked_name(name)
    course.save(update_fields=["name"])


def set_archived(course: Course, archived: bool) -> None:
    course.archived_at = timezone.now() if archived else None
    course.save(update_fields=["archived_at"])


def add_teacher(course: Course, teacher: User) -> None:
    if not (teacher.teaches and teacher.is_active):
        raise Refusal(_("Only an active teacher can be added to a course."))
    course.teachers.add(teacher)


@transaction.atomic
def remove_teacher(course: Course, teacher: User) -> None:
    lock_course(course)
    if not course.teachers.filter(is_active=True).exclude(pk=teacher.pk).exists():
        raise Refusal(_("A course needs at least one teacher. Add another first."))
    course.teachers.remove(teacher)


def lock_course(course: Course) -> None:
    """Make other changes to this course's people wait until the transaction ends."""
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)


def _checked_name(name: str) -> str:
    return checked_text(name, _("Course name"), longest=200)
