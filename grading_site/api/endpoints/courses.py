"""Courses, their teachers and their rosters."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.accounts import access, courses, lockouts, rosters, slips, users
from grading_site.accounts.classes import chosen_class, in_class
from grading_site.accounts.models import Course, Student
from grading_site.api.endpoints.accounts import AccountSerializer, CredentialsSerializer
from grading_site.api.serializers import ModelSerializer, Serializer, TextField, serializer_for
from grading_site.api.viewsets import CLASS, NO_CONTENT, ViewSet
from grading_site.exams.courses import delete_course, restore_course
from grading_site.files.values import RosterEntry

RosterChangeSerializer = serializer_for(rosters.RosterChange)


class CourseSerializer(ModelSerializer):
    teachers = AccountSerializer(many=True)
    archived = serializers.SerializerMethodField()

    class Meta:
        model = Course
        fields = ["id", "name", "teachers", "archived"]

    def get_archived(self, course: Course) -> bool:
        return course.archived_at is not None


class StudentSerializer(ModelSerializer):
    enrolled = serializers.BooleanField(source="active")

    class Meta:
        model = Student
        fields = ["id", "number", "name", "class_name", "enrolled"]


class SlipSerializer(Serializer):
    student = StudentSerializer()
    state = EnumField(slips.AccountState)
    username = TextField()
    password = TextField(allow_null=True)
    join_code = TextField(allow_null=True)


class DeletedFilter(serializers.Serializer):
    deleted = serializers.BooleanField(default=False, help_text="List those that can be restored instead.")


class NewCourseSerializer(Serializer):
    name = TextField()


class CourseChangeSerializer(NewCourseSerializer):
    archived = serializers.BooleanField()


class UsernameSerializer(Serializer):
    username = TextField()


class NewStudentsSerializer(Serializer):
    students = serializer_for(RosterEntry)(many=True)
    create_accounts = serializers.BooleanField(default=True)


class ClassRenamingSerializer(Serializer):
    old = TextField(help_text="`-` for the students who have no class.")
    new = TextField()


class StudentChangeSerializer(Serializer):
    number = TextField(required=False)
    name = TextField(required=False)
    class_name = TextField(required=False)
    enrolled = serializers.BooleanField(required=False)


class CourseViewSet(ViewSet):
    lookup_url_kwarg = "course_id"
    serializer_class = CourseSerializer

    @extend_schema(parameters=[DeletedFilter])
    def list(self, request: Request) -> Response:
        """List courses."""
        teacher = self.teacher
        found = (access.deleted_courses if self.query(DeletedFilter)["deleted"] else access.taught_courses)(teacher)
        return self.page(CourseSerializer, found.order_by("pk").prefetch_related("teachers"))

    @extend_schema(request=NewCourseSerializer)
    def create(self, request: Request) -> Response:
        """Create a course."""
        course = courses.create_course(teacher=self.teacher, **self.body(NewCourseSerializer))
        return Response(CourseSerializer(course).data, status=201)

    def retrieve(self, request: Request, course_id: int) -> Response:
        """Read a course."""
        return Response(CourseSerializer(access.taught_course(self.user, course_id)).data)

    @extend_schema(request=CourseChangeSerializer)
    def partial_update(self, request: Request, course_id: int) -> Response:
        """Rename or archive a course."""
        course, given = access.taught_course(self.user, course_id), self.body(CourseChangeSerializer, partial=True)
        if "name" in given:
            courses.rename_course(course, given["name"])
        if "archived" in given:
            courses.set_archived(course, given["archived"])
        return self.retrieve(request, course_id)

    def destroy(self, request: Request, course_id: int) -> Response:
        """Delete a course."""
        delete_course(access.taught_course(self.user, course_id))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def restore(self, request: Request, course_id: int) -> Response:
        """Restore a deleted course."""
        restore_course(access.deleted_course(self.user, course_id))
        return self.retrieve(request, course_id)

    @extend_schema(request=UsernameSerializer)
    @action(["post"], detail=True)
    def teachers(self, request: Request, course_id: int) -> Response:
        """Add a teacher to a course."""
        course = access.taught_course(self.user, course_id)
        courses.add_teacher(course, get_object_or_404(access.all_teachers(), **self.body(UsernameSerializer)))
        return Response(CourseSerializer(course).data)

    @action(["delete"], detail=True, url_path="teachers/<int:user_id>")
    def remove_teacher(self, request: Request, course_id: int, user_id: int) -> Response:
        """Remove a teacher from a course."""
        course = access.taught_course(self.user, course_id)
        courses.remove_teacher(course, get_object_or_404(course.teachers, pk=user_id))
        return Response(status=204)

    @extend_schema(parameters=[CLASS], responses=StudentSerializer(many=True))
    @action(detail=True)
    def students(self, request: Request, course_id: int) -> Response:
        """List a roster."""
        students = access.taught_course(self.user, course_id).students
        return self.page(StudentSerializer, students.filter(in_class(chosen_class(request))))

    @extend_schema(request=NewStudentsSerializer, responses=RosterChangeSerializer)
    @students.mapping.post
    def add_students(self, request: Request, course_id: int) -> Response:
        """Add or rename students."""
        course, given = access.taught_course(self.user, course_id), self.body(NewStudentsSerializer)
        change = rosters.apply_roster(course, given.pop("students"), teacher=self.user, **given)
        return Response(RosterChangeSerializer(change).data)

    @extend_schema(request=None, responses=RosterChangeSerializer)
    @action(["post"], detail=True)
    def accounts(self, request: Request, course_id: int) -> Response:
        """Create accounts for the students who have none."""
        change = rosters.create_missing_accounts(access.taught_course(self.user, course_id), teacher=self.user)
        return Response(RosterChangeSerializer(change).data)

    @extend_schema(request=ClassRenamingSerializer, responses=NO_CONTENT)
    @action(["post"], detail=True, url_path="rename-class")
    def rename_class(self, request: Request, course_id: int) -> Response:
        """Rename a class, or merge it into another."""
        rosters.rename_class(access.taught_course(self.user, course_id), **self.body(ClassRenamingSerializer))
        return Response(status=204)

    @extend_schema(parameters=[CLASS], responses=SlipSerializer(many=True))
    @action(detail=True)
    def slips(self, request: Request, course_id: int) -> Response:
        """List password slips."""
        course = access.taught_course(self.user, course_id)
        rows = slips.roster_rows(course, class_name=chosen_class(request))
        return self.page(SlipSerializer, rows, lambda page: slips.slips_of(course, page, teacher=self.user))


class UntaughtCourseViewSet(ViewSet):
    lookup_url_kwarg = "course_id"
    serializer_class = CourseSerializer

    def list(self, request: Request) -> Response:
        """List the courses whose teachers have all been deactivated."""
        access.signed_in_admin(request)
        return self.page(CourseSerializer, access.untaught_courses().prefetch_related("teachers"))

    @extend_schema(request=UsernameSerializer)
    @action(["post"], detail=True)
    def teachers(self, request: Request, course_id: int) -> Response:
        """Hand such a course over to a teacher."""
        access.signed_in_admin(request)
        course = get_object_or_404(access.untaught_courses(), pk=course_id)
        courses.add_teacher(course, get_object_or_404(access.all_teachers(), **self.body(UsernameSerializer)))
        return Response(CourseSerializer(course).data)


class StudentViewSet(ViewSet):
    lookup_url_kwarg = "student_id"

    @extend_schema(request=StudentChangeSerializer, responses=StudentSerializer)
    def partial_update(self, request: Request, student_id: int) -> Response:
        """Change a student."""
        student, given = access.taught_student(self.user, student_id), self.body(StudentChangeSerializer)
        with transaction.atomic():
            if "number" in given:
                rosters.renumber_student(student, given["number"], teacher=self.user)
            if "name" in given:
                rosters.rename_student(student, given["name"], teacher=self.user)
            if "class_name" in given:
                rosters.set_class(student, given["class_name"])
            if "enrolled" in given:
                rosters.set_enrolled(student, given["enrolled"])
        return Response(StudentSerializer(access.taught_student(self.user, student_id)).data)

    @extend_schema(request=None, responses=CredentialsSerializer)
    @action(["post"], detail=True)
    def reset(self, request: Request, student_id: int) -> Response:
        """Reset a student's password."""
        account = users.reset_student_password(access.taught_student(self.user, student_id), teacher=self.user)
        return Response(CredentialsSerializer(account).data)

    @extend_schema(request=None, responses=NO_CONTENT)
    @action(["post"], detail=True)
    def unlock(self, request: Request, student_id: int) -> Response:
        """Unlock a student's account after too many wrong passwords."""
        if account := access.taught_student(self.user, student_id).user:
            lockouts.unlock(account)
        return Response(status=204)
