"""Answers near a fill-in key: decided once, for all who wrote them. The answers are model-written."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.exams.questions import revise_question
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Key
from tests.cast import hand_in
from tests.editing import Editor
from tests.releasing import WEAK, change_rubric, mark, release

WRITTEN = ["种子皮\n胚", "答：种子皮。\n胚芽", "种皮\n胚芽", "外壳\n胚"]


@pytest.fixture
def question(exam, work):
    for number, text in enumerate(WRITTEN):
        hand_in(exam, str(number), *WEAK[:4], text)
    work()
    return exam.paper()[4]


def grades(question):
    answers = with_scores(submitted_answers(question=question)).order_by("pk")
    return list(answers.values_list("score", "grade__needs_review"))


def listed(teacher, question, state):
    blanks = teacher.get(reverse("grading:wordings", args=[question.pk])).context["blanks"]
    return {row.wording: row for blank in blanks for row in getattr(blank, state)}


def decide(teacher, question, row, decision, **changes):
    form = json.loads(row.as_json) | {"decision": decision} | changes
    return teacher.post(reverse("grading:wordings", args=[question.pk]), form, headers={"HX-Request": "true"})


def test_each_near_wording_is_decided_once_and_remembered(teacher, exam, question, work):
    assert grades(question) == [(1, True), (0, True), (1, True), (1, False)]
    near = listed(teacher, question, "near")
    assert {wording: row.count for wording, row in near.items()} == {"种子皮": 2, "胚芽": 2}
    for _twice in range(2):
        decide(teacher, question, near["种子皮"], "right")
        decide(teacher, question, near["胚芽"], "wrong")
    hand_in(exam, "late", *WEAK[:4], "种子皮；胚芽")
    work()
    question.refresh_from_db()
    assert (question.rubric.spec.key.text, question.rubric.number) == ("种皮|种子皮\n胚", 3)
    assert grades(question) == [(2, False), *[(1, False)] * 4]
    assert not listed(teacher, question, "near")


def test_a_synonym_can_be_accepted_and_any_decision_taken_back(teacher, question, work):
    before = grades(question)
    decide(teacher, question, listed(teacher, question, "others")["外壳"], "right")
    decide(teacher, question, listed(teacher, question, "near")["胚芽"], "wrong")
    work()
    assert grades(question)[2:] == [(1, False), (2, False)]
    for state in ("accepted", "rejected"):
        decide(teacher, question, *listed(teacher, question, state).values(), "open")
    work()
    assert grades(question) == before


def test_a_rejection_outlasts_an_edit_of_the_key(teacher, question, work):
    decide(teacher, question, listed(teacher, question, "near")["胚芽"], "wrong")
    change_rubric(teacher, question, work, key="种皮|外壳；胚")
    assert grades(question)[2:] == [(1, False), (2, False)]


def test_a_decision_changes_no_mark_and_no_released_score(cast, teacher, exam, question, work):
    mark(submitted_answers(question=question).get(text=WRITTEN[1]), "0.5", cast.teacher)
    work()
    release(teacher, exam)
    response = decide(teacher, question, listed(teacher, question, "near")["种子皮"], "right")
    work()
    assert "until you release" in response.text
    answers = with_scores(submitted_answers(question=question)).order_by("pk")
    assert list(answers.values_list("score", "live_points")[:2]) == [(1, 2), (0.5, 0.5)]


@pytest.mark.parametrize(
    "changes", [{"blank": 1}, {"blank": -2}, {"blank": "x"}, {"wording": "a##b"}, {"wording": "长" * 201}], ids=range(5)
)
def test_a_stale_or_faulty_decision_is_refused(teacher, question, changes):
    response = decide(teacher, question, listed(teacher, question, "near")["种子皮"], "right", **changes)
    question.refresh_from_db()
    assert (response.status_code in (400, 409), question.rubric.number) == (True, 1)


@pytest.mark.parametrize("tolerance", ["1e-999999999", "0e999999999", "1e999999999", "NaN", "-1"])
def test_a_tolerance_is_bounded(cast, exam, tolerance):
    question = exam.paper()[4]
    spec = replace(question.rubric.spec, key=Key(text="5", tolerance=Decimal(tolerance)))
    with pytest.raises(Refusal, match="tolerance"):
        revise_question(question, spec, author=cast.teacher, based_on=1)


def test_a_vast_tolerance_that_was_stored_earlier_is_graded_and_can_be_edited(teacher, exam, work):
    question = exam.paper()[4]
    question.rubric.content["key"] |= {"text": "5\n6", "tolerance": "1e-999999999"}
    question.rubric.save()
    hand_in(exam, "1", *WEAK[:4], "5.0\n7")
    work()
    assert grades(question) == [(1, False)]
    assert Editor.of(teacher, question).fields["tolerance"] == ["1e-999999999"]
    change_rubric(teacher, question, work, tolerance="1")
    assert grades(question) == [(2, False)]
