from django.urls import reverse
from playwright.sync_api import expect

from grading_site.exams.actions import create_exam
from tests.cast import hand_in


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
        expect(page.locator(".drafted")).to_contain_text("氧气有关")
        page.get_by_role("button", name="Save and add another").click()
    expect(page.get_by_text("Question 3 is saved")).to_be_visible()
    page.get_by_role("link", name="Cancel").click()

    page.get_by_label("Move down: Question 1").press("Enter")
    expect(page.get_by_label("Move down: Question 2")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Move down: Question 3")).to_be_focused()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Under way")).to_be_visible()
    assert exam.paper().last().rubric.spec.key.text == "AE"


def test_a_teacher_writes_a_case_in_three_parts_in_chinese(cast, page_of):
    exam = create_exam(cast.course, title="小测")
    page = page_of(cast.teacher, locale="zh-CN")
    page.goto(reverse("exams:new_material", args=[exam.pk]) + "?compound")
    page.get_by_role("textbox").fill("小车沿斜面下滑，测得数据如下。")
    page.get_by_role("button", name="插入表格").click()
    for cell in ("时间/s", "1", "2", "路程/m", "2", "8"):
        page.keyboard.insert_text(cell)
        page.keyboard.press("Tab")
    page.locator("main .btn-primary").first.click()

    stem, answer = (page.locator(f"[name={name}] + .rich-editor .ProseMirror") for name in ("prompt", "s0-text"))
    another = page.locator("[value=another]")
    expect(page.locator("#material table")).to_contain_text("路程/m")
    stem.fill("用 $v=\\frac{s}{t}$ 说明小车怎样运动。")
    answer.fill("①速度越来越大；②小车做加速运动。")
    page.get_by_label("分值", exact=True).fill("４")
    expect(page.locator(".drafted li")).to_have_text(["速度越来越大 2 分", "小车做加速运动 2 分"])
    page.get_by_role("button", name="修改采分点").click()
    expect(page.locator("[name=s0-p0-text]")).to_be_focused()
    page.locator("[name=s0-p0-weight]").fill("3")
    page.locator("[name=s0-p1-weight]").fill("1")
    another.click()

    expect(page.get_by_text("1（1）")).to_be_visible()
    stem.fill("前 2 秒的平均速度是（　）。")
    page.locator("[name=type][value=single]").check()
    for letter, text in zip("AB", ("2 m/s", "$2^2$ m/s"), strict=True):
        page.get_by_role("textbox", name=f"选项 {letter}").fill(text)
    page.get_by_label("选项 B 正确").check()
    another.click()

    expect(page.get_by_text("1（2）")).to_be_visible()
    page.locator("[name=type][value=blank]").check()
    page.locator("[name=blanks]").fill("重力")
    page.locator("#save").click()
    expect(page.locator("#outcome [role=alert]")).to_be_visible()
    stem.fill("使小车加速的是____。")
    page.locator("#save").click()

    expect(page.locator(".material-block .question")).to_have_count(3)
    expect(page.locator(".material-block math")).to_have_count(2)
    first, second, third = (question.rubric.spec for question in exam.paper())
    assert [point.weight for point in first.rubric.standard_answers[0].points] == [3, 1]
    assert (second.key.text, third.key.text) == ("B", "重力") and "路程/m" in third.material


def test_options_of_an_answered_question_are_reordered_through_the_preview(cast, exam, page_of, work):
    answer = hand_in(exam, "00123", "", "B").answers.get(question__position=2)
    work()
    page = page_of(cast.teacher)
    page.goto(reverse("grading:rubric", args=[answer.question_id]))
    page.get_by_role("textbox", name="Option A").fill("海豚")
    page.get_by_role("textbox", name="Option B").fill("鲨鱼")
    page.get_by_label("Option A is right").check()
    page.get_by_role("button", name="Preview who moves").click()
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_text("Working…")).to_be_visible()
    work()
    expect(page.get_by_text("0 of 1 score would change")).to_be_visible()
    page.get_by_role("button", name="Save and regrade").click()
    expect(page.get_by_text("being graded again")).to_be_visible()
    answer.refresh_from_db()
    assert answer.text == "A"
