import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.codes import derive_code, is_code

FIRST_PASSWORD = "first$"


class User(AbstractBaseUser):
    """A student's username is their student number. An admin is also a teacher, of their own courses only."""

    class Role(models.TextChoices):
        ADMIN = "admin", _("Admin")
        TEACHER = "teacher", _("Teacher")
        STUDENT = "student", _("Student")

    username = models.CharField(_("username"), max_length=64, unique=True)
    name = models.CharField(_("name"), max_length=100)
    role = models.CharField(_("role"), max_length=10, choices=Role)
    is_active = models.BooleanField(default=True)
    created_by = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def is_admin(self) -> bool:
        return self.role == self.Role.ADMIN

    @property
    def teaches(self) -> bool:
        return self.role != self.Role.STUDENT

    @property
    def first_password(self) -> str | None:
        """The password on this user's slip, until they choose their own."""
        return derive_code(self.password) if self.password.startswith(FIRST_PASSWORD) else None

    def open_invitations(self) -> models.QuerySet["Student"]:
        return self.invitations.filter(active=True, course__deleted_at=None)

    def issue_first_password(self) -> None:
        """Only a random seed is stored, so a class's accounts need no hashing."""
        self.password = FIRST_PASSWORD + secrets.token_hex(16)

    def check_password(self, raw_password: str | None) -> bool:
        if first := self.first_password:
            return is_code(raw_password or "", first)
        return super().check_password(raw_password)


class Course(models.Model):
    """An archived course is only left out of its teachers' lists. A deleted one is hidden from everybody."""

    name = models.CharField(_("name"), max_length=200)
    teachers = models.ManyToManyField(User, related_name="courses")
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)
    expected_attainment = models.PositiveSmallIntegerField(default=60, db_default=60, help_text="In percent.")

    def __str__(self) -> str:
        return self.name


class Student(models.Model):
    """A row of a course's roster. It has no account when the answers were collected elsewhere.

    A student who leaves is only made inactive, because their work is kept.
    An `invited` student has an account from another teacher, and links it by entering `join_code`.
    """

    course = models.ForeignKey(Course, models.PROTECT, related_name="students")
    number = models.CharField(_("student number"), max_length=64)
    name = models.CharField(_("name"), max_length=100, blank=True)
    class_name = models.CharField(max_length=60, blank=True, default="", db_default="")
    position = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="roster_rows")
    invited = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="invitations")
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["course", "number"], name="one_roster_row_a_number")]
        indexes = [models.Index(fields=["course"], condition=models.Q(active=False), name="removed_students")]

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip()

    @property
    def join_code(self) -> str:
        return derive_code(f"join {self.pk} {self.invited_id}")
