import io
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from grading_site.attempts.models import Attempt
from grading_site.exams.questions import add_question, remove_question, restore_question, revise_question
from grading_site.files.rubric_edits import edited_rubric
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

BASICS = {"prompt": "题干", "max_score": "4", "step": "0.5"}
CHOICE = Question(type=QuestionType.SINGLE, prompt="题干", max_score=Decimal(2), options=("甲", "乙"))


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def add(teacher, exam, **fields):
    return teacher.post(reverse("exams:new_question", args=[exam.pk]), BASICS | fields)


def opened(teacher, question):
    """The editor as it is now: call it to save, with any changes."""
    page = reverse("exams:edit_question", args=[question.pk])
    shown = {field.name: field.value() for field in teacher.get(page).context["form"] if not field.field.disabled}

    def save(**changes):
        response = teacher.post(page, {name: value for name, value in (shown | changes).items() if value})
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


def png():
    Image.new("RGB", (4, 4)).save(data := io.BytesIO(), "PNG")
    return SimpleUploadedFile("图.png", data.getvalue())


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
    assert add(teacher, exam, **fields).status_code == 302
    assert exam.paper().get(position=6).rubric.spec.key == key


def test_an_open_question_gets_scoring_points_for_each_standard_answer(teacher, exam):
    add(teacher, exam, type="open", standard_answer="（1）叶片变小；（2）根系发达。\r\n或\r\n茎能储存水分。")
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
        assert opened(teacher, question)().status_code == 302
        assert question.rubric.number == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"options": ["只有一个"]}, "at least two options"),
        ({"right": ["D"]}, "ticked as right is empty"),
        ({"right": ["A", "B"]}, "only one right option"),
        ({"options": ["项"] * 27}, "at most 26 options"),
        ({"options": ["甲", "乙\0"]}, "cannot be stored"),
        ({"max_score": "NaN"}, "Enter a number"),
    ],
)
def test_a_refused_question_keeps_what_was_typed(teacher, exam, fields, message):
    page = add(teacher, exam, **{"type": "single", "prompt": "辛苦打的题干", "options": ["甲", "乙"], **fields}).text
    assert message in page
    assert "辛苦打的题干" in page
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
    opened(teacher, question)(standard_answer=f"{STANDARD_ANSWER}\n或\n根能吸收养分。")
    assert weights(question) == [10, 2]


def test_a_new_standard_answer_replaces_hand_edited_points_only_once_agreed(cast, teacher, exam):
    question = exam.paper().first()
    edit_points_by_hand(question, cast.teacher)
    save = opened(teacher, question)
    assert "edited by hand" in save(standard_answer="根能吸收水分。").text
    assert weights(question) == [5, 1]
    save(standard_answer="根能吸收水分。", confirmed="on")
    assert weights(question) == [6]


def test_drafted_points_are_redrafted_without_asking(teacher, exam):
    question = exam.paper().first()
    opened(teacher, question)(max_score="10")
    assert sum(weights(question)) == 10
    opened(teacher, question)(standard_answer="根能吸收水分。")
    assert weights(question) == [10]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(1, 500), min_size=1, max_size=9), st.integers(1, 10_000))
def test_rescaled_scoring_points_add_up_exactly(cents, new_cents):
    points = tuple(ScoringPoint(text=f"要点{place}", weight=Decimal(each) / 100) for place, each in enumerate(cents))
    rubric = Rubric(standard_answers=(StandardAnswer(text="答案", points=points),))
    old = Question(type=QuestionType.OPEN, prompt="题干", max_score=Decimal(sum(cents)) / 100, rubric=rubric)
    [answer] = edited_rubric(old, prompt="题干", text="答案", max_score=Decimal(new_cents) / 100).standard_answers
    assert sum(point.weight for point in answer.points) * 100 == new_cents


def test_a_colleagues_change_is_not_overwritten_in_silence(teacher, exam):
    question = exam.paper().first()
    mine = opened(teacher, question)
    opened(teacher, question)(prompt="同事的题干")
    response = mine(prompt="我的题干")
    assert ("Someone else" in response.text, "我的题干" in response.text) == (True, True)
    assert question.prompt == "同事的题干"
    mine(prompt="我的题干", based_on=response.context["form"]["based_on"].value())
    assert question.prompt == "我的题干"


def test_once_answers_are_in_the_key_is_changed_only_on_the_rubric_page(teacher, exam):
    question = exam.paper()[1]
    opened_earlier = opened(teacher, question)
    hand_in(exam, "00123", "吸收水分", "B")
    assert "Change the key on the rubric page" in opened_earlier(right=["C"]).text
    opened(teacher, question)(right=["C"], prompt="下列哪个是哺乳动物？")
    assert (question.prompt, question.rubric.spec.key.text) == ("下列哪个是哺乳动物？", "B")


def confirm_moves(save, *, corrections=None, **changes):
    """Save, and agree to where the editor says that the answers will go."""
    proposed = {field.name: field.value() for field in save(**changes).context["moving"]} | (corrections or {})
    return save(**changes, **{name: str(value) for name, value in proposed.items() if value is not None})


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


def test_answers_and_a_fixed_key_follow_their_options(cast, teacher, exam, work):
    choice = exam.paper()[1]
    hand_in(exam, "00123", "", "B")
    unlucky = writing(cast, choice, "A")
    assert "remove a right option" in confirm_moves(opened(teacher, choice), options=["鲨鱼", "企鹅"]).text
    confirm_moves(opened(teacher, choice), options=["海龟", "企鹅", "海豚"], corrections={"move_0": None})
    work()
    assert (choice.rubric.spec.key.text, texts(choice)) == ("C", ["C", ""])
    assert with_scores(submitted_answers(question=choice)).get().score == 2
    assert unlucky.kept_texts.get().text == "鲨鱼"


def test_answers_follow_their_blanks_when_one_is_added_in_front(cast, teacher, exam, work):
    blanks = exam.paper()[4]
    hand_in(exam, "00123", "", "", "", "", "种皮\n胚")
    writing(cast, blanks, "\n胚")
    changes = {"prompt": "____的种子由____和____组成。", "blanks": "菜豆\n种皮\n胚", "max_score": "3"}
    confirm_moves(opened(teacher, blanks), **changes)
    work()
    assert texts(blanks) == ["\n种皮\n胚", "\n\n胚"]
    assert with_scores(submitted_answers(question=blanks)).get().score == 2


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
    asked = save(options=swapped).context["moving"]["asked"].value()
    assert save(options=["企鹅", "海豚", "鲨鱼"], asked=asked, move_0="1", move_1="0", move_2="2").status_code == 200
    assert (choice.rubric.number, texts(choice)) == (1, ["C"])


def test_options_stay_in_place_once_answers_are_imported(teacher, exam):
    choice = exam.paper()[1]
    hand_in(exam, "00123", "", "B")
    Attempt.objects.update(ending=Attempt.Ending.IMPORT)
    assert "no longer be moved" in confirm_moves(opened(teacher, choice), options=["海豚", "鲨鱼", "企鹅"]).text


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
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


def test_changing_the_points_of_a_marked_question_asks_first_and_stops_at_release(cast, teacher, exam):
    question = exam.paper().first()
    mark = NewMark(answer_id=hand_in(exam, "00123", "吸收水分").answers.get(question=question).pk, points=Decimal(2))
    record_marks(question, [mark], teacher=cast.teacher, source=Mark.Source.SINGLE, saw_grade=False)
    assert "not rescaled" in opened(teacher, question)(max_score="9").text
    opened(teacher, question)(max_score="9", confirmed="on")
    exam.released_at = timezone.now()
    exam.save()
    assert "points are fixed" in opened(teacher, question)(max_score="3", confirmed="on").text
    assert question.max_score == 9


def test_a_key_without_options_survives_an_edit(cast, teacher, exam):
    question = add_question(exam, replace(CHOICE, options=(), key=Key(text="F")), author=cast.teacher)
    assert 'value="F" checked' in teacher.get(reverse("exams:edit_question", args=[question.pk])).text
    opened(teacher, question)(max_score="3")
    assert (question.max_score, question.rubric.spec.key.text) == (3, "F")
