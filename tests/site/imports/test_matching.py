"""An exam's later files go where its earlier ones went."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from grading_site.exams.models import Exam
from grading_site.exams.moving import move_question
from grading_site.exams.questions import remove_question
from grading_site.imports.models import FileMatch
from tests.importing import stored

PAPER = "1.根有什么用？\n答：吸水\n2.茎有什么用？\n答：运输\n3.叶有什么用？\n答：光合作用"
MOODLE = [["ID number", "Response 1", "Response 2", "Response 3"], ["00123", "根答", "茎答", "叶答"]]
BY_ANSWER = [["学号", "题号", "答案"], ["00123", 1, "根答"], ["00123", 2, "茎答"], ["00123", 3, "叶答"]]
NOTHING_CHANGED = "New or changed answers: 0. Marks: 0."


def import_paper(desk, cast, changes=None):
    desk.send(reverse("imports:paper", args=[cast.course.pk]), {"text": PAPER}).confirm(changes)
    return Exam.objects.get()


def placed(exam):
    """Each question's first character with its answer."""
    return sorted(exam.paper()[position - 1].prompt[0] + text for _number, position, text, _mark in stored(exam))


@pytest.mark.parametrize("rows", [MOODLE, BY_ANSWER])
def test_a_question_left_out_of_the_paper_shifts_no_later_file(desk, cast, rows):
    files = {"paper": desk.file(PAPER, "试卷.txt"), "responses": desk.file(rows), "course": cast.course.pk}
    desk.send(reverse("imports:quick"), files).confirm({"leave-out-2": "on"}).confirm()
    exam = Exam.objects.get()

    assert NOTHING_CHANGED in desk.upload("responses", exam, rows).confirm().text
    desk.upload("responses", exam, [rows[0], *(["00124", *row[1:]] for row in rows[1:])]).confirm()

    assert placed(exam) == ["叶叶答", "叶叶答", "根根答", "根根答"]


@pytest.mark.parametrize("rows", [MOODLE, [["学号", "第1题", "第2题"], ["00123", "根答", "叶答"]]])
def test_a_first_file_takes_the_numbering_that_it_fits(desk, cast, rows):
    exam = import_paper(desk, cast, {"leave-out-2": "on"})
    assert "question numbers follow" in desk.upload("responses", exam, rows).text
    desk.confirm()
    assert placed(exam) == ["叶叶答", "根根答"]


@pytest.mark.parametrize("edit", [lambda question: move_question(question, to=3), remove_question])
def test_files_and_exports_from_before_and_after_an_edit_change_nothing(desk, cast, edit):
    exam = import_paper(desk, cast)
    desk.upload("responses", exam, MOODLE).confirm()
    before = desk.download("export_responses", exam)
    edit(exam.paper()[0])

    for file in (desk.download("export_responses", exam), before, [MOODLE], [BY_ANSWER]):
        assert NOTHING_CHANGED in desk.upload("responses", exam, *file).confirm().text


def test_an_upgrade_remembers_the_numbering_of_exams_imported_before_it(desk, cast):
    exam = import_paper(desk, cast)
    desk.upload("responses", exam, MOODLE).confirm()
    FileMatch.objects.all().delete()
    import_module("grading_site.imports.migrations.0004_remember_numbering").remember_numbering(apps, None)
    move_question(exam.paper()[0], to=3)

    assert NOTHING_CHANGED in desk.upload("responses", exam, MOODLE).confirm().text


def test_a_file_can_follow_the_new_order_and_each_file_keeps_its_own(desk, cast):
    exam = import_paper(desk, cast)
    desk.upload("responses", exam, MOODLE).confirm()
    move_question(exam.paper()[0], to=3)
    later = [MOODLE[0], ["00124", "茎答", "叶答", "根答"]]

    desk.upload("responses", exam, later).confirm({"numbering": "current"})
    assert len(stored(exam)) == 3
    desk.confirm()

    assert set(placed(exam)) == {"根根答", "茎茎答", "叶叶答"}
    for rows in (MOODLE, later):
        assert NOTHING_CHANGED in desk.upload("responses", exam, rows).confirm().text


def test_matches_made_by_hand_are_remembered(desk, exam):
    rows = [["学号", "姓名", "根的问题", "第2题"], ["00999", "学生甲", "吸水", "B"], ["X1", "旁听生", "固定", "A"]]
    by_hand = {"column-0": "1", "column-1": "", "student-0": "match", "student-1": "leave_out"}
    desk.upload("responses", exam, rows).confirm(by_hand).confirm()
    move_question(exam.paper()[0], to=2)
    rows[1][2] = "吸收水分"

    desk.upload("responses", exam, rows).confirm()

    assert stored(exam) == [("00123", 2, "吸收水分", None)]


@pytest.mark.parametrize(("said", "letter"), [("numbers", "B"), ("texts", "A")])
def test_choices_that_can_be_read_two_ways_are_asked_about_once(desk, cast, said, letter):
    desk.send(reverse("imports:paper", args=[cast.course.pk]), {"text": "1.2的平方是（B）\nA.2 B.4 C.3 D.8"}).confirm()
    exam, rows = Exam.objects.get(), [["学号", "第1题"], ["00123", "2"]]

    assert "Say first whether" in desk.upload("responses", exam, rows).confirm().text
    desk.confirm({"options": said}).confirm()

    assert stored(exam) == [("00123", 1, letter, None)]
    assert NOTHING_CHANGED in desk.upload("responses", exam, rows).confirm().text


def test_the_answers_of_a_second_class_with_the_same_numbers_are_kept_apart(desk, exam):
    header = ["学号", "姓名", "第1题"]
    desk.upload("responses", exam, [header, ["00123", "学生甲", "甲答"], ["00124", "学生乙", "乙答"]]).confirm()

    for text in ("先答", "后答"):
        desk.upload("responses", exam, [header, ["00123", "学生丙", "丙答"], ["00124", "张伟", text]]).confirm()
    desk.upload("responses", exam, [header, ["00123", "学生丙", "补答"]]).confirm()

    assert {row[0]: row[2] for row in stored(exam)} == {
        "00123": "甲答",
        "00124": "乙答",
        "2-00123": "补答",
        "2-00124": "后答",
    }
