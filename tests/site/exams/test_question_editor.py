from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grading_site.attempts.models import Attempt
from grading_site.exams.materials import add_material
from grading_site.exams.questions import add_question, remove_question, restore_question, revise_question
from grading_site.exams.sections import add_section
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import (
    Key,
    PartialCredit,
    Question,
    QuestionType,
    Rubric,
    ScoringPoint,
    StandardAnswer,
)
from tests.cast import STANDARD_ANSWER, hand_in
from tests.editing import Editor, fields_in

BASICS = {"prompt": "题干", "max_score": "4", "step": "0.5"}
CHOICE = Question(type=QuestionType.SINGLE, prompt="题干", max_score=Decimal(2), options=("甲", "乙"))


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def add(teacher, exam, **fields):
    return teacher.post(reverse("grading:new_question", args=[exam.pk]), BASICS | fields)


def opened(teacher, question):
    """The editor as it is now: call it to save, with any changes."""
    editor = Editor.of(teacher, question)

    def save(**changes):
        response = editor.send(**changes)
        question.refresh_from_db()
        return response

    return save


def weights(question):
    return [point.weight for point in question.rubric.spec.rubric.standard_answers[0].points]


def edit_points_by_hand(question, author):
    points = (
        ScoringPoint(text="吸收水分", weight=Decimal(5), accepted=("吸水",)),
        ScoringPoint(text="固定植株", weight=Decimal(1)),
    )
    rubric = Rubric(standard_answers=(StandardAnswer(text=STANDARD_ANSWER, points=points),))
    revise_question(question, replace(question.rubric.spec, rubric=rubric), author=author, based_on=1)


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"type": "single", "options": ["甲", "", "乙", ""], "right": ["C"]}, Key(text="B")),
        (
            {"type": "multiple", "options": ["甲", "乙", "丙"], "right": ["C", "A"], "partial_credit": "half"},
            Key(text="AC", partial_credit=PartialCredit.HALF),
        ),
        ({"type": "true_false", "verdict": "false", "options": ["打错的"]}, Key(text="false")),
        (
            {"type": "blank", "blanks": "氧气｜O2\r\n\r\n9.8", "any_order": "on", "tolerance": "0.05"},
            Key(text="氧气|O2\n9.8", any_order=True, tolerance=Decimal("0.05")),
        ),
        ({"type": "single", "options": ["甲", "乙"]}, None),
    ],
)
def test_each_closed_type_is_saved_with_its_key(teacher, exam, fields, key):
    assert "HX-Redirect" in add(teacher, exam, **fields)
    assert exam.paper().get(position=6).rubric.spec.key == key


def test_an_amount_for_an_incomplete_answer_is_kept_below_the_points(teacher, exam):
    fields = {"type": "multiple", "options": ["甲", "乙"], "right": ["A", "B"], "partial_credit": "fixed"}
    for amount in ("", "0", "-1", "4", "1.234", "NaN"):
        assert "HX-Redirect" not in add(teacher, exam, **fields, partial_points=amount)
    add(teacher, exam, **fields, partial_points="１。５")
    question = exam.paper().get(position=6)

    opened(teacher, question)(max_score="5")
    assert "must earn less" in opened(teacher, question)(max_score="1").text
    assert (question.max_score, question.rubric.spec.key.partial_points) == (5, 1.5)
    opened(teacher, question)(partial_credit="half")
    assert question.rubric.spec.key == Key(text="AB", partial_credit=PartialCredit.HALF)


def test_an_open_question_gets_scoring_points_for_each_standard_answer(teacher, exam):
    add(
        teacher, exam, type="open", **{"s0-text": "<p>（1）叶片变小；（2）根系发达。</p><p>或</p><p>茎能储存水分。</p>"}
    )
    question = exam.paper().last()
    assert weights(question) == [2, 2]
    assert len(question.rubric.spec.rubric.standard_answers) == 2
    opened(teacher, question)()
    assert question.rubric.number == 1


def test_blanks_without_a_key_are_counted_from_the_stem(teacher, exam):
    add(teacher, exam, type="blank", prompt="花由____、____和____组成。")
    assert exam.paper().last().blanks == 3


@pytest.mark.parametrize("answered", [False, True])
def test_saving_without_a_change_adds_no_version(teacher, exam, answered):
    if answered:
        hand_in(exam, "00123", "吸收水分", "B", "AC", "true", "种皮\n胚")
    for question in exam.paper():
        assert ("HX-Redirect" in opened(teacher, question)()) != answered
        assert question.rubric.number == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"options": ["只有一个"]}, "at least two options"),
        ({"right": ["D"]}, "ticked as right is empty"),
        ({"right": ["A", "B"]}, "only one right option"),
        ({"options": ["项"] * 27}, "at most 26 options"),
        ({"type": "blank", "blanks": "乙\0"}, "Null characters"),
        ({"prompt": "<p> </p>"}, "Write the question"),
        ({"place": "section-999"}, "Section or material"),
        ({"max_score": "NaN"}, "Enter a number"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(teacher, exam, fields, message):
    assert message in add(teacher, exam, **{"type": "single", "options": ["甲", "乙"], **fields}).context["refusal"]
    assert exam.paper().count() == 5


@pytest.mark.parametrize(
    "changes",
    [
        {"max_score": Decimal(0)},
        {"max_score": Decimal("1e30")},
        {"max_score": Decimal("1.005")},
        {"step": Decimal("NaN")},
        {"prompt": "字" * 20_001},
        {"key": Key(text="C")},
        {"type": QuestionType.OPEN, "key": Key(text="A")},
        {"type": QuestionType.TRUE_FALSE, "key": Key(text="也许")},
        {"type": QuestionType.BLANK, "key": Key(text="1", tolerance=Decimal(-1))},
    ],
)
def test_the_action_itself_refuses_a_bad_question(cast, exam, changes):
    with pytest.raises(Refusal):
        add_question(exam, replace(CHOICE, **changes), author=cast.teacher)


def test_hand_edited_scoring_points_survive_a_new_stem_and_follow_the_points(cast, teacher, exam):
    question = exam.paper().first()
    edit_points_by_hand(question, cast.teacher)
    opened(teacher, question)(prompt="根有什么作用？", max_score="12")
    assert weights(question) == [10, 2]
    assert question.rubric.spec.rubric.standard_answers[0].points[0].accepted == ("吸水",)
    opened(teacher, question)(s1_text="根能吸收养分。")
    assert weights(question) == [10, 2] and len(question.rubric.spec.rubric.standard_answers) == 2


def test_hand_edited_points_outlast_a_new_standard_answer_and_points_that_match_them(cast, teacher, exam):
    question = exam.paper().first()
    edit_points_by_hand(question, cast.teacher)
    opened(teacher, question)(s0_text="根能吸收水分。", s0_p1_weight="3", max_score="8")
    assert weights(question) == [5, 3]


def test_drafted_points_are_redrafted_without_asking(teacher, exam):
    question = exam.paper().first()
    opened(teacher, question)(max_score="10")
    assert sum(weights(question)) == 10
    opened(teacher, question)(s0_text="根能吸收水分。")
    assert weights(question) == [10]


def test_a_colleagues_change_is_not_overwritten_in_silence(teacher, exam):
    question = exam.paper().first()
    mine = opened(teacher, question)
    opened(teacher, question)(prompt="同事的题干")
    response = mine(prompt="我的题干")
    assert ("saved version 2" in response.text, question.prompt) == (True, "同事的题干")
    mine(version=2)
    assert question.prompt == "我的题干"


def test_a_page_opened_before_the_answers_came_in_still_previews_a_new_key(teacher, exam):
    question = exam.paper()[1]
    opened_earlier = opened(teacher, question)
    hand_in(exam, "00123", "吸收水分", "B")
    assert opened_earlier(right=["C"]).context["job"].pending
    assert question.rubric.spec.key.text == "B"


def test_what_no_grade_depends_on_is_saved_without_a_preview(teacher, exam):
    question = exam.paper()[1]
    hand_in(exam, "00123", "吸收水分", "B")
    opened(teacher, question)(explanation="海豚用肺呼吸。", label="附加", prompt=f"<u>{question.prompt}</u>")
    assert (question.rubric.explanation, question.label) == ("海豚用肺呼吸。", "附加") and "<u>" in question.prompt_html


def test_new_questions_stay_under_their_material_and_can_be_moved_out(cast, teacher, exam):
    section = add_section(exam, heading="二、案例")
    material = add_material(exam, html="<p>某厂的排污数据</p>", compound=True, author=cast.teacher, section=section)
    url = f"{reverse('grading:new_question', args=[exam.pk])}?material={material.pk}"
    for prompt in ("第一问", "第二问"):
        editor = Editor(teacher, url)
        assert editor.page.context["details"].material == material
        url = editor.send("another", prompt=prompt)["HX-Redirect"]
    assert [question.label for question in material.questions.all()] == ["6（1）", "6（2）"]
    last = exam.paper().last()
    opened_earlier = opened(teacher, last)
    opened(teacher, last)(place=f"section-{section.pk}")
    opened_earlier(explanation="别处打开的页面", version=last.rubric.number)
    assert last.rubric.explanation
    assert (last.label, last.material, last.rubric.spec.material) == ("7", None, "")


def confirm_moves(save, *, corrections=None, **changes):
    """Save, and agree to where the editor says that the answers will go."""
    return save(**fields_in(save(**changes).text) | (corrections or {}))


def writing(cast, question, text):
    attempt = Attempt.objects.create(exam=question.exam, student=cast.other_student.roster_rows.get())
    return attempt.answers.create(question=question, text=text)


def texts(question):
    return list(question.answers.order_by("pk").values_list("text", flat=True))


def test_rewording_and_appending_options_asks_nothing_but_the_type_is_fixed(cast, teacher, exam):
    choice = exam.paper()[1]
    writing(cast, choice, "C")
    assert "type is fixed" in opened(teacher, choice)(type="open").text
    opened(teacher, choice)(options=["鲨鱼", "海豚", "帝企鹅", "海龟"])
    assert (choice.options, texts(choice)) == (["鲨鱼", "海豚", "帝企鹅", "海龟"], ["C"])


def move_and_regrade(teacher, question, work, corrections=(), **changes):
    """Returns the scores that the preview said would change."""
    editor = Editor.of(teacher, question)
    proposed = fields_in(editor.send(**changes).text) | dict(corrections)
    shown = editor.preview(work, **proposed)
    editor.fields = {name: value for name, value in editor.fields.items() if name not in proposed}
    assert "HX-Redirect" in editor.apply(shown)
    work()
    question.refresh_from_db()
    return [(move.before, move.after) for move in shown.context["preview"].moves]


def test_answers_follow_their_options_in_the_preview_as_when_saved(cast, teacher, exam, work):
    choice = exam.paper()[1]
    hand_in(exam, "00123", "", "B")
    unlucky = writing(cast, choice, "A")
    work()
    assert move_and_regrade(teacher, choice, work, {"move_0": ""}, options=["海龟", "企鹅", "海豚"], right="C") == []
    assert (choice.rubric.spec.key.text, texts(choice)) == ("C", ["C", ""])
    assert with_scores(submitted_answers(question=choice)).get().score == 2
    assert unlucky.kept_texts.get().text == "鲨鱼"


def test_answers_follow_their_blanks_when_one_is_added_in_front(cast, teacher, exam, work):
    blanks = exam.paper()[4]
    hand_in(exam, "00123", "", "", "", "", "种皮\n胚")
    writing(cast, blanks, "\n胚")
    work()
    changes = {"prompt": "____的种子由____和____组成。", "blanks": "菜豆\n种皮\n胚", "max_score": "6"}
    assert move_and_regrade(teacher, blanks, work, **changes) == [(2, 4)]
    assert texts(blanks) == ["\n种皮\n胚", "\n\n胚"]
    assert with_scores(submitted_answers(question=blanks)).get().score == 4


def test_correcting_the_order_of_a_key_moves_no_answer(cast, teacher, exam):
    blanks = exam.paper()[4]
    writing(cast, blanks, "胚\n种皮")
    confirm_moves(opened(teacher, blanks), blanks="胚\n种皮")
    assert (blanks.rubric.spec.key.text, texts(blanks)) == ("胚\n种皮", ["胚\n种皮"])


def test_moves_that_collide_or_were_agreed_for_other_options_save_nothing(cast, teacher, exam):
    choice = exam.paper()[1]
    writing(cast, choice, "C")
    save, swapped = opened(teacher, choice), ["海豚", "鲨鱼", "企鹅"]
    assert "same place" in confirm_moves(save, options=swapped, corrections={"move_0": 0}).text
    assert save(options=["企鹅", "海豚", "鲨鱼"], move_0="1", move_1="0", move_2="2").context["moving"]
    assert (choice.rubric.number, texts(choice)) == (1, ["C"])


def test_options_stay_in_place_once_answers_are_imported(teacher, exam):
    choice = exam.paper()[1]
    hand_in(exam, "00123", "", "B")
    Attempt.objects.update(ending=Attempt.Ending.IMPORT)
    assert "no longer be moved" in confirm_moves(opened(teacher, choice), options=["海豚", "鲨鱼", "企鹅"]).text


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(5)), st.permutations(range(4)))
def test_questions_return_to_their_places_in_whatever_order_they_are_restored(exam, removals, restorations):
    paper = list(exam.paper())
    removed = [paper[index] for index in removals[:4]]
    for question in removed:
        remove_question(question)
    for index in restorations:
        restore_question(removed[index])
        assert list(exam.paper()) == [question for question in paper if not question.removed_at]
    assert list(exam.paper().values_list("position", flat=True)) == [1, 2, 3, 4, 5]


def test_changing_the_points_of_a_marked_question_asks_first_and_stops_at_release(cast, teacher, exam, work):
    question = exam.paper().first()
    mark = NewMark(answer_id=hand_in(exam, "00123", "吸收水分").answers.get(question=question).pk, points=Decimal(2))
    record_marks(question, [mark], teacher=cast.teacher, source=Mark.Source.SINGLE, saw_grade=False)
    editor = Editor.of(teacher, question)
    shown = editor.preview(work, max_score="9")
    assert "not rescaled" in shown.text
    editor.apply(shown)
    exam.released_at = timezone.now()
    exam.save()
    assert "points are fixed" in opened(teacher, question)(max_score="3").text
    assert question.max_score == 9


def test_a_key_without_options_survives_an_edit(cast, teacher, exam):
    question = add_question(exam, replace(CHOICE, options=(), key=Key(text="F")), author=cast.teacher)
    opened(teacher, question)(max_score="3")
    assert (question.max_score, question.rubric.spec.key.text) == (3, "F")
    opened(teacher, question)(right="G")
    assert (question.options, question.rubric.spec.key.text) == ([], "G")
