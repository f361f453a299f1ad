"""Which answers count in a section that says "answer any k". The answers are model-written."""

import io
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from python_calamine import load_workbook

from grading_site.attempts.actions import Edit, save_answers, start_attempt
from grading_site.attempts.deadlines import submit_attempt
from grading_site.attempts.invigilation import accept_late_texts, reopen_attempt
from grading_site.attempts.models import Attempt
from grading_site.exams.moving import move_question, step_question
from grading_site.exams.questions import remove_question, restore_question
from grading_site.exams.sections import change_section
from grading_site.grading.progress import progress_by_question
from grading_site.grading.release.appeals import decide_appeal, lodge_appeal
from grading_site.grading.release.readiness import readiness
from grading_site.imports.exports import responses_workbook
from grading_site.imports.strays import move_paper
from grading_site.refusals import Refusal
from tests.cast import hand_in, make_exam
from tests.releasing import answer_to, mark, release, result_page, who_moves, withdraw
from tests.structured import make_structured_exam

REQUIRED = ("B", "白日依山尽，黄河入海流。", "320", "true", "需求富有弹性，销量增加的幅度大于价格下降的幅度。")
WATER, SEEDS = "参与光合作用，运输无机盐。", "适宜的温度和充足的空气。"
FIRST, SECOND, BOTH = ["", "not_chosen", "not_chosen"], ["not_chosen", "", ""], ["", "extra", "extra"]


@pytest.fixture
def exam(cast):
    return make_structured_exam(cast)


def question(exam, label):
    return exam.paper().get(label=label)


def left_out(attempt):
    """For questions 4, 5（1） and 5（2）, as they were first numbered."""
    return list(attempt.answers.order_by("question_id").values_list("uncounted", flat=True))[len(REQUIRED) :]


def choose(exam, count):
    section = exam.sections.last()
    change_section(section, heading=section.heading, instruction="", choose=count, restarts_numbering=False)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [((WATER,), FIRST), ((" \n", "", SEEDS), SECOND), ((WATER, "种皮"), BOTH), ((), FIRST)],
)
def test_only_the_first_question_answered_is_graded_and_released(exam, teacher, work, texts, expected):
    attempt = hand_in(exam, "00123", *REQUIRED, *texts)
    work()
    assert left_out(attempt) == expected
    counting = len(REQUIRED) + expected.count("")
    assert attempt.answers.filter(grade__isnull=False).count() == counting
    assert not attempt.answers.filter(pending=True).exists()
    ready = readiness(exam)
    assert (ready.answers, ready.incomplete, ready.blockers) == (counting, 0, [])
    assert release(teacher, exam).status_code == 302


def test_a_paper_without_a_choice_is_submitted_in_three_statements(cast):
    attempt = start_attempt(make_exam(cast), student=cast.course.students.first())
    with CaptureQueriesContext(connection) as queries:
        submit_attempt(attempt, Attempt.Ending.STUDENT)
    assert len(queries) == 3


def test_the_choice_follows_late_text_and_a_reopened_paper(cast, exam):
    attempt = hand_in(exam, "00123", *REQUIRED, "", "种皮")
    save_answers(attempt, [Edit(question_id=question(exam, "4").pk, text=WATER)])
    assert left_out(attempt) == SECOND
    accept_late_texts(exam, teacher=cast.teacher)
    assert left_out(attempt) == BOTH
    attempt = reopen_attempt(attempt, minutes=5, teacher=cast.teacher)
    assert left_out(attempt) == ["", "", ""]
    save_answers(attempt, [Edit(question_id=question(exam, "4").pk, text="")], submit=True)
    assert left_out(attempt) == SECOND


def test_the_choice_follows_the_paper_and_no_mark_is_lost(cast, exam, work):
    attempt, water = hand_in(exam, "00123", *REQUIRED, WATER, "种皮"), question(exam, "4")
    work()
    mark(answer_to(attempt, 6), "5", cast.teacher)
    seen = readiness(exam).seen
    move_question(water, to=8)
    work()
    assert left_out(attempt) == ["extra", "", ""]
    assert readiness(exam).seen != seen
    assert (progress_by_question(exam)[water.pk].total, water.groups.count()) == (0, 0)
    choose(exam, None)
    work()
    assert left_out(attempt) == ["", "", ""]
    assert (answer_to(attempt, 8).score, answer_to(attempt, 8).machine_points) == (5, 6)
    move_question(water, to=6)
    choose(exam, 1)
    remove_question(water)
    assert left_out(attempt)[1:] == ["", ""]
    restore_question(water)
    assert left_out(attempt) == BOTH


def test_points_without_text_show_which_question_was_chosen(cast, exam):
    attempt = hand_in(exam, "00123")
    seeds = attempt.answers.get(question__label="5（2）")
    for points, expected in (("0", FIRST), ("3", SECOND), (None, FIRST)):
        mark(seeds, points, cast.teacher)
        assert left_out(attempt) == expected


def test_lowering_such_points_to_zero_after_release_keeps_the_choice(cast, exam, teacher, work):
    attempt = hand_in(exam, "00123")
    seeds = attempt.answers.get(question__label="5（2）")
    mark(seeds, "3", cast.teacher)
    work()
    release(teacher, exam)
    decide_appeal(lodge_appeal(seeds, reason="请再看看"), teacher=cast.teacher, points=Decimal(0))
    move_question(question(exam, "1"), to=2)
    assert (left_out(attempt), answer_to(attempt, 8).score) == (SECOND, 0)


def test_merged_papers_are_counted_afresh(exam):
    stray, own = hand_in(exam, "123", *REQUIRED, WATER), hand_in(exam, "00123", *REQUIRED, "", "种皮")
    move_paper(stray, own.student, remove_student=True)
    assert left_out(own) == BOTH


def test_after_release_nothing_changes_which_answers_count_or_the_maximum(exam, teacher, work):
    attempt, water = hand_in(exam, "00123", *REQUIRED, WATER, "种皮"), question(exam, "4")
    work()
    release(teacher, exam)
    with pytest.raises(Refusal, match="which answers of 00123"):
        move_question(water, to=8)
    with pytest.raises(Refusal, match="released"):
        step_question(water, down=False)
    assert (question(exam, "4"), left_out(attempt), exam.total) == (water, BOTH, 22)
    move_question(question(exam, "1"), to=2)

    withdraw(teacher, exam)
    move_question(water, to=8)
    work()
    assert who_moves(teacher, exam) == [("00123", 6, None), ("00123", None, 2)]
    assert "Extra, not counted" in teacher.get(reverse("release:release", args=[exam.pk])).text


def test_an_extra_answer_is_in_the_responses_export(exam):
    hand_in(exam, "00123", *REQUIRED, WATER, "", SEEDS)
    rows = (
        load_workbook(io.BytesIO(responses_workbook(exam))).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert SEEDS in rows[-1]


def test_the_result_follows_the_paper_and_shows_an_extra_answer(exam, teacher, student, work):
    hand_in(exam, "00123", *REQUIRED, WATER, "", SEEDS)
    work()
    release(teacher, exam)
    page = result_page(student, exam)
    result = page.context["result"]
    assert (result.total, result.max_score, result.awaited, result.not_sat) == (22, 22, [], [])
    assert [(each.label, each.points) for each in result.subtotals] == [("3", 10), ("5", None)]
    assert [each.points for each in page.context["layout"].sections] == [6, 10, 6]
    for once in ("二、案例分析", "<u>欲穷千里目，更上一层楼。</u>", "<table", "<math", "H<sub>2</sub>O", SEEDS):
        assert page.text.count(once) == 1
    assert "Question 3（2）" in page.text and page.text.count("Extra, not counted") == 3
    assert page.text.count("Appeal this score") == 6
