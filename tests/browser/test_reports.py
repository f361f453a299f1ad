from decimal import Decimal

from playwright.sync_api import expect

from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from tests.cast import hand_in


def test_the_explorer_shows_its_result_when_the_worker_is_done(cast, page_of, work):
    page = page_of(cast.teacher)
    page.goto("/explorer/")
    page.get_by_label("First text").fill("小猫追蝴蝶")
    page.get_by_label("Second text").fill("小狗追皮球")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Working…")).to_be_visible()
    work()
    expect(page.get_by_role("img", name="Dependency tree")).to_have_count(2)


def test_an_admin_pages_through_the_table_and_opens_an_answer(cast, exam, page_of, work):
    answers = [hand_in(exam, f"s{number}", "固定植株。").answers.get(question__position=1) for number in range(21)]
    marks = [NewMark(answer_id=answer.pk, points=Decimal(2)) for answer in answers]
    record_marks(exam.paper()[0], marks, teacher=cast.teacher, source=Mark.Source.IMPORT, saw_grade=False)
    work()
    page = page_of(cast.admin, viewport={"width": 390, "height": 800})
    page.goto("/agreement/")
    page.get_by_role("img", name="A scatter plot").evaluate("chart => chart.decode()")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="Next").click()
    page.get_by_role("link", name="七年级生物 · 期中测验 · Q1 · s20").click()
    expect(page.get_by_role("heading", name="The answer of s20")).to_be_visible()


def test_back_in_the_explorer_shows_the_texts_that_its_result_is_for(cast, page_of, work):
    page = page_of(cast.teacher)
    page.goto("/explorer/")
    page.get_by_role("button", name="医生 ↔ 大夫").click()
    page.wait_for_url("/explorer/*/")
    page.get_by_label("First text").fill("小猫")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    work()
    page.go_back()
    expect(page.get_by_role("heading", name="Similarity by each method")).to_be_visible()
    expect(page.get_by_label("First text")).to_have_value("医生")
