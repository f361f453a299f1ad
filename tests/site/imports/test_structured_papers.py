"""Exporting and importing a paper with sections, materials and sub-questions, and the answers to it."""

from dataclasses import replace
from decimal import Decimal

from grading_site import richtext
from grading_site.exams.materials import add_material
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question, place_question, revise_question
from grading_site.files.specs import to_spec
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType
from tests.cast import add_picture
from tests.importing import stored
from tests.structured import QUESTIONS, TOTAL, make_structured_exam

NOTHING_CHANGED = "New or changed answers: 0. Marks: 0."
ROWS = [
    ["学号", "第3题", "第3题得分", "5"],
    ["00123", "(1)320 (2)对 (3)①有弹性②销量大增", "10", ""],
    ["00124", "三百二，没错，薄利多销", "", "(1)种皮"],
    ["00125", "1、300 2、错 3、不知道", "", ""],
]


def contents(exam):
    return [
        (
            *(one.label, one.full_label, one.rubric.spec, one.rubric.explanation),
            (one.section.heading, one.section.instruction, one.section.choose),
            one.material and (one.material.html, one.material.compound, one.material.questions.count()),
        )
        for one in exam.paper()
    ]


def test_a_paper_comes_back_from_its_workbook_with_everything(desk, cast):
    exam = make_structured_exam(cast, title="<r>测验</r>", instructions="一、满分 100 分。\n二、题号写清楚。")
    key = Key(text="AB", partial_credit=PartialCredit.HALF)
    spec = Question(
        type=QuestionType.MULTIPLE, prompt="哪些是 $a$？", options=("甲", "乙", "丙"), max_score=Decimal(3), key=key
    )
    add_picture(add_question(exam, spec, author=cast.teacher, explanation="见课本", under=exam.sections.first()))
    blank = exam.paper().get(type="blank", prompt__contains="总收入")
    spec = replace(blank.rubric.spec, key=Key(text="320", tolerance=Decimal(2), any_order=True))
    revise_question(blank, spec, author=cast.teacher, based_on=1)

    desk.upload("paper", cast.course, *desk.download("export_paper", exam)).confirm()

    copy = Exam.objects.exclude(pk=exam.pk).get()
    assert (contents(copy), copy.total, copy.pictures.count()) == (contents(exam), TOTAL + 3, 1)
    assert (copy.title, copy.instructions) == (exam.title, exam.instructions)


def test_the_teacher_divides_what_cannot_be_divided_once(desk, cast):
    exam = make_structured_exam(cast)
    desk.upload("responses", exam, ROWS)
    assert "Marks for the whole of question 3 cannot be shared" in desk.text and "3（2）" in desk.text
    unclear, suggested = (name for name in desk.fields() if name.startswith("divide-"))
    assert desk.fields()[suggested] == ["300", "错", "不知道"]

    assert "not divided among their question's parts yet" in desk.confirm().confirm().text
    assert stored(exam) == []
    desk.confirm({unclear: ["320", "对", "薄利多销"]}).confirm()

    assert [row[1:] for row in stored(exam) if row[0] == "00124"] == [
        (3, "320", None),
        (4, "true", None),
        (5, "薄利多销", None),
        (7, "种皮", None),
        (8, "", None),
    ]
    assert ("00125", 5, "不知道", None) in stored(exam)
    for file in ([ROWS], desk.download("export_responses", exam)):
        assert NOTHING_CHANGED in desk.upload("responses", exam, *file).confirm().text


def test_each_part_can_be_graded_on_the_whole_answer_and_a_column_matched_by_hand(desk, cast):
    exam = make_structured_exam(cast)
    rows = [["学号", "种子那题"], ["00123", "种皮，要有空气"]]

    assert "5, all its parts in one answer" in desk.upload("responses", exam, rows).text
    desk.confirm({"column-0": "10"}).confirm({"accept_undivided": "on"})

    assert stored(exam) == [("00123", 7, "种皮，要有空气", None), ("00123", 8, "种皮，要有空气", None)]
    assert NOTHING_CHANGED in desk.upload("responses", exam, rows).confirm({"accept_undivided": "on"}).text


def test_files_from_when_a_question_had_no_parts_are_divided(desk, cast):
    exam = Exam.objects.create(course=cast.course, title="小测")
    first, _second = (add_question(exam, to_spec(QUESTIONS[at]), author=cast.teacher) for at in (4, 5))
    rows = [["学号", "1", "2"], ["00123", "(1)有弹性 (2)空气", "运输"]]
    export = desk.upload("responses", exam, rows).confirm().download("export_responses", exam)
    material = add_material(exam, html=richtext.from_text("案例"), compound=True, author=cast.teacher)
    place_question(first, under=material, label="", author=cast.teacher)
    add_question(exam, to_spec(QUESTIONS[7]), author=cast.teacher, under=material)

    desk.upload("responses", exam, rows).confirm()

    assert [row[2] for row in stored(exam)] == ["运输", "有弹性", "空气"]
    assert NOTHING_CHANGED in desk.upload("responses", exam, *export).confirm().text
