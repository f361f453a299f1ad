import random
from dataclasses import replace
from decimal import Decimal
from itertools import product

import msgspec
import pytest

from termsim_engine.grader import Grader, grade_class
from termsim_engine.learning.apportioning import apportion
from termsim_engine.learning.grade import MarkDetails, Precedent
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.features import Features
from termsim_engine.scoring.rubric import Key, Method, Question, QuestionType
from tests.engine.grading import FOREST, FOREST_ANSWER, FOREST_PROMPT, open_question

NO_STANDARD = open_question(FOREST_PROMPT, "")
OPENINGS = ["", "我认为", "森林", "它可以", "主要是", "树林能"]
# The teacher values an idea that the rubric lacks.
IDEAS = {"调节当地的气候": 6, "调节气候和气温": 6, "提供木材卖钱": 0, "砍下木材去卖钱": 0, "让动物有地方住": 2}
CLASS = [opening + idea for opening, idea in product(OPENINGS, IDEAS)]
MARKS = [Decimal(IDEAS[idea]) for _, idea in product(OPENINGS, IDEAS)]


@pytest.fixture(scope="module")
def grade(language):
    grader = Grader(language)

    def grade(question, texts, marks=None, details=None):
        return grade_class(question, texts, grader.assess(question, texts), marks or {}, details)

    return grade


def first(count):
    return dict(enumerate(MARKS[:count]))


@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
def test_marks_teach_the_grades_of_like_answers(grade, question):
    grades = grade(question, CLASS, first(10))
    assert all(abs(grades[index].points - MARKS[index]) <= 1.5 for index in range(10, len(CLASS)))


def test_a_moved_grade_names_the_marks_that_moved_it_and_still_adds_up(grade, language):
    moved = grade(FOREST, CLASS, first(10))[10]
    assert moved.adjustment > 2
    assert moved.moved_by and all(MARKS[index] == 6 for index in moved.moved_by)
    assert moved.points == Grader(language).assess(FOREST, [CLASS[10]])[0].points + moved.adjustment


@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
@pytest.mark.parametrize("marks", [1, 2, 12])
def test_a_grade_never_sees_its_own_mark(grade, question, marks):
    unmarked = grade(question, CLASS, {index: mark for index, mark in first(marks).items() if index})[0]
    for own in (0, 6):
        held_out = grade(question, CLASS, first(marks) | {0: Decimal(own)})[0]
        assert held_out.points == unmarked.points
        assert held_out.uncertainty == pytest.approx(unmarked.uncertainty, abs=0.02)


def test_an_answer_identical_to_a_marked_one_gets_that_mark(grade):
    twin = grade(FOREST, ["调节气候", "調節氣候。", "提供木材"], {0: Decimal("4.25")})[1]
    assert (twin.points, twin.moved_by, twin.needs_review) == (Decimal("4.25"), (0,), False)


def test_grades_do_not_depend_on_the_order_of_the_answers(grade):
    order = random.Random(1).sample(range(len(CLASS)), len(CLASS))
    straight = grade(FOREST, CLASS, first(8))
    shuffled = grade(FOREST, [CLASS[index] for index in order], {order.index(i): mark for i, mark in first(8).items()})
    assert [replace(each, moved_by=()) for each in shuffled] == [replace(straight[i], moved_by=()) for i in order]


def test_without_a_standard_there_is_no_grade_until_there_is_a_mark(grade):
    grades = grade(NO_STANDARD, [*CLASS, ""])
    assert {(each.points, each.doubts) for each in grades[:-1]} == {(None, (Doubt.NO_STANDARD,))}
    assert grades[-1].points == 0


def test_the_first_answers_asked_for_cover_the_classs_ideas(grade):
    grades = grade(NO_STANDARD, CLASS)
    assert {MARKS[index] for index, each in enumerate(grades) if each.mark_order <= 4} == {0, 2, 6}


def test_blanks_score_nothing_and_come_after_other_unmarked_answers(grade):
    grades = grade(FOREST, [" ", *CLASS], {1: Decimal(6), 2: Decimal(6)})
    assert (grades[0].points, grades[0].needs_review) == (0, False)
    assert sorted(each.mark_order for each in grades) == list(range(1, len(grades) + 1))
    assert grades[0].mark_order == len(grades) - 2


def test_a_referred_answer_goes_first_with_its_reason_but_its_copy_does_not(language):
    texts = [*CLASS, FOREST_ANSWER, FOREST_ANSWER, ""]
    referred = dict.fromkeys([len(texts) - 2, len(texts) - 1], Doubt.UNREADABLE)
    *_, copy, full, blank = grade_class(FOREST, texts, Grader(language).assess(FOREST, texts), {}, referred=referred)
    assert (full.points, full.doubts, blank.doubts) == (6, (Doubt.UNREADABLE,), (Doubt.UNREADABLE,))
    assert (full.mark_order, blank.mark_order, copy.needs_review) == (1, 2, False)


def test_a_generous_teacher_does_not_lift_a_plea_nor_a_harsh_one_sink_a_perfect_answer(grade):
    texts = [*CLASS, "这题不会做", FOREST_ANSWER]
    attempts = [index for index, text in enumerate(CLASS) if "动物" in text]
    assert grade(FOREST, texts, dict.fromkeys(attempts, Decimal(6)))[-2].points == 0
    assert grade(FOREST, texts, dict.fromkeys(attempts, Decimal(0)))[-1].points == 6


def test_marks_on_other_answers_do_not_lift_one_that_contradicts_the_key(grade):
    denial = "树根不能固定土壤，叶片不吸收二氧化碳，不释放氧气，不为野生动物提供栖息的场所，不让它们有地方住"
    attempts = [index for index, text in enumerate(CLASS) if "动物" in text]
    assert grade(FOREST, [*CLASS, denial])[-1].points == 0
    assert grade(FOREST, [*CLASS, denial], dict.fromkeys(attempts, Decimal(4)))[-1].points == 0


def test_the_doubtful_answers_come_first_in_the_order(grade):
    for marks in ({}, first(7)):
        grades = grade(FOREST, [*CLASS, FOREST_ANSWER, "树根不能固定土壤"], marks)[len(marks) :]
        doubted = [each.needs_review for each in sorted(grades, key=lambda each: each.mark_order)]
        assert doubted == sorted(doubted, reverse=True)
        assert doubted[0] and not doubted[-1]


def test_a_class_that_all_gives_one_point_is_not_lifted_by_agreeing(grade):
    texts = [f"{opening}{verb}野生动物提供栖息的场所" for opening, verb in product(OPENINGS, "为给")]
    assert {each.points for each in grade(FOREST, texts)} <= {2, Decimal("2.5")}


def test_an_erratic_teacher_leaves_more_grades_in_doubt(grade):
    chance = random.Random(2)
    erratic = grade(NO_STANDARD, CLASS, {index: Decimal(chance.choice([0, 6])) for index in range(15)})
    steady = grade(NO_STANDARD, CLASS, first(15))
    assert sum(each.needs_review for each in erratic[15:]) > 7 > 5 > sum(each.needs_review for each in steady[15:])


@pytest.mark.parametrize("texts", [[], [""], ["树"], ["树", "树"], ["。", "树"]])
@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
def test_the_smallest_classes_are_graded(grade, question, texts):
    for marks in ({}, dict.fromkeys(range(len(texts)), Decimal(1))):
        assert sorted(each.mark_order for each in grade(question, texts, marks)) == list(range(1, len(texts) + 1))


def test_grades_keep_to_the_step_and_the_maximum(grade):
    question = open_question(FOREST_PROMPT, FOREST_ANSWER, "6.5", step=Decimal(2))
    assert {each.points for each in grade(question, [*CLASS, FOREST_ANSWER], first(10))} <= {0, 2, 4, 6, Decimal("6.5")}
    assert grade(question, [FOREST_ANSWER])[0].points == Decimal("6.5")


def test_marks_never_lift_a_grade_past_the_rubrics_cap(grade):
    capped = replace(FOREST, rubric=replace(FOREST.rubric, cap=Decimal(4)))
    assert max(each.points for each in grade(capped, CLASS, first(10))) == 4


def test_closed_questions_and_the_papers_method_do_not_learn(grade):
    single = Question(
        type=QuestionType.SINGLE, prompt="", max_score=Decimal(2), options=("甲", "乙"), key=Key(text="B")
    )
    assert [each.points for each in grade(single, ["A", "A", "B"], {0: Decimal(2)})] == [0, 0, 2]
    by_paper = replace(FOREST, method=Method.PAPER)
    assert [each.points for each in grade(by_paper, CLASS, first(10))] == [
        each.points for each in grade(by_paper, CLASS)
    ]


def test_more_marks_than_are_learnt_from_still_grade_everyone(language):
    assessed = Grader(language).assess(FOREST, CLASS) * 50
    texts = [f"{text}{number}" for number in range(50) for text in CLASS]
    grades = grade_class(FOREST, texts, assessed, dict(enumerate(MARKS * 40)))
    assert all(abs(each.points - mark) <= 1 for each, mark in zip(grades, MARKS * 50, strict=True))


POINTS = ["树根能够固定土壤，减少水土流失", "叶片吸收二氧化碳，释放氧气", "为野生动物提供栖息的场所"]
SAID = {"；".join(POINTS): 6, "；".join(POINTS[:2]): 4, POINTS[2]: 2, POINTS[0]: 2, "砍下木材去卖钱": 0}
STEADY = [opening + said for opening, said in product([*OPENINGS, "答：", "首先", "我觉得", "一般"], SAID)]
STEADY_MARKS = {index: Decimal([*SAID.values()][index % 5]) for index in range(40)}
UNFORESEEN = ["调节当地的气候和气温", "可以调节当地的气候和气温", "还能调节当地气候和气温"]


def points_of(grades):
    return [each.points for each in grades]


@pytest.mark.parametrize(
    ("question", "marked", "at", "slip", "details"),
    [
        (FOREST, 40, 40, 0, MarkDetails()),
        (FOREST, 0, 40, 0, MarkDetails()),
        (NO_STANDARD, 40, 40, 0, MarkDetails()),
        (FOREST, 40, 44, 4, MarkDetails()),
        (FOREST, 40, 50, 4, MarkDetails(appeal=True)),
        (FOREST, 0, 50, 4, MarkDetails(appeal=True)),
    ],
)
def test_one_slip_moves_nobody_until_it_is_confirmed(grade, question, marked, at, slip, details):
    texts = [*STEADY, *UNFORESEEN]
    texts.append(texts[at])
    marks = {index: STEADY_MARKS[index] for index in range(marked)}
    slipped = grade(question, texts, marks | {at: Decimal(slip)}, {at: details})
    assert points_of(slipped)[marked:] == points_of(grade(question, texts, marks))[marked:]
    assert [index for index, each in enumerate(slipped) if each.outlying] == [at]
    assert slipped[-1].needs_review
    confirmed = grade(question, texts, marks | {at: Decimal(slip)}, {at: MarkDetails(confirmed=True)})
    assert (confirmed[-1].points, confirmed[at].outlying) == (slip, False)


def test_of_two_marks_on_identical_answers_the_slip_is_not_passed_on(grade):
    grades = grade(FOREST, [STEADY[0]] * 3, {0: Decimal(0), 1: Decimal(6)})
    assert [each.outlying for each in grades] == [True, False, False]
    assert grades[2].points == 6


def test_marks_that_agree_on_an_unforeseen_answer_are_learnt_from(grade):
    grades = grade(FOREST, [*STEADY, *UNFORESEEN], STEADY_MARKS | {50: Decimal(6), 51: Decimal(6)})
    assert not any(each.outlying for each in grades)
    assert grades[52].points >= 4


def test_a_teacher_who_is_strict_throughout_is_learnt_from(grade):
    grades = grade(FOREST, STEADY, {index: STEADY_MARKS[index] // 3 for index in range(15)})
    assert not any(each.outlying for each in grades)
    assert grades[40].points <= 3


@pytest.mark.parametrize("seed", range(4))
def test_a_grade_does_not_see_its_own_mark_through_which_others_are_outliers(language, seed):
    texts, chance = [*STEADY, *UNFORESEEN], random.Random(seed)
    assessed = Grader(language).assess(FOREST, texts)
    marks = {index: STEADY_MARKS[index] for index in chance.sample(range(40), 10)}
    marks |= {40: Decimal(0), 50: Decimal(6), 51: Decimal(chance.choice([0, 6]))}
    grades = grade_class(FOREST, texts, assessed, marks)
    for own in marks:
        without = grade_class(FOREST, texts, assessed, {index: marks[index] for index in marks if index != own})
        assert grades[own].points == without[own].points


def test_ticks_teach_that_point_in_like_answers(language):
    texts = [opening + "让飞禽走兽安家落户" for opening in OPENINGS] + ["砍下木材去卖钱"]
    assessed = Grader(language).assess(FOREST, texts)
    ticks = MarkDetails(ticks=(assessed[0].evidence[1].text,))
    grades = grade_class(FOREST, texts, assessed, dict.fromkeys(range(3), Decimal(2)), dict.fromkeys(range(3), ticks))
    shared = apportion(FOREST, assessed[4], grades[4].points, grades[4].taught)
    assert [point.earned for point in shared.evidence] == [0, 2, 0]
    assert not grades[-1].taught


def test_with_no_marks_the_points_account_for_the_whole_grade(language):
    texts = [*STEADY, *CLASS, "保持水土，净化空气", "固土，制造氧气，给动物住"]
    assessed = Grader(language).assess(FOREST, texts)
    for assessment, given in zip(assessed, grade_class(FOREST, texts, assessed, {}), strict=True):
        assert apportion(FOREST, assessment, given.points).adjustment == 0


@pytest.mark.parametrize("followed", [0, 1], ids=["the latest grade", "the earlier one"])
@pytest.mark.parametrize("source", ["by_words", "by_entailment"])
def test_marks_weigh_an_earlier_source_against_the_latest(source, followed):
    chance = random.Random(0)
    pairs = [(chance.randint(2, 4), chance.randint(1, 5)) for _ in range(40)]
    assessed = [
        Assessment(points=Decimal(careful), features=msgspec.msgpack.encode(Features(**{source: words / 6})))
        for careful, words in pairs
    ]
    marks = {index: Decimal(pair[followed]) for index, pair in enumerate(pairs[:20])}
    grades = grade_class(FOREST, [chr(ord("甲") + index) for index in range(40)], assessed, marks)
    assert all(abs(each.points - pair[followed]) <= 0.5 for each, pair in zip(grades[20:], pairs[20:], strict=True))


def last_year(language, marks, question=FOREST, **more):
    assessed = Grader(language).assess(question, CLASS[:20])
    return [
        Precedent(text=text, assessment=assessment, share=float(mark) / 6, **more)
        for text, assessment, mark in zip(CLASS, assessed, marks, strict=False)
    ]


@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
def test_precedents_teach_a_class_with_no_marks_and_are_never_named(language, question):
    texts, precedents = CLASS[15:], last_year(language, MARKS, question)
    assessed = Grader(language).assess(question, texts)
    grades = grade_class(question, texts, assessed, {}, precedents=precedents)
    assert all(abs(each.points - mark) <= 1 for each, mark in zip(grades, MARKS[15:], strict=True))
    # Even a copy of last year's answer is the machine's judgement, and so can be drawn as a blind check.
    assert all(each.uncertainty and not each.moved_by for each in grades)
    assert sorted(each.mark_order for each in grades) == list(range(1, 16))
    assert grade_class(question, texts, assessed, {}, precedents=precedents[::-1]) == grades


def test_this_years_marks_overrule_precedents_and_are_not_taken_for_slips(language):
    """Last year the climate earned everything. Now it earns nothing, as the rubric says."""
    texts, precedents = CLASS[10:], last_year(language, MARKS)
    assessed, climate = Grader(language).assess(FOREST, texts), [at for at in range(20) if MARKS[at] == 6]
    marks = dict.fromkeys(climate[:4], Decimal(0))
    grades = grade_class(FOREST, texts, assessed, marks, precedents=precedents)
    assert not any(each.outlying for each in grades)
    assert all(grades[at].points <= 1 for at in climate[4:])
    others = {at: mark for at, mark in marks.items() if at != climate[0]}
    assert grade_class(FOREST, texts, assessed, others, precedents=precedents)[climate[0]].points == grades[0].points
