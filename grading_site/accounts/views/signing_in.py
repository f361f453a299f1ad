"""Signing in, and one's own account."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from grading_site.accounts.access import signed_in
from grading_site.accounts.forms import ChangePasswordForm, JoinForm, SetupForm, SignInForm, refusals_on
from grading_site.accounts.models import User
from grading_site.accounts.sessions import BACKEND
from grading_site.accounts.setup import is_setup_token, setup_token
from grading_site.accounts.users import create_first_admin, join_course, set_own_password


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    authentication_form = SignInForm

    def get_context_data(self, **kwargs: object) -> dict[str, object]:
        return super().get_context_data(**kwargs, demo=settings.DEMO, needs_setup=setup_token() is not None)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        user = signed_in(self.request)
        if user.teaches and user.first_password:
            return redirect("accounts:account")
        # Someone on their way back to an exam is not held up.
        if self.get_redirect_url() in ("", "/") and user.open_invitations().exists():
            return redirect("accounts:join")
        return response


sign_in = SignIn.as_view()
sign_out = login_not_required(LogoutView.as_view())


def locked_out(request: HttpRequest, response: HttpResponse | None, credentials: object) -> HttpResponse:
    minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
    return render(request, "accounts/locked_out.html", {"minutes": minutes}, status=429)


@login_not_required
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    role = request.POST.get("role")
    if not settings.DEMO or role not in User.Role.values:
        raise Http404
    login(request, get_object_or_404(User, username=role, is_active=True), BACKEND)
    return redirect("home")


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        raise Http404
    form = SetupForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            admin = create_first_admin(username=typed["username"], name=typed["name"], password=typed["password"])
            login(request, admin, BACKEND)
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ChangePasswordForm(user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            set_own_password(user, form.cleaned_data["password"])
            update_session_auth_hash(request, user)
            messages.success(request, _("Your password is changed."))
            return redirect("home")
    context = {"form": form, "invited": user.open_invitations().exists()}
    return render(request, "accounts/account.html", context)


def join(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    invitations = user.open_invitations().select_related("course")
    if not invitations:
        return redirect("home")
    form = JoinForm(user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            student = join_course(user, code=typed["code"], new_password=typed.get("password", ""))
            update_session_auth_hash(request, user)
            messages.success(request, _("You have joined %(course)s.") % {"course": student.course})
            return redirect("accounts:join")
    return render(request, "accounts/join.html", {"form": form, "invitations": invitations})
