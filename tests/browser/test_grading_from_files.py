import re

from django.urls import reverse
from playwright.sync_api import expect

from grading_site.exams.models import Exam
from grading_site.grading.scores import submitted_answers, with_scores
from tests.importing import stored
from tests.structured import make_structured_exam

PAPER = """气象小测（满分7分）
一、单选题
1. 测量气温用（ ）
A. 雨量器 B. 温度计
答案：B
二、简答题
2. 台风会带来哪些危害？
答案：（1）狂风；（2）暴雨。
3. 这道题印错了。
"""
ANSWERS = "学号,测量气温用（ ）,台风那题\n007,温度计,狂风和暴雨\n008,雨量器,\n"


def test_a_teacher_grades_two_files_from_the_home_page(cast, page_of, work):
    page = page_of(cast.admin)

    def press_and_wait(button):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        work()

    page.goto("/")
    page.get_by_role("link", name="Import a paper and answers").click()
    for label, text in [("The paper", PAPER), ("The answers", ANSWERS)]:
        page.get_by_label(label).set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()})
    press_and_wait("Read the files")

    expect(page.get_by_text("Differs")).to_be_visible()
    expect(page.locator("#paper")).to_have_attribute("aria-busy", "false")
    page.locator("#question-3").get_by_label("Leave out").check()
    page.get_by_role("spinbutton", name="Open question").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Agrees")).to_be_visible()
    page.reload()
    page.locator("#question-1").get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Option C").fill("风向标")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Agrees")).to_be_visible()
    press_and_wait("Save the paper and go on")

    page.get_by_label("台风那题").select_option("2")
    page.reload()
    press_and_wait("Update the preview")
    press_and_wait("Import and grade")

    page.wait_for_url(re.compile("/exams/"))
    expect(page.get_by_text("New or changed answers: 4")).to_be_visible()
    exam = Exam.objects.get(course__teachers=cast.admin)
    assert [question.options for question in exam.paper()] == [["雨量器", "温度计", "风向标"], []]
    scores = with_scores(submitted_answers()).order_by("attempt__student__number", "question")
    assert [answer.score for answer in scores] == [2, 5, 0, 0]


def test_a_teacher_divides_an_answer_among_a_questions_parts(cast, page_of, work):
    exam, page = make_structured_exam(cast), page_of(cast.teacher)
    answers = (
        "学号,姓名,3,3得分\n00123,,三百二，没错，因为薄利多销,9\n00124,,1、300 2、错 3、不知道,\n00125,,(1)320(2)对,"
    )

    def press_and_wait(button):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        work()

    page.goto(reverse("imports:responses", args=[exam.pk]))
    page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": answers.encode()})
    press_and_wait("Preview")
    expect(page.get_by_role("textbox", name="3（2）").nth(1)).to_have_value("错")
    for label, text in [("3（1）", "320"), ("3（2）", "对"), ("3（3）", "薄利多销")]:
        page.get_by_role("textbox", name=label).first.fill(text)
    page.keyboard.press("Tab")
    press_and_wait("Update the preview")
    press_and_wait("Import and grade")

    expect(page.get_by_text("New or changed answers: 9")).to_be_visible()
    assert [row[2] for row in stored(exam)][:6] == ["320", "true", "薄利多销", "300", "false", "不知道"]
