"""Reports on a paper with sub-questions and an optional section. Every figure here is worked by hand."""

import pytest
from django.urls import reverse

from grading_site.attempts.models import Answer
from tests.cast import hand_in
from tests.structured import make_structured_exam

# Questions 1, 2, 3（1）, 3（2）, 3（3）, and then 4 or else 5（1） and 5（2）. The totals are 22, 16, 10 and 4.
POINTS = {
    "00123": (2, 4, 2, 2, 6, 6, None, None),
    "00124": (2, 2, 2, 2, 4, None, 2, 2),
    "00125": (0, 2, 2, 0, 2, 4, 2, 4),
    "00126": (0, 0, 0, 2, 0, None, 0, 2),
}


@pytest.fixture
def exam(cast, mark):
    exam = make_structured_exam(cast)
    for number, points in POINTS.items():
        attempt = hand_in(exam, number, *("" if each is None else "答" for each in points))
        for position, each in enumerate(points, 1):
            if each is not None:
                mark(attempt, each, position=position)
    return exam


@pytest.fixture
def get(cast, exam, client_of):
    client = client_of(cast.teacher)
    return lambda name: client.get(reverse(f"reports:{name}", args=[exam.pk]))


@pytest.fixture(params=["blank", "missing"])
def unchosen(request, exam):
    """A question that was not chosen has a blank answer or, in an imported file, perhaps none."""
    if request.param == "missing":
        Answer.objects.filter(text="").delete()


@pytest.mark.usefixtures("unchosen")
def test_the_grade_sheet_adds_parts_up_and_says_what_does_not_count(get, sheets_of):
    sheets = sheets_of(get("grades_export"))
    assert [row[2:] for row in sheets["Grade sheet"][1:]] == [[22], [16], [10], [4]]
    heading, first, second, third, _fourth = sheets["By question"]
    assert heading[4:7] == ["Q2 (4)", "Q3 subtotal (10)", "Q3（1） (2)"]
    assert first[5:] == [10, 2, 2, 6, 6, *["Not chosen"] * 3]
    assert second[5:] == [8, 2, 2, 4, "Not chosen", 4, 2, 2]
    assert third[5:] == [4, 2, 0, 2, 4, *["Extra, not counted"] * 3]
    page = get("grades").text
    assert "Total<small>22</small>" in page and "Q5（2）" in page and "Incomplete" not in page
    assert (page.count("Not chosen"), page.count("Extra, not counted")) == (5, 3)


@pytest.mark.usefixtures("unchosen")
def test_the_analysis_counts_an_optional_question_only_for_those_who_chose_it(get, sheets_of):
    analysis = get("analysis").context["analysis"]
    assert (analysis.max_score, analysis.partial, analysis.totals.mean) == (22, 0, 13)
    # The items are 1, 2, 3 and the optional section: (2, 2, 0, 0), (4, 2, 2, 0), (10, 8, 4, 2) and (6, 4, 4, 2).
    assert analysis.totals.reliability == pytest.approx(4 / 3 * (1 - (1 + 2 + 10 + 2) / 45))
    rows = {row[0]: row[3:] for row in sheets_of(get("analysis_export"))["By question"][1:]}
    assert list(rows) == ["1", "2", "3", "3（1）", "3（2）", "3（3）", "4", "5", "5（1）", "5（2）"]
    # The top group is the first student and the bottom group the last, and they chose different questions.
    assert rows["3"] == [10, 4, 6, 0.6, 0.8]
    assert rows["4"] == [6, 2, 5, 0.8333, "undefined"]
    assert rows["5"] == [6, 2, 3, 0.5, "undefined"]


def test_an_optional_questions_discrimination_compares_those_in_each_group_who_chose_it(exam, get, mark):
    attempt = hand_in(exam, "00127", *["答"] * 6)
    for position, points in enumerate((0, 0, 0, 0, 0, 1.5), 1):
        mark(attempt, points, position=position)
    assert get("analysis").context["analysis"].questions[5].discrimination == (6 - 1.5) / 6


def test_no_answer_on_record_to_any_optional_question_is_incomplete(exam, get, mark):
    attempt = hand_in(exam, "00127", *["答"] * 5)
    attempt.answers.filter(text="").delete()
    for position in range(1, 6):
        mark(attempt, 1, position=position)
    assert [row.incomplete for row in get("grades").context["rows"]] == [False] * 4 + [True]
    analysis = get("analysis").context["analysis"]
    assert (analysis.partial, analysis.totals.reliability) == (1, pytest.approx(8 / 9))
