"""Who may fetch what. Whatever is not yours is a 404."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from grading_site.accounts.access import taught_courses
from grading_site.accounts.classes import in_class
from grading_site.accounts.models import Course, Student, User
from grading_site.gradebook.models import Column


def taught_column(user: User, column_id: int) -> Column:
    columns = Column.objects.filter(course__in=taught_courses(user), exam__deleted_at=None)
    return get_object_or_404(columns.select_related("course", "exam"), pk=column_id)


def enrolled(course: Course, class_name: str = "") -> QuerySet[Student]:
    """The gradebook's rows. A removed student's scores are kept, and come back with them."""
    return course.students.filter(in_class(class_name), active=True)
