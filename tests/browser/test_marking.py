import pytest
from django.urls import reverse
from playwright.sync_api import expect

from grading_site.grading.models import Mark
from tests.marking import CLASS, scored, sit


@pytest.fixture
def open_page(cast, exam, page_of):
    def opened(name, subject=None):
        page = page_of(cast.teacher)
        page.goto(reverse(f"grading:{name}", args=[(subject or exam.paper().first()).pk]))
        return page

    return opened


def turn(page, *keys):
    """Press the keys, wait for another answer, and return the id of the one that was there."""
    shown = page.locator("[name=answer]")
    before = shown.input_value()
    for key in keys:
        page.keyboard.press(key)
    expect(shown).not_to_have_value(before)
    return int(before)


def test_a_teacher_marks_by_the_keyboard_alone(exam, work, open_page):
    sit(exam, CLASS[:12])
    work()
    page = open_page("desk")
    accepted = turn(page, "Enter")
    assert scored(accepted).teacher_points == Mark.objects.get().machine_points

    page.keyboard.press("c")
    page.keyboard.insert_text("要点不全")
    halved = turn(page, "Escape", "3", ".", "Enter")
    assert scored(halved).teacher_points == 3.5

    expect(page.get_by_text("Drawn at random")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_have_text("Give a mark from 0 to 6.")
    ticked = turn(page, "q", "w", "e", "w", "Shift+Digit1", "Enter")
    mark = Mark.objects.get(answer=ticked)
    assert (mark.points, len(mark.points_met), mark.comment, mark.source) == (4, 2, "要点不全", "check")

    turn(page, "z")
    assert turn(page, "f", "Enter") == ticked
    assert scored(ticked).teacher_points == 6
    assert scored(turn(page, "s")).teacher_points is None
    expect(page.get_by_text("3 of 12 marked")).to_be_visible()


def test_an_input_method_neither_blocks_the_keys_nor_saves_a_comment_early(exam, work, open_page):
    sit(exam, CLASS[:2])
    work()
    page = open_page("desk")
    for code in ("Digit2", "Period"):
        page.dispatch_event("form.marking", "keydown", {"key": "Process", "code": code, "keyCode": 229})
    expect(page.locator("[name=points]")).to_have_value("2.5")
    page.dispatch_event("[name=comment]", "keydown", {"key": "Enter", "code": "Enter", "isComposing": True})
    page.dispatch_event("form.marking", "keydown", {"key": "Enter", "code": "Enter", "repeat": True})
    turn(page, "Backspace", "4", "Enter")
    assert Mark.objects.get().points == 4


def test_one_click_accepts_a_students_wording(exam, work, open_page):
    sit(exam, ["吸收土壤中的水分，大风刮来也没事"])
    work()
    page = open_page("desk")
    page.keyboard.press("w")
    page.get_by_role("button", name="大风刮来也没事").click()
    expect(page.get_by_text("now earns this point")).to_be_visible()
    expect(page.locator("[name=points]")).to_have_value("4")
    assert exam.paper().first().rubric.spec.rubric.standard_answers[0].points[1].accepted == ("大风刮来也没事",)


def test_a_group_is_marked_at_once_but_for_those_unticked(exam, work, open_page):
    answers = sit(exam, ["固定植株", "固定植株", "固定植株。", "开花结果"])
    work()
    page = open_page("groups")
    page.get_by_role("link", name="Has 「固定植株」").click()
    page.get_by_label("固定植株。").uncheck()
    expect(page.locator("[data-ticked-count]")).to_have_text("2")
    for key in ("3", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("2 answers were marked.")).to_be_visible()
    assert [scored(answer).teacher_points for answer in answers] == [3, 3, None, None]
