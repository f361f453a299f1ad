"""Accounts, courses and rosters."""

from dataclasses import dataclass
from typing import Self

from django.shortcuts import get_object_or_404
from msgspec import UNSET, UnsetType

from grading_site.accounts import access, courses, models, rosters, slips, users
from grading_site.api.endpoint import Body, Endpoint, Page, operation
from grading_site.api.models import Token
from grading_site.api.tokens import revoke_token
from grading_site.files.values import RosterEntry


@dataclass(frozen=True)
class Account:
    id: int
    username: str
    name: str
    role: models.User.Role
    active: bool

    @classmethod
    def of(cls, user: models.User) -> Self:
        return cls(user.pk, user.username, user.name, models.User.Role(user.role), user.is_active)


@dataclass(frozen=True)
class Credentials:
    account: Account
    first_password: str | None

    @classmethod
    def of(cls, user: models.User) -> Self:
        return cls(Account.of(user), user.first_password)


@dataclass(frozen=True)
class Course:
    id: int
    name: str
    teachers: list[Account]

    @classmethod
    def of(cls, course: models.Course) -> Self:
        return cls(course.pk, course.name, [Account.of(teacher) for teacher in course.teachers.all()])


@dataclass(frozen=True)
class Student:
    id: int
    number: str
    name: str
    enrolled: bool

    @classmethod
    def of(cls, student: models.Student) -> Self:
        return cls(student.pk, student.number, student.name, student.active)


@dataclass(frozen=True)
class Slip:
    student: Student
    state: slips.AccountState
    username: str
    password: str | None
    join_code: str | None

    @classmethod
    def of(cls, slip: slips.Slip) -> Self:
        return cls(Student.of(slip.student), slip.state, slip.username, slip.password, slip.join_code)


class Named(Body):
    name: str


class Username(Body):
    username: str


class NewTeacher(Body):
    username: str
    name: str
    admin: bool = False


class TeacherChange(Body):
    admin: bool | UnsetType = UNSET
    active: bool | UnsetType = UNSET


class NewStudents(Body):
    students: list[RosterEntry]
    create_accounts: bool = True


class StudentChange(Body):
    number: str | UnsetType = UNSET
    name: str | UnsetType = UNSET
    enrolled: bool | UnsetType = UNSET


class Me(Endpoint):
    @operation("Read my account")
    def get(self) -> Account:
        return Account.of(self.user)


class MyToken(Endpoint):
    @operation("Revoke this token")
    def delete(self) -> None:
        assert isinstance(self.request.auth, Token)
        revoke_token(self.request.auth)


class Teachers(Endpoint):
    @operation("List teachers")
    def get(self) -> Page[Account]:
        access.signed_in_admin(self.request)
        return self.page(access.all_teachers(), Account.of)

    @operation("Create a teacher", body=NewTeacher, status=201)
    def post(self) -> Credentials:
        return Credentials.of(users.create_teacher(by=self.admin, **self.body(NewTeacher).given()))


class OneTeacher(Endpoint):
    @operation("Change a teacher", body=TeacherChange)
    def patch(self, user_id: int) -> Account:
        access.signed_in_admin(self.request)
        teacher = get_object_or_404(access.all_teachers(), pk=user_id)
        users.change_teacher(teacher, **self.body(TeacherChange).given())
        teacher.refresh_from_db()
        return Account.of(teacher)


class UserPassword(Endpoint):
    @operation("Reset an account")
    def post(self, user_id: int) -> Credentials:
        account = access.administered_account(self.admin, user_id)
        users.reset_password(account)
        return Credentials.of(account)


class Courses(Endpoint):
    @operation("List courses")
    def get(self) -> Page[Course]:
        return self.page(access.taught_courses(self.teacher).order_by("pk").prefetch_related("teachers"), Course.of)

    @operation("Create a course", body=Named, status=201)
    def post(self) -> Course:
        teacher = self.teacher
        return Course.of(courses.create_course(self.body(Named).name, teacher=teacher))


class OneCourse(Endpoint):
    @operation("Read a course")
    def get(self, course_id: int) -> Course:
        return Course.of(access.taught_course(self.user, course_id))

    @operation("Rename a course", body=Named)
    def patch(self, course_id: int) -> Course:
        courses.rename_course(access.taught_course(self.user, course_id), self.body(Named).name)
        return Course.of(access.taught_course(self.user, course_id))


class CourseTeachers(Endpoint):
    @operation("Add a teacher to a course", body=Username)
    def post(self, course_id: int) -> Course:
        course = access.taught_course(self.user, course_id)
        courses.add_teacher(course, get_object_or_404(access.all_teachers(), username=self.body(Username).username))
        return Course.of(course)


class CourseTeacher(Endpoint):
    @operation("Remove a teacher from a course")
    def delete(self, course_id: int, user_id: int) -> None:
        course = access.taught_course(self.user, course_id)
        courses.remove_teacher(course, get_object_or_404(course.teachers, pk=user_id))


class Roster(Endpoint):
    @operation("List a roster")
    def get(self, course_id: int) -> Page[Student]:
        return self.page(access.taught_course(self.user, course_id).students.all(), Student.of)

    @operation("Add or rename students", body=NewStudents)
    def post(self, course_id: int) -> rosters.RosterChange:
        course, new = access.taught_course(self.user, course_id), self.body(NewStudents)
        return rosters.apply_roster(course, new.students, teacher=self.user, create_accounts=new.create_accounts)


class Slips(Endpoint):
    @operation("List password slips")
    def get(self, course_id: int) -> Page[Slip]:
        course = access.taught_course(self.user, course_id)
        return self.page_at_once(
            slips.roster_rows(course),
            lambda rows: [Slip.of(s) for s in slips.slips_of(course, rows, teacher=self.user)],
        )


class OneStudent(Endpoint):
    @operation("Change a student", body=StudentChange)
    def patch(self, student_id: int) -> Student:
        student, change = access.taught_student(self.user, student_id), self.body(StudentChange)
        if change.number is not UNSET:
            rosters.renumber_student(student, change.number, teacher=self.user)
        if change.name is not UNSET:
            rosters.rename_student(student, change.name, teacher=self.user)
        if change.enrolled is not UNSET:
            rosters.set_enrolled(student, change.enrolled)
        return Student.of(access.taught_student(self.user, student_id))


class StudentPassword(Endpoint):
    @operation("Reset a student password")
    def post(self, student_id: int) -> Credentials:
        return Credentials.of(
            users.reset_student_password(access.taught_student(self.user, student_id), teacher=self.user)
        )
