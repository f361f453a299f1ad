"""Deleting and restoring a course, with its exams."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.courses import lock_course
from grading_site.accounts.models import Course
from grading_site.refusals import Refusal


@transaction.atomic
def delete_course(course: Course) -> None:
    """It is only hidden, from teachers and students alike; `restore_course` brings everything back."""
    lock_course(course)
    course.refresh_from_db()
    exams = course.exams.filter(deleted_at=None)
    if busy := next((exam for exam in exams if exam.being_written()), None):
        message = _("Students are still writing %(exam)s. Wait for them, or submit their papers on its Sitting tab.")
        raise Refusal(message % {"exam": busy})
    # The shared time tells these exams from any that were deleted earlier, which stay deleted.
    course.deleted_at = course.deleted_at or timezone.now()
    course.save(update_fields=["deleted_at"])
    exams.update(deleted_at=course.deleted_at)


@transaction.atomic
def restore_course(course: Course) -> None:
    course.exams.filter(deleted_at=course.deleted_at).update(deleted_at=None)
    course.deleted_at = None
    course.save(update_fields=["deleted_at"])
