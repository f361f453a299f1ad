"""From the first run to the report, as each role, on `caifen serve` with its real worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.browsing import Pages
from tests.cast import PASSWORD, STANDARD_ANSWER
from tests.serving import serving, until

PAPER = f"题号,题型,题干,参考答案,分值\n1,简答题,植物的根有哪些功能？,{STANDARD_ANSWER},6\n"
ROSTER = "学号,姓名\n001,学生甲\n002,学生乙\n003,学生丙\n"
ON_PAPER = "学号,题号,答案\n002,1,固定植株\n003,1,固定植株。\n"
SLOW = 90_000


@pytest.fixture
def site(tmp_path, resources):
    with serving(tmp_path) as running:
        yield running
    assert "Traceback" not in running.output


@pytest.fixture
def new_page(site, chromium):
    pages = Pages(chromium, site.url)

    def opened(**options):
        page = pages.open(**options)
        page.set_default_timeout(SLOW)
        return page

    yield opened
    pages.close()


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def follow(page, name):
    press(page, name, "link")


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=SLOW)


def sign_in(page, username, password):
    page.goto("/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    press(page, "Sign in")


def upload(page, link, text, confirm):
    follow(page, link)
    page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode("gbk")})
    press(page, "Preview")
    press(page, confirm)


def test_an_admin_a_teacher_and_a_student_take_an_exam_from_setting_to_report(site, new_page):
    admin, teacher, student = new_page(), new_page(), new_page(viewport={"width": 390, "height": 800})

    admin.goto(until(lambda: re.search(r"http://\S+/setup/\S+", site.output))[0])
    for name, value in {"username": "admin", "name": "管理员", "password": PASSWORD, "again": PASSWORD}.items():
        admin.fill(f"[name={name}]", value)
    press(admin, "Create the account")
    admin.get_by_role("link", name="Teachers", exact=True).click()
    admin.fill("[name=username]", "teacher")
    admin.fill("[name=name]", "任课教师")
    admin.press("[name=name]", "Enter")

    sign_in(teacher, "teacher", admin.locator("[data-password]").inner_text())
    teacher.goto("/")
    teacher.get_by_label("Course name").fill("七年级生物")
    press(teacher, "Create the course")
    teacher.goto("/courses/1/roster/")
    upload(teacher, "Upload a roster", ROSTER, "Import the roster")
    follow(teacher, "Print slips")
    slip = teacher.locator("[data-password]").first.inner_text()
    teacher.goto("/courses/1/")
    upload(teacher, "Upload a paper", PAPER, "Import the questions")
    follow(teacher, "Edit")
    teacher.get_by_label("Try an answer").fill("固定植株，储存营养物质")
    press(teacher, "Grade it")
    sees(teacher, "4 / 6")
    teacher.goto("/exams/1/")
    press(teacher, "Publish")

    sign_in(student, "001", slip)
    follow(student, "Go to the exam")
    press(student, "Start the exam")
    student.fill("textarea", "吸收土壤中的水分，固定植株")
    press(student, "Submit paper")
    press(student, "Submit now")
    until(lambda: site.query("SELECT 1 FROM grading_grade"))

    follow(teacher, "Marking")
    follow(teacher, "Marking desk")
    expect(teacher.locator("mark").first).to_contain_text("吸收")
    expect(teacher.locator("[name=points]")).to_have_value("4")
    teacher.keyboard.press("Enter")
    sees(teacher, "1 of 1 marked")
    teacher.goto("/exams/1/")
    upload(teacher, "Import answers", ON_PAPER, "Import and grade")
    until(lambda: site.query("SELECT 1 FROM grading_group WHERE size = 2"))
    teacher.goto("/questions/1/groups/")
    follow(teacher, "固定植株")
    teacher.locator("[name=points]").fill("2")
    press(teacher, "Mark the ticked answers")
    sees(teacher, "2 answers were marked.")
    until(lambda: site.query("SELECT 1 FROM grading_questionstate WHERE learned = changes"))
    teacher.goto("/exams/1/release/")
    press(teacher, "Release the scores")
    sees(teacher, "The students can see their results now")

    student.goto("/")
    follow(student, "See my result")
    expect(student.locator(".total")).to_have_text("4 / 6")
    student.get_by_text("Appeal this score").click()
    student.get_by_role("textbox").fill("吸收水分时也吸收了养分")
    press(student, "Send the appeal")
    sees(student, "Awaiting a reply")
    follow(teacher, "Appeals")
    follow(teacher, "Review")
    teacher.get_by_label("Score after review").fill("4.5")
    press(teacher, "Send the reply")
    follow(teacher, "Grade sheet")
    expect(teacher.get_by_role("row", name="学生甲")).to_contain_text("4.5")
    follow(teacher, "Analysis")
    sees(teacher, "2.83")

    follow(admin, "Machine and teachers")
    sees(admin, "七年级生物")
    expect(admin.get_by_role("img", name="A scatter plot")).to_be_visible()
