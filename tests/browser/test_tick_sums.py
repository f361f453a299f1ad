from django.urls import reverse
from playwright.sync_api import expect

from tests.cast import hand_in
from tests.keys import RULED, with_key
from tests.releasing import answer_to


def test_ticks_add_up_by_the_rubrics_rules_even_if_saved_at_once(cast, exam, work, page_of):
    question = with_key(exam.paper()[0], RULED)
    answer = answer_to(hand_in(exam, "1", "不知道"), 1)
    work()
    page = page_of(cast.teacher)
    page.goto(reverse("grading:answer", args=[answer.pk]))
    for key, total in zip("wqer", "0466", strict=True):
        page.keyboard.press(key)
        expect(page.locator("[name=points]")).to_have_value(total)
    held = []
    page.route("**/desk/sum/**", lambda route: held.append(route))
    with page.expect_request("**/desk/sum/**"):
        page.keyboard.press("q")
    page.keyboard.press("Enter")
    with page.expect_response(lambda response: response.request.method == "POST"):
        held[0].continue_()
    assert question.answers.get().standing.mark.points == 0
