"""The teacher's home, and a course's exams."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts.access import (
    current_courses,
    deleted_course,
    deleted_courses,
    signed_in_teacher,
    taught_course,
    taught_courses,
)
from grading_site.accounts.courses import create_course
from grading_site.accounts.forms import CourseForm
from grading_site.accounts.models import Course
from grading_site.exams.actions import create_exam
from grading_site.exams.courses import delete_course, restore_course
from grading_site.exams.forms import NewExamForm
from grading_site.exams.models import Exam
from grading_site.exams.papers import with_counts
from grading_site.jobs.backups import read_record

RECENT_EXAMS = 5


def home(request: HttpRequest) -> HttpResponse:
    teacher = signed_in_teacher(request)
    form = CourseForm(request.POST or None)
    if form.is_valid():
        return redirect("exams:course", create_course(form.cleaned_data["name"], teacher=teacher).pk)
    archived = taught_courses(teacher).exclude(archived_at=None).order_by("-archived_at")
    deleted = deleted_courses(teacher).order_by("-deleted_at")
    if "archived" in request.GET:
        return _put_away(request, _("Archived courses"), archived)
    if "deleted" in request.GET:
        return _put_away(request, _("Deleted courses"), deleted)
    recent = with_counts(Exam.objects.filter(deleted_at=None))[:RECENT_EXAMS]
    courses = current_courses(teacher).annotate(enrolled=Count("students", filter=Q(students__active=True)))
    courses = courses.prefetch_related(Prefetch("exams", recent, to_attr="recent")).order_by("-pk")
    page = Paginator(courses, 12).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": page,
        "recent_exams": RECENT_EXAMS,
        "backup_failure": teacher.is_admin and settings.DAILY_BACKUP and read_record().failure,
        "archived_count": archived.count(),
        "deleted_count": deleted.count(),
    }
    return render(request, "exams/home.html", context)


def _put_away(request: HttpRequest, title: str, courses: QuerySet[Course]) -> HttpResponse:
    page = Paginator(courses, 50).get_page(request.GET.get("page"))
    return render(request, "exams/put_away.html", {"title": title, "page": page})


def course(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in_teacher(request), course_id)
    form = NewExamForm(request.POST or None)
    if form.is_valid():
        return redirect("exams:exam", create_exam(course, **form.cleaned_data).pk)
    deleted = course.exams.exclude(deleted_at=None).order_by("-deleted_at")
    showing_deleted = "deleted" in request.GET
    exams = deleted if showing_deleted else with_counts(course.exams.filter(deleted_at=None))
    context = {
        "course": course,
        "form": form,
        "page": Paginator(exams, 30).get_page(request.GET.get("page")),
        "showing_deleted": showing_deleted,
        "deleted_count": deleted.count(),
        "has_students": course.students.filter(active=True).exists(),
    }
    return render(request, "exams/course.html", context)


@require_POST
def delete(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(signed_in_teacher(request), course_id)
    delete_course(course)
    messages.success(
        request, _("%(course)s is deleted. You can restore it under Deleted courses.") % {"course": course}
    )
    return redirect("exams:home")


@require_POST
def restore(request: HttpRequest, course_id: int) -> HttpResponse:
    restore_course(deleted_course(signed_in_teacher(request), course_id))
    return redirect("exams:course", course_id)
