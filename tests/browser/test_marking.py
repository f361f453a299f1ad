import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from grading_site.grading.models import Mark
from tests.marking import CLASS, add_colleague, mark_on_its_page, scored, sit


@pytest.fixture
def open_page(cast, exam, page_of):
    def opened(name, subject=None, **options):
        page = page_of(cast.teacher, **options)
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
    page.goto(f"{page.url}?queue=more")
    accepted = turn(page, "Enter")
    assert scored(accepted).teacher_points == Mark.objects.get().machine_points

    page.keyboard.press("c")
    page.keyboard.insert_text("要点不全")
    halved = turn(page, "Escape", "3", ".", "Enter")
    assert scored(halved).teacher_points == 3.5

    expect(page.get_by_text("Drawn at random")).to_be_visible()
    for key in ("7", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#trouble")).to_contain_text("between 0 and 6")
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


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


# The moment that the next answer is there, with the clock held so that a slow machine sees the same double press.
AGAIN_AT_ONCE = """() => new Promise((done) => {
  const init = { key: "Enter", code: "Enter", detail: 1, bubbles: true, cancelable: true };
  const enter = new KeyboardEvent("keydown", init);
  const click = new MouseEvent("click", init);
  document.body.addEventListener("turned", () => {
    document.querySelector("form.marking").dispatchEvent(enter);
    document.querySelector("[name=quick]").dispatchEvent(click);
    done(document.querySelector("form.marking").classList.contains("htmx-request"));
  }, { once: true });
  document.querySelector("[data-save]").click();
})"""


def test_a_double_enter_or_click_does_not_mark_the_next_answer(exam, work, open_page):
    sit(exam, CLASS[:12])
    work()
    page = open_page("desk")
    assert not page.evaluate(AGAIN_AT_ONCE)
    assert Mark.objects.count() == 1
    turn(page, "2", "Enter")
    assert Mark.objects.count() == 2


def test_unticked_answers_outlast_back_a_bad_mark_and_the_groups_mark(exam, work, open_page):
    answers = sit(exam, ["固定植株", "固定植株", "固定植株。", "固定植株！", "开花结果"])
    work()
    page = open_page("group", answers[0])
    odd = page.get_by_label("固定植株。")
    odd.uncheck()
    page.get_by_role("link", name="Machine's grade").first.click()
    page.go_back()
    expect(odd).not_to_be_checked()
    page.fill("[name=comment]", "只答了一点")
    press(page, "Escape", "9", "Enter")
    expect(page.locator("#trouble")).to_contain_text("between 0 and 6")
    press(page, "Backspace", "2", "Enter", "Enter")
    expect(page.locator("main .alert")).to_have_text(["3 answers were marked."])
    assert [scored(answer).teacher_points for answer in answers] == [2, 2, None, 2, None]
    assert set(Mark.objects.values_list("comment", flat=True)) == {"只答了一点"}
    expect(open_page("group", answers[0]).get_by_label("固定植株。")).not_to_be_checked()

    page.get_by_role("link", name="Marking desk").click()
    expect(page.locator("form.marking")).to_be_focused()
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "z")
    assert Mark.objects.count() == 3
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "z")
    expect(page.get_by_text("3 marks were taken back.")).to_be_visible()


def test_an_answers_page_keeps_the_mark_through_refusals(cast, client_of, exam, work, open_page):
    [answer] = sit(exam, CLASS[:1])
    work()
    page = open_page("answer", answer)
    page.fill("[name=comment]", "要点不全")
    press(page, "Escape", "9", "Enter")
    expect(page.locator("#trouble")).to_contain_text("between 0 and 6")
    mark_on_its_page(client_of(add_colleague(cast)), answer, "5")
    press(page, "Backspace", "3", "Enter")
    expect(page.get_by_text("Your mark and comment are still below")).to_be_visible()
    press(page, "4", "Enter")
    expect(page.get_by_text("The mark is saved.")).to_be_visible()
    assert (scored(answer).score, answer.marks.last().comment) == (4, "要点不全")

    Session.objects.all().delete()
    press(page, "2", "Enter")
    expect(page.locator("#signed-out")).to_be_visible()
    expect(page.locator("[name=points]")).to_have_value("2")


def test_the_mark_bar_covers_nothing_on_a_small_laptop(cast, client_of, exam, work, open_page):
    answers = sit(exam, [text * 12 for text in CLASS[:12]])
    work()
    for number, answer in enumerate(answers[:9]):
        mark_on_its_page(
            client_of(cast.teacher), answer, "3", comment=f"第{number}条评语：要点不全，请再对照课本看一看根的作用"
        )
    page = open_page("desk", viewport={"width": 1366, "height": 650})
    evidence, bar = (page.locator(part).bounding_box() for part in (".evidence", ".mark-bar"))
    assert evidence["y"] + evidence["height"] <= bar["y"]
    press(page, "3")
    expect(page.locator("[name=points]")).to_be_in_viewport()
