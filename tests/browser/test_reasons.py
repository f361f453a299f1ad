"""A grade's reasons at the desk and in a student's result, in Chinese. The answers are model-written."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.cast import hand_in
from tests.marking import BODIES, CLASS, mark_on_its_page, sit
from tests.releasing import answer_to, release


def test_a_slip_is_queried_and_a_student_reads_why_each_point_earned(cast, exam, page_of, client_of, work):
    attempt = hand_in(exam, "00123", "根从土里喝水，还能固定植株，但是不能储存营养物质")
    slipped, *_ = sit(exam, [BODIES[0], *CLASS[:12]])
    work()
    teacher = client_of(cast.teacher)
    mark_on_its_page(teacher, slipped, 0)
    work()
    page = page_of(cast.teacher, locale="zh-CN")
    page.goto(reverse("grading:desk", args=[slipped.question_id], query={"queue": "needed"}))
    expect(page.get_by_text("这个分数可能是误评")).to_be_visible()
    page.goto(reverse("grading:answer", args=[answer_to(attempt, 1).pk]))
    expect(page.locator(".evidence-points")).to_contain_text("答出：“固定植株”")

    release(teacher, exam)
    page.goto(reverse("release:students_view", args=[attempt.pk]))
    points = page.locator(".evidence-points").first
    expect(points).to_contain_text("答出：“固定植株”")
    expect(points).to_contain_text("与这一点不符")
