import io
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone
from python_calamine import CalamineWorkbook

from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from grading_site.files.specs import to_spec
from tests.api_client import Api
from tests.cast import PAPER, hand_in
from tests.releasing import mark


class Book:
    """The cast's gradebook, as its teacher reaches it through the API."""

    def __init__(self, cast, client):
        self.cast, self.course, self.client, self.api = cast, cast.course, client, Api(cast.teacher)
        self.path = f"courses/{self.course.pk}/gradebook/"
        self.categories = {each["name"]: each["id"] for each in self.api("get", self.path)["categories"]}

    def url(self, name):
        return reverse(f"gradebook:{name}", args=[self.course.pk])

    def enrol(self, *numbers, **fields):
        for number in numbers:
            self.course.students.create(number=number, position=self.course.students.count() + 1, **fields)

    def exam(self, title, maximum, marks, **fields):
        """Closed, with one open question. `marks` is by student number, with None for a paper that has no score."""
        fields = {"published": True, "closes_at": timezone.now(), **fields}
        exam = Exam.objects.create(course=self.course, title=title, **fields)
        add_question(exam, to_spec(PAPER[0][0], Decimal(maximum)), author=self.cast.teacher)
        for number, points in marks.items():
            attempt = hand_in(exam, number, "固定植株")
            if points is not None:
                mark(attempt.answers.get(), points, self.cast.teacher)
        return exam

    def column(self, title, category, *texts, **fields):
        """A typed column, filled in from the top."""
        body = {"title": title, "category_id": self.categories.get(category), **fields}
        self.api("post", self.path + "columns/", body, status=201)
        for number, text in zip(self.course.students.values_list("number", flat=True), texts, strict=False):
            assert not self.enter(title, number, text)["refusal"]

    def columns(self):
        return {column["title"]: column for column in self.api("get", self.path)["columns"]}

    def change(self, title, /, status=200, **fields):
        return self.api("patch", f"columns/{self.columns()[title]['id']}/", fields, status=status)

    def enter(self, title, number, text, seen=""):
        ids = {"column_id": self.columns()[title]["id"], "student_id": self.course.students.get(number=number).pk}
        return self.api("post", self.path + "scores/", {"edits": [{**ids, "text": text, "seen": seen}]})["outcomes"][0]

    def rows(self):
        return self.api("get", self.path + "rows/")["results"]

    def totals(self):
        return [row["total"] for row in self.rows()]

    def cells(self, title):
        at = list(self.columns()).index(title)
        return [row["cells"][at]["points"] or row["cells"][at]["state"] for row in self.rows()]

    def export(self, **query):
        book = CalamineWorkbook.from_filelike(io.BytesIO(self.client.get(self.url("export"), query).getvalue()))
        return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


@pytest.fixture
def book(cast, client_of, settings):
    settings.LANGUAGE_CODE = "zh-hans"
    return Book(cast, client_of(cast.teacher))
