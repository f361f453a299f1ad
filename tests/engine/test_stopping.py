import random
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st

from termsim_engine.learning.stopping import Check, Kind, expected_error


def test_nine_checks_are_too_few_to_tell():
    assert expected_error([Check(0.1, Kind.PLAIN)] * 9, {Kind.PLAIN: 100}) is None


def test_a_run_of_exact_grades_is_not_certainty():
    few, many = (expected_error([Check(0, Kind.PLAIN)] * count, {Kind.PLAIN: 200}) for count in (10, 60))
    assert few.mean == few.low == 0
    assert few.high > 0.05 > many.high > 0


def test_checks_on_a_kind_that_has_all_been_marked_no_longer_weigh():
    checks = [Check(0.5, Kind.DOUBTFUL)] * 10 + [Check(0, Kind.PLAIN)] * 10
    assert expected_error(checks, {Kind.PLAIN: 50}).mean < 0.02
    assert expected_error(checks, {Kind.PLAIN: 50, Kind.DOUBTFUL: 50}).mean == 0.25


def test_the_interval_holds_the_truth_about_nine_times_in_ten_for_skewed_errors():
    chance, covered = random.Random(1), []
    for _ in range(500):
        errors = chance.choices([0, 0.1, 0.3, 0.8], [60, 25, 10, 5], k=220)
        told = expected_error([Check(error, Kind.PARTIAL) for error in errors[:20]], {Kind.PARTIAL: 200})
        covered.append(told.low <= fmean(errors[20:]) <= told.high)
    assert 0.86 < fmean(covered) < 0.96


@given(
    st.lists(st.builds(Check, st.floats(0, 1), st.sampled_from(Kind)), min_size=10),
    st.dictionaries(st.sampled_from(Kind), st.integers(1, 3000), min_size=1),
)
def test_the_estimate_lies_in_its_interval_and_within_the_maximum(checks, rest):
    told = expected_error(checks, rest)
    assert 0 <= told.low <= told.mean <= told.high <= 1 + 1e-9
