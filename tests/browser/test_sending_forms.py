"""Double clicks, expired sign-ins and lost connections, on any form."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from grading_site.accounts.models import Course
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam
from grading_site.grading.models import Mark, Release
from tests.cast import PASSWORD, hand_in, make_exam
from tests.marking import CLASS, sit
from tests.releasing import RIGHT

# A real double click is stopped in the page. This one reaches the server twice, and the first response is dropped.
SEND_TWICE = """(button) => {
  const { form } = button;
  addEventListener("submit", (event) => {
    event.preventDefault();
    fetch(form.getAttribute("action") ?? "", { method: "POST", body: new FormData(form, button), redirect: "manual" });
  }, { once: true });
  button.click();
  setTimeout(() => button.click(), 20);
}"""


def click_twice(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.evaluate(SEND_TWICE)


def sign_in_from_the_notice(page, username):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    tab = opened.value
    tab.fill("[name=username]", username)
    tab.fill("[name=password]", PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
    tab.close()


@pytest.fixture
def page(cast, page_of):
    page = page_of(cast.teacher)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def test_a_course_a_copy_and_a_question_are_made_once(exam, page):
    page.goto(reverse("exams:home"))
    page.fill("[name=name]", "九年级化学")
    click_twice(page, "Create the course")
    assert Course.objects.filter(name="九年级化学").count() == 1

    page.goto(reverse("exams:copy", args=[exam.pk]))
    click_twice(page, "Copy")
    assert Exam.objects.count() == 2

    page.goto(reverse("grading:new_question", args=[exam.pk]))
    page.get_by_role("textbox", name="Question text").fill("叶有什么功能？")
    page.fill("[name=max_score]", "4")
    with page.expect_navigation():
        page.locator("#save").evaluate("(button) => (button.click(), button.click())")
    assert exam.paper().count() == 6


def test_a_groups_mark_and_a_release_report_success(exam, work, page):
    answers = [hand_in(exam, number, *RIGHT).answers.get(question__position=1) for number in ("00123", "00124")]
    work()
    page.goto(reverse("grading:group", args=[answers[0].pk]))
    click_twice(page, "Mark the ticked answers")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert Mark.objects.count() == 2

    work()
    page.goto(reverse("release:release", args=[exam.pk]))
    for box in page.locator("main [type=checkbox]").all():
        box.check()
    click_twice(page, "Release")
    expect(page.locator(".alert-success")).to_be_visible()
    assert Release.objects.count() == 1


def test_extend_acts_once_even_if_the_page_has_reloaded_between_the_clicks(cast, client_of, page):
    exam = make_exam(cast, time_limit=30)
    client_of(cast.student).post(reverse("attempts:start", args=[exam.pk]))
    before = Attempt.objects.get().deadline
    page.goto(reverse("attempts:monitor", args=[exam.pk]))
    click_twice(page, "Extend")
    extend = page.get_by_role("button", name="Extend")
    extend.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with page.expect_navigation():
        extend.dblclick()
    assert Attempt.objects.get().deadline - before == timedelta(minutes=10)


def test_a_mark_whose_response_was_lost_can_be_sent_again(exam, work, page):
    sit(exam, CLASS[:3])
    work()
    page.goto(reverse("grading:desk", args=[exam.paper()[0].pk]))
    page.route("**/desk/", lambda route: (route.fetch(), route.abort()), times=1)
    page.fill("[name=points]", "2")
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved: 2")).to_be_visible()
    assert Mark.objects.count() == 1


def test_a_mark_outlasts_an_expired_sign_in(exam, work, page):
    sit(exam, CLASS[:3])
    work()
    page.goto(reverse("grading:desk", args=[exam.paper()[0].pk]))
    page.fill("[name=comment]", "要点不全")
    page.fill("[name=points]", "2")
    Session.objects.all().delete()
    page.keyboard.press("Enter")
    sign_in_from_the_notice(page, "teacher")
    page.locator("[data-save]").click()
    expect(page.locator("#signed-out")).to_be_hidden()
    assert list(Mark.objects.values_list("points", "comment")) == [(2, "要点不全")]


def test_a_form_outlasts_an_expired_sign_in_and_is_not_sent_as_someone_else(cast, page):
    page.goto(reverse("exams:home"))
    page.fill("[name=name]", "九年级化学")
    page.context.clear_cookies()
    for username in ("other", "teacher"):
        page.get_by_role("button", name="Create the course").click()
        sign_in_from_the_notice(page, username)
    page.get_by_role("button", name="Create the course").click()
    expect(page.get_by_role("heading", name="九年级化学")).to_be_visible()
    assert Course.objects.get(name="九年级化学").teachers.get() == cast.teacher


def test_signing_out_offline_holds_for_the_next_person(cast, page_of):
    page = page_of(cast.student)
    page.goto(reverse("attempts:home"))
    page.context.set_offline(True)
    page.get_by_role("button", name="Sign out").click()
    page.close()
    page.context.set_offline(False)
    page = page.context.new_page()
    page.goto(reverse("attempts:home"))
    assert not Session.objects.exists()
    page.fill("[name=username]", cast.other_student.username)
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="学生乙")).to_be_visible()


def test_signing_out_of_a_paper_still_sends_its_last_text(cast, exam, client_of, page_of):
    client_of(cast.student).post(reverse("attempts:start", args=[exam.pk]))
    page = page_of(cast.student)
    page.goto(reverse("attempts:sit", args=[exam.pk]))
    page.locator("textarea").first.fill("吸收水分")
    page.get_by_role("button", name="Sign out").first.click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert Answer.objects.filter(text="吸收水分").exists()
