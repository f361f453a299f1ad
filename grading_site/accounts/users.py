"""Actions on accounts."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from grading_site.accounts.codes import as_typed, is_code
from grading_site.accounts.custody import managed_ids
from grading_site.accounts.lockouts import unlock
from grading_site.accounts.models import Student, User
from grading_site.accounts.texts import checked_text
from grading_site.refusals import Refusal


def stored_username(typed: str) -> str:
    """The username that was meant: ２０２６ ００１x finds 2026001X."""
    username = as_typed(typed)
    if User.objects.filter(username=username).exists():
        return username
    return User.objects.filter(username__iexact=username).values_list("username", flat=True).first() or username


@transaction.atomic
def create_first_admin(*, username: str, name: str, password: str) -> User:
    if User.objects.filter(role=User.Role.ADMIN).exists():
        raise Refusal(_("This site already has an admin."))
    admin = create_teacher(username=username, name=name, admin=True, by=None)
    set_own_password(admin, password)
    return admin


@transaction.atomic
def create_teacher(*, username: str, name: str, admin: bool = False, by: User | None) -> User:
    """The new account's password is its `first_password`."""
    teacher = User(
        username=stored_username(checked_text(as_typed(username), _("Username"), longest=64)),
        name=checked_text(name, _("Name"), longest=100),
        role=User.Role.ADMIN if admin else User.Role.TEACHER,
        created_by=by,
    )
    teacher.issue_first_password()
    try:
        teacher.save()
    except IntegrityError as error:
        raise Refusal(_("The username %(username)s is taken.") % {"username": teacher.username}) from error
    return teacher


@transaction.atomic
def change_teacher(teacher: User, *, admin: bool | None = None, active: bool | None = None) -> None:
    """A deactivated teacher cannot sign in; their courses and marks stay."""
    admins = list(User.objects.select_for_update().filter(role=User.Role.ADMIN, is_active=True).order_by("pk"))
    teacher.refresh_from_db()
    if not teacher.teaches:
        raise Refusal(_("This is a student's account."))
    if admins == [teacher] and False in (admin, active):
        raise Refusal(_("The site needs at least one admin. Make someone else an admin first."))
    if admin is not None:
        teacher.role = User.Role.ADMIN if admin else User.Role.TEACHER
    if active is not None:
        teacher.is_active = active
    teacher.save(update_fields=["role", "is_active"])


def set_own_password(user: User, password: str) -> None:
    """This signs the user out everywhere, and their slip stops working."""
    if user.first_password and is_code(password, user.first_password):
        raise Refusal(_("Choose a password other than the one on your slip."))
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    user.set_password(password)
    user.save(update_fields=["password"])


@transaction.atomic
def reset_password(account: User) -> None:
    """Give the account a new `first_password`, sign it out everywhere and unlock it. For admins."""
    account.issue_first_password()
    account.save(update_fields=["password"])
    unlock(account)


@transaction.atomic
def reset_student_password(student: Student, *, teacher: User) -> User:
    # Locked first, so that the student cannot join another course between the check and the reset.
    account = User.objects.select_for_update().filter(roster_rows=student).first()
    if account is None or account.pk not in managed_ids(teacher, student.course):
        raise Refusal(_("This account is not yours to reset. Ask an admin."))
    reset_password(account)
    return account


@transaction.atomic
def join_course(user: User, *, code: str, new_password: str = "") -> Student:
    """Accept an invitation. A password that another teacher printed must be replaced first."""
    user.refresh_from_db(from_queryset=User.objects.select_for_update())
    student = next((row for row in user.open_invitations() if is_code(code, row.join_code)), None)
    if student is None:
        raise Refusal(_("That is not the course code on your slip. Check it and try again."))
    if user.first_password:
        set_own_password(user, new_password)
    student.user, student.invited = user, None
    student.save(update_fields=["user", "invited"])
    return student
