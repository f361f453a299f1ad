"""Repairing a paper's reading with the mouse and the keyboard. The paper is model-written."""

from contextlib import contextmanager

from django.urls import reverse
from playwright.sync_api import expect

from grading_site.exams.models import Exam
from grading_site.imports.actions import File, upload_paper
from tests.site.imports.test_paper_repairs import KEYS, PAPER


def test_lines_are_selected_repaired_and_linked_to_their_questions(cast, page_of, work):
    upload = upload_paper(cast.course, File("卷.txt", (PAPER + KEYS).encode()), teacher=cast.teacher)
    work()
    page = page_of(cast.teacher, viewport={"width": 1366, "height": 768})
    page.goto(reverse("imports:upload", args=[upload.pk]))
    selected, cards = page.locator('.line[aria-selected="true"]'), page.locator("article")

    def settled():
        expect(page.locator("#paper")).to_have_attribute("aria-busy", "false")

    @contextmanager
    def repairing():
        with page.expect_response(lambda response: response.status == 202):
            yield
        work()
        settled()

    def press(*keys):
        for key in keys:
            with repairing():
                page.keyboard.press(key)

    settled()
    cards.nth(2).locator(".stem").click()
    expect(selected).to_contain_text("修建梯田")
    page.keyboard.press("ArrowDown")
    press("s")
    expect(cards).to_have_count(5)
    expect(page.locator("article.linked")).to_contain_text("期中")
    press("r")
    expect(cards).to_have_count(6)
    press("z", "z")
    expect(cards).to_have_count(4)

    page.locator('[data-line="8"]').click()
    page.locator('[data-line="10"]').click(modifiers=["ControlOrMeta"])
    expect(selected).to_have_count(2)
    with repairing():
        page.get_by_role("button", name="Ignore").click()
    page.locator('[data-line="13"]').click()
    with repairing():
        page.get_by_label("Is the key of…").select_option("2.0")
    page.locator('[data-line="12"]').click()
    with repairing():
        page.get_by_label("Is the key of…").select_option("4.0")

    page.reload()
    settled()
    with page.expect_navigation():
        page.get_by_role("button", name="Import the questions").click()
    first, second, third, _last = (question.rubric.spec for question in Exam.objects.get().paper())
    assert (first.key.text, second.key.text, third.prompt) == ("A", "B", "修建梯田有什么好处？")
