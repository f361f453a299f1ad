from base64 import b64decode

import pytest
from django.urls import reverse
from lxml import etree

from grading_site.grading.models import Mark
from grading_site.reports import mistakes
from tests.cast import STANDARD_ANSWER, hand_in

WRONG = "根用来进行光合作用。"


@pytest.fixture
def page(cast, exam, client_of):
    return lambda name="analysis": client_of(cast.teacher).get(reverse(f"reports:{name}", args=[exam.pk]))


@pytest.fixture
def attempts(exam, work):
    """Totals of 13, 9, 2 and 0, and two students who have not started."""
    handed_in = [
        hand_in(exam, "1", STANDARD_ANSWER, "B", "AC", "false", "种皮\n胚"),
        hand_in(exam, "2", "吸收土壤中的水分，固定植株。", "ｂ", "AB", "false", "种皮\n胚"),
        hand_in(exam, "3", WRONG, "A", "AC", "true", ""),
        hand_in(exam, "4", WRONG, "", "B", "true", ""),
    ]
    work()
    return handed_in


def test_the_figures_are_those_worked_out_by_hand(attempts, page):
    analysis = page().context["analysis"]
    totals = analysis.totals
    assert (analysis.submitted, analysis.absent, analysis.not_started, totals.n) == (4, 0, 2, 4)
    assert (totals.mean, totals.median, totals.highest, totals.lowest) == (6, 5.5, 13, 0)
    assert (totals.pass_rate, totals.excellent_rate) == (0.5, 0.25)
    assert totals.deviation == pytest.approx((110 / 3) ** 0.5)
    assert totals.reliability == pytest.approx(5 / 4 * (1 - (6.75 + 1 + 1 + 0.25 + 1) / 27.5))
    assert [(band.low, band.high) for band in totals.bands if band.count] == [(0, 1), (2, 3), (9, 10), (12, 13)]
    assert (analysis.questions[0].difficulty, analysis.questions[0].discrimination) == (pytest.approx(2.5 / 6), 1)


def test_the_histogram_of_a_long_paper_has_whole_labels_and_bars_that_stand_apart(exam, attempts, page):
    exam.questions.filter(position=1).update(max_score=143)
    svg = etree.fromstring(b64decode(page().context["chart"].partition(",")[2]))
    assert svg.xpath("//*[starts-with(@class, 'axis x')]//*[local-name()='text']/text()")[-3:] == ["100", "120", "140"]
    first, second, *_rest = svg.xpath("//*[@class='histbar']/*[local-name()='rect']")
    assert float(second.get("x")) - float(first.get("x")) - float(first.get("width")) > 2


def test_options_are_counted_however_they_were_typed(attempts, page):
    single, multiple, verdict = (
        [(option.label, option.count, option.right) for option in question.options]
        for question in page().context["analysis"].questions[1:4]
    )
    assert single == [("A", 1, False), ("B", 2, True), ("C", 0, False), ("", 1, False)]
    assert multiple == [("A", 3, True), ("B", 2, False), ("C", 2, True)]
    assert verdict == [("true", 2, False), ("false", 2, True)]


def test_it_names_the_most_missed_point_and_the_shared_wrong_idea(attempts, page):
    response = page()
    question, blanks = response.context["analysis"].questions[::4]
    assert "储存营养物质" in question.missed_points[0].text
    assert [point.share for point in question.missed_points] == [0.75, 0.5, 0.5]
    assert [(idea.example, idea.size, idea.mean) for idea in question.wrong_ideas] == [(WRONG, 2, 0)]
    assert blanks.wrong_ideas == ()
    assert WRONG in response.text


def test_the_teachers_word_overrules_what_the_machine_thought_was_missed(attempts, page, mark):
    worst = page().context["analysis"].questions[0].missed_points[0].text
    mark(attempts[1], 6)
    mark(attempts[2], 2, points_met=(worst,))
    missed = {point.text: point.share for point in page().context["analysis"].questions[0].missed_points}
    assert missed[worst] == 0.25


def test_a_large_class_says_that_its_missed_points_are_from_a_sample(attempts, page, monkeypatch):
    monkeypatch.setattr(mistakes, "EVIDENCE_SAMPLE", 3)
    assert "in 3 answers drawn at random" in page().text


def test_a_student_with_an_ungraded_answer_is_left_out_of_the_totals(attempts, exam, page, mark):
    mark(hand_in(exam, "5", STANDARD_ANSWER), 5, Mark.Source.IMPORT)
    response = page()
    analysis = response.context["analysis"]
    assert (analysis.totals.n, analysis.totals.mean, analysis.ungraded, analysis.questions[0].n) == (4, 6, 1, 5)
    assert "1 student still has an ungraded answer" in response.text


def test_the_paper_of_a_student_who_left_the_roster_counts_for_nothing(cast, attempts, exam, page, work):
    before = page().context["analysis"]
    hand_in(exam, "5", WRONG, "C", "B", "true", "果肉")
    work()
    assert page().context["analysis"] != before
    cast.course.students.filter(number="5").update(active=False)
    after = page().context["analysis"]
    assert (after.submitted, after.totals, after.questions[1:]) == (4, before.totals, before.questions[1:])
    assert after.questions[0].missed_points == before.questions[0].missed_points
    assert [idea.size for idea in after.questions[0].wrong_ideas] == [2]


def test_marks_without_answers_say_nothing_of_where_points_were_lost(exam, page, mark, work):
    for number, points in enumerate([2, 1, 0]):
        attempt = hand_in(exam, str(number))
        for position in (1, 2, 5):
            mark(attempt, points, Mark.Source.IMPORT, position=position)
    work()
    response = page()
    assert response.context["analysis"].totals.mean == 3 and "Where points were lost" not in response.text
    hand_in(exam, "3", STANDARD_ANSWER)
    work()
    assert {(point.share, point.n) for point in page().context["analysis"].questions[0].missed_points} == {(0.5, 2)}


def test_exported_halves_round_up(exam, page, mark, sheets_of):
    for number in range(8):
        mark(hand_in(exam, str(number), WRONG), "0.25" if number == 0 else 0)
    assert sheets_of(page("analysis_export"))["By question"][1][5] == 0.0313


def test_exactly_sixty_percent_passes(exam, page, mark, work):
    attempt = hand_in(exam, "1", "", "B", "AC", "false", "种皮\n胚")
    work()
    mark(attempt, 0.8)
    assert page().context["analysis"].totals.pass_rate == 1


def test_a_class_of_one_has_undefined_figures_not_zeros(exam, page, sheets_of, work):
    hand_in(exam, "1", STANDARD_ANSWER)
    work()
    summary = dict(sheets_of(page("analysis_export"))["Summary"])
    assert [summary[name] for name in ("Standard deviation", "Discrimination", "Reliability")] == ["undefined"] * 3
    assert summary["Mean"] == 6
    assert "Discriminates poorly" not in page().text


def test_the_export_has_what_the_page_has(attempts, page, sheets_of):
    sheets = sheets_of(page("analysis_export"))
    assert sheets["By question"][2][3:] == [2, 4, 1, 0.5, 1]
    assert sheets["Options chosen"][2] == ["2", "B", "海豚", "✓", 2, 0.5]
    assert sheets["Common wrong ideas"][1] == ["1", WRONG, 2, 0]


def test_it_opens_before_anyone_has_handed_in_or_been_graded(exam, page, sheets_of):
    assert "appears once students have handed in" in page().text
    hand_in(exam, "1", WRONG)
    assert page().context["analysis"].totals is None
    exam.questions.update(removed_at=exam.created_at)
    assert dict(sheets_of(page("analysis_export"))["Summary"])["Handed in"] == 1
