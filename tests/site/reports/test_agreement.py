from base64 import b64decode
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.models import Answer
from grading_site.grading.models import Grade, Mark
from grading_site.reports.agreement import AgreementReport
from grading_site.reports.comparisons import Kind
from tests.cast import STANDARD_ANSWER, hand_in, make_exam

CHECK, IMPORT, GROUP = Mark.Source.CHECK, Mark.Source.IMPORT, Mark.Source.GROUP
TEXTS = [STANDARD_ANSWER, "吸收土壤中的水分，固定植株。", "固定植株。", "根会开花。"]


@pytest.fixture
def page(cast, client_of):
    def get(name="agreement", *ids, user=cast.admin, **query):
        return client_of(user).get(reverse(f"reports:{name}", args=ids), query)

    return get


@pytest.fixture
def graded(exam, work):
    """The machine gives these 6, 4, 2 and 0."""
    attempts = [hand_in(exam, f"s{number}", text, "B") for number, text in enumerate(TEXTS)]
    work()
    return attempts


def compared():
    """(teacher, machine) for each answer, by kind."""
    reports = {kind: AgreementReport(kind=kind) for kind in Kind}
    return {
        kind: [(row.teacher, row.machine) for row in each.comparisons()]
        for kind, each in reports.items()
        if each.overall.n
    }


def test_each_kind_of_mark_is_reported_apart(graded, mark):
    for attempt, points, source in zip(graded, (5, 4, 3, 1), (CHECK, Mark.Source.SINGLE, GROUP, IMPORT), strict=True):
        mark(attempt, points, source)
    assert compared() == {Kind.BLIND: [(5, 6)], Kind.SEEN: [(4, 4)], Kind.GROUP: [(3, 2)], Kind.INDEPENDENT: [(1, 0)]}


def test_a_corrected_mark_counts_once_against_the_grade_from_before_any_mark(graded, mark, work):
    mark(graded[1], 1)
    mark(graded[2], 0, GROUP)
    work()
    mark(graded[1], 2)
    work()
    assert compared()[Kind.SEEN] == [(2, 4)]


def test_a_withdrawn_mark_does_not_count(graded, mark):
    mark(graded[0], 1, CHECK)
    mark(graded[0], None)
    assert compared() == {}
    mark(graded[0], 5)
    assert compared() == {Kind.SEEN: [(5, 6)]}


def test_a_blind_check_counts_as_given_after_a_second_look_changes_it(graded, mark):
    mark(graded[0], 2, CHECK)
    mark(graded[0], 6)
    # A slip that is undone and mended blind.
    for points, source in ((0, CHECK), (None, CHECK), (3, CHECK), (4, Mark.Source.SECOND)):
        mark(graded[1], points, source)
    assert compared() == {Kind.BLIND: [(2, 6), (3, 4)]}


def test_an_imported_mark_that_is_changed_in_sight_of_the_grade_is_no_longer_independent(exam, mark, work):
    attempt = hand_in(exam, "s1", STANDARD_ANSWER)
    mark(attempt, 2, IMPORT)
    work()
    mark(attempt, 6)
    assert compared() == {Kind.SEEN: [(6, 6)]}


def test_an_imported_marks_grade_does_not_depend_on_that_mark(cast, mark, work):
    """The same class twice, with the first answer marked 0 and then 6. Its twin's mark must not leak either."""
    predictions = []
    for own_mark in (0, 6):
        exam = make_exam(cast)
        for number, (text, points) in enumerate(zip([TEXTS[1], *TEXTS], (own_mark, 6, 4, 3, 1), strict=True)):
            mark(hand_in(exam, f"s{number}", text), points, IMPORT)
        work()
        predictions.append(next(AgreementReport(exam).comparisons()))
    assert [row.teacher for row in predictions] == [0, 6]
    assert predictions[0].machine == predictions[1].machine


def test_a_group_mark_with_no_earlier_grade_is_left_out(exam, mark, work, page):
    mark(hand_in(exam, "s1", TEXTS[1]), 4, GROUP)
    work()
    assert compared() == {}
    assert "1 mark is left out" in page().text


def test_closed_questions_changed_answers_and_deleted_exams_do_not_count(exam, graded, mark):
    mark(graded[0], 2, position=2)
    Answer.objects.filter(pk=mark(graded[1], 4).pk).update(text="改过的答案", revision=2)
    assert compared() == {}
    mark(graded[2], 2)
    exam.deleted_at = timezone.now()
    exam.save()
    assert compared() == {}


def test_the_page_opens_on_an_imported_files_marks(exam, mark, work, page):
    for number, (text, points) in enumerate(zip(TEXTS, (6, 5, 2, 1), strict=True)):
        mark(hand_in(exam, f"s{number}", text), points, IMPORT)
    assert "4 marks are left out" in page().text
    work()
    response = page()
    report = response.context["report"]
    assert (report.kind, report.overall.n) == (Kind.INDEPENDENT, 4)
    assert [row.machine for row in report.comparisons()] == [
        grade.points for grade in Grade.objects.filter(answer__question__position=1).order_by("pk")
    ]
    assert report.rubric_only.bias == pytest.approx(2 / 4 / 6)
    for chart in ("scatter", "line_chart"):
        svg = b64decode(response.context[chart].partition(",")[2]).decode()
        assert "Teacher" in svg
        assert "<script" not in svg


def test_the_table_and_its_export_give_teacher_minus_machine(graded, mark, page, sheets_of):
    for attempt, points in zip(graded, (6, 1, 2.5, 0), strict=True):
        mark(attempt, points)
    report = page().context["report"]
    assert [row.error for row in report.largest_disagreements] == [-3, Decimal("0.5")]
    assert (report.overall.mae, report.overall.bias) == pytest.approx((3.5 / 24, -2.5 / 24))
    sheets = sheets_of(page(export="xlsx"))
    assert sheets["Marked in sight of the grade"][2][3:] == ["s1", "任课教师", 6, 1, 4, -3, 4]
    assert sheets["Summary"][1][:4] == ["Blind checks", 0, "undefined", "undefined"]
    assert sheets["By question"][1][-1] == "Too few to judge"


def test_the_table_pages_across_questions(cast, exam, graded, mark, work):
    later = hand_in(make_exam(cast), "s9", TEXTS[2])
    work()
    for attempt in [*graded, later]:
        mark(attempt, 3)
    report = AgreementReport()
    pages = [[row.student_number for row in report.comparisons(start, start + 2)] for start in (0, 2, 4)]
    assert pages == [["s9", "s0"], ["s1", "s2"], ["s3"]]


def test_a_weak_question_is_flagged_from_the_top_page(cast, exam, graded, mark, work, page):
    other = make_exam(cast, title="期末考试")
    attempts = [hand_in(other, f"s{number}", TEXTS[3 * (number % 2)]) for number in range(30)]
    work()
    for number, attempt in enumerate([*attempts, graded[0]]):
        mark(attempt, 6 * (number % 2))
    response = page()
    assert [part.id for part in response.context["weak"]] == [other.paper()[0].pk]
    assert "QWK &lt; 0.70" in response.text


def test_marks_can_be_narrowed_to_one_teacher(cast, graded, mark, page):
    mark(graded[0], 6)
    mark(graded[1], 3, teacher=cast.other_teacher)
    assert {part.name: part.agreement.n for part in page().context["report"].by_teacher} == {
        "任课教师": 1,
        "外班教师": 1,
    }
    assert [row.teacher for row, _ in page(teacher=cast.other_teacher.pk).context["rows"]] == [3]
    assert page(teacher="9" * 30, kind="nonsense", page="x").context["report"].overall.n == 2


def test_an_admin_and_the_courses_teacher_go_down_to_one_answer_and_nobody_else_can(cast, exam, graded, mark, page):
    answer = mark(graded[1], 3, comment="少了<储存>")
    levels = {"course": cast.course, "exam": exam, "question": answer.question, "answer": answer}
    for level, place in levels.items():
        people = (cast.admin, cast.teacher, cast.other_teacher, cast.student)
        assert [page(f"{level}_agreement", place.pk, user=user).status_code for user in people] == [200, 200, 404, 404]
    shown = page("answer_agreement", answer.pk).text
    assert "固定植株" in shown
    assert "少了&lt;储存&gt;" in shown
    assert page(user=cast.teacher).status_code == 404
    assert page("answer_agreement", graded[0].answers.first().pk).status_code == 404
