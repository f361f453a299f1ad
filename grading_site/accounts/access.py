"""Who may fetch what. Whatever is not yours is a 404, so that nobody learns that it exists."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from grading_site.accounts.models import Course, Student, User


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def signed_in_teacher(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.teaches:
        raise Http404
    return user


def signed_in_admin(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_admin:
        raise Http404
    return user


def taught_courses(user: User) -> QuerySet[Course]:
    return Course.objects.filter(teachers=user, deleted_at=None)


def current_courses(user: User) -> QuerySet[Course]:
    return taught_courses(user).filter(archived_at=None)


def deleted_courses(user: User) -> QuerySet[Course]:
    return Course.objects.filter(teachers=user, deleted_at__isnull=False)


def deleted_course(user: User, course_id: int) -> Course:
    return get_object_or_404(deleted_courses(user), pk=course_id)


def untaught_courses() -> QuerySet[Course]:
    """For admins: the courses whose teachers have all been deactivated."""
    return Course.objects.filter(deleted_at=None).exclude(teachers__is_active=True).order_by("-pk")


def taught_course(user: User, course_id: int) -> Course:
    return get_object_or_404(taught_courses(user), pk=course_id)


def taught_student(user: User, student_id: int) -> Student:
    students = Student.objects.filter(course__in=taught_courses(user)).select_related("course", "user", "invited")
    return get_object_or_404(students, pk=student_id)


def all_teachers() -> QuerySet[User]:
    return User.objects.exclude(role=User.Role.STUDENT).order_by("-is_active", "username")


def administered_account(admin: User, user_id: int) -> User:
    if not admin.is_admin:
        raise Http404
    return get_object_or_404(User, pk=user_id)
