from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from grading_site.accounts.courses import create_course
from grading_site.attempts.models import Attempt
from grading_site.exams.actions import change_exam, create_exam
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from termsim_engine.scoring.rubric import Question, QuestionType
from tests.cast import add_picture, hand_in, make_exam


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def url(name, thing):
    return reverse(f"exams:{name}", args=[thing.pk])


def order(exam):
    return [(question.position, question.type) for question in exam.paper()]


def test_a_new_teacher_goes_from_an_empty_home_to_a_paper(cast, client_of):
    client = client_of(cast.admin)
    assert "How would you like to start?" in client.get(reverse("exams:home")).text
    course_page = client.post(reverse("exams:home"), {"name": "高一化学"}).url
    assert "Add the first question" in client.post(course_page, {"title": "单元测验"}, follow=True).text
    home = client.get(reverse("exams:home")).text
    assert all(text in home for text in ("高一化学", "单元测验", "Unpublished"))
    assert "七年级生物" not in home


def test_the_home_counts_questions_points_and_papers(teacher, exam):
    hand_in(exam, "00123")
    hand_in(exam, "00124")
    home = teacher.get(reverse("exams:home")).text
    assert all(text in home for text in ("5 questions", "13 points", "2 submitted", "2 students"))
    assert "writing" not in home


def test_the_paper_shows_keys_and_scoring_points(teacher, exam):
    page = teacher.get(url("exam", exam)).text
    assert all(text in page for text in ("<strong>AC<", "<strong>False<", "<strong>(1) 种皮<", "<li>固定植株"))


def test_times_are_typed_and_shown_in_the_sites_zone(teacher, exam):
    typed = {"title": "期末", "opens_at": "2030-01-10T09:00", "closes_at": "2030-01-10T08:00", "time_limit": "45"}
    refused = teacher.post(url("settings", exam), typed).text
    assert all(text in refused for text in ("must close after it opens", "Asia/Shanghai", "2030-01-10T08:00"))
    page = teacher.post(url("settings", exam), typed | {"closes_at": "2030-01-10T10:00"}, follow=True).text
    exam.refresh_from_db()
    assert (exam.opens_at, exam.time_limit) == (datetime(2030, 1, 10, 1, tzinfo=UTC), 45)
    assert "2030-01-10 09:00" in page


@pytest.mark.parametrize("moment", ["0001-01-01T00:00", "9999-12-31T23:59", "明天"])
def test_an_impossible_time_is_refused(teacher, exam, moment):
    assert teacher.post(url("settings", exam), {"title": "期末", "closes_at": moment}).status_code == 200
    assert Exam.objects.get().closes_at is None


def test_a_settings_page_left_open_does_not_undo_a_later_change(teacher, exam):
    change_exam(exam, time_limit=60)
    stale = {"title": "新标题", "initial-title": "期中测验", "time_limit": "45", "initial-time_limit": "45"}
    teacher.post(url("settings", exam), stale)
    exam.refresh_from_db()
    assert (exam.title, exam.time_limit) == ("新标题", 60)


def test_publishing_checks_the_paper(cast, teacher):
    exam = create_exam(cast.course, title="小测")
    assert "at least one question" in teacher.post(url("publish", exam)).text
    add_question(exam, Question(type=QuestionType.OPEN, prompt="谈谈看法。", max_score=Decimal(5)), author=cast.teacher)
    assert "no key or standard answer: 1" in teacher.post(url("publish", exam)).text
    teacher.post(url("publish", exam), {"without_keys": ""})
    assert Exam.objects.get().published

    teacher.post(url("publish", exam), {"unpublish": ""})
    add_question(exam, Question(type=QuestionType.SINGLE, prompt="选一个。", max_score=Decimal(1)), author=cast.teacher)
    assert "fewer than two options: 2" in teacher.post(url("publish", exam), {"without_keys": ""}).text
    assert not Exam.objects.get().published


def test_an_exam_is_not_taken_from_students_who_are_writing(cast, teacher, exam):
    Attempt.objects.create(exam=exam, student=cast.student.roster_rows.get())
    assert teacher.post(url("publish", exam), {"unpublish": ""}).status_code == 400
    assert teacher.post(url("delete", exam)).status_code == 400


def test_deleting_an_exam_with_answers_can_be_undone(teacher, exam):
    attempt = hand_in(exam, "00123", "吸收水分")
    assert url("restore", exam) in teacher.post(url("delete", exam), follow=True).text
    assert teacher.get(url("exam", exam)).status_code == 404
    assert exam.title not in teacher.get(reverse("exams:home")).text
    assert teacher.post(url("restore", exam), follow=True).status_code == 200
    assert attempt.answers.filter(text="吸收水分").exists()


def test_questions_move_and_come_back_to_their_place_with_their_answers(teacher, exam):
    first, second = exam.paper()[:2]
    hand_in(exam, "00123", "吸收水分", "B")
    teacher.post(url("arrange_question", first), {"action": "up"})
    teacher.post(url("arrange_question", first), {"action": "down"})
    arranged = order(exam)
    assert arranged[:3] == [(1, "single"), (2, "open"), (3, "multiple")]

    teacher.post(url("arrange_question", second), {"action": "remove"})
    assert order(exam) == [(1, "open"), (2, "multiple"), (3, "true_false"), (4, "blank")]
    teacher.post(url("restore_question", second))
    assert order(exam) == arranged
    assert second.answers.get().text == "B"


def test_a_copy_has_the_paper_but_no_answers_and_goes_only_to_ones_own_course(cast, teacher, exam):
    add_picture(exam.paper().first(), b"png")
    hand_in(exam, "00123", "吸收水分")
    teacher.post(url("copy", exam), {"title": "补考", "course": cast.other_teacher.courses.get().pk})
    assert Exam.objects.count() == 1

    course = create_course("明年的生物", teacher=cast.teacher)
    teacher.post(url("copy", exam), {"title": "补考", "course": course.pk})
    copy = course.exams.get()
    assert [one.rubric.spec for one in copy.paper()] == [one.rubric.spec for one in exam.paper()]
    assert bytes(copy.pictures.get().data) == b"png"
    assert (copy.published, copy.attempts.count()) == (False, 0)


def test_more_exams_and_questions_need_no_more_queries(cast, teacher, exam, django_assert_max_num_queries):
    pages = [reverse("exams:home"), url("course", cast.course), url("exam", exam)]
    with CaptureQueriesContext(connection) as few:
        assert [teacher.get(page).status_code for page in pages] == [200] * 3
    allowed = len(few)
    for question in make_exam(cast).paper():
        add_question(exam, question.rubric.spec, author=cast.teacher)
    create_exam(create_course("另一门课", teacher=cast.teacher), title="小测")
    with django_assert_max_num_queries(allowed):
        for page in pages:
            teacher.get(page)
