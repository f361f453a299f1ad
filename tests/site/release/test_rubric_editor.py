from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from grading_site.grading.blind_checks import judged_by_machine, unseen
from grading_site.grading.models import TrialAssessment
from grading_site.grading.ticks import ticks_under
from grading_site.jobs.models import Job
from termsim_engine.scoring.rubric import Key, Method, PartialCredit
from tests.cast import hand_in
from tests.editing import Editor
from tests.releasing import WEAK, answer_to, change_rubric, mark, release, result_page, scores

CLASS = [
    "吸水",
    "根可以吸收水分，把植物固定在土里",
    "抓牢泥土，不让植物倒下",
    "储存养分，吸收水分",
    "进行光合作用",
    "抓牢泥土，储存营养物质",
    "根不能固定植株",
    "固定植株和吸收土壤里的水",
    "",
]
FIVE_POINTS = ["吸收水分", "固定植株", "储存营养物质", "运输无机盐", "繁殖后代"]


@pytest.fixture
def question(exam):
    return exam.paper()[0]


def opened(teacher, question):
    """With its scoring points in rows."""
    editor = Editor.of(teacher, question)
    if "s0-p0-text" not in editor.fields and question.kind.is_open:
        editor.press("edit_points 0")
    return editor


def post(teacher, action, question, **changes):
    return opened(teacher, question).send(action, **changes)


def preview(teacher, question, work, **changes):
    return opened(teacher, question).preview(work, **changes)


def saved(question):
    question.refresh_from_db()
    return question.rubric.spec


def tried(teacher, question, work, **changes):
    waiting = post(teacher, "try" if changes else "self_check", question, **changes)
    work()
    return teacher.get(waiting.context["url"]).context["trials"]


def sit(exam, work, texts=CLASS):
    attempts = [hand_in(exam, f"{exam.attempts.count()}", text) for text in texts]
    work()
    return attempts


def test_a_question_without_answers_is_saved_at_once_as_a_new_version(teacher, question):
    changes = {"s0_p0_weight": "１。５", "s0_p1_accepted": "抓牢泥土\r\n\r\n支撑", "s0_p1_forfeiting": "固定氮气"}
    post(teacher, "save", question, **changes, s0_p2_person_only="on", s0_best_n="2", cap="4", method="paper")
    spec = saved(question)
    [standard] = spec.rubric.standard_answers
    assert standard.points[0].weight == Decimal("1.5") and standard.points[2].person_only
    assert (standard.points[1].accepted, standard.points[1].forfeiting) == (("抓牢泥土", "支撑"), ("固定氮气",))
    assert (standard.best_n, spec.rubric.cap, spec.method) == (2, 4, Method.PAPER)
    assert [version.number for version in Editor.of(teacher, question).page.context["page"]] == [2, 1]


def test_saving_an_untouched_form_adds_no_version(exam, sat, teacher):
    for question in exam.paper():
        assert "Nothing has changed" in post(teacher, "save", question).text


def test_a_request_without_the_form_does_not_empty_the_rubric(teacher, question):
    assert teacher.post(reverse("grading:rubric", args=[question.pk])).context["refusal"]
    assert question.rubric_versions.count() == 1


@pytest.mark.parametrize(
    ("position", "changes", "key"),
    [
        (3, {"right": ["A", "B"], "partial_credit": "half"}, Key(text="AB", partial_credit=PartialCredit.HALF)),
        (4, {"verdict": "true"}, Key(text="true")),
        (
            5,
            {"blanks": "种皮｜外皮\r\n9.8", "any_order": "on", "tolerance": "0.05"},
            Key(text="种皮|外皮\n9.8", any_order=True, tolerance=Decimal("0.05")),
        ),
    ],
)
def test_a_closed_questions_key_is_edited(exam, teacher, position, changes, key):
    question = exam.paper().get(position=position)
    post(teacher, "save", question, **changes)
    assert saved(question).key == key


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"s0_p1_weight": "两分"}, "固定植株"),
        ({"s0_p1_weight": "-1"}, "a weight"),
        ({"s0_p1_weight": "9999"}, "from 0 to"),
        ({"s0_p1_text": "储存营养物质"}, "same text"),
        ({"s0_p1_accepted": "支\0撑"}, "cannot be stored"),
        ({"s0_best_n": "0"}, "At least one"),
        ({"cap": "0"}, "nobody could score"),
    ],
)
def test_a_faulty_rubric_is_named_as_it_is_typed_and_cannot_be_saved(teacher, question, changes, cause):
    assert cause in post(teacher, "check", question, **changes).context["faults"][0]
    assert cause in post(teacher, "save", question, **changes).context["refusal"]
    assert question.rubric_versions.count() == 1


def test_the_check_says_whether_the_weights_add_up(teacher, question):
    assert post(teacher, "check", question).context["warnings"] == []
    short = post(teacher, "check", question, s0_p0_weight="1").text
    assert "a full answer earns 5 of 6" in short and "do not add up" in short
    assert "break off" in post(teacher, "check", question, s0_text="根的功能包括").text


def test_adding_and_removing_rows_keeps_what_was_typed_even_if_faulty(teacher, question):
    def points(command):
        rows = opened(teacher, question).type(s0_p2_weight="两").press(command).context["part"].rows
        return [[point["weight"] for point in row.points] for row in rows]

    assert points("add_point 0") == [["2", "2", "两", "1"]]
    assert points("remove_point 0 0") == [["2", "两"]]
    assert points("add_standard") == [["2", "2", "两"], []]
    assert points("remove_standard 0") == [[]]
    assert opened(teacher, question).press("add_point 7").status_code == 400


def test_points_are_drafted_again_from_the_text(teacher, question):
    editor = opened(teacher, question).type(s0_text="①吸水（4分）②固定（2分）")
    editor.press("redraft 0")
    editor.send()
    [standard] = saved(question).rubric.standard_answers
    assert [(point.text, point.weight) for point in standard.points] == [("吸水", 4), ("固定", 2)]


def test_an_answer_is_tried_under_the_unsaved_rubric(teacher, question, work):
    [before] = tried(teacher, question, work, answer="抓牢泥土")
    [after] = tried(teacher, question, work, answer="抓牢泥土", s0_p1_accepted="抓牢泥土")
    assert before.points < 2 <= after.points and after.evidence.points[1].outcome == "met"
    assert question.rubric_versions.count() == 1


def test_the_self_check_shows_what_worthless_answers_earn(teacher, question, work):
    trials = {trial.probe: trial for trial in tried(teacher, question, work)}
    assert trials["copied_question"].text == question.prompt
    assert not trials["copied_question"].fools and not trials["negated"].fools


def test_the_preview_equals_the_outcome_with_learning_and_marks_survive(cast, exam, teacher, question, work):
    attempts = sit(exam, work)
    for at, points in ((1, 5), (3, 5), (4, 1)):
        mark(answer_to(attempts[at], 1), points, cast.teacher)
    work()
    before = scores(question)
    editor = opened(teacher, question)
    shown = editor.preview(work, s0_p1_accepted="抓牢泥土", s0_p1_weight="3", s0_p0_weight="1")
    found = shown.context["preview"]
    assert found.moves and found.marked == 3 and scores(question) == before

    editor.apply(shown)
    work()
    assert scores(question) == before | {move.answer_id: move.after for move in found.moves}
    assert answer_to(attempts[1], 1).score == 5
    assert not TrialAssessment.objects.exists()


def test_a_long_preview_goes_in_steps_and_reaches_the_same_result(exam, teacher, question, work, monkeypatch):
    sit(exam, work)
    whole = preview(teacher, question, work, s0_p1_accepted="抓牢泥土").context["preview"]
    monkeypatch.setattr("grading_site.jobs.steps.STEP_SECONDS", 0)
    monkeypatch.setattr("grading_site.jobs.steps.BATCH_TEXTS", 4)
    shown = preview(teacher, question, work, s0_p1_accepted="抓牢泥土")
    assert shown.context["preview"] == whole
    assert (shown.context["job"].step, shown.context["job"].total) == (4, len(CLASS))


def test_the_preview_points_out_marks_that_a_new_key_contradicts(cast, exam, sat, teacher, work):
    answer = answer_to(sat[0], 2)
    mark(answer, 0, cast.teacher)
    found = preview(teacher, answer.question, work, right="C").context["preview"]
    assert [(move.answer_id, move.before, move.after) for move in found.contested] == [(answer.pk, 0, 2)]


def test_five_points_under_a_cap_of_three_never_earn_more(cast, exam, teacher, student, question, work):
    attempt = hand_in(exam, "00123", "，".join(FIVE_POINTS))
    five = {f"s0_p{at}_text": text for at, text in enumerate(FIVE_POINTS)} | {f"s0_p{at}_weight": 1 for at in range(5)}
    change_rubric(teacher, question, work, **five, cap="3")
    release(teacher, exam)

    def earned():
        item = result_page(student, exam).context["result"].questions[0]
        assert [point.outcome for point in item.breakdown.evidence.points] == ["met"] * 5
        return item.points, sum(point.earned for point in item.breakdown.evidence.points)

    assert earned() == (3, 3)
    mark(answer_to(attempt, 1), 3, cast.teacher, points_met=tuple(FIVE_POINTS))
    assert earned() == (3, 3)


def test_a_colleagues_edit_is_not_overwritten(exam, teacher, question, work):
    sit(exam, work, WEAK[:1])
    editor = opened(teacher, question)
    mine = editor.preview(work, cap="5")
    change_rubric(teacher, question, work, cap="4")
    assert "saved version 2" in editor.apply(mine).text
    assert "saved version 2" in post(teacher, "save", question, cap="5", version=1).text
    assert saved(question).rubric.cap == 4


def test_a_preview_applies_only_to_its_own_question_and_only_once_ready(exam, sat, teacher, question):
    waiting = post(teacher, "save", question, cap="5")
    assert teacher.post(waiting.context["url"]).status_code == 400
    elsewhere = reverse("grading:rubric_preview", args=[exam.paper()[1].pk, Job.objects.get().pk])
    assert teacher.post(elsewhere).status_code == 404


def test_an_earlier_version_can_be_opened(teacher, question):
    post(teacher, "save", question, cap="5")
    url = reverse("grading:rubric", args=[question.pk])
    assert [teacher.get(url, {"version": number}).context["form"].part.cap_text for number in (1, 2)] == ["", "5"]


def test_the_editors_queries_do_not_grow_with_the_class(exam, teacher, question, work):
    def count():
        url = preview(teacher, question, work, cap="1").context["url"]
        with CaptureQueriesContext(connection) as queries:
            teacher.get(reverse("grading:rubric", args=[question.pk]))
            assert teacher.get(url).context["rows"]
        return len(queries)

    sit(exam, work, CLASS * 3)
    few = count()
    sit(exam, work, CLASS * 3)
    assert count() == few


def test_saving_a_preview_of_an_earlier_draft_previews_the_later_one(teacher, exam, question, work):
    sit(exam, work, CLASS[:2])
    shown = preview(teacher, question, work, cap="4")
    waiting = opened(teacher, question).type(cap="5").apply(shown)
    assert saved(question).rubric.cap is None
    work()
    assert "HX-Redirect" in opened(teacher, question).type(cap="5").apply(waiting)
    assert saved(question).rubric.cap == 5


def test_grades_that_a_preview_shows_are_not_blind_checks(cast, teacher, exam, question, work):
    sit(exam, work)

    def drawable():
        return {answer.pk for answer in unseen(judged_by_machine(question), question, cast.teacher)}

    before = drawable()
    shown = {move.answer_id for move, _answer in preview(teacher, question, work, cap="1").context["rows"]}
    assert shown & before
    assert drawable() == before - shown


def test_ticks_follow_points_that_are_reworded_moved_or_removed(teacher, question):
    first, second, third = (point.text for point in saved(question).rubric.standard_answers[0].points)

    def after(**changes):
        post(teacher, "save", question, **changes)
        question.refresh_from_db()
        return ticks_under(question.rubric, [first, second, third])

    assert after(s0_p1_text="把植物锚在土里") == [first, "把植物锚在土里", third]
    assert after(s0_p0_text="储存营养", s0_p2_text="吸收水分") == ["吸收水分", "把植物锚在土里", "储存营养"]
    assert after(s0_p0_text="", s0_p1_text=second)[:2] == ["吸收水分", second]
