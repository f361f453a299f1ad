"""A course's people: its teachers, its roster and their slips."""

from urllib.parse import urlencode, urlsplit

import segno
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from grading_site.accounts import courses, rosters
from grading_site.accounts.access import all_teachers, signed_in_teacher, taught_course, taught_student
from grading_site.accounts.classes import NO_CLASS, chosen_class, classes_of
from grading_site.accounts.forms import CourseForm, StudentForm, refusals_on, unknown_action
from grading_site.accounts.lockouts import locked_usernames, unlock
from grading_site.accounts.slips import roster_rows, slips_of
from grading_site.accounts.users import reset_student_password
from grading_site.addresses import LOOPBACK, class_url

STUDENTS_A_PAGE = 100
SLIPS_A_PAGE = 480


def course_settings(request: HttpRequest, course_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    course = taught_course(teacher, course_id)
    if (action := request.POST.get("action")) in ("add", "remove"):
        colleague = next((one for one in all_teachers() if str(one.pk) == request.POST.get("teacher")), None)
        if colleague is None:
            raise unknown_action()
        (courses.add_teacher if action == "add" else courses.remove_teacher)(course, colleague)
        left = action == "remove" and colleague == teacher
        return redirect("home") if left else redirect("accounts:course_settings", course.pk)
    if action == "archive":
        courses.set_archived(course, True)
        messages.success(request, _("%(course)s is now under Archived courses.") % {"course": course})
        return redirect("exams:home")
    if action == "unarchive":
        courses.set_archived(course, False)
        return redirect("exams:course", course.pk)
    form = CourseForm(request.POST or None, initial={"name": course.name})
    if form.is_valid():
        courses.rename_course(course, form.cleaned_data["name"])
        messages.success(request, _("Saved."))
        return redirect("accounts:course_settings", course.pk)
    context = {
        "course": course,
        "form": form,
        "teachers": all_teachers().filter(courses=course),
        "others": all_teachers().filter(is_active=True).exclude(courses=course),
    }
    return render(request, "accounts/course_settings.html", context)


def roster(request: HttpRequest, course_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    course = taught_course(teacher, course_id)
    class_name = chosen_class(request)
    if request.POST.get("action") == "rename_class":
        renamed = rosters.rename_class(course, class_name, request.POST.get("new_name", ""))
        messages.success(request, _("Saved."))
        return redirect(f"{request.path}?{urlencode({'class': renamed})}")
    if request.POST.get("action") == "create_accounts":
        _report(request, rosters.create_missing_accounts(course, teacher=teacher))
        return redirect("accounts:roster", course.pk)
    form = StudentForm(request.POST or None, initial={"class_name": "" if class_name == NO_CLASS else class_name})
    if form.is_valid():
        with refusals_on(form):
            _report(request, rosters.add_student(course, **form.cleaned_data, teacher=teacher))
            return redirect("accounts:roster", course.pk)
    removed = "removed" in request.GET
    rows = roster_rows(course, request.GET.get("q", ""), active=not removed, class_name=class_name)
    page = Paginator(rows, STUDENTS_A_PAGE).get_page(request.GET.get("page"))
    shown = slips_of(course, page, teacher=teacher)
    context = {
        "course": course,
        "form": form,
        "page": page,
        "slips": shown,
        "locked": locked_usernames([slip.username for slip in shown if slip.student.user]),
        "removed": removed,
        "classes": classes_of(roster_rows(course)),
        "in_class": roster_rows(course, class_name=class_name).count(),
        "enrolled": roster_rows(course).count(),
        "removed_count": roster_rows(course, active=False).count(),
        "without_account": roster_rows(course).filter(user=None, invited=None).count(),
    }
    return render(request, "accounts/roster.html", context)


def _report(request: HttpRequest, change: rosters.RosterChange) -> None:
    for entry in change.added:
        messages.success(request, _("%(number)s is on the roster.") % {"number": entry.number})
    if change.new_accounts and not change.added:
        messages.success(request, _("The accounts are ready. Print the slips and hand them out."))
    if change.invited:
        message = _("Already has an account from another teacher, and joins with the code on the slip: %(numbers)s")
        messages.info(request, message % {"numbers": _some(change.invited)})
    if change.unavailable:
        message = _(
            "No account for %(numbers)s: someone with another name, or a teacher, signs in with that number. "
            "Correct the name, or use numbers that are unique in the school."
        )
        messages.warning(request, message % {"numbers": _some(change.unavailable)})


def _some(numbers: tuple[str, ...]) -> str:
    return ", ".join(numbers[:10]) + "…" * (len(numbers) > 10)


def student(request: HttpRequest, student_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    row = taught_student(teacher, student_id)
    if request.method == "POST":
        match request.POST.get("action"):
            case "rename":
                rosters.rename_student(row, request.POST.get("name", ""), teacher=teacher)
                messages.success(request, _("Saved."))
            case "class":
                rosters.set_class(row, request.POST.get("class_name", ""))
                messages.success(request, _("Saved."))
            case "reset":
                reset_student_password(row, teacher=teacher)
                messages.success(request, _("The new password is on the slip below. The old one no longer works."))
            case "unlock" if row.user:
                unlock(row.user)
                messages.success(request, _("Unlocked."))
            case "remove" | "restore" as action:
                rosters.set_enrolled(row, action == "restore")
            case _:
                raise unknown_action()
        return redirect("accounts:student", row.pk)
    [slip] = slips_of(row.course, [row], teacher=teacher)
    context = {
        "course": row.course,
        "slip": slip,
        "classes": classes_of(roster_rows(row.course)),
        "papers": row.attempts(manager="with_set_aside")
        .filter(submitted_at__isnull=False, exam__deleted_at=None)
        # Homework's other tries are not deleted papers, which are kept under removed students.
        .exclude(set_aside=True, student__active=True, exam__homework=True)
        .select_related("exam"),
        "locked": row.user and locked_usernames([slip.username]),
        "address": class_url(request),
        "tab": "accounts:roster",
    }
    return render(request, "accounts/student.html", context)


def slips(request: HttpRequest, course_id: int) -> HttpResponse:
    teacher = signed_in_teacher(request)
    course = taught_course(teacher, course_id)
    rows = roster_rows(course, class_name=chosen_class(request)).exclude(user=None, invited=None)
    page = Paginator(rows, SLIPS_A_PAGE).get_page(request.GET.get("page"))
    address = class_url(request)
    context = {
        "course": course,
        "page": page,
        "slips": slips_of(course, page, teacher=teacher),
        "classes": classes_of(roster_rows(course).exclude(user=None, invited=None)),
        "address": address,
        "local_only": split_domain_port(urlsplit(address).netloc)[0] in LOOPBACK,
        "qr_code": segno.make_qr(address).svg_data_uri(border=0, omitsize=True),
        "tab": "accounts:roster",
    }
    return render(request, "accounts/slips.html", context)
