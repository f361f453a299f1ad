import io
import re
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from grading_site.exams.actions import create_exam
from grading_site.exams.models import Exam, Question
from grading_site.exams.questions import add_question
from grading_site.exams.sections import add_section
from grading_site.exams.transfer import append_questions, paper_values
from grading_site.files.exports import template
from grading_site.files.papers import read_paper
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion, Picture
from grading_site.imports.exports import paper_workbook
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.uploads import put
from termsim_engine.scoring.rubric import QuestionType
from tests.cast import add_picture
from tests.editing import fields_in
from tests.files.making import DRAWING, docx, paragraph, png

PAPER = """地理小测（满分10分）
一、单选题
1. 我国最长的河流是（ ）（2分）
A. 黄河 B. 长江 C. 珠江
答案：B
二、简答题
2. 修建梯田有什么好处？（6分）
答案：（1）保持水土；（2）增加耕地面积。
"""
STRUCTURED = """一、案例分析题
1.某厂排放污水。
（1）原因是什么？（4分）
（2）如何治理？（6分）
答：（1）缺乏监管。（2）加强执法。
二、论述题（任选一题，10分）
2.论述水污染。
3.论述大气污染。
4.论述土壤污染。
"""


def paste(desk, course, text=PAPER):
    return desk.send(reverse("imports:paper", args=[course.pk]), {"text": text})


def contents(exam):
    return [
        (question.rubric.spec, question.rubric.explanation, [bytes(one.data) for one in question.exam.pictures.all()])
        for question in exam.paper()
    ]


def test_a_pasted_paper_is_stored_only_once_confirmed(desk, cast):
    paste(desk, cast.course)
    assert "Total points 8" in desk.text and "The paper says 10" in desk.text
    assert "out of 10, but its questions add up to 8" in desk.text
    assert not Exam.objects.exists()

    desk.confirm()

    exam = Exam.objects.get()
    assert desk.url == reverse("exams:exam", args=[exam.pk])
    assert [(q.type, q.max_score, q.options) for q in exam.paper()] == [
        ("single", 2, ["黄河", "长江", "珠江"]),
        ("open", 6, []),
    ]
    assert not exam.published
    assert not UploadData.objects.exists()


def edit(desk, what, changes=None):
    """Press an Edit button, and save its page with these changes."""
    preview = desk.url
    desk.send(preview, desk.fields() | {"edit": what}, work=False)
    fields = fields_in(desk.client.get(desk.url).text) | (changes or {})
    desk.response = desk.client.post(desk.url, {name: value for name, value in fields.items() if name})
    desk.url = preview
    return desk.look() if desk.response.status_code == 302 else desk


def test_the_teachers_corrections_are_what_is_stored(desk, cast):
    options = ["黄河", "长江", "额尔齐斯河", "<u>珠</u>江"]
    changes = {"type": "multiple", "prompt": "哪些河流注入太平洋？", "options": options, "right": ["A", "B", "D"]}
    edit(paste(desk, cast.course), "question-1", changes | {"partial_credit": "half", "explanation": "见地图。"})
    desk.confirm({"title": "第一单元", "points-1": "3.5", "leave-out-2": "on"})

    rubric = Question.objects.get(exam__title="第一单元").rubric
    spec = rubric.spec
    assert (spec.type, spec.prompt, spec.max_score) == (QuestionType.MULTIPLE, "哪些河流注入太平洋？", Decimal("3.5"))
    assert (spec.html.options[3], spec.key.text, spec.key.partial_credit) == ("<p><u>珠</u>江</p>", "ABD", "half")
    assert rubric.explanation == "见地图。"


def test_a_faulty_edit_is_shown_again_and_not_kept(desk, cast):
    edit(paste(desk, cast.course), "question-1", {"prompt": "最长的河？", "max_score": "0"})
    assert desk.response.status_code == 400 and "最长的河？" in desk.text
    assert "最长的河？" not in desk.look().text


@pytest.mark.parametrize("what", ["question-3", "question-0", "material-1", "answer-1", ""])
def test_only_what_the_paper_has_can_be_edited(desk, cast, what):
    assert desk.client.get(paste(desk, cast.course).url, {"edit": what}).status_code == 404


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"points-1": ""}, "must be from"),
        ({"points-1": "0"}, "must be from"),
        ({"title": " "}, "cannot be empty"),
        ({"title": "空\0字符"}, "cannot be stored"),
        ({"leave-out-1": "on", "leave-out-2": "on"}, "Keep at least one"),
    ],
)
def test_a_faulty_correction_stores_nothing_and_loses_no_other_correction(desk, cast, fault, message):
    edit(paste(desk, cast.course), "question-2", {"prompt": "梯田的好处？"}).confirm({"points-2": "8", **fault})

    assert desk.response.status_code == 400
    assert message in desk.text
    assert "梯田的好处？" in desk.look().text and desk.fields()["points-2"] == ["8"]
    assert not Exam.objects.exists()


def test_sections_and_materials_are_shown_once_and_can_be_corrected(desk, cast):
    paste(desk, cast.course, STRUCTURED)
    assert desk.response.text.partition('id="reading"')[2].count("某厂排放污水") == 1 and "Question 1（2）" in desk.text
    assert "Answer 1 of these 3" in desk.text and "Total points 20" in desk.text

    edit(desk, "section-3", {"heading": "二、选做题", "choose": "2"})
    edit(desk, "material-1", {"html": "<p>某厂<u>偷排</u>污水。</p>"})
    assert "Total points 30" in desk.text
    desk.confirm()

    exam = Exam.objects.get()
    assert [(q.label, q.section.heading, q.material and q.material.html) for q in exam.paper()] == [
        *((label, "一、案例分析题", "<p>某厂<u>偷排</u>污水。</p>") for label in ("1（1）", "1（2）")),
        *((label, "二、选做题", None) for label in "234"),
    ]
    assert exam.total == 30


def test_corrected_labels_make_two_questions_the_parts_of_one(desk, cast):
    paste(desk, cast.course, STRUCTURED)
    edit(edit(desk, "question-4", {"label": "3(1)"}), "question-5", {"label": "(2)"})
    assert "Answer 1 of these 2" in desk.text and "Questions 3" in desk.text
    desk.confirm()
    assert [question.label for question in Exam.objects.get().paper()] == ["1（1）", "1（2）", "2", "3（1）", "3（2）"]


def test_points_by_type_spare_those_that_the_teacher_typed(desk, cast):
    paste(desk, cast.course, "1.什么是季风？\n答：风。\n2.什么是洋流？\n答：海流。")
    for change in ({"points-1": "7"}, {"points-for-open": "4"}):
        totals = desk.client.post(desk.url, desk.fields() | change, headers={"HX-Request": "true"})
        desk.look()

    assert "<b>11</b>" in totals.text and not Exam.objects.exists()
    assert [desk.fields()[name] for name in ("points-1", "points-2")] == [["7"], ["4"]]


def test_a_previews_pictures_are_for_its_owner_and_more_can_be_added(desk, cast, client_of):
    desk.upload("paper", cast.course, docx(paragraph("1.如图", DRAWING, "是什么？（2分）"), "答：方块"), "卷.docx")
    [address] = set(re.findall('<img src="(/pictures/[^"]+)"', desk.response.text))
    added = desk.client.post(f"{desk.url}picture/", {"file": desk.file(png("blue"))}).json()["src"]
    assert [desk.client.get(each).content for each in (address, added)] == [png(), png("blue")]
    assert {client_of(user).get(address).status_code for user in (cast.student, cast.admin)} == {404}

    edit(desk, "question-1", {"prompt": f'<p>如图<img src="{added}">是什么？</p>'}).confirm()

    assert [bytes(picture.data) for picture in Exam.objects.get().pictures.all()] == [png("blue")]


def test_a_preview_that_the_first_release_stored_still_opens(desk, cast):
    paste(desk, cast.course)
    question = {"type": "open", "prompt": "图中是什么？", "reference": "方块", "max_score": "3", "options": []}
    question |= {"explanation": "", "pictures": [], "label": "1"}
    entry = {"question": question, "points_given": True, "pictures": [0], "doubts": []}
    upload = Upload.objects.get()
    put(upload, UploadData.Role.PREVIEW, {"title": "旧卷", "declared_total": None, "questions": [entry], "doubts": []})
    put(upload, UploadData.Role.PICTURE, picture := Picture(content_type="image/png", data=png()))

    assert picture.digest in desk.look().response.text
    assert desk.client.get(f"/pictures/{picture.digest}/").content == png()
    desk.confirm()
    assert picture.digest in Question.objects.get(exam__title="旧卷").prompt_html


def test_missing_points_are_filled_in_and_said_to_be(desk, cast):
    desk.upload("paper", cast.course, [["题干", "参考答案"], ["什么是季风？", "随季节改变方向的风。"]])
    assert "We filled in the points of 1 question" in desk.text
    assert desk.fields()["points-1"] == ["10"]


def test_a_doubt_stands_beside_its_question(desk, cast):
    paste(desk, cast.course, PAPER.replace("答案：B\n", ""))
    first, second = desk.response.text.split('id="question-')[1:]
    assert "no key" in first and "no key" not in second


def test_confirming_twice_imports_once(desk, exam):
    desk.upload("more_questions", exam, PAPER, "more.txt")
    url, fields = desk.url, desk.fields()
    for _ in range(2):
        desk.send(url, fields)
    assert [question.position for question in exam.paper()] == [1, 2, 3, 4, 5, 6, 7]


def test_questions_are_not_added_once_scores_are_released(desk, exam):
    desk.upload("more_questions", exam, PAPER, "more.txt")
    Exam.objects.update(released_at=timezone.now())
    assert "released" in desk.confirm().text
    assert exam.paper().count() == 5


def test_markup_in_a_paper_stays_text(desk, cast):
    desk.upload("paper", cast.course, [["题干", "分值"], ["解释</textarea><script>alert(1)</script>", 3]], "<b>.csv")
    assert "<script>alert" not in desk.response.text and "<b>.csv" not in desk.response.text
    assert "解释</textarea><script>alert(1)</script>" in desk.text


def test_an_exported_paper_comes_back_unchanged(desk, cast, exam):
    Image.new("RGB", (30, 20), "teal").save(data := io.BytesIO(), "PNG")
    formula = PaperQuestion(type=QuestionType.OPEN, prompt="=1+1\n为什么？", reference="00123\n或\n因为两个一是二。")
    picture = Picture(content_type="image/png", data=data.getvalue())
    add_picture(
        add_question(exam, to_spec(formula, Decimal("2.5")), author=cast.teacher, explanation="见课本。"), picture.data
    )

    desk.upload("paper", cast.course, *desk.download("export_paper", exam))
    shown = desk.client.get(f"/pictures/{picture.digest}/")
    desk.confirm()

    copy = Exam.objects.exclude(pk=exam.pk).get()
    assert (shown["Content-Type"], shown.content) == ("image/png", picture.data)
    assert (copy.title, contents(copy)) == (exam.title, contents(exam))


def test_tags_are_read_from_a_table_or_a_document_and_come_back_from_an_export(desk, cast):
    def tags():
        return [(question.objectives, question.topics) for question in Exam.objects.latest("pk").paper()]

    header = ["题干", "参考答案", "分值", "对应课程目标", "知识点"]
    rows = [["什么是栈？", "后进先出。", 4, "课程目标1、目标２", "栈;线性表"], ["什么是树？", "无环。", 4, "", "无"]]
    desk.upload("paper", cast.course, [header, *rows]).confirm()
    assert tags() == [(["1", "2"], ["栈", "线性表"]), ([], [])]
    desk.upload("paper", cast.course, paper_workbook(Exam.objects.get()), "卷.xlsx").confirm()
    assert Exam.objects.count() == 2 and tags() == [(["1", "2"], ["栈", "线性表"]), ([], [])]
    document = "1. 什么是栈？（4分）\n答案：后进先出。\n【知识点】栈、线性表\n"
    document += "2. 什么是树？（4分）\n答案：无环。\n【考点】本题考查树。"
    desk.upload("paper", cast.course, document, "卷.txt").confirm()
    assert tags() == [([], ["栈", "线性表"]), ([], [])]


def test_a_single_choice_with_two_right_options_keeps_them_through_an_edit_and_an_export(desk, cast):
    edit(paste(desk, cast.course, "选一个偶数{=2 =4 ~3}"), "question-1", {"prompt": "选一个双数"})
    desk.confirm()
    desk.upload("paper", cast.course, paper_workbook(Exam.objects.get()), "卷.xlsx").confirm()
    specs = [exam.paper().get().rubric.spec for exam in Exam.objects.all()]
    assert [(spec.type, spec.prompt, spec.key.text) for spec in specs] == [("single", "选一个双数", "A|B")] * 2


def test_sections_with_no_questions_are_exported_and_imported(desk, cast):
    exam = create_exam(cast.course, title="期中")
    add_section(exam, heading="一、听力", instruction="另卷。")
    append_questions(exam, read_paper(template("paper"), "").questions, author=cast.teacher)
    add_section(exam, heading="四、附加题", choose=1)
    desk.upload("paper", cast.course, paper_workbook(exam), "卷.xlsx").confirm()
    copy = Exam.objects.exclude(pk=exam.pk).get()
    sections = [list(each.sections.values_list("heading", "instruction", "choose")) for each in (exam, copy)]
    assert sections[0] == sections[1] and len(sections[1]) == 4 and paper_values(copy) == paper_values(exam)
