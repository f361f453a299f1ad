"""Who is absent, and who may yet come."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from grading_site.accounts.classes import in_class
from grading_site.accounts.models import Student
from grading_site.attempts.actions import Window, window_for
from grading_site.exams.models import Exam


def listed_students(exam: Exam, class_name: str = "") -> QuerySet[Student]:
    """The exam's roster, and those who have left the course since they sat it."""
    listed = Q(pk__in=exam.roster().values("pk")) | Q(pk__in=exam.attempts.values("student"))
    return exam.course.students.filter(listed, in_class(class_name))


def yet_to_start(exam: Exam) -> QuerySet[Student]:
    """The students who have not sat the exam but are not absent, as it is open or still to come for them."""
    # Papers in an unpublished exam were collected elsewhere, so that sitting is over.
    if exam.released_at or (not exam.published and exam.attempts.exists()):
        return Student.objects.none()
    students = exam.roster().exclude(pk__in=exam.attempts.values("student"))
    if exam.closes_at and window_for(exam) is Window.CLOSED:
        minutes_since = (timezone.now() - exam.closes_at) // timedelta(minutes=1)
        return students.filter(extra_times__exam=exam, extra_times__minutes__gt=minutes_since)
    return students
