"""What a teacher is shown of a roster's accounts, on the page and on paper."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Q, QuerySet

from grading_site.accounts.classes import in_class
from grading_site.accounts.codes import as_typed
from grading_site.accounts.custody import managed_ids
from grading_site.accounts.models import Course, Student, User


class AccountState(StrEnum):
    NONE = "none"
    FIRST_PASSWORD = "first_password"
    OWN_PASSWORD = "own_password"
    INVITED = "invited"
    SHARED = "shared"
    """Also in another teacher's course, so that only an admin can reset it."""


@dataclass(frozen=True, kw_only=True)
class Slip:
    """It has a `password`, a `join_code`, or neither if the student is to use the password that they have."""

    student: Student
    state: AccountState
    username: str = ""
    password: str | None = None
    join_code: str | None = None


def roster_rows(course: Course, search: str = "", *, active: bool = True, class_name: str = "") -> QuerySet[Student]:
    rows = course.students.filter(in_class(class_name), active=active).select_related("user", "invited")
    if typed := as_typed(search):
        rows = rows.filter(Q(number__icontains=typed) | Q(name__icontains=search.replace("\0", "").strip()))
    return rows


def slips_of(course: Course, students: Iterable[Student], *, teacher: User) -> list[Slip]:
    """Reading these changes nothing, so a reprint never invalidates a password."""
    managed = managed_ids(teacher, course)
    return [_slip(student, managed) for student in students]


def _slip(student: Student, managed: set[int]) -> Slip:
    if invited := student.invited:
        return Slip(student=student, state=AccountState.INVITED, username=invited.username, join_code=student.join_code)
    if student.user is None:
        return Slip(student=student, state=AccountState.NONE)
    if student.user.pk not in managed:
        return Slip(student=student, state=AccountState.SHARED, username=student.user.username)
    password = student.user.first_password
    state = AccountState.FIRST_PASSWORD if password else AccountState.OWN_PASSWORD
    return Slip(student=student, state=state, username=student.user.username, password=password)
