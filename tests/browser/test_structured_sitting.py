"""A paper with sections, materials and a choice of questions, in Chromium and in Chinese."""

import pytest
from django.core.cache import cache
from django.urls import reverse
from playwright.sync_api import expect

from grading_site import richtext
from grading_site.attempts.actions import start_attempt
from grading_site.attempts.models import Answer
from grading_site.exams.materials import change_material
from grading_site.exams.moving import step_question, step_section
from grading_site.exams.pictures import store_pictures
from grading_site.exams.sections import change_section
from grading_site.files.values import Picture
from tests.cast import png
from tests.sitting import PATIENCE, call_now, eventually, shows, stored
from tests.structured import POEM, make_structured_exam

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
LONG_POEM = POEM + "".join(f"<p>注释{number}：楼在黄河边。</p>" for number in range(60))


@pytest.fixture
def exam(transactional_db, cast):
    return make_structured_exam(cast, time_limit=30)


@pytest.fixture
def open_paper(page_of, cast, exam):
    start_attempt(exam, student=cast.student.roster_rows.get())

    def opened(**options):
        page = page_of(cast.student, locale="zh-CN", **options)
        page.goto(reverse("attempts:sit", args=[exam.pk]))
        expect(page.locator("textarea").first).to_be_enabled(timeout=PATIENCE)
        return page

    return opened


@pytest.fixture
def edit_poem(cast, exam):
    def edit(html):
        poem = exam.materials.first()
        change_material(poem, html=html, compound=False, author=cast.teacher, based_on=poem.version)

    return edit


def question(page, label):
    return page.locator(f".question[data-label='{label}']")


def field(page, label):
    return question(page, label).get_by_role("textbox")


def states(page):
    return page.locator("#navigator a").evaluate_all("(links) => links.map((link) => link.title)")


def catch_up(page):
    cache.clear()
    call_now(page)


def compose(page, text):
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    return keyboard


def test_the_page_shows_which_answers_will_count_and_the_server_agrees(open_paper):
    page = open_paper(**PHONE)
    page.get_by_label("绝句").check()
    page.get_by_role("button", name="已答 1/6").tap()
    assert states(page) == ["已答", *["未答"] * 4, *["选做"] * 3]
    page.locator("#navigator").get_by_text("5（1）").tap()
    expect(field(page, "5（1）")).to_be_in_viewport()
    # Playwright scrolls to the sticky bar first. It makes sure that a click lands, but not the click after a tap.
    page.get_by_role("button", name="交卷").first.click()
    expect(page.locator("#unanswered a").last).to_have_text("三、选做题（少选 1 题）")
    page.keyboard.press("Escape")

    field(page, "5（1）").fill("种皮")
    expect(question(page, "4").get_by_text("不必作答")).to_be_visible()
    field(page, "4").fill("参与 光合作用")
    shows(page, "#notice", "选做题答多了")
    expect(question(page, "4").locator(".count")).to_have_text("字数： 6")
    expect(question(page, "5（1）").get_by_text("清空本大题中前面一题")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="交卷").first.click()
    expect(page.locator("#unanswered a")).to_have_text(["2", "3（1）", "3（2）", "3（3）"])
    expect(page.locator("#chosen a")).to_have_text(["4"])
    expect(page.locator("#extra a")).to_have_text(["5（1）"])
    page.locator("#submit").tap()
    shows(page, ".receipt", "2 / 6")
    assert {answer.question.label for answer in Answer.objects.exclude(uncounted="")} == {"5（1）", "5（2）"}


def test_a_choice_can_be_cleared_so_that_a_later_question_counts(open_paper, exam):
    change_section(exam.sections.first(), heading="一、诗歌阅读", instruction="", choose=1, restarts_numbering=False)
    page = open_paper()
    page.get_by_label("绝句").check()
    field(page, "2").fill("白日依山尽")
    eventually(page, lambda: len(stored()) == 2)
    page.get_by_role("button", name="清除选择").click()
    expect(question(page, "2").get_by_text("计分", exact=True)).to_be_visible()
    call_now(page)
    eventually(page, lambda: stored() == {2: "白日依山尽"})


def test_a_long_material_stays_beside_its_questions_and_scrolls_by_itself(open_paper, edit_poem):
    edit_poem(LONG_POEM)
    page = open_paper(viewport={"width": 1280, "height": 500})
    poem, answer = page.locator(".material").first, field(page, "2")
    answer.fill("白日依山尽\n" * 30)
    answer.evaluate("(field) => field.scrollIntoView({ block: 'end', behavior: 'instant' })")
    expect(poem.get_by_text("登鹳雀楼")).to_be_in_viewport()
    assert poem.bounding_box()["x"] + poem.bounding_box()["width"] < answer.bounding_box()["x"]
    assert poem.evaluate("(poem) => poem.scrollHeight > poem.clientHeight")


def test_on_a_phone_the_material_is_a_tap_away_and_the_caret_stays(open_paper, edit_poem):
    edit_poem(LONG_POEM)
    page = open_paper(**PHONE)
    answer, read, text = field(page, "2"), question(page, "2").get_by_text("查看材料"), page.locator("#reader > div")
    # What is left above a keyboard.
    page.set_viewport_size({"width": 360, "height": 320})
    answer.fill("白日依山尽\n" * 30)
    shows(page, "#save-state", "已保存")
    answer.evaluate("(field) => field.scrollIntoView({ block: 'end', behavior: 'instant' })")
    expect(read).to_be_in_viewport(ratio=1)
    place = answer.bounding_box()

    def tap_in_place(button):
        # Playwright's own tap may scroll the page first.
        page.touchscreen.tap(button.bounding_box()["x"] + 10, button.bounding_box()["y"] + 10)

    tap_in_place(read)
    expect(text.get_by_text("登鹳雀楼")).to_be_visible()
    text.evaluate("(text) => text.scrollTop = 300")
    tap_in_place(page.get_by_role("button", name="返回作答"))
    expect(text).to_be_hidden()
    expect(answer).to_be_focused()
    assert answer.bounding_box() == place
    read.tap()
    assert text.evaluate("(text) => text.scrollTop") == 300
    edit_poem("<p>春晓</p>")
    catch_up(page)
    shows(page, "#reader", "春晓")


def test_symbols_go_in_at_the_caret_by_mouse_or_keyboard_and_can_be_undone(open_paper):
    page = open_paper()
    answer = field(page, "4")
    answer.press_sequentially("HO")
    answer.press("ArrowLeft")
    question(page, "4").get_by_role("button", name="符号").click()
    page.get_by_role("button", name="₂").click()
    expect(answer).to_have_value("H₂O")
    page.keyboard.press("Control+z")
    expect(answer).to_have_value("HO")

    field(page, "5（1）").press_sequentially("Fe")
    for key in ("F2", "ArrowRight", "Enter", "F2", "ArrowRight", "ArrowRight", "Space", "Escape"):
        page.keyboard.press(key)
    expect(question(page, "5（1）").locator(".palette")).to_have_count(0)
    expect(field(page, "5（1）")).to_be_focused()
    call_now(page)
    eventually(page, lambda: stored() == {6: "HO", 7: "Fe³⁺"})


def test_a_symbol_waits_for_pinyin_but_not_for_a_word_that_android_is_composing(open_paper):
    def press_while_composing(page, label, text):
        question(page, label).get_by_role("button", name="符号").tap()
        field(page, label).tap()
        keyboard = compose(page, text)
        page.get_by_role("button", name="²", exact=True).tap()
        expect(field(page, label)).to_be_focused()
        return keyboard

    keyboard = press_while_composing(page := open_paper(**PHONE), "2", "mi")
    expect(field(page, "2")).to_have_value("mi")
    keyboard.send("Input.insertText", {"text": "米"})
    press_while_composing(open_paper(**PHONE, user_agent="Mozilla/5.0 (Linux; Android 14)"), "4", "x")
    eventually(page, lambda: stored() == {2: "米²", 6: "x²"})


def test_changes_of_structure_reach_the_page_and_leave_the_caret_and_undo_alone(open_paper, edit_poem, exam):
    page, (reading, _, optional) = open_paper(), exam.sections.all()
    field(page, "5（1）").fill("种皮")
    field(page, "4").press_sequentially("water")
    picture = Picture(content_type="image/png", data=png())
    store_pictures(exam, [picture])
    page.route("**/pictures/**", lambda route: route.abort(), times=1)
    edit_poem(POEM + richtext.picture_tag(picture.digest))
    step_section(reading, down=True)
    step_section(reading, down=True)
    change_section(optional, heading="三、简答题", instruction="", choose=None, restarts_numbering=False)
    catch_up(page)
    shows(page, "#changes", "“三、简答题”改为每题必答")
    shows(page, "#changes", "第 4 题前的材料有改动")
    expect(page.locator("#paper h2")).to_contain_text(["案例分析", "简答题", "诗歌阅读"])
    assert states(page)[3:] == ["已答", "已答", "未答", "未答, 刚修改过", "未答, 刚修改过"]
    expect(page.locator(".material img")).to_have_js_property("naturalWidth", 4, timeout=PATIENCE)
    page.keyboard.press("Control+z")
    expect(field(page, "2")).to_have_value("")

    page.keyboard.type("HO")
    page.keyboard.press("ArrowLeft")
    step_question(exam.paper().get(label="2"), down=False)
    catch_up(page)
    shows(page, "#changes", "第 2 题已调到另一大题")
    page.keyboard.type("2")
    expect(field(page, "2")).to_have_value("H2O")
