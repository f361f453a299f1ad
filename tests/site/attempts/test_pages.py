from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam
from grading_site.exams.questions import revise_question
from termsim_engine.scoring.rubric import Key
from tests.cast import add_picture, hand_in, make_exam


@pytest.fixture
def picture_url(exam):
    picture = add_picture(exam.paper()[0], b"png")
    return reverse("picture", args=[picture.digest])


@pytest.fixture
def monitor(cast, client_of, exam):
    client = client_of(cast.teacher)
    return lambda **query: client.get(reverse("attempts:monitor", args=[exam.pk]), query)


def presences(response):
    return {seat.number: seat.presence for seat, _ in response.context["rows"]}


def test_home_lists_what_is_to_do_first_and_hides_drafts(cast, client_of, exam):
    now, day = timezone.now(), timedelta(days=1)
    make_exam(cast, title="草稿", published=False)
    make_exam(cast, title="错过", closes_at=now - day)
    released = make_exam(cast, title="已发布")
    hand_in(released, "00123")
    Exam.objects.filter(pk=released.pk).update(released_at=now)
    hand_in(make_exam(cast, title="已交"), "00123")
    make_exam(cast, title="下周", opens_at=now + day)
    response = client_of(cast.student).get(reverse("attempts:home"))
    assert [(entry.exam.title, entry.stage) for entry in response.context["page"]] == [
        ("期中测验", "open"),
        ("下周", "coming"),
        ("已交", "submitted"),
        ("已发布", "released"),
        ("错过", "closed"),
    ]
    assert reverse("release:result", args=[released.pk]) in response.text


def test_questions_and_pictures_show_only_while_writing_and_after_release(
    cast, client_of, exam, change, start, picture_url
):
    def sees(user):
        client = client_of(user)
        page = client.get(reverse("attempts:sit", args=[exam.pk])).text
        return "植物的根" in page, client.get(picture_url).status_code == 200

    assert sees(cast.student) == (False, False)
    candidate = start(cast.student)
    assert (sees(cast.student), sees(cast.other_student)) == ((True, True), (False, False))
    candidate.call(submit=True)
    assert sees(cast.student) == (False, False)
    change(released_at=timezone.now())
    assert sees(cast.student) == (False, True)


def test_the_paper_gives_away_no_key(candidate):
    page = candidate.page()
    assert "海豚" in page
    assert not [secret for secret in ("固定植株", "种皮", "checked") if secret in page]


def test_the_receipt_names_blank_and_late_questions_but_shows_no_answer(candidate):
    candidate.write("吸收水分", submit=True)
    candidate.write("B", question=1)
    page = candidate.page()
    assert "1 / 5" in page and "2, 3, 4, 5" in page and "(question 2)" in page
    assert "吸收水分" not in page


def test_a_teacher_rehearses_a_draft_without_leaving_an_attempt(cast, client_of, exam, change):
    change(published=False, time_limit=20, closes_at=timezone.now() - timedelta(days=1))
    response = client_of(cast.teacher).get(reverse("attempts:rehearse", args=[exam.pk]))
    state = response.context["sitting"]["state"]
    assert "植物的根" in response.text
    assert round((state["deadline"] - state["now"]) / 60_000) == 20
    assert not Attempt.objects.exists()


def test_the_teacher_sees_who_is_absent_writing_offline_and_done(candidate, exam, monitor):
    hand_in(exam, "00125", "固定植株", " ")
    assert presences(monitor()) == {"00123": "writing", "00124": "absent", "00125": "done"}
    assert [progress and progress.answered for _, progress in monitor().context["rows"]] == [0, None, 1]
    candidate.let_pass(minutes=1)
    assert presences(monitor(show="offline")) == {"00123": "offline"}
    candidate.call()
    assert presences(monitor(q="学生甲")) == {"00123": "writing"}


def test_the_teacher_compares_late_text_with_the_answer(candidate, cast, client_of, exam, monitor):
    candidate.write("吸收水分", submit=True)
    candidate.write("<i>固定植株</i>")
    assert list(presences(monitor(show="kept"))) == ["00123"]
    page = client_of(cast.teacher).get(reverse("attempts:seat", args=[exam.pk, candidate.attempt.student_id])).text
    assert "吸收水分" in page and "&lt;i&gt;固定植株" in page


def test_watching_a_larger_class_takes_no_more_queries(exam, monitor):
    def queries_after(numbers):
        for number in numbers:
            hand_in(exam, str(number), "固定植株")
        with CaptureQueriesContext(connection) as queries:
            monitor()
        return len(queries)

    assert queries_after(range(1)) == queries_after(range(1, 20))


def test_the_seat_page_shows_the_whole_paper_in_words(candidate, cast, client_of, exam):
    blanks = candidate.questions[4]
    spec = replace(blanks.rubric.spec, key=Key(text="种皮|外皮\n胚"))
    revise_question(blanks, spec, author=cast.teacher, based_on=1)
    candidate.write("true", question=3)
    candidate.write("\n胚芽", question=4, submit=True)
    candidate.write("false", question=3)
    url = reverse("attempts:seat", args=[exam.pk, candidate.attempt.student_id])
    shown = strip_tags(client_of(cast.teacher).get(url, headers={"accept-language": "zh-hans"}).text)
    assert all(text in shown for text in ("植物的根", "B. 海豚", "正确", "错误", "(1) 种皮 或 外皮", "(2) 胚芽"))
    assert not any(raw in shown for raw in ("true", "false", "|"))
    assert "种皮 or 外皮" in client_of(cast.teacher).get(reverse("exams:exam", args=[exam.pk])).text
