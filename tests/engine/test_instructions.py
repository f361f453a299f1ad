"""What a standard answer tells the marker is applied or kept as a note, and is never a scoring point."""

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.grader import grade_class
from termsim_engine.scoring.capping import full_credit
from termsim_engine.scoring.drafting import draft_rubric, is_unsure
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.rubric import Limit, ScoringPoint
from tests.engine.grading import open_question

PROMPT = "分析该地水土流失的原因，并提出措施。"
CAUSES = "降水集中；地形坡度大；植被稀少。"
IN_PARTS = "原因：①降水集中；②地形坡度大。措施：①植树种草；②修筑梯田；③打坝淤地。（每点2分，措施任答两点）"


def drafted(reference, max_score=6, step="0.5"):
    return draft_rubric(PROMPT, reference, Decimal(max_score), Decimal(step)).standard_answers[0]


def weights(reference, *arguments):
    return {point.text: point.weight for point in drafted(reference, *arguments).points}


@pytest.fixture(scope="module")
def assess(grader):
    def assessed(reference, text, max_score=6, prompt=PROMPT):
        return grader.assess(open_question(prompt, reference, max_score), [text])[0]

    return assessed


@pytest.mark.parametrize(
    "note",
    [
        "只答原理未结合材料的，最多得4分",
        "观点与材料脱节，最多得4分",
        "顺序写反，不得分",
        "有错别字扣1分",
        "判断句式1分",
        "只有结论没有理由的，每项得1分",
        "学生从其他角度作答，只要合理，也可得分",
    ],
)
@pytest.mark.parametrize("layout", ["{}。", "（{}）", "\n评分说明：{}。", "注：{}。"])
def test_an_instruction_that_cannot_be_applied_is_a_note(note, layout):
    question = open_question(PROMPT, CAUSES + layout.format(note))
    [standard] = question.rubric.standard_answers
    assert [point.text for point in standard.points] == ["降水集中", "地形坡度大", "植被稀少"]
    assert standard.notes == (note,) and full_credit(standard, Decimal(6)) == 6
    assert question.rubric.cap is None and not is_unsure(question)


@pytest.mark.parametrize(
    "content",
    ["法院可以酌情减轻处罚", "加水溶解后过滤即可", "时间为3时20分", "加热5分钟", "股东获得分红", "土层十分疏松"],
)
def test_content_that_resembles_marking_talk_stays(content):
    assert content in weights(f"降水集中；{content}")


@pytest.mark.parametrize("reference", ["答出降水集中得4分；答出“植被稀少”得2分。", "①降水集中，得4分；②植被稀少 2分"])
def test_content_inside_an_award_is_a_point(reference):
    assert weights(reference) == {"降水集中": 4, "植被稀少": 2}


@pytest.mark.parametrize(
    "reference",
    [
        IN_PARTS,
        "原因（4分）：降水集中；地形坡度大。措施（4分，任答两点）：植树种草；修筑梯田；打坝淤地。",
        "（1）降水集中（2分）；地形坡度大（2分）（2）植树种草；修筑梯田；打坝淤地（任答两点，4分）",
        "降水集中（2分）；地形坡度大（2分）。植树种草；修筑梯田；打坝淤地（任答两点，4分）",
        "降水集中（答“多暴雨”亦可）（2分）；地形坡度大（2分）。植树种草；修筑梯田；打坝淤地（任答两点）（4分）",
    ],
)
def test_any_two_can_hold_for_one_part(reference):
    standard = drafted(reference, 8)
    assert [point.weight for point in standard.points] == [2] * 5
    assert (standard.best_n, standard.limits) == (None, (Limit(points=(2, 3, 4), best_n=2),))


def test_a_parts_spare_points_do_not_make_up_for_another_part(assess):
    assert assess(IN_PARTS, "植树种草，修筑梯田，打坝淤地。", 8).points == 4
    assert assess(IN_PARTS, "降水集中，地形坡度大。可以修筑梯田，打坝淤地。", 8).points == 8


def test_a_weaker_answer_earns_what_the_key_says(assess):
    reference = "沿岸寒流降温减湿（4分，只答“受洋流影响”得1分）；盛行下沉气流（2分）"
    texts = ["受洋流影响", "受洋流影响，沿岸寒流降温减湿", "不受洋流影响"]
    weak, full, denied = (assess(reference, text, prompt="这里为什么干旱？").evidence[0] for text in texts)
    assert (weak.earned, full.earned) == (1, 4)
    assert "受洋流影响" not in [match.wanted for match in denied.matches]


def test_a_named_answer_earns_nothing(assess):
    reference = "废除债务奴隶制；设立公民陪审法庭。（每点3分，答“贵族陪审法庭”不得分）"
    texts = ["设立贵族陪审法庭", "设立公民陪审法庭"]
    assert [assess(reference, text, prompt="简述改革的措施。").points for text in texts] == [0, 3]


def test_a_wrong_verdict_forfeits_the_question(assess):
    reference, reasons = (
        "错误（2分）。鲸用肺呼吸（2分），胎生哺乳（2分）。判断错误本题不得分。",
        "鲸用肺呼吸，胎生哺乳。",
    )
    scores = [
        assess(reference, verdict + reasons, prompt="辨析：鲸是鱼。").points for verdict in ("正确。", "", "错。")
    ]
    assert scores == [0, 5, 6]


def test_a_cap_holds_only_under_its_condition(assess):
    reference = "原理：矛盾具有普遍性；主要矛盾起决定作用。结合材料：该村改种茶树。只答原理未结合材料的，最多得3分。"
    texts = ["矛盾具有普遍性，主要矛盾起决定作用。", "矛盾具有普遍性，主要矛盾起决定作用。该村改种茶树。"]
    assert [assess(reference, text).points for text in texts] == [3, 6]


@pytest.mark.parametrize("last", ["③言之成理即可（2分）", "结合实际谈看法，言之成理即可。", "语言表达流畅2分。"])
def test_a_part_for_a_person_is_doubted(assess, last):
    assessment = assess("①降水集中（2分）；②植被稀少（2分）。" + last, "降水集中，植被稀少。我的家乡也是这样。")
    assert assessment.points == 4 and Doubt.PERSON_ONLY in assessment.doubts


def test_another_answer_that_the_key_allows_is_doubted(assess):
    reference = CAUSES + "其他答案言之成理酌情给分。"
    assert Doubt.UNFORESEEN in assess(reference, "降水集中，植被稀少，露天开矿挖走表层黄土。").doubts
    assert Doubt.UNFORESEEN not in assess(reference, "降水集中，植被稀少。").doubts


def test_a_sentence_is_cut_into_as_many_points_as_the_key_counts():
    assert list(weights("在暴雨之后，地表径流增大，冲走表土。（每点2分）").values()) == [2, 2, 2]


def test_a_long_item_is_cut_under_its_label():
    reference = "（1）自然原因：夏季降水集中，多暴雨冲刷地表；黄土土质疏松，容易被流水带走。（2）过度开垦。"
    assert weights(reference) == {
        "自然原因：夏季降水集中，多暴雨冲刷地表": 1.5,
        "自然原因：黄土土质疏松，容易被流水带走": 1.5,
        "过度开垦": 3,
    }


@pytest.mark.parametrize(("step", "expected"), [("0.5", [3.5, 3.5, 3]), ("1", [4, 3, 3])])
def test_weights_are_in_the_questions_step(step, expected):
    assert list(weights(CAUSES, 10, step).values()) == expected


def test_an_unsure_draft_is_doubted_until_it_is_confirmed(grader):
    question = open_question(PROMPT, "降水集中（2分）；植被稀少（2分）")
    texts = ["降水集中", "植被稀少", "降水集中，植被稀少", "降水很集中", "坡度大"]
    grades = grade_class(question, texts, grader.assess(question, texts), dict.fromkeys(range(4), Decimal(3)))
    assert Doubt.UNCHECKED_RUBRIC in grades[4].doubts
    confirmed = replace(question, rubric=replace(question.rubric, confirmed=True))
    assert Doubt.UNCHECKED_RUBRIC not in grader.assess(confirmed, texts)[4].doubts


def test_a_draft_that_fails_its_own_key_is_doubted(grader):
    question = open_question(PROMPT, CAUSES)
    [standard] = question.rubric.standard_answers
    spoilt = ScoringPoint(text="降水集中", weight=Decimal(2), forfeiting=("降水",))
    standard = replace(standard, points=(spoilt, *standard.points[1:]))
    failing = replace(question, rubric=replace(question.rubric, standard_answers=(standard,)))
    assert grader.assess(question, ["植被稀少"])[0].doubts == ()
    assert not is_unsure(failing) and grader.assess(failing, ["植被稀少"])[0].doubts == (Doubt.UNCHECKED_RUBRIC,)


FRAGMENTS = [
    *["降水集中", "坡度大", "错误", "原因：", "措施：", "①", "②", "（1）", "（2）", "，", "；", "。", "（", "）", "、"],
    *["（2分）", "（0分）", "每点2分", "任答两点", "共4分", "理由5分", "判断1分", "最多得3分", "只答“降水”得1分"],
    *["判断错误不得分", "未答措施的", "言之成理即可", "评分标准：", "答出一点得1分", "（任答一点，3分）"],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join), st.integers(1, 12))
def test_a_full_answer_can_earn_the_maximum_or_the_teacher_is_asked(reference, max_score):
    question = open_question(PROMPT, reference, max_score)
    for standard in question.rubric.standard_answers:
        assert full_credit(standard, question.rubric.cap or question.max_score) == max_score or is_unsure(question)
        assert all(0 <= index < len(standard.points) for limit in standard.limits for index in limit.points)
        assert all(each.earns <= point.weight for point in standard.points for each in point.weaker)
