import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.text.normalize import normalize


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ＴＣＰ／ＩＰ", "tcp/ip"),
        ("电⼦", "电子"),
        ("⻓江", "长江"),
        ("網絡協議", "网络协议"),
        ("H₂O", "h2o"),
        ("10⁻¹²", "10^-12"),
        ("协\u200b议", "协议"),
        ("cafe\u0301", "CAFÉ"),
    ],
)
def test_forms_that_read_the_same_are_equal(one, other):
    assert normalize(one).text == normalize(other).text


@pytest.mark.parametrize(("one", "other"), [("10²", "102"), ("①20个", "120个"), ("1½", "11/2")])
def test_small_digits_never_join_the_number_beside_them(one, other):
    assert normalize(one).text != normalize(other).text


def test_a_span_leads_back_to_the_students_own_characters():
    raw = "①😀面積是１０²"
    normalized = normalize(raw)
    start = normalized.text.index("面积")
    assert raw[slice(*normalized.raw_span(start, start + 2))] == "面積"
    assert raw[slice(*normalized.raw_span(start + 3, len(normalized.text)))] == "１０²"


@settings(max_examples=200)
@given(st.text())
def test_every_span_lies_in_the_raw_text(raw):
    normalized = normalize(raw)
    for start in range(len(normalized.text) + 1):
        first, last = normalized.raw_span(start, len(normalized.text))
        assert 0 <= first <= last <= len(raw)
