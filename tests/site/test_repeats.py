"""Forms that are sent twice. These clients send the token of the page that they opened, as a browser does."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Barrier
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client
from django.urls import reverse

from grading_site.accounts.models import Course
from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam
from grading_site.grading.models import Mark, Release
from grading_site.grading.tasks import sweep
from grading_site.imports.models import Upload
from grading_site.repeats import middleware
from grading_site.repeats.models import SentForm
from tests.cast import PASSWORD, hand_in, make_exam
from tests.marking import sit
from tests.releasing import RIGHT

pytestmark = pytest.mark.django_db(transaction=True)


class Form:
    """The page at `url`, opened once."""

    def __init__(self, client, url, action=None):
        self.client, self.action, self.page = client, action or url, client.get(url)
        self.token = self.values("csrfmiddlewaretoken")[0]
        self.cookies = deepcopy(client.cookies)

    def values(self, name):
        return re.findall(f'name="{name}" value="([^"]*)"', self.page.text)

    def send(self, client=None, /, **fields):
        return (client or self.client).post(self.action, {"csrfmiddlewaretoken": self.token, **fields})

    def send_at_once(self, **fields):
        """Three requests race, and a fourth follows. Returns the response, having checked that all got the same."""
        start = Barrier(3)

        def click(racing):
            client = Client(enforce_csrf_checks=True)
            client.cookies = deepcopy(self.cookies)
            if racing:
                start.wait()
            try:
                return self.send(client, **fields)
            finally:
                connection.close()

        with ThreadPoolExecutor(3) as pool:
            responses = [*pool.map(click, [True] * 3), pool.submit(click, False).result()]
        seen = {(one.status_code, one.get("Location"), one.content, one.cookies.output()) for one in responses}
        assert len(seen) == 1
        assert responses[0].status_code < 400
        return responses[0]


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def test_a_course_is_created_once(teacher):
    Form(teacher, reverse("exams:home")).send_at_once(name="九年级化学")
    assert Course.objects.filter(name="九年级化学").count() == 1


def test_an_exam_is_copied_once(teacher, exam):
    Form(teacher, reverse("exams:copy", args=[exam.pk])).send_at_once(course=exam.course_id, title="补考")
    assert Exam.objects.filter(title="补考").count() == 1


def test_a_question_is_added_once(teacher, exam):
    form = Form(teacher, reverse("grading:new_question", args=[exam.pk]))
    form.send_at_once(type="open", prompt="叶有什么功能？", max_score="4", step="0.5")
    assert exam.paper().count() == 6


def test_time_is_extended_once_for_each_showing_of_the_page(cast, teacher, client_of):
    exam = make_exam(cast, time_limit=30)
    client_of(cast.student).post(reverse("attempts:start", args=[exam.pk]))
    before = Attempt.objects.get().deadline
    for minutes in (5, 10):
        page, action = (reverse(f"attempts:{name}", args=[exam.pk]) for name in ("monitor", "extend_everyone"))
        Form(teacher, page, action).send_at_once(minutes=5)
        assert Attempt.objects.get().deadline - before == timedelta(minutes=minutes)


def test_every_click_on_release_reports_success(teacher, exam, work):
    hand_in(exam, "00123", *RIGHT)
    work()
    form = Form(teacher, reverse("release:release", args=[exam.pk]))
    assert form.send_at_once(seen=form.values("seen"), accept_doubtful="on", close_exam="on").status_code == 302
    assert Release.objects.count() == 1


def test_a_group_is_marked_once(teacher, exam, work):
    answers = sit(exam, ["吸收水分"] * 3)
    work()
    form = Form(teacher, reverse("grading:group", args=[answers[0].pk]))
    assert form.send_at_once(members=form.values("members"), points="2").status_code == 302
    assert Mark.objects.count() == 3


def test_a_corrected_form_and_another_file_are_new(cast, teacher):
    form = Form(teacher, reverse("exams:home"))
    assert [form.send(name=name).status_code for name in ("", "化学", "地理")] == [200, 302, 302]
    assert cast.teacher.courses.count() == 3

    form = Form(teacher, reverse("imports:roster", args=[cast.course.pk]))
    files = [SimpleUploadedFile("名单.csv", f"学号,姓名\n{number},学生丙".encode()) for number in (1, 1, 2)]
    first, repeat, other = (form.send(file=file)["Location"] for file in files)
    assert first == repeat != other
    assert Upload.objects.count() == 2


def test_what_was_refused_can_be_tried_again(cast, teacher, exam, client_of):
    client_of(cast.student).post(reverse("attempts:start", args=[exam.pk]))
    form = Form(teacher, reverse("exams:exam", args=[exam.pk]), reverse("exams:delete", args=[exam.pk]))
    assert form.send().status_code == 400
    teacher.post(reverse("attempts:submit_for_student", args=[Attempt.objects.get().pk]))
    assert form.send().status_code == 302


def test_a_second_click_works_with_the_cookies_that_the_first_replaced(cast):
    client = Client(enforce_csrf_checks=True)
    form = Form(client, reverse("accounts:sign_in"))
    assert [form.send(username="teacher", password=PASSWORD).status_code for _ in range(2)] == [302, 302]
    form = Form(client, reverse("accounts:account"))
    change = {"current": PASSWORD, "password": "battery-staple-8", "again": "battery-staple-8"}
    assert [form.send(**change)["Location"] for _ in range(2)] == ["/", "/"]
    assert client.get(reverse("exams:home")).status_code == 200


def test_reloading_makes_no_second_token_and_the_secret_is_not_kept(cast, teacher):
    form = Form(teacher, reverse("api:tokens"))
    secret = form.send(name="教务系统").context["secret"]
    assert secret in form.send(name="教务系统").text
    assert secret.encode() not in bytes(SentForm.objects.get().response)

    SentForm.objects.update(received_at=F("received_at") - timedelta(minutes=11))
    assert form.send(name="教务系统").status_code == 409
    assert cast.teacher.tokens.count() == 1
    sweep()
    assert bytes(SentForm.objects.get().response) == b""

    SentForm.objects.update(received_at=F("received_at") - timedelta(hours=13))
    sweep()
    assert not SentForm.objects.exists()


def test_the_next_person_at_the_computer_is_not_given_the_response(teacher):
    form = Form(teacher, reverse("api:tokens"))
    form.send(name="教务系统")
    teacher.post(reverse("accounts:sign_out"))
    assert form.send(name="教务系统")["Location"].startswith("/sign-in/")


def test_a_form_whose_process_died_is_not_acted_on_again_nor_waited_for(teacher, monkeypatch):
    monkeypatch.setattr(middleware, "time", mock.Mock(wraps=middleware.time, sleep=lambda _: pytest.fail("it waited")))
    form = Form(teacher, reverse("exams:home"))
    form.send(name="化学")
    SentForm.objects.update(response=None, received_at=F("received_at") - timedelta(minutes=1))
    assert form.send(name="化学").status_code == 409
    assert Course.objects.filter(name="化学").count() == 1


def test_autosave_stores_nothing(cast, exam, client_of):
    student = client_of(cast.student)
    student.post(reverse("attempts:start", args=[exam.pk]))
    token = {"X-CSRFToken": Form(student, reverse("attempts:home")).token}
    url = reverse("attempts:save", args=[Attempt.objects.get().pk])
    assert student.post(url, {}, content_type="application/json", headers=token).status_code == 200
    assert not SentForm.objects.exists()
