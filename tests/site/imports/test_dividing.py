"""Dividing students' documents on the site. The answers are model-written."""

from tests.files.making import docx, zipped
from tests.importing import stored

CLOSED = ("2.B 3.AC 4.×", "5. 种子由____和__胚__组成。")


def test_an_answer_with_no_number_is_noticed_by_its_standard_answer(desk, exam):
    desk.upload("responses", exam, zipped({"学生甲.docx": docx(*CLOSED, "固定植株，储存营养")}), "作业.zip")
    assert "Answers to divide" in desk.text


def test_suggestions_are_taken_as_they_are_at_one_press(desk, exam):
    files = {"学生甲.docx": docx("1. 固定植株", "2. 哪个是哺乳动物？", "3.AC 4.×", CLOSED[1])}
    desk.upload("responses", exam, zipped(files), "作业.zip")
    assert "Also show the questions that are not in doubt" in desk.text

    desk.confirm({"accept_undivided": "on"})
    assert [row[2] for row in stored(exam)] == ["固定植株", "", "AC", "false", "\n胚"]
