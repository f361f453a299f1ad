"""The marking desk beside a long passage. The passage and the answers are model-written."""

from playwright.sync_api import expect

from tests.cast import hand_in
from tests.structured import CASE, make_structured_exam

PASSAGE = CASE + "<p>店主又走访了附近的几所学校，发现学生买笔记本时很看重价格，同类的商品也很多。</p>" * 30
ANSWERS = (
    "需求富有弹性，所以降价以后销量增加的幅度大于价格下降的幅度，总收入就增加了。",
    "买的人多了。",
    "需求富有弹性。",
)


def test_a_long_passage_stays_beside_the_answer_where_it_was_scrolled_to(cast, page_of, work):
    exam = make_structured_exam(cast)
    question = exam.paper().get(label="3（3）")
    exam.materials.filter(pk=question.material_id).update(html=PASSAGE)
    for number, text in enumerate(ANSWERS):
        hand_in(exam, f"9{number}", "B", "白日依山尽。", "320", "true", text, "参与光合作用。")
    work()
    page = page_of(cast.teacher, locale="zh-CN", viewport={"width": 1366, "height": 650})
    page.goto(f"/questions/{question.pk}/desk/")
    passage, answer = page.locator(".passage"), page.locator("[name=answer]")
    for part in (".passage", ".asked", ".evidence-text", ".evidence-points", ".mark-bar"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    passage.evaluate("passage => passage.scrollTop = 300")
    passage.click()
    first = answer.input_value()
    page.keyboard.press("Enter")
    expect(answer).not_to_have_value(first)
    expect(passage).to_have_js_property("scrollTop", 300)
    page.get_by_role("link", name="第 3（2） 题").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("3（2）")
    expect(passage).to_have_js_property("scrollTop", 300)
