"""A paper with a poem, a case in parts and a choice: written, sat on a phone, marked, released and exported."""

from playwright.sync_api import expect

from grading_site.exams.actions import create_exam
from grading_site.exams.models import Exam
from grading_site.exams.transfer import paper_values
from tests.cast import png

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
PASTE_PICTURE = """(field, bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([Uint8Array.from(bytes)], "图.png", { type: "image/png" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).last.click()


def editor(page, name):
    return page.locator(f"[name={name}] + .rich-editor .ProseMirror")


def add_section(page, heading, first, choose=""):
    follow(page, "+ 大题")
    page.get_by_label("标题").fill(heading)
    page.get_by_label("任选几题作答").fill(choose)
    press(page, "保存")
    follow(page.locator(".section-heading", has_text=heading), first)


def add_questions(page, *questions):
    for place, (stem, answer) in enumerate(questions, 1):
        editor(page, "prompt").fill(stem)
        editor(page, "s0-text").fill(answer)
        page.get_by_label("分值", exact=True).fill("4")
        with page.expect_navigation():
            page.click("#save" if place == len(questions) else "[value=another]")


def write_paper(page):
    add_section(page, "一、诗歌阅读", "+ 共用材料")
    editor(page, "html").fill("白日依山尽，黄河入海流。")
    page.keyboard.press("Enter")
    for tool, text in (("下划线", "欲穷千里目，"), ("着重号", "更上一层楼。")):
        press(page, tool)
        page.keyboard.insert_text(text)
    press(page, "保存")
    add_questions(page, ("哪两句写景？写出原句。", "①白日依山尽；②黄河入海流。"))

    add_section(page, "二、案例分析", "+ 含小题的题目")
    editor(page, "html").fill("某小店降价后，记下了销量。")
    editor(page, "html").evaluate(PASTE_PICTURE, list(png()))
    expect(page.locator(".ProseMirror img[src]")).to_be_visible()
    press(page, "插入表格")
    page.keyboard.insert_text("单价")
    press(page, "保存")
    add_questions(
        page,
        ("用 $R=p\\times q$ 说明收入的变化。", "总收入增加"),
        ("原因是什么？", "需求富有弹性"),
        ("给店主一条建议。", "薄利多销"),
    )

    add_section(page, "三、选做题", "+ 题目", choose="1")
    add_questions(page, ("什么是机会成本？", "放弃的最高收益"), ("什么是通货膨胀？", "物价持续上涨"))


def sit(phone):
    phone.goto("/")
    phone.locator(".entry .btn").tap()
    press(phone, "开始答题")
    for marked_up in (".material u", ".material .rt-dots", ".material table", ".material img", ".prompt math"):
        expect(phone.locator(marked_up).first).to_be_visible()
    answers = (
        "“白日依山尽，黄河入海流”这两句写景。",
        "总收入增加",
        "需求富有弹性",
        "",
        "放弃的最高收益",
        "物价持续上涨",
    )
    for field, answer in zip(phone.locator(".question textarea").all(), answers, strict=True):
        field.fill(answer)
    phone.get_by_text("查看材料").last.tap()
    expect(phone.locator("#reader table")).to_be_visible()
    # A trial tap fails if anything covers its target.
    phone.get_by_role("timer").tap(trial=True)
    press(phone, "交卷")
    expect(phone.locator("#extra a")).to_have_text("4")
    press(phone, "确定交卷")
    expect(phone.locator(".receipt")).to_be_visible()


def test_a_structured_paper_goes_from_the_editor_to_a_result_and_back_in_through_its_workbook(cast, page_of, work):
    exam = create_exam(cast.course, title="综合测验", instructions="请独立作答。", time_limit=45)
    teacher, phone = page_of(cast.teacher, locale="zh-CN"), page_of(cast.student, locale="zh-CN", **PHONE)
    teacher.goto(f"/exams/{exam.pk}/")
    write_paper(teacher)
    expect(teacher.locator(".figures dd")).to_have_text(["4", "20", "未发布"])
    press(teacher, "发布考试")
    with teacher.expect_download() as workbook:
        follow(teacher, "导出试卷")

    sit(phone)
    work()

    teacher.goto(f"/questions/{exam.paper().get(label='2（2）').pk}/desk/")
    expect(teacher.locator(".passage table")).to_be_visible()
    teacher.locator("[name=points]").fill("3")
    press(teacher, "保存评分")
    expect(teacher.get_by_text("已阅 1 / 1 份")).to_be_visible()
    work()
    teacher.goto(f"/exams/{exam.pk}/release/")
    teacher.get_by_label("结束考试").check()
    press(teacher, "发布成绩")
    follow(teacher, "成绩单")
    cells = teacher.get_by_role("row", name="学生甲").locator("td")
    expect(cells).to_contain_text(["15", "4", "7", "4", "3", "0", "4", "多做，不计分"])

    phone.goto(f"/my/exams/{exam.pk}/result/")
    expect(phone.locator(".total")).to_have_text("15 / 20")
    expect(phone.get_by_role("link", name="第1题")).to_contain_text("4/4")

    teacher.goto(f"/courses/{cast.course.pk}/import/paper/")
    teacher.set_input_files("[type=file]", workbook.value.path())
    press(teacher, "预览")
    teacher.wait_for_url("**/uploads/**")
    work()
    press(teacher, "导入题目")
    expect(teacher.locator(".figures dd")).to_have_text(["4", "20", "未发布"])
    assert paper_values(Exam.objects.exclude(pk=exam.pk).get()) == paper_values(exam)


def test_on_a_phone_an_options_tools_leave_the_option_above_in_reach(cast, exam, page_of):
    phone = page_of(cast.teacher, **PHONE)
    phone.goto(f"/questions/{exam.paper().get(type='single').pk}/edit/")
    first, second = (phone.locator(f".ProseMirror[aria-label='Option {letter}']") for letter in "AB")
    second.tap()
    first.tap(timeout=5000)
    expect(first).to_be_focused()
