from django.urls import reverse
from playwright.sync_api import expect

from grading_site.exams.actions import create_exam


def test_a_teacher_types_a_paper_and_reorders_it_by_keyboard(cast, page_of):
    exam = create_exam(cast.course, title="小测")
    page = page_of(cast.teacher)
    page.goto(reverse("exams:exam", args=[exam.pk]))
    page.get_by_role("link", name="Multiple choice").click()
    expect(page.get_by_role("textbox", name="Standard answer")).to_be_hidden()
    page.get_by_role("textbox", name="Question text").fill("哪些是金属？")
    page.get_by_role("button", name="Add an option").click()
    for letter, text in zip("ABCDE", "铁硫碳氧铜", strict=True):
        page.get_by_role("textbox", name=f"Option {letter}", exact=True).fill(text)
    page.get_by_label("Option A is right").check()
    page.get_by_label("Option E is right").check()
    page.get_by_role("button", name="Save and add another").click()

    for saved, prompt in enumerate(("铁为什么生锈？", "怎样防锈？"), 1):
        expect(page.get_by_text(f"Question {saved} is saved")).to_be_visible()
        page.get_by_label("Open question").check()
        page.get_by_role("textbox", name="Question text").fill(prompt)
        page.get_by_role("textbox", name="Standard answer").fill("与水和氧气有关。")
        expect(page.locator(".drafted li")).to_contain_text("与水和氧气有关")
        page.get_by_role("button", name="Save and add another").click()
    expect(page.get_by_text("Question 3 is saved")).to_be_visible()
    page.get_by_role("link", name="Cancel").click()

    page.get_by_label("Move question 1 down").press("Enter")
    expect(page.get_by_label("Move question 2 down")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Move question 3 down")).to_be_focused()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Under way")).to_be_visible()
    assert exam.paper().last().rubric.spec.key.text == "AE"
