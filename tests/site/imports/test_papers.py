import io
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from grading_site.exams.models import Exam, Question
from grading_site.exams.questions import add_question
from grading_site.files.specs import to_spec
from grading_site.files.values import PaperQuestion, Picture
from grading_site.imports.models import Part
from termsim_engine.scoring.rubric import QuestionType
from tests.cast import add_picture

PAPER = """地理小测（满分10分）
一、单选题
1. 我国最长的河流是（ ）（2分）
A. 黄河 B. 长江 C. 珠江
答案：B
二、简答题
2. 修建梯田有什么好处？（6分）
答案：（1）保持水土；（2）增加耕地面积。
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
    assert "Total points8" in desk.text and "The paper says10" in desk.text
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
    assert not Part.objects.exists()


def test_the_teachers_corrections_are_what_is_stored(desk, cast):
    corrections = {
        "title": "第一单元",
        "type-1": "multiple",
        "prompt-1": "哪些河流注入太平洋？",
        "option-1": ["黄河", "长江", "额尔齐斯河", "珠江", ""],
        "reference-1": "d，a b",
        "points-1": "3.5",
        "leave-out-2": "on",
    }
    paste(desk, cast.course).confirm(corrections)

    spec = Question.objects.get(exam__title="第一单元").rubric.spec
    assert (spec.type, spec.prompt, spec.max_score) == (QuestionType.MULTIPLE, "哪些河流注入太平洋？", Decimal("3.5"))
    assert (len(spec.options), spec.key.text) == (4, "ABD")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"reference-1": "F"}, "not among the options"),
        ({"points-1": ""}, "Give its points"),
        ({"points-1": "0"}, "must be from"),
        ({"prompt-1": "空\0字符"}, "cannot be stored"),
        ({"title": " "}, "cannot be empty"),
        ({"leave-out-1": "on", "leave-out-2": "on"}, "Keep at least one"),
    ],
)
def test_a_faulty_correction_stores_nothing_and_loses_no_other_correction(desk, cast, fault, message):
    paste(desk, cast.course).confirm({"prompt-2": "梯田的好处？", **fault})

    assert desk.response.status_code == 400
    assert message in desk.text
    assert desk.fields()["prompt-2"] == ["梯田的好处？"]
    assert not Exam.objects.exists()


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
    assert desk.fields()["prompt-1"] == ["解释</textarea><script>alert(1)</script>"]


def test_an_exported_paper_comes_back_unchanged(desk, cast, exam):
    Image.new("RGB", (30, 20), "teal").save(png := io.BytesIO(), "PNG")
    formula = PaperQuestion(type=QuestionType.OPEN, prompt="=1+1\n为什么？", reference="00123\n或\n因为两个一是二。")
    picture = Picture(content_type="image/png", data=png.getvalue())
    add_picture(
        add_question(exam, to_spec(formula, Decimal("2.5")), author=cast.teacher, explanation="见课本。"), picture.data
    )

    desk.upload("paper", cast.course, *desk.download("export_paper", exam))
    shown = desk.client.get(f"{desk.url}picture/?number=0")
    desk.confirm()

    copy = Exam.objects.exclude(pk=exam.pk).get()
    assert (shown["Content-Type"], shown.content) == ("image/png", picture.data)
    assert (copy.title, contents(copy)) == (exam.title, contents(exam))
