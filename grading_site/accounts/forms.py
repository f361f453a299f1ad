from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.access import all_teachers, untaught_courses
from grading_site.accounts.models import User
from grading_site.accounts.users import stored_username
from grading_site.files.class_names import MAX_CLASS_CHARS
from grading_site.refusals import Refusal

VERBATIM = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal on the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def unknown_action() -> Refusal:
    return Refusal(_("This page has no such button. Reload it and try again."))


def _password(label: Any, autocomplete: str, help_text: Any = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=200, widget=widget, help_text=help_text)


class SignInForm(AuthenticationForm):
    error_messages = dict.fromkeys(
        ["invalid_login", "inactive"], _("The username or password is wrong. Your teacher can give you a new password.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Student number or username")
        self.fields["username"].widget.attrs.update(VERBATIM)

    def clean_username(self) -> str:
        return stored_username(self.cleaned_data["username"])


class NewPasswordForm(forms.Form):
    password = _password(_("New password"), "new-password", _("At least 8 characters, and not only digits."))
    again = _password(_("New password again"), "new-password")

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))
        return self.cleaned_data["again"]


class ChangePasswordForm(NewPasswordForm):
    current = _password(_("Current password"), "current-password")
    field_order = ["current"]

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_current(self) -> str:
        if not self.user.check_password(self.cleaned_data["current"]):
            raise forms.ValidationError(_("This is not your current password."))
        return self.cleaned_data["current"]


class JoinForm(NewPasswordForm):
    code = forms.CharField(
        label=_("Course code"), max_length=40, widget=forms.TextInput({**VERBATIM, "autocomplete": "off"})
    )
    field_order = ["code"]

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        if not user.first_password:
            del self.fields["password"], self.fields["again"]


class PersonForm(forms.Form):
    username = forms.CharField(label=_("Username"), max_length=64, widget=forms.TextInput(VERBATIM))
    name = forms.CharField(label=_("Name"), max_length=100)


class SetupForm(PersonForm, NewPasswordForm):
    field_order = ["username", "name"]


class TeacherForm(PersonForm):
    admin = forms.BooleanField(label=_("Also an admin"), required=False)


class StudentForm(forms.Form):
    number = forms.CharField(label=_("Student number"), max_length=64, widget=forms.TextInput(VERBATIM))
    name = forms.CharField(label=_("Name"), max_length=100, required=False)
    class_name = forms.CharField(
        label=_("Class"), max_length=MAX_CLASS_CHARS, required=False, widget=forms.TextInput({"list": "classes"})
    )


class CourseForm(forms.Form):
    name = forms.CharField(label=_("Course name"), max_length=200)


class HandoverForm(forms.Form):
    course = forms.ModelChoiceField(untaught_courses())
    teacher = forms.ModelChoiceField(all_teachers().filter(is_active=True))
