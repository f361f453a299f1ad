"""Homework has its own words in buttons and in a worker's messages, and not where an exam is meant."""

from django.urls import reverse

from tests.api_client import Api
from tests.cast import make_exam


def test_homework_is_handed_in_rather_than_submitted(cast, client_of):
    homework, student = make_exam(cast, homework=True), client_of(cast.student)
    page = student.post(reverse("attempts:start", args=[homework.pk]), follow=True).text
    assert "Hand in your work?" in page and "Hand in now" in page


def test_a_workers_preview_has_them_too(cast, work):
    cast.course.students.update(class_name="二班")
    homework, api = make_exam(cast, homework=True, classes=["一班"]), Api(cast.teacher)
    upload = api.upload(f"exams/{homework.pk}/files/responses/", "a.csv", "学号,题号,答案\n00123,1,吸水".encode())
    work()
    [doubt] = api("get", f"uploads/{upload['id']}/")["responses"]["doubts"]
    assert "this assignment is not set for" in doubt


def test_earlier_exams_are_not_called_homework(cast, client_of):
    url = reverse("grading:earlier_questions", args=[make_exam(cast, homework=True).pk])
    assert "your other exams or homework" in client_of(cast.teacher).get(url).text
