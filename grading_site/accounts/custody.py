"""Whose a student's account is.

Whoever can print or reset a password can sign in with it, and so see every course that the account is in. Hence:

- A teacher manages an account only if they teach all of its courses. An admin manages every account.
- A roster links an existing account only if all who could know its password teach this course too. Otherwise the
  student is invited, and joins with the code on this course's slip and a password that no teacher has seen.
"""

from collections import defaultdict
from collections.abc import Collection

from grading_site.accounts.models import Course, Student, User
from grading_site.chunking import chunks


def managed_ids(teacher: User, course: Course) -> set[int]:
    """The accounts on this roster whose password the teacher may print and reset."""
    accounts = User.objects.filter(roster_rows__course=course, role=User.Role.STUDENT)
    if not teacher.is_admin:
        elsewhere = Student.objects.filter(user__isnull=False).exclude(course__in=teacher.courses.all())
        accounts = accounts.exclude(pk__in=elsewhere.values("user"))
    return set(accounts.values_list("pk", flat=True))


def known_to_outsiders(accounts: Collection[User], course: Course) -> set[int]:
    """Those of the accounts whose password someone who does not teach this course could know."""
    keepers = defaultdict(set, {account.pk: {account.created_by_id} for account in accounts})
    for chunk in chunks(keepers):
        for account, teacher in Student.objects.filter(user__in=chunk).values_list("user", "course__teachers"):
            keepers[account].add(teacher)
    insiders = (course.teachers.all() | User.objects.filter(role=User.Role.ADMIN)).values_list("pk", flat=True)
    trusted = {None, *insiders}
    return {account for account, teachers in keepers.items() if not teachers <= trusted}
