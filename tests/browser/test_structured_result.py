"""A paper with sections, materials and a choice, from the grade sheet to the student's phone."""

from playwright.sync_api import expect

from tests.cast import hand_in
from tests.releasing import release
from tests.structured import make_structured_exam

ANSWERS = ("B", "白日依山尽。", "320", "false", "需求富有弹性。", "参与光合作用。", "种皮", "适宜的温度。")


def test_a_result_fits_a_phone_and_says_what_did_not_count(cast, client_of, page_of, work):
    exam = make_structured_exam(cast)
    hand_in(exam, "00123", *ANSWERS)
    hand_in(exam, "00124", *ANSWERS[:5], "", *ANSWERS[6:])
    work()
    release(client_of(cast.teacher), exam)
    phone = page_of(cast.student, locale="zh-CN", viewport={"width": 360, "height": 740})
    phone.goto(f"/my/exams/{exam.pk}/result/")
    expect(phone.get_by_text("登鹳雀楼")).to_have_count(1)
    expect(phone.locator(".uncounted").last).to_contain_text("多做，不计分")
    phone.get_by_role("link", name="第3（3）题").click()
    expect(phone.get_by_role("heading", name="第 3（3） 题")).to_be_in_viewport()
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    teacher = page_of(cast.teacher, locale="zh-CN")
    teacher.goto(f"/exams/{exam.pk}/grades/")
    teacher.get_by_role("link", name="多做，不计分").last.click()
    expect(teacher.get_by_text("适宜的温度。", exact=True)).to_be_visible()
