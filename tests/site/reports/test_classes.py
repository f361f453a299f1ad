"""Classes, from the roster to the reports."""

import re
from urllib.parse import unquote

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.accounts.classes import in_order
from grading_site.accounts.models import Course, Student
from grading_site.attempts.excuses import set_excuse
from grading_site.exams.actions import copy_exam
from grading_site.exams.models import Exam
from tests.api_client import Api
from tests.cast import add_picture, hand_in, make_exam


@pytest.fixture
def api(cast):
    return Api(cast.teacher)


@pytest.fixture
def enrol(cast, api):
    """`enrol(number=class)`, with the numbers written after an underscore or a letter."""

    def enrol(**classes):
        students = [{"number": key.strip("_"), "name": "", "class_name": name} for key, name in classes.items()]
        api("post", f"courses/{cast.course.pk}/students/", {"students": students, "create_accounts": False})

    enrol(_00123="2班", _00124="10班")
    return enrol


def set_for(exam):
    return Exam.objects.get(pk=exam.pk).classes


def test_classes_are_in_natural_order():
    names = ["1班", "2班", "三班", "10班", "十一班", "二十班", "计科2101", "-"]
    assert in_order(["", *reversed(names)]) == names


def test_an_exam_for_one_class_does_not_exist_for_another(cast, exam, enrol, api, client_of):
    picture = add_picture(exam.paper()[0])
    teacher, inside, outside = map(client_of, (cast.teacher, cast.student, cast.other_student))
    teacher.post(reverse("exams:settings", args=[exam.pk]), {"title": exam.title, "classes": ["2班"]})

    assert exam.title in inside.get("/", follow=True).text
    assert exam.title not in outside.get("/", follow=True).text
    start = reverse("attempts:start", args=[exam.pk])
    assert (inside.post(start).status_code, outside.post(start).status_code) == (302, 404)
    assert outside.get(reverse("picture", args=[picture.digest])).status_code == 404
    assert Api(cast.other_student)("get", "my/exams/")["results"] == []
    for listing in ("seats", "grades"):
        assert [row["number"] for row in api("get", f"exams/{exam.pk}/{listing}/")["results"]] == ["00123"]
    analysis = api("get", f"exams/{exam.pk}/analysis/")
    assert (analysis["absent"], analysis["not_started"]) == (0, 0)
    api("patch", f"exams/{exam.pk}/", {"classes": ["3班"]}, status=400)


def test_a_paper_stays_in_sight_when_its_student_is_no_longer_in_the_exams_classes(cast, exam, enrol, api, client_of):
    hand_in(exam, "00123", "吸收水分")
    api("patch", f"exams/{exam.pk}/", {"classes": ["10班"]})

    assert exam.title in client_of(cast.student).get("/", follow=True).text
    assert [row["number"] for row in api("get", f"exams/{exam.pk}/grades/")["results"]] == ["00123", "00124"]
    assert api("get", f"exams/{exam.pk}/analysis/")["submitted"] == 1


def test_an_exam_follows_a_renamed_class_but_never_opens_to_others_by_itself(cast, exam, enrol, api, client_of):
    api("patch", f"exams/{exam.pk}/", {"classes": ["2班"]})
    enrol(_00123="计科2班", _00124="")
    assert list(cast.course.students.values_list("class_name", flat=True)) == ["计科2班", "10班"]
    assert set_for(exam) == ["计科2班"]

    teacher, student = client_of(cast.teacher), Student.objects.get(number="00123")
    roster = reverse("accounts:roster", args=[cast.course.pk])
    teacher.post(f"{roster}?class=计科2班", {"action": "rename_class", "new_name": "软件 （2） 班"})
    assert set_for(exam) == ["软件(2)班"]

    teacher.post(reverse("accounts:student", args=[student.pk]), {"action": "class", "class_name": "10班"})
    assert Student.objects.get(pk=student.pk).class_name == "10班"
    assert api("get", f"exams/{exam.pk}/seats/")["results"] == []


def test_a_change_of_class_neither_adds_nor_wipes_an_absence(cast, enrol, api, client_of):
    enrol(a="2班", b="10班")
    now, student = timezone.now(), Student.objects.get(number="00123")
    exams = [make_exam(cast, classes=[name], closes_at=now) for name in ("2班", "10班")]
    exams += [make_exam(cast, classes=[name]) for name in ("2班", "10班")]

    def expected():
        """At each class's past exam, and then at its coming one."""
        listed = [{row["number"] for row in api("get", f"exams/{exam.pk}/grades/")["results"]} for exam in exams]
        rows = api("get", f"courses/{cast.course.pk}/gradebook/rows/")["results"]
        for row in rows:
            assert sum(cell["state"] == "missing" for cell in row["cells"]) == 1
        return listed

    past = [{"00123", "a"}, {"00124", "b"}]
    enrol(_00123="10班")
    assert expected() == [*past, {"a"}, {"00123", "00124", "b"}]
    assert {row["id"] for row in Api(cast.student)("get", "my/exams/")["results"]} == {exams[at].pk for at in (0, 1, 3)}
    api("patch", f"students/{student.pk}/", {"class_name": "2班"})
    assert expected() == past * 2
    roster = reverse("accounts:roster", args=[cast.course.pk])
    client_of(cast.teacher).post(f"{roster}?class=2班", {"action": "rename_class", "new_name": "10班"})
    assert expected() == [*past, *[past[0] | past[1]] * 2]


def test_a_copy_keeps_its_classes_only_in_the_same_course(cast, exam, enrol):
    exam.classes = ["2班"]
    courses = [cast.course, Course.objects.exclude(pk=cast.course.pk).get()]
    copies = [copy_exam(exam, course=course, title="补考", author=cast.teacher) for course in courses]
    assert list(map(set_for, copies)) == [["2班"], []]


def test_each_list_can_be_narrowed_to_a_class(cast, exam, enrol, client_of):
    for number in ("00123", "00124"):
        hand_in(exam, number, "吸收水分")
    teacher = client_of(cast.teacher)
    for name, pk in {
        "accounts:roster": cast.course.pk,
        "accounts:slips": cast.course.pk,
        "attempts:monitor": exam.pk,
        "reports:grades": exam.pk,
        "grading:answers": exam.paper()[0].pk,
    }.items():
        text = teacher.get(reverse(name, args=[pk]), {"class": "10班", "names": "1"}).text
        assert ("学生甲" in text, "学生乙" in text) == (False, True), name


def test_more_time_and_reopening_are_for_the_class_on_show(cast, exam, enrol, api, client_of):
    api("patch", f"exams/{exam.pk}/", {"time_limit": 60})
    for student in (cast.student, cast.other_student):
        client_of(student).post(reverse("attempts:start", args=[exam.pk]))
    teacher, monitor = client_of(cast.teacher), reverse("attempts:monitor", args=[exam.pk])

    def send(action):
        address = re.search(
            rf'action="({reverse(action, args=[exam.pk])}.*?)"', teacher.get(monitor, {"class": "2班"}).text
        )
        assert unquote(teacher.post(address[1], {"minutes": 5}).url) == f"{monitor}?class=2班"

    send("attempts:extend_everyone")
    assert list(exam.extra_times.values_list("student__number", "minutes")) == [("00123", 5)]
    exam.attempts.update(submitted_at=timezone.now(), ending="deadline")
    send("attempts:reopen_timed_out")
    assert exam.attempts.get(submitted_at=None).student.number == "00123"


def test_answers_are_exported_for_one_class(cast, exam, enrol, client_of, sheets_of):
    for number in ("00123", "00124"):
        hand_in(exam, number, "吸收水分")
    exported = client_of(cast.teacher).get(reverse("imports:export_responses", args=[exam.pk]), {"class": "10班"})
    (rows,) = sheets_of(exported).values()
    assert {row[0] for row in rows[1:]} == {"00124"}


def test_classes_are_compared_and_exported_as_worked_by_hand(cast, exam, enrol, api, client_of, mark, sheets_of):
    enrol(a="2班", b="2班", c="2班", d="10班", e="10班", f="")
    exam.questions.filter(position__gt=1).update(removed_at=timezone.now())
    for number, points in {"00123": 6, "a": 3, "00124": 2, "f": 4}.items():
        mark(hand_in(exam, number, "吸收水分"), points)
    hand_in(exam, "b", "还没有分数")
    set_excuse(exam, Student.objects.get(number="d"), kind="excused")
    Exam.objects.update(closes_at=timezone.now())

    def exported(report, **query):
        address = reverse(f"reports:{report}_export", args=[exam.pk])
        return sheets_of(client_of(cast.teacher).get(address, query, headers={"accept-language": "en"}))

    compared = exported("analysis")["By class"]
    # Handed in, absent, excused, not started, ungraded, n; mean, SD, highest, lowest, pass, excellent; the question.
    assert compared[1] == ["2班", 3, 1, 0, 0, 1, 2, 4.5, 2.1213, 6, 3, 0.5, 0.5, 0.75]
    assert compared[2] == ["10班", 1, 1, 1, 0, 0, 1, 2, "undefined", 2, 2, 0, 0, 0.3333]
    assert [row[:8] for row in compared[3:]] == [
        ["No class", 1, 0, 0, 0, 0, 1, 4],
        ["All classes", 5, 2, 1, 0, 1, 4, 3.75],
    ]
    alone = api("get", f"exams/{exam.pk}/analysis/?class=2班")
    assert (alone["absent"], alone["totals"]["mean"], alone["questions"][0]["n"], alone["classes"]) == (1, 4.5, 2, [])

    sheets = exported("grades")
    assert list(sheets)[3:] == ["2班", "10班", "No class"]
    assert [(row[0], *row[2:]) for row in sheets["10班"][1:]] == [
        ("00124", "10班", 2),
        ("d", "10班", "Excused"),
        ("e", "10班", "Absent"),
    ]
    assert exported("grades", **{"class": "10班"})["Grade sheet"] == sheets["10班"]
