"""An admin's pages: teachers, courses that have none, and anyone's password."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from grading_site.accounts import users
from grading_site.accounts.access import administered_account, all_teachers, signed_in_admin, untaught_courses
from grading_site.accounts.codes import as_typed
from grading_site.accounts.courses import add_teacher
from grading_site.accounts.forms import HandoverForm, TeacherForm, refusals_on, unknown_action
from grading_site.accounts.lockouts import locked_usernames, unlock
from grading_site.accounts.models import User
from grading_site.addresses import class_url
from grading_site.refusals import Refusal


def teachers(request: HttpRequest) -> HttpResponse:
    admin = signed_in_admin(request)
    form = TeacherForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("accounts:user", users.create_teacher(**form.cleaned_data, by=admin).pk)
    accounts = all_teachers()
    if search := as_typed(request.GET.get("q", "")):
        named = Q(name__icontains=request.GET["q"].replace("\0", "").strip())
        accounts = User.objects.filter(named | Q(username__icontains=search)).order_by("username")
    page = Paginator(accounts, 50).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": page,
        "locked": locked_usernames([account.username for account in page]),
        "untaught": untaught_courses().prefetch_related("teachers"),
        "active_teachers": all_teachers().filter(is_active=True),
    }
    return render(request, "accounts/teachers.html", context)


@require_POST
def hand_over(request: HttpRequest) -> HttpResponse:
    signed_in_admin(request)
    form = HandoverForm(request.POST)
    if not form.is_valid():
        raise Refusal(_("Choose an active teacher, for a course that has none."))
    add_teacher(**form.cleaned_data)
    messages.success(request, _("%(teacher)s now teaches %(course)s.") % form.cleaned_data)
    return redirect("accounts:teachers")


def user(request: HttpRequest, user_id: int) -> HttpResponse:
    admin = signed_in_admin(request)
    account = administered_account(admin, user_id)
    if request.method == "POST":
        _change(account, request.POST.get("action"), admin)
        messages.success(request, _("Saved."))
        admin.refresh_from_db()
        return redirect("accounts:user", account.pk) if admin.is_admin and admin.is_active else redirect("home")
    context = {
        "account": account,
        "locked": locked_usernames([account.username]),
        "courses": account.courses.all() or [row.course for row in account.roster_rows.select_related("course")],
        "has_untaught": untaught_courses().filter(teachers=account).exists(),
        "address": class_url(request),
        "tab": "accounts:teachers",
    }
    return render(request, "accounts/user.html", context)


def _change(account: User, action: str | None, admin: User) -> None:
    match action:
        case "reset" if account == admin:
            # It would sign them out before they saw the new password.
            raise Refusal(_("Change your own password on your account page."))
        case "reset":
            users.reset_password(account)
        case "unlock":
            unlock(account)
        case "activate" | "deactivate":
            users.change_teacher(account, active=action == "activate")
        case "promote" | "demote":
            users.change_teacher(account, admin=action == "promote")
        case _:
            raise unknown_action()
