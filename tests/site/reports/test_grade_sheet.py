import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grading_site.accounts.models import Student
from grading_site.attempts.models import Attempt, ExtraTime
from grading_site.exams.models import Exam
from grading_site.grading.blind_checks import checks_available, reserve
from grading_site.grading.models import Assessment, Grade, Mark
from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.readiness import readiness
from grading_site.reports import batching
from tests.cast import STANDARD_ANSWER, hand_in

ALL_RIGHT = (STANDARD_ANSWER, "B", "AC", "false", "种皮\n胚")


@pytest.fixture
def export(cast, exam, client_of, sheets_of):
    address = reverse("reports:grades_export", args=[exam.pk])
    return lambda language="zh-hans": sheets_of(
        client_of(cast.teacher).get(address, headers={"accept-language": language})
    )


@pytest.fixture
def page(cast, exam, client_of):
    return lambda **query: client_of(cast.teacher).get(reverse("reports:grades", args=[exam.pk]), query)


def test_the_registrars_sheet_is_in_roster_order_and_absent_is_not_zero(cast, exam, export, work):
    hand_in(exam, "00007")
    hand_in(exam, "00124", *ALL_RIGHT)
    work()
    Exam.objects.update(closes_at=timezone.now())
    first_sheet = next(iter(export().values()))
    assert first_sheet == [
        ["学号", "姓名", "成绩"],
        ["00123", "学生甲", "缺考"],
        ["00124", "学生乙", 13],
        ["00007", "", 0],
    ]


def test_student_numbers_and_names_stay_text(cast, exam, export):
    Student.objects.create(course=cast.course, number="110105200801011234", name="=1+1", position=3)
    for rows in export().values():
        assert [row[0] for row in rows[1:]] == ["00123", "00124", "110105200801011234"]
        assert rows[3][1] == "=1+1"


def test_a_mark_does_not_hide_the_machines_grade(exam, export, page, mark, work):
    attempt = hand_in(exam, "00123", *ALL_RIGHT)
    work()
    mark(attempt, 4.5)
    work()
    header, row = export("en")["Machine and teacher"][:2]
    assert (header[2:6], row[2:6]) == (["Q1 Machine", "Q1 Teacher", "Q2 Machine", "Q2 Teacher"], [6, 4.5, 2, ""])
    assert '<span class="by-machine">6</span> / <span class="by-teacher">4.5</span>' in page(both="on").text


def test_points_question_scores_total_and_export_all_agree(cast, exam, export, page, client_of, work):
    attempt = hand_in(exam, "00123", "根能吸收土壤中的水分，还能固定植株。", "B", "A", "true", "种皮\n果肉")
    work()
    assessments = Assessment.objects.filter(answer__attempt=attempt).order_by("answer__question__position")
    earned = [float(sum(point.earned for point in each.value.evidence)) for each in assessments]
    assert earned == [4, 2, 0, 0, 1]
    sheets = export("en")
    assert sheets["By question"][1][2:] == [7, *earned]
    assert sheets["Grade sheet"][1][2] == page().context["rows"][0].total == 7
    analysis = client_of(cast.teacher).get(reverse("reports:analysis", args=[exam.pk])).context["analysis"]
    assert (analysis.totals.mean, [question.mean for question in analysis.questions]) == (7, earned)


def test_an_ungraded_answer_gives_no_partial_total(exam, export, page, mark):
    mark(hand_in(exam, "00123", *ALL_RIGHT), 5, Mark.Source.IMPORT)
    assert export("en")["By question"][1][2:5] == ["Ungraded", 5, "Ungraded"]
    assert page().context["rows"][0].total is None


def test_a_student_who_is_still_writing_is_not_absent(cast, exam, export):
    Attempt.objects.create(exam=exam, student=cast.course.students.first())
    assert [row[2] for row in export("en")["Grade sheet"][1:]] == ["Not handed in", "Not started"]


def test_a_student_who_left_keeps_their_scores_but_is_not_sent_to_the_registrar(cast, exam, export, work):
    hand_in(exam, "00123", *ALL_RIGHT)
    work()
    cast.course.students.update(active=False)
    sheets = export("en")
    assert sheets["Grade sheet"][1:] == []
    assert [row[:3] for row in sheets["By question"][1:]] == [["00123", "学生甲", 13]]


def test_after_release_the_sheet_has_the_score_that_the_student_sees(cast, exam, export, page, work):
    answer = hand_in(exam, "00123", *ALL_RIGHT).answers.get(question__position=1)
    work()
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)
    Grade.objects.filter(answer=answer).update(points=3)
    assert export("en")["By question"][1][2:4] == [13, 6]
    assert export("en")["Machine and teacher"][1][2:4] == [6, ""]
    assert reverse("release:students_view", args=[answer.attempt_id]) in page().text


def test_a_mark_taken_back_is_the_teachers_on_the_sheet_until_that_is_released(cast, exam, page, mark, work):
    attempt = hand_in(exam, "00123", *ALL_RIGHT)
    mark(attempt, 4)
    work()
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)
    mark(attempt, None)
    hand_in(exam, "00124", *ALL_RIGHT)
    work()
    assert 'class="by-teacher">4</a>' in page().text
    assert [(row.standing, row.total) for row in page().context["rows"]] == [("scored", 11), ("unreleased", None)]


def test_a_student_is_absent_only_once_they_can_no_longer_start(cast, exam, page):
    def standings(**changes):
        Exam.objects.update(**changes)
        return [row.standing for row in page().context["rows"]]

    assert standings(published=False) == standings(published=True) == ["not_started", "not_started"]
    ExtraTime.objects.create(exam=exam, student=cast.course.students.first(), minutes=30)
    assert standings(closes_at=timezone.now()) == ["not_started", "absent"]
    hand_in(exam, "00124")
    assert standings(published=False, closes_at=None) == ["absent", "ungraded"]


def test_no_grade_on_the_sheet_or_in_its_export_can_be_a_blind_check(cast, exam, page, export, work):
    for number in range(24):
        hand_in(exam, f"s{number}", f"根能吸收水分，还能长到{number}米深。")
    work()
    shown = page()
    left = reserve(exam.paper()[0], cast.teacher)
    assert checks_available(exam.paper()[0], cast.teacher) == 10
    assert left == shown.context["withheld"] and len(left) == 10
    assert shown.text.count("To be checked") == 2 * 10, "each grade, and the total from which it could be worked out"
    export()
    assert checks_available(exam.paper()[0], cast.teacher) == 0


def test_reading_in_small_batches_changes_nothing(exam, export, work, monkeypatch):
    hand_in(exam, "00123", *ALL_RIGHT)
    hand_in(exam, "00124", "固定植株", "A")
    work()
    at_once = export()
    monkeypatch.setattr(batching, "ANSWERS_PER_READ", 3)
    assert export() == at_once


def test_the_page_finds_a_student_and_links_to_their_answers(exam, page, work):
    answer = hand_in(exam, "00124", *ALL_RIGHT).answers.first()
    work()
    found = page(q="乙")
    assert [row.number for row in found.context["rows"]] == ["00124"]
    assert reverse("grading:answer", args=[answer.pk]) in found.text
    assert "No student matches" in page(q="丙\0").text


def test_the_file_is_named_after_the_exam(cast, exam, client_of):
    exam.title = "Unit 1/2\nquiz"
    exam.save()
    response = client_of(cast.teacher).get(reverse("reports:grades_export", args=[exam.pk]))
    assert response["Content-Disposition"] == 'attachment; filename="Unit 1 2 quiz Grade sheet.xlsx"'


@pytest.mark.parametrize("name", ["grades", "grades_export", "analysis", "analysis_export", "exam_agreement"])
def test_queries_do_not_grow_with_the_class(name, cast, exam, client_of, mark, work):
    client, counts = client_of(cast.teacher), []
    for numbers in (range(3), range(3, 15)):
        for number in numbers:
            mark(hand_in(exam, f"s{number}", "根会开花", "A"), number % 3, Mark.Source.IMPORT)
        work()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse(f"reports:{name}", args=[exam.pk])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
