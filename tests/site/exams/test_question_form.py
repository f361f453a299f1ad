"""The question form by itself, with no stored question."""

from dataclasses import replace
from decimal import Decimal
from urllib.parse import urlencode

import pytest
from django.http import QueryDict
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.exams.question_form import QuestionForm
from grading_site.files.specs import to_spec
from termsim_engine.scoring.rubric import Rubric, ScoringPoint, StandardAnswer
from tests.cast import PAPER
from tests.editing import fields_in

SPECS = [to_spec(question, Decimal(points)) for question, points in PAPER]


def sent(start, changes=(), prefix=None):
    page = render_to_string("exams/question_form.html", {"form": QuestionForm(None, start=start, prefix=prefix)})
    data = QueryDict(urlencode(fields_in(page) | dict(changes), doseq=True))
    return QuestionForm(data, start=start, prefix=prefix)


@pytest.mark.parametrize("start", SPECS)
def test_an_untouched_form_gives_its_question_back(start):
    form = sent(start, prefix="q7")
    assert all(name.startswith("q7-") for name in form.data)
    assert form.is_valid() and form.spec == start


def test_each_of_several_standard_answers_keeps_its_formatting():
    spec = sent(SPECS[0], {"s0-text": "<p>吸收<u>水分</u></p><p>或</p><p>固定<u>植株</u></p>"}).spec
    assert spec.html.standard_answers == ("<p>吸收<u>水分</u></p>", "<p>固定<u>植株</u></p>")
    assert [answer.points[0].text for answer in spec.rubric.standard_answers] == ["吸收水分", "固定植株"]


def test_a_standard_answer_that_is_only_a_picture_is_kept_for_a_person_to_judge():
    html = f'<p><img src="/pictures/{"a" * 64}/"></p>'
    spec = sent(SPECS[0], {"s0-text": html}).spec
    assert spec.html.standard_answers == (html,) and spec.rubric.standard_answers[0].points[0].person_only


@settings(max_examples=30)
@given(st.lists(st.integers(100, 500), min_size=1, max_size=9), st.integers(5_000, 10_000))
def test_rescaled_scoring_points_add_up_exactly(cents, new_cents):
    points = tuple(ScoringPoint(text=f"要点{place}", weight=Decimal(each) / 100) for place, each in enumerate(cents))
    rubric = Rubric(standard_answers=(StandardAnswer(text="答案", points=points),))
    start = replace(SPECS[0], max_score=Decimal(sum(cents)) / 100, rubric=rubric)
    [answer] = sent(start, {"max_score": Decimal(new_cents) / 100}).spec.rubric.standard_answers
    assert sum(point.weight for point in answer.points) * 100 == new_cents


words = st.text("根茎叶AB|$\n ", max_size=4)
numbers = st.sampled_from(["", "1", "2", "0.5", "１。５", "3.", "0", "-1", "1e3", "NaN", "٣"])
typed = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["single", "multiple", "true_false", "blank", "open", ""]),
        "options": st.lists(words, min_size=1, max_size=4),
        "right": st.lists(st.sampled_from("ABC"), max_size=2),
        "method": st.sampled_from(["points", "paper", ""]),
        **dict.fromkeys(["prompt", "blanks", "s0-text", "s0-p0-text", "s0-p0-accepted", "s1-text"], words),
        **dict.fromkeys(["max_score", "cap", "tolerance", "s0-p0-weight"], numbers),
    },
)


@settings(max_examples=100)
@given(typed, st.sampled_from(SPECS))
def test_whatever_is_typed_is_refused_or_survives_being_shown_and_saved_again(changes, start):
    form = sent(start, changes)
    if form.is_valid():
        assert sent(form.spec).spec == form.spec
    else:
        assert form.faults
