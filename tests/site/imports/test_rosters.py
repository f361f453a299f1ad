import pytest
from django.urls import reverse

from grading_site.accounts.courses import create_course
from grading_site.accounts.models import User
from grading_site.accounts.rosters import apply_roster
from grading_site.exams.models import Exam
from grading_site.files.values import RosterEntry
from grading_site.imports.models import UploadData
from grading_site.refusals import Refusal

IDENTITY = "990101201001019876"
ROSTER = [["学号", "姓名", "身份证号"], ["00123", "学生丙", IDENTITY], ["00125", "学生丁", IDENTITY]]


def listed(course):
    return list(course.students.values_list("number", "name"))


def test_the_preview_says_who_is_new_renamed_and_missing(desk, cast):
    before = listed(cast.course)
    desk.upload("roster", cast.course, ROSTER)
    for said in ("New students1", "Renamed1", "Not in the file1", "Was 学生甲", "00124 学生乙"):
        assert said in desk.text
    assert listed(cast.course) == before

    desk.confirm()

    assert listed(cast.course) == [("00123", "学生丙"), ("00124", "学生乙"), ("00125", "学生丁")]
    assert User.objects.filter(username="00125").exists()


def test_rows_can_be_corrected_or_left_out_and_accounts_declined(desk, cast):
    desk.send(reverse("imports:roster", args=[cast.course.pk]), {"text": "学号\t姓名\n00123\t学生丙\n00125\t学生丁"})
    desk.confirm(
        {"leave-out-1": "on", "number": ["00123", "００１２６"], "name": ["", "学生戊"], "create_accounts": None}
    )

    assert listed(cast.course) == [("00123", "学生甲"), ("00124", "学生乙"), ("00126", "学生戊")]
    assert not User.objects.filter(username="00126").exists()


def test_the_preview_says_that_a_removed_student_would_come_back(desk, cast):
    cast.course.students.filter(number="00124").update(active=False)
    desk.upload("roster", cast.course, "学号,姓名\n00123,学生甲\n00124,学生乙")
    assert "00124 学生乙 was removed from the roster, and will be put back" in desk.text


def test_a_correction_cannot_give_two_students_one_number(desk, cast):
    desk.upload("roster", cast.course, ROSTER).confirm({"number": ["00125", "00125"]})
    assert "Two students have the number 00125" in desk.text
    assert desk.fields()["number"] == ["00125", "00125"]
    assert len(listed(cast.course)) == 2


def test_corrections_survive_turning_the_page(desk, cast):
    desk.upload("roster", cast.course, [["学号", "姓名"], *([f"A{n}", f"学生{n}"] for n in range(250))])
    desk.confirm({"leave-out-1": "on", "turn_to": "2", "create_accounts": None})
    assert desk.fields()["number"][0] == "A200" and len(listed(cast.course)) == 2

    desk.confirm()

    assert len(listed(cast.course)) == 251 and not cast.course.students.filter(number="A0").exists()
    assert not User.objects.filter(username="A1").exists()


@pytest.mark.parametrize(("number", "said"), [("00125", "New students"), ("2.02E+11", "Row 2")])
def test_identity_numbers_do_not_outlast_the_reading(desk, cast, number, said):
    desk.upload("roster", cast.course, [ROSTER[0], [number, "学生丁", IDENTITY]])
    assert said in desk.text and IDENTITY not in desk.response.text
    assert not any(IDENTITY.encode() in bytes(part.data) for part in UploadData.objects.all())


def test_an_exported_roster_comes_back_unchanged(desk, cast):
    students = [("202612345678901234", "=1+1"), ("007", "学生·己")]
    desk.upload("roster", cast.course, [["学号", "姓名"], *students]).confirm()
    exported, before = desk.download("export_roster", cast.course), listed(cast.course)
    assert before[2:] == students

    assert "New students0 Renamed0 Unchanged4" in desk.upload("roster", cast.course, *exported).text
    desk.confirm()
    other = create_course("另一个班", teacher=cast.teacher)
    desk.upload("roster", other, *exported).confirm()

    assert listed(cast.course) == listed(other) == before


SECOND_CLASS = [["学号", "姓名"], ["00123", "张伟"], ["00124", "学生丁"], ["00125", "李娜"]]


def test_a_second_class_with_the_same_numbers_is_kept_apart_and_found_again(desk, cast):
    first = listed(cast.course)
    for _again in range(2):
        assert "kept apart as another class" in desk.upload("roster", cast.course, SECOND_CLASS).text
        desk.confirm()
        assert sorted(listed(cast.course)) == [*first, *((f"2-{number}", name) for number, name in SECOND_CLASS[1:])]
    assert User.objects.get(username="00123").name == "学生甲"

    desk.upload("roster", cast.course, [SECOND_CLASS[0], ["00123", "王芳"], ["00124", "刘洋"]])
    assert desk.fields()["prefix"] == ["3-"]


def test_a_changed_prefix_is_previewed_before_anyone_is_renamed(desk, cast):
    desk.upload("roster", cast.course, SECOND_CLASS).confirm({"prefix": ""})
    assert "Renamed2" in desk.text and listed(cast.course)[0] == ("00123", "学生甲")
    desk.confirm()
    assert listed(cast.course)[0] == ("00123", "张伟")


@pytest.mark.parametrize(("change", "name"), [({}, "学生甲"), ({"leave-out-1": None}, "张伟")])
def test_another_person_takes_over_a_number_only_on_request(desk, cast, change, name):
    cast.course.students.filter(number="00123").update(active=False)
    assert "00123 is 学生甲, so 张伟 is left out" in desk.upload("roster", cast.course, SECOND_CLASS[:2]).text
    desk.confirm(change)
    assert User.objects.get(username="00123").name == name


def test_a_second_class_is_refused_where_there_is_no_preview(cast):
    entries = [RosterEntry(number=number, name=name) for number, name in SECOND_CLASS[1:]]
    with pytest.raises(Refusal, match="belong to other students"):
        apply_roster(cast.course, entries, teacher=cast.teacher, create_accounts=True)


def classes(course):
    return dict(course.students.values_list("number", "class_name"))


def test_a_new_file_fills_classes_in_and_one_without_them_wipes_nothing(desk, cast):
    desk.upload("roster", cast.course, [["学号", "姓名", "班级"], ["00123", "学生甲", 1], ["00124", "学生乙", 1]])
    assert "Class changed2" in desk.text
    desk.confirm({"class-2": "2"})
    desk.upload("roster", cast.course, [["学号", "姓名"], ["00123", "学生甲"], ["00124", "学生乙"]])
    desk.confirm()
    desk.upload("roster", cast.course, [["生物1班名单"], ["学号", "姓名"], ["00123", "学生甲"], ["00124", "学生乙"]])
    assert "生物1班, which was not taken" in desk.text
    desk.confirm()

    assert classes(cast.course) == {"00123": "1", "00124": "2"}


def test_responses_give_a_class_only_to_the_students_that_they_add(desk, cast, exam):
    cast.course.students.update(class_name="1班")
    Exam.objects.update(classes=["2班"])
    rows = [
        ["学号", "姓名", "班级", "第1题"],
        ["00123", "学生甲", "一班", "吸水"],
        ["00777", "学生庚", "2班", "固定植株"],
    ]
    desk.upload("responses", exam, rows)
    assert "not set for: 1." in desk.text
    desk.confirm()

    assert classes(cast.course) == {"00123": "1班", "00124": "1班", "00777": "2班"}
    assert exam.attempts.count() == 2
