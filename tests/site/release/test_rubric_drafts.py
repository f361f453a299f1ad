from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.files.specs import to_spec
from grading_site.grading.rubrics.drafts import Draft, PointDraft, StandardDraft, draft_of, spec_of
from grading_site.refusals import Refusal
from tests.cast import PAPER

SPECS = [to_spec(question, Decimal(points)) for question, points in PAPER]
words = st.text("根茎叶AB|\n ", max_size=4).map(str.strip)
numbers = st.sampled_from(["", "1", "2", "0.5", "１。５", "3.", "0", "-1", "1e3", "NaN", "٣"])
points = st.builds(PointDraft, text=words, weight=numbers, accepted=words, person_only=st.booleans())
drafts = st.builds(
    Draft,
    standards=st.lists(st.builds(StandardDraft, text=words, points=st.lists(points, max_size=2)), max_size=2),
    cap=numbers,
    method=st.sampled_from(["points", "paper", ""]),
    key=words,
    partial_credit=st.sampled_from(["none", "half", ""]),
    any_order=st.booleans(),
    tolerance=numbers,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(drafts, st.sampled_from(SPECS))
def test_whatever_is_typed_is_refused_or_survives_being_shown_and_saved_again(draft, spec):
    try:
        edited = spec_of(draft, spec)
    except Refusal:
        return
    assert draft_of(spec_of(draft_of(edited), spec)) == draft_of(edited)
