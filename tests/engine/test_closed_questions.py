from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.scoring.evidence import Doubt, Outcome
from termsim_engine.scoring.objective import assess_closed, canonical_answer
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType

RIVERS = ("长江", "长江、黄河", "珠江", "Nile river")


def question(kind, key, *, options=(), max_score=6, **rules):
    key = None if key is None else Key(text=key, **rules)
    return Question(type=QuestionType(kind), prompt="", max_score=Decimal(max_score), options=options, key=key)


def points(asked, text):
    return assess_closed(asked, text).points


@pytest.mark.parametrize(
    "text", ["C", "c", "Ｃ", " c。", "(C)", "选C", "答案：C", "C.珠江", "C 珠江", "C、南方的河", "珠江", "Ⓒ", "c珠江"]
)
def test_a_choice_is_read_however_it_is_written(text):
    asked = question("single", "C", options=RIVERS)
    assert (points(asked, text), canonical_answer(asked, text)) == (6, "C")


@pytest.mark.parametrize(
    "text",
    [
        "ACD",
        "dca",
        "a、c、d",
        "A, C, D",
        "A和C和D",
        "A.长江┋C.珠江┋D.Nile river",
        "長江; 珠江; nile river",
        "A.C.D.",
        "A、CD",
    ],
)
def test_several_choices_are_read_however_they_are_written(text):
    assert canonical_answer(question("multiple", "ACD", options=RIVERS), text) == "ACD"


def test_an_option_that_contains_others_is_one_choice():
    assert canonical_answer(question("multiple", "B", options=RIVERS), "长江、黄河；珠江") == "BC"


def test_options_spelt_with_letters_do_not_capture_stored_letters():
    blood = question("single", "C", options=("B", "A", "AB", "O"))
    assert [canonical_answer(blood, text) for text in ("A", "AB", "O")] == ["A", "C", "D"]


@pytest.mark.parametrize("text", ["不知道", "不选C", "E", "C或者A", "A.珠江", "珠江不对", "3", "C.珠江 也可能是A"])
def test_what_is_not_plainly_a_choice_goes_to_a_person(text):
    assessment = assess_closed(question("single", "C", options=RIVERS), text)
    assert (assessment.points, assessment.doubts) == (0, (Doubt.UNREADABLE,))


@pytest.mark.parametrize("text", ["AC", "C、A", "C.珠江 A.长江", "C、选A", "C. 或 A", "C、还有A"])
def test_hedging_on_a_single_choice_earns_nothing(text):
    assert points(question("single", "C", options=RIVERS), text) == 0


@pytest.mark.parametrize(
    ("rule", "amount", "earned"),
    [("none", 0, 0), ("half", 0, 3), ("proportional", 0, 4), ("fixed", 2, 2), ("per_option", 0.5, 1),
     ("fixed", 7, 6), ("per_option", 4, 6)],
)  # fmt: skip
def test_partial_credit_needs_no_wrong_option(rule, amount, earned):
    asked = question(
        "multiple", "ACD", options=RIVERS, partial_credit=PartialCredit(rule), partial_points=Decimal(amount)
    )
    assert [points(asked, text) for text in ("AC", "ABC", "ABCD", "ACD")] == [earned, 0, 0, 6]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("true", "False"), ("对", "错"), ("對", "錯誤"), ("√", "×"), ("Ｔ", "f"), ("正确。", "不正确"), ("（✔️）", "x"),
     ("A.对", "B.错"), ("A", "B"), ("是", "不对"), ("对的", "错，水在零度结冰")],
)  # fmt: skip
def test_verdicts_are_read_however_they_are_written(right, wrong):
    asked = question("true_false", "true")
    assert [canonical_answer(asked, text) for text in (right, wrong)] == ["true", "false"]
    assert [points(asked, text) for text in (right, wrong)] == [6, 0]


@pytest.mark.parametrize("text", ["对或错", "对，错", "也许", "对错"])
def test_an_undecided_verdict_goes_to_a_person(text):
    assert assess_closed(question("true_false", "true"), text).doubts == (Doubt.UNREADABLE,)


@pytest.mark.parametrize(
    "text",
    ["蒸发\n凝结", "蒸發；凝結", "汽化，凝结。", "蒸发、凝结",
     "蒸发┋凝结", " 蒸发　凝结", "①蒸发②凝结", "1. 蒸发\r\n2. 凝结",
     "第一空：蒸发 第二空：凝结", "蒸发\n\n凝结\n", "蒸发;凝结\n"],
)  # fmt: skip
def test_blanks_are_cut_however_they_are_separated(text):
    asked = question("blank", "蒸发|汽化\n凝结")
    assessment = assess_closed(asked, text)
    assert (assessment.points, assessment.doubts) == (6, ())
    assert [text[point.matches[0].start] for point in assessment.evidence] in (["蒸", "凝"], ["汽", "凝"])
    assert canonical_answer(asked, text) == canonical_answer(asked, "蒸发\n凝结")


def test_a_skipped_blank_keeps_its_place():
    evidence = assess_closed(question("blank", "蒸发\n凝结"), "\n凝结").evidence
    assert [point.outcome for point in evidence] == [Outcome.MISSED, Outcome.MET]


def test_a_blank_may_contain_separators():
    asked = question("blank", "欲穷千里目，更上一层楼\nNew York")
    assert [points(asked, text) for text in ("欲穷千里目,更上一层楼；New York", "欲穷千里目，更上一层楼")] == [6, 3]


@pytest.mark.parametrize(
    ("key", "text", "same"),
    [("TCP/IP", "ＴＣＰ／ＩＰ", True), ("102", "10²", False), ("子", "⼦", True), ("《论语》", "论语", True),
     ("3", "3.0", True), ("3", "三", True), ("1200", "1,200", True), ("3×10^8", "3e8", True), ("5", "-5", False),
     ("5", ".5", False), ("10", "0010", False), ("12", "1 2", False), ("1/2", "2/4", False), ("两岸", "二岸", False),
     ("5米", "5克", False), ("10.0.0.1", "10.0.0.10", False), ("|x|", "|x|", True),
     ("光、热", "光，热", True), ("蒸发", "蒸发、凝结", False)],
)  # fmt: skip
def test_a_blank_is_compared_by_what_it_says(key, text, same):
    assert points(question("blank", key), text) == 6 * same


def test_a_number_may_be_off_by_the_tolerance():
    asked = question("blank", "9.8 m/s", tolerance=Decimal("0.1"))
    assert [points(asked, text) for text in ("9.7m/s", "9.9 米每秒", "9.91m/s", "9.8km/s")] == [6, 6, 0, 0]


def test_order_matters_unless_the_key_says_otherwise():
    assert points(question("blank", "铁\n铜"), "铜\n铁") == 0
    free = question("blank", "铁|铜\n铁", any_order=True)
    assert points(free, "铁\n铜") == 6
    assert canonical_answer(free, "铁\n铜") == canonical_answer(free, "铜\n铁")


def test_one_right_thing_named_twice_earns_once():
    assert points(question("blank", "铁|铜|锌\n铁|铜|锌", any_order=True), "铁\n铁") == 3
    assert points(question("blank", "2\n2", any_order=True), "2\n2") == 6


@pytest.mark.parametrize("text", ["铁、金、铜、银", "铁 金 铜", "铁\n金\n铜"])
def test_more_entries_than_blanks_go_to_a_person(text):
    assessment = assess_closed(question("blank", "铁\n铜", any_order=True), text)
    assert (assessment.points, assessment.doubts) == (3, (Doubt.UNREADABLE,))


@pytest.mark.parametrize("kind", ["single", "multiple", "true_false", "blank"])
def test_with_no_key_only_an_empty_answer_can_be_graded(kind):
    assessment = assess_closed(question(kind, None), "A")
    assert (assessment.points, assessment.doubts) == (None, (Doubt.NO_STANDARD,))
    assert points(question(kind, None), " \u200b") == 0


@settings(max_examples=400)
@given(
    st.sampled_from([("single", "A"), ("multiple", "AC"), ("true_false", "false"), ("blank", "1\n二|a\n对")]),
    st.booleans(),
    st.text("ACab12二十对错长江①².、;|/()\n \u200b", max_size=12) | st.text(max_size=12),
)
def test_any_text_gets_evidence_that_adds_up(kind_and_key, any_order, text):
    asked = question(*kind_and_key, options=RIVERS, max_score=1, any_order=any_order)
    assessment = assess_closed(asked, text)
    assert sum(point.weight for point in assessment.evidence) == 1
    assert 0 <= assessment.points == sum(point.earned for point in assessment.evidence) <= 1
    assert all(0 <= match.start < match.end <= len(text) for point in assessment.evidence for match in point.matches)
    assert bool(canonical_answer(asked, text)) or assessment.points == 0
