"""An exam that was marked on paper: the file has marks and no answers."""

from django.urls import reverse

from grading_site.grading.models import Mark, ReleasedScore
from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.readiness import readiness
from grading_site.grading.second_marker import second_looks_in
from tests.cast import hand_in
from tests.importing import stored

HEADER = ["学号", "姓名", *(f"第{number}题得分" for number in range(1, 6)), "总分"]
SHEET = [HEADER, ["00123", "学生甲", 3.5, 2, 0, 1, 1, 7.5], ["00124", "学生乙", *["缺考"] * 6]]


def test_marks_alone_reach_the_grade_sheet_and_the_student_once(desk, exam, work, cast, client_of):
    for _time in range(2):
        desk.upload("responses", exam, SHEET).confirm()
        work()
    pages = [desk.client.get(reverse(f"reports:{page}", args=[exam.pk])).text for page in ("grades", "analysis")]
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, close_exam=True)

    assert [(row[0], row[3]) for row in stored(exam)] == [("00123", points) for points in (3.5, 2, 0, 1, 1)]
    assert Mark.objects.count() == ReleasedScore.objects.count() == 5
    assert all("7.5" in page for page in pages)
    assert client_of(cast.student).get(f"/my/exams/{exam.pk}/result/").text.count("Only the score was recorded") == 5


def test_marks_alone_are_not_queried_for_being_unlike_each_other(desk, exam, work):
    desk.upload("responses", exam, [["学号", "第1题得分"], ["00123", 1], ["00124", 6]]).confirm()
    work()

    assert not any(second_looks_in(exam.paper()).values())


def test_a_mark_alone_leaves_the_answer_on_record_as_it_is(desk, exam):
    hand_in(exam, "00123", "吸收水分")
    desk.upload("responses", exam, [["学号", "第1题得分"], ["00123", 2]])
    assert "吸收水分" not in desk.text
    desk.confirm()

    assert stored(exam)[0] == ("00123", 1, "吸收水分", 2)


def test_a_column_of_marks_can_be_given_to_another_question(desk, exam):
    desk.upload("responses", exam, [["学号", "第9题得分", "第2题得分"], ["00123", 3, 1]])
    desk.confirm({"column-0": "1", "column-1": ""}).confirm()

    assert stored(exam) == [("00123", 1, "", 3)]
