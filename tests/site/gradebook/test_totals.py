from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.models import Attempt, ExtraTime
from grading_site.grading.models import SeenGrade
from grading_site.reports.grade_sheet import student_rows
from tests.api_client import Api
from tests.cast import hand_in
from tests.marking import CLASS, sit
from tests.releasing import RIGHT, WEAK, answer_to, mark, release, withdraw


def test_a_term_worked_by_hand(book):
    book.enrol("00125", "00126", "00127", "00128", "00129")
    book.exam("第一次作业", 10, dict.fromkeys(["00123", "00126", "00127", "00128", "00129"], 8), homework=True)
    book.column("考勤", "平时", "19", "19", "19", "19", "19", "19", "19", max_score=20, weight=2)
    book.exam("期中考试", 50, {"00123": 35, "00124": 35, "00126": 35, "00127": None, "00128": 35, "00129": 35})
    book.exam("期末考试", 120, {"00123": 90, "00124": 90, "00125": 90, "00127": 90})
    book.exam("期末补考", 100, {})
    book.enter("第一次作业", "00125", "免做")
    book.enter("期中考试", "00125", "免考")
    book.enter("期末考试", "00128", "缓考")
    book.enter("期末考试", "00129", "免考")
    sheets = book.export()
    assert [row[:1] + row[-5:] for row in sheets["学期成绩"]] == [
        ["学号", "平时", "期中", "期末", "总评", "备注"],
        # (80 + 2 × 95) / 3 = 90, and 27 + 14 + 37.5 = 78.5.
        ["00123", 90, 70, 75, 79, ""],
        # Missing homework is 0: 190 / 3, and 19 + 14 + 37.5 = 70.5.
        ["00124", 63.33, 70, 75, 71, ""],
        # Excused homework is left out, and so is the midterm: (28.5 + 37.5) / 0.8 = 82.5.
        ["00125", 95, "", 75, 83, "期中：免考"],
        ["00126", 90, 70, 0, 41, "期末：缺考"],
        ["00127", 90, "", 75, "", "期中：暂无成绩"],
        ["00128", 90, 70, "", "", "期末：缓考"],
        ["00129", 90, 70, "", "", "期末：免考"],
    ]
    assert [row[-6] for row in sheets["明细"][:4]] == ["第一次作业 (10)", 8, "未交", "免做"]
    page = book.client.get(book.url("grid"))
    assert [row.total for _student, row, _cells in page.context["table"]] == [79, 71, 83, 41, None, None, None]
    unfinished = book.client.get(book.url("grid"), {"unfinished": "on"}).context["page"]
    assert [student.number for student in unfinished] == ["00127", "00128", "00129"]

    # The deferred final is sat elsewhere: 27 + 14 + 25.
    book.enter("期末考试", "00128", "60", seen="缓考")
    assert book.totals()[5] == 66


@pytest.mark.parametrize(
    ("rounding", "totals"),
    [("whole", [60, 59]), ("tenth", [59.5, 59.5]), ("hundredth", [59.5, 59.5]), ("down", [59, 59])],
)
def test_the_total_is_rounded_once_from_exact_figures(book, rounding, totals):
    # 0.3 × 100/3 is exactly 10, though 平时 is shown as 33.33. The second total is 59.495.
    book.column("作业", "平时", "1", "1", max_score=3)
    book.column("期中", "期中", "60", "60")
    book.column("期末", "期末", "75", "74.99")
    book.api("patch", book.path, {"rounding": rounding})
    assert book.totals() == [row[-2] for row in book.export()["学期成绩"][1:]] == totals


def test_nothing_is_0_until_it_is_missing(book):
    book.column("考勤", "平时", "90")
    book.column("期末", "期末", "80", "80")
    assert book.totals() == [None, None]
    assert "期中。" in book.client.get(book.url("grid")).text
    weights = [{"id": book.categories[name], "name": name, "weight": 50} for name in ("平时", "期末")]
    book.api("patch", book.path, {"categories": weights})
    assert book.totals() == [85, None]
    book.change("考勤", empty_is_missing=True)
    assert book.totals() == [85, 40]


def test_homework_is_missing_once_it_is_due_and_late_once_it_comes(book):
    book.enrol("00125")
    due = timezone.now() - timedelta(hours=1)
    homework = book.exam("期末复习", 10, {"00123": 7}, homework=True, due_at=due, closes_at=None)
    Attempt.objects.update(first_in_at=timezone.now())
    ExtraTime.objects.create(exam=homework, student=book.course.students.get(number="00125"), minutes=600)
    assert book.columns()["期末复习"]["category_id"] == book.categories["平时"]
    assert book.cells("期末复习") == [7, "missing", "not_due"]
    assert [row[-1] for row in book.export()["明细"]] == ["迟交", "期末复习", "", ""]


def test_work_that_was_not_set_for_a_class_is_left_out_and_the_export_goes_by_class(book):
    book.course.students.update(class_name="10班")
    book.enrol("00125", class_name="2班")
    book.column("考勤", "平时", "80", "80", "80")
    book.exam("测验", 10, {"00123": 6}, classes=["10班"])
    book.column("期中", "期中", "70", "70", "70")
    book.column("期末", "期末", "60", "60", "60")
    assert book.cells("测验") == [6, "missing", "not_set"]
    listed = [(row[0], row[2], row[3], row[-2]) for row in book.export()["学期成绩"][1:]]
    assert listed == [("00125", "2班", 80, 68), ("00123", "10班", 70, 65), ("00124", "10班", 40, 56)]
    assert [row[0] for row in book.export(**{"class": "2班"})["学期成绩"]] == ["学号", "00125"]
    assert [each.number for each in book.client.get(book.url("grid"), {"class": "2班"}).context["page"]] == ["00125"]


def test_totals_are_the_grade_sheets(book, cast, exam, work):
    book.enrol("00125", "00126", "00127")
    first = hand_in(exam, "00123", *RIGHT)
    hand_in(exam, "00124", *WEAK)
    hand_in(exam, "00125", *WEAK).answers.filter(question__position=2).delete()

    def check(*standings):
        rows = student_rows(exam, exam.listed_questions)
        assert [row.standing for row in rows] == list(standings)
        assert [row["cells"][0]["points"] for row in book.rows()] == [row.total and float(row.total) for row in rows]

    check("ungraded", "ungraded", "ungraded", "not_started", "not_started")
    work()
    check("scored", "scored", "scored", "not_started", "not_started")
    release(book.client, exam, accept_incomplete="on")
    mark(answer_to(first, 1), "0.5", cast.teacher)
    hand_in(exam, "00126", *RIGHT)
    check("scored", "scored", "scored", "unreleased", "absent")
    assert "期中测验：不全" in book.rows()[2]["remarks"]


def test_more_students_cost_no_more_queries(book):
    exam = book.exam("期中考试", 10, {"00123": 5})
    book.column("考勤", "平时", "90")

    def queries():
        with CaptureQueriesContext(connection) as made:
            book.client.get(book.url("grid"))
            book.export()
        return len(made)

    before = queries()
    book.enrol(*map(str, range(10)))
    for number in range(5):
        hand_in(exam, str(number), "吸水")
    assert queries() == before


def test_a_students_page_costs_no_more_queries_for_more_exams(book, cast, client_of, work):
    client, counts = client_of(cast.student), []
    for title in ("测验一", "测验二", "测验三"):
        exam = book.exam(title, 10, {"00123": 5})
        work()
        release(book.client, exam)
        with CaptureQueriesContext(connection) as made:
            assert title in client.get(reverse("gradebook:own")).text
        counts.append(len(made))
    assert counts[1] == counts[2]


def test_a_total_that_gives_a_grade_away_is_withheld_or_recorded_as_seen(book, exam, work):
    sit(exam, CLASS[:22])
    work()
    page = book.client.get(book.url("grid"))
    withheld = [row for _student, row, _cells in page.context["table"] if row.cells[0].state == "withheld"]
    assert [(row.cells[0].points, row.categories[1].points) for row in withheld] == [(None, None)] * 10
    assert SeenGrade.objects.count() == 12
    for look in (book.export, book.rows, lambda: book.client.get(book.url("grid"), {"reveal": 1})):
        SeenGrade.objects.all().delete()
        look()
        assert SeenGrade.objects.count() == 22
    SeenGrade.objects.all().delete()
    exam.questions.filter(position__gt=1).update(removed_at=timezone.now())
    sheet = book.client.get(reverse("reports:grades", args=[exam.pk]), headers={"accept-language": "en"})
    assert sheet.text.count("To be checked") == 2 * 10


def test_a_student_sees_no_figure_that_rests_on_a_hidden_score(book, cast, client_of, work):
    book.column("课堂表现", "平时", "83.25", "10")
    book.column("期中", "期中", "70", "20", shown=True)
    final = book.exam("期末考试", 100, {"00123": "61.5"})
    book.enter("期末考试", "00124", "47.75")
    work()

    def seen(user=cast.student):
        [grades] = Api(user)("get", "my/grades/")["results"]
        scores = {score["title"]: score["points"] for score in grades["scores"]}
        return scores, [category["points"] for category in grades["categories"]], grades["total"]

    assert seen() == ({"期中": 70}, [], None)
    book.api("patch", book.path, {"shows_totals": True})
    assert seen() == ({"期中": 70}, [None, 70, None], None)
    assert seen(cast.other_student) == ({"期中": 20}, [None, 20, None], None)
    release(book.client, final)
    assert seen() == ({"期中": 70, "期末考试": 61.5}, [None, 70, 61.5], None)
    page = client_of(cast.student).get(reverse("gradebook:own")).text
    assert "61.5" in page
    assert "课堂表现" not in page
    assert "83.25" not in page
    book.change("课堂表现", shown=True)
    assert seen()[2] == book.totals()[0] == 70
    withdraw(book.client, final)
    assert seen() == ({"课堂表现": 83.25, "期中": 70}, [83.25, 70, None], None)
    book.api("patch", book.path, {"shows_totals": False})
    assert seen()[1:] == ([], None)


def test_names_stay_text_in_the_export(book):
    book.course.students.filter(number="00123").update(name="=1+1")
    book.column("@SUM(A1)", "平时", "5")
    details = book.export()["明细"]
    assert (details[0][-2], details[1][:2]) == ("@SUM(A1) (100)", ["00123", "=1+1"])
