"""A standard answer's instructions in the editor, at the desk and in a workbook."""

from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.files.papers import read_paper
from grading_site.files.rubric_edits import edited_rubric, standard_text
from grading_site.files.specs import to_spec
from grading_site.imports.exports import paper_workbook
from termsim_engine.scoring.drafting import is_unsure
from termsim_engine.scoring.rubric import Limit
from tests.cast import hand_in
from tests.editing import Editor
from tests.keys import RULED, with_key
from tests.releasing import answer_to


@pytest.fixture
def question(exam):
    return with_key(exam.paper()[0], RULED)


def standard_of(question):
    question.refresh_from_db()
    return question.rubric.spec.rubric.standard_answers[0]


def in_rows(teacher, question):
    editor = Editor.of(teacher, question)
    editor.press("edit_points 0")
    return editor


def test_every_rule_passes_through_the_editors_rows(teacher, question):
    before = standard_of(question)
    assert before.limits and before.notes and before.open_ended
    assert before.points[0].decisive and before.points[1].weaker
    in_rows(teacher, question).send(s0_p3_accepted="存放养分")
    after = standard_of(question)
    assert after.points[3].accepted == ("存放养分",) and after.points[:3] == before.points[:3]
    assert (after.limits, after.notes, after.open_ended) == (before.limits, before.notes, True)


def test_rules_can_be_typed_and_follow_their_points(teacher, question):
    editor = in_rows(teacher, question).type(s0_l1_points="３－4", s0_l1_cap_if_missed="3", s0_p2_weaker="抓土＝0.5分")
    editor.press("remove_point 0 1")
    editor.send()
    standard = standard_of(question)
    assert standard.limits == (Limit(points=(1, 2), best_n=2), Limit(points=(1, 2), cap_if_missed=Decimal(3)))
    assert [(each.text, each.earns) for each in standard.points[1].weaker] == [("抓土", 0.5)]


@pytest.mark.parametrize(
    "changes",
    [
        {"s0_l0_points": "2, 9"},
        {"s0_l0_points": "后两点"},
        {"s0_l0_best_n": ""},
        {"s0_l0_best_n": "0"},
        {"s0_p1_weaker": "吸水"},
        {"s0_p1_weaker": "吸水 = 3"},
    ],
)
def test_a_faulty_rule_is_refused(teacher, question, changes):
    before = standard_of(question)
    assert in_rows(teacher, question).send(**changes).context["refusal"]
    assert standard_of(question) == before


def test_rules_follow_a_change_of_points_and_survive_a_workbook(exam, question):
    spec = question.rubric.spec
    rubric = edited_rubric(spec, prompt=spec.prompt, text=standard_text(spec.rubric), max_score=Decimal(12))
    [standard] = rubric.standard_answers
    assert standard.points[1].weaker[0].earns == 2 and standard.limits and standard.notes and rubric.confirmed
    assert to_spec(read_paper(paper_workbook(exam), "paper.xlsx").questions[0]).rubric == spec.rubric


def test_the_desk_shows_the_notes_and_adds_up_ticks_by_the_rules(exam, teacher, question, work):
    answer = answer_to(hand_in(exam, "1", "错误。固定植株。"), 1)
    work()
    page = teacher.get(reverse("grading:answer", args=[answer.pk]))
    assert "有错别字扣1分" in page.text
    url = page.context["card"].sum_url
    sums = [teacher.get(url + "".join(f"&met={at}" for at in met)).text for met in ([0, 1], [0, 1, 2, 3], [1, 2])]
    assert sums == ["4", "6", "0"]
    assert teacher.get(url + "&weight=NaN").status_code != 200


def asks_for_a_check(teacher, exam):
    pages = [teacher.get(reverse(name, args=[exam.pk])) for name in ("exams:exam", "grading:overview")]
    return [bool(pages[0].context["paper"].drafts_to_check), bool(pages[1].context["drafts_to_check"])]


@pytest.mark.parametrize("only_grading_tells", [False, True])
def test_a_doubtful_draft_is_put_to_the_teacher_until_saved(exam, teacher, work, only_grading_tells):
    key = (
        "吸收水分（3分，答“水分吸收”不得分）；固定植株（3分）"
        if only_grading_tells
        else "吸收水分（2分）；固定植株（2分）"
    )
    question = with_key(exam.paper()[0], key)
    assert is_unsure(question.rubric.spec) != only_grading_tells
    answer = answer_to(hand_in(exam, "1", "固定植株"), 1)
    work()
    assert asks_for_a_check(teacher, exam) == [True, True]
    assert question.answers.get(pk=answer.pk).grade.needs_review
    editor = Editor.of(teacher, question)
    editor.apply(editor.preview(work))
    work()
    assert asks_for_a_check(teacher, exam) == [False, False]
    assert not question.answers.get(pk=answer.pk).grade.needs_review
