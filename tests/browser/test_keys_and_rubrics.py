"""Deciding wordings, and editing a rubric on a slow network, in Chromium. The answers are model-written."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.cast import hand_in
from tests.releasing import WEAK, answer_to


def test_near_wordings_are_decided_at_the_desk_and_on_their_page(cast, exam, page_of, work):
    written = ["种子皮\n胚", "“种子皮”\n胚", "种皮\n胚芽", "种皮\n胚乳", "外壳\n胚"]
    attempts = [hand_in(exam, str(number), *WEAK[:4], text) for number, text in enumerate(written)]
    work()
    page = page_of(cast.teacher)
    page.goto(reverse("grading:answer", args=[answer_to(attempts[0], 5).pk]))
    page.get_by_role("button", name="Right for everyone").click()
    expect(page.get_by_text("is right for all who wrote it")).to_be_visible()

    page.get_by_role("link", name="Wordings").click()
    for wording in ("胚芽", "胚乳"):
        page.get_by_role("row", name=wording).get_by_role("button", name="Wrong for everyone").click()
        expect(page.get_by_role("row", name=wording)).to_contain_text("Judged wrong")
    work()
    answers = [answer_to(attempt, 5) for attempt in attempts]
    assert [answer.score for answer in answers] == [2, 2, 1, 1, 1]
    assert not any(answer.grade.needs_review for answer in answers)


def saves(request):
    return request.method == "POST" and request.headers.get("hx-trigger") == "editor"


def test_an_edit_made_while_the_preview_loads_is_the_one_saved(cast, exam, page_of, work):
    hand_in(exam, "00123", *WEAK)
    work()
    question, page, held = exam.paper()[0], page_of(cast.teacher), []
    page.goto(reverse("grading:rubric", args=[question.pk]))
    page.route("**/edit/", lambda route: route.fallback() if held or not saves(route.request) else held.append(route))
    page.get_by_label("Scoring point 2").fill("支撑")
    with page.expect_request(saves):
        page.get_by_role("button", name="Preview who moves").click()
    with page.expect_event("requestfailed"):
        page.get_by_label("Scoring point 2").fill("支撑植物体")
    page.get_by_role("button", name="Preview who moves").click()
    expect(page.get_by_text("Working…")).to_be_visible()
    work()
    page.get_by_role("button", name="Save and regrade").click()
    expect(page.get_by_text("being graded again")).to_be_visible()
    question.refresh_from_db()
    assert question.rubric.spec.rubric.standard_answers[0].points[1].text == "支撑植物体"
