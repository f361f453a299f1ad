from collections import Counter
from statistics import correlation, fmean

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grading_site.reports.statistics import band_counts, band_width, cronbach_alpha, upper_lower_differences
from termsim_engine.learning.agreement import Agreement, Weakness, measure_agreement

quick = settings(max_examples=60)
score = st.integers(0, 6)
pairs = st.lists(st.tuples(score, score), min_size=2, max_size=40)
tables = st.lists(st.tuples(score, score, score), min_size=1, max_size=30)


@quick
@given(pairs)
def test_qwk_is_cohens_kappa_with_quadratic_weights(given_pairs):
    marks, grades = zip(*given_pairs, strict=True)
    by_chance = fmean((mark - grade) ** 2 for mark in marks for grade in grades)
    observed = fmean((mark - grade) ** 2 for mark, grade in given_pairs)
    assert measure_agreement(Counter(given_pairs)).qwk == (
        pytest.approx(1 - observed / by_chance) if by_chance else None
    )


@quick
@given(pairs)
def test_r_is_pearsons_whatever_the_scale(given_pairs):
    marks, grades = zip(*given_pairs, strict=True)
    found = measure_agreement(Counter((mark / 7, grade / 7) for mark, grade in given_pairs))
    varied = len(set(marks)) > 1 and len(set(grades)) > 1
    assert found.r == (pytest.approx(correlation(marks, grades)) if varied else None)
    assert found.bias == pytest.approx((fmean(marks) - fmean(grades)) / 7)
    assert found.mae == pytest.approx(fmean(abs(mark - grade) for mark, grade in given_pairs) / 7)


def test_figures_that_do_not_exist_are_none():
    assert measure_agreement({}) == Agreement(n=0)
    assert measure_agreement({(0.1, 0.1): 30}) == Agreement(n=30, mae=0, bias=0)
    assert measure_agreement({(1, 0): 1}) == Agreement(n=1, mae=1, bias=1)


@pytest.mark.parametrize(
    ("counts", "weaknesses"),
    [
        ({(0, 0): 15, (1, 1): 15}, ()),
        ({(0, 1): 15, (1, 0): 15}, (Weakness.QWK, Weakness.R)),
        ({(0, 1): 15, (1, 0): 14}, ()),
        ({(0, 0.1): 15, (0.9, 1): 15}, (Weakness.SHIFT,)),
        ({(0, 0.5): 15, (1, 0.5): 15}, (Weakness.QWK,)),
    ],
)
def test_weak_agreement_is_flagged_given_enough_answers(counts, weaknesses):
    assert measure_agreement(counts).weaknesses == weaknesses


@quick
@given(tables, st.randoms())
def test_discrimination_does_not_depend_on_the_order_of_tied_students(rows, random):
    shuffled = random.sample(rows, len(rows))
    assert upper_lower_differences(np.array(shuffled, float)) == pytest.approx(
        upper_lower_differences(np.array(rows, float))
    )


@quick
@given(tables)
def test_the_questions_gaps_add_up_to_the_gap_between_the_top_and_bottom_totals(rows):
    totals = sorted(map(sum, rows))
    assume(len(set(totals)) > 1)
    outer = max(1, round(0.27 * len(rows)))
    assert sum(upper_lower_differences(np.array(rows, float))) == pytest.approx(
        fmean(totals[-outer:]) - fmean(totals[:outer])
    )


@quick
@given(tables)
def test_alpha_is_what_the_covariances_give(rows):
    table = np.array(rows, float)
    if len(set(map(sum, rows))) == 1:
        assert cronbach_alpha(table) is None
    else:
        covariances = np.cov(table.T)
        assert cronbach_alpha(table) == pytest.approx(1.5 * (1 - covariances.trace() / covariances.sum()), abs=1e-9)


def test_a_missing_answer_is_not_a_zero():
    table = np.array([[6, 6], [5, np.nan], [1, 1], [0, 0]])
    assert cronbach_alpha(table) == pytest.approx(1)
    assert upper_lower_differences(np.array([[9, np.nan], [1, 1], [0, 0]])) == [9, None]


@quick
@given(st.integers(0, 100_000), st.lists(st.floats(0, 1), max_size=30))
def test_every_total_is_in_one_band_with_round_edges(maximum, shares):
    totals, width = np.rint(maximum * np.array(shares)), band_width(maximum)
    counts = band_counts(totals, maximum)
    assert str(width).rstrip("0") in "125" and len(counts) <= 15 and width * len(counts) >= maximum
    assert counts == np.histogram(totals, width * np.arange(len(counts) + 1))[0].tolist()
