"""A course's gradebook, and a student's own grades."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts.access import taught_course
from grading_site.accounts.classes import chosen_class
from grading_site.accounts.courses import lock_course
from grading_site.accounts.models import Student
from grading_site.api.serializers import IdField, PointsField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import CLASS, DOWNLOAD, ViewSet
from grading_site.downloads import download
from grading_site.gradebook.access import enrolled, taught_column
from grading_site.gradebook.cells import record_totals_seen
from grading_site.gradebook.entering import Edit, Outcome, enter_scores
from grading_site.gradebook.exports import term_workbook
from grading_site.gradebook.models import Category, Column, Gradebook
from grading_site.gradebook.own import OwnGrades, own_grades
from grading_site.gradebook.scheme import delete_column, open_scheme, save_column, save_settings
from grading_site.gradebook.totals import TermRow, term_rows
from grading_site.refusals import Refusal

TermRowSerializer = serializer_for(TermRow)
OwnGradesSerializer = serializer_for(OwnGrades)


class CategorySerializer(Serializer):
    """One without an `id` is new. `weight` is its percentage of the term total."""

    id = IdField(required=False)
    name = TextField()
    weight = PointsField()
    required = serializers.BooleanField(default=False)  # type: ignore[assignment]


class GradebookColumnSerializer(Serializer):
    """Of an exam's column, only `category_id` and `weight` can be changed."""

    id = serializers.IntegerField(read_only=True)
    exam_id = serializers.IntegerField(read_only=True, allow_null=True)
    title = TextField()
    max_score = PointsField(required=False)
    category_id = IdField(allow_null=True, help_text="Null leaves it out of the total.")
    weight = PointsField(required=False)
    shown = serializers.BooleanField(required=False)
    empty_is_missing = serializers.BooleanField(required=False)

    def to_representation(self, instance: Column) -> dict[str, Any]:
        own = {"title": instance.name, "max_score": instance.maximum, "shown": instance.released}
        return super().to_representation(vars(instance) | own)


class GradebookSerializer(Serializer):
    rounding = serializers.ChoiceField(Gradebook.Rounding.choices, source="book.rounding", required=False)
    shows_totals = serializers.BooleanField(source="book.shows_totals", required=False)
    categories = CategorySerializer(many=True, required=False, help_text="All of them, in order.")
    columns = GradebookColumnSerializer(many=True, read_only=True)


class ScoreEditsSerializer(Serializer):
    edits = serializer_for(Edit)(many=True)


class ScoreOutcomesSerializer(Serializer):
    outcomes = serializer_for(Outcome)(many=True)


class GradebookViewSet(ViewSet):
    lookup_url_kwarg = "course_id"
    serializer_class = GradebookSerializer

    @action(detail=True)
    def gradebook(self, request: Request, course_id: int) -> Response:
        """Read a gradebook's settings, categories and columns."""
        return Response(GradebookSerializer(open_scheme(taught_course(self.user, course_id))).data)

    @gradebook.mapping.patch
    def change(self, request: Request, course_id: int) -> Response:
        """Change a gradebook's settings or categories."""
        course, given = taught_course(self.user, course_id), self.body(GradebookSerializer)
        with transaction.atomic():
            lock_course(course)
            scheme = open_scheme(course)
            vars(scheme.book).update(given.get("book", {}))
            categories = (
                [Category(**each) for each in given["categories"]] if "categories" in given else scheme.categories
            )
            save_settings(scheme.book, categories)
        return self.gradebook(request, course_id)

    @extend_schema(request=GradebookColumnSerializer, responses={201: GradebookColumnSerializer})
    @action(["post"], detail=True, url_path="gradebook/columns")
    def columns(self, request: Request, course_id: int) -> Response:
        """Add a typed column."""
        column = Column(course=taught_course(self.user, course_id), **self.body(GradebookColumnSerializer))
        return Response(GradebookColumnSerializer(save_column(column)).data, status=201)

    @extend_schema(responses=TermRowSerializer(many=True), parameters=[CLASS])
    @action(detail=True, url_path="gradebook/rows")
    def rows(self, request: Request, course_id: int) -> Response:
        """List each student's scores and term total."""
        course = taught_course(self.user, course_id)
        scheme = open_scheme(course)

        def read(students: Sequence[Student]) -> list[TermRow]:
            record_totals_seen(self.user, scheme.columns, students)
            return term_rows(scheme, students)

        return self.page(TermRowSerializer, enrolled(course, chosen_class(request)), read)

    @extend_schema(request=ScoreEditsSerializer, responses=ScoreOutcomesSerializer)
    @action(["post"], detail=True, url_path="gradebook/scores")
    def scores(self, request: Request, course_id: int) -> Response:
        """Enter scores. Each edit has its own outcome, in order."""
        course, given = taught_course(self.user, course_id), self.body(ScoreEditsSerializer)
        return Response(ScoreOutcomesSerializer({"outcomes": enter_scores(course, given["edits"])}).data)

    @extend_schema(responses=DOWNLOAD, parameters=[CLASS])
    @action(detail=True, url_path="gradebook/export")
    def export(self, request: Request, course_id: int) -> HttpResponseBase:
        """Export the term grades for the registrar."""
        course = taught_course(self.user, course_id)
        students = enrolled(course, chosen_class(request))
        return download(term_workbook(open_scheme(course), students, teacher=self.user), course.name)


class ColumnViewSet(ViewSet):
    lookup_url_kwarg = "column_id"
    serializer_class = GradebookColumnSerializer

    @transaction.atomic
    def partial_update(self, request: Request, column_id: int) -> Response:
        """Change a gradebook's column."""
        column, given = taught_column(self.user, column_id), self.body(GradebookColumnSerializer, partial=True)
        if column.exam and given.keys() - {"category_id", "weight"}:
            raise Refusal(_("Of an exam's column, only the category and the weight can be changed."))
        vars(column).update(given)
        return Response(GradebookColumnSerializer(save_column(column)).data)

    def destroy(self, request: Request, column_id: int) -> Response:
        """Delete a typed column with its scores."""
        delete_column(taught_column(self.user, column_id))
        return Response(status=204)


class OwnGradesViewSet(ViewSet):
    serializer_class = OwnGradesSerializer

    def list(self, request: Request) -> Response:
        """List your released scores, course by course."""
        return self.page(OwnGradesSerializer, own_grades(self.user))
