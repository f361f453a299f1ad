"""Answers to questions on a material. The poem is Wang Zhihuan's; everything else is model-written."""

from decimal import Decimal

import pytest

from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.rubric import Question, QuestionType

POEM = "白日依山尽，黄河入海流。\n欲穷千里目，更上一层楼。"
TOWN = (
    "青石镇位于两条河流的交汇处，水运十分便利。镇上的集市每逢初一和十五开放，附近村民都会赶来。"
    "当地盛产毛竹，竹编手艺已经传了六代。近年来，年轻人陆续回乡，把竹编产品放到网上销售，订单增加了3倍。"
    "镇政府又修通了到县城的公路，游客也多了起来，不少人家开起了民宿。"
)
DIARY = "Tom missed the bus on Monday. He walked to school in the rain. He was late because the bridge was closed."


def asked(material, prompt, key):
    rubric = draft_rubric(prompt, key, Decimal(6))
    return Question(type=QuestionType.OPEN, prompt=prompt, max_score=Decimal(6), rubric=rubric, material=material)


SCENE = asked(POEM, "哪两句写景？", "①白日依山尽；②黄河入海流。")
TRADE = asked(TOWN, "根据材料，指出该镇发展竹编业的两个条件。", "①当地盛产毛竹；②水运十分便利。")
WHY = asked(DIARY, "Why was Tom late?", "The bridge was closed.")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (SCENE, "白日依山尽，黄河入海流。"),
        (asked(POEM, "默写全诗。", POEM), POEM),
        (TRADE, "青石镇位于两条河流的交汇处，水运十分便利。当地盛产毛竹，竹编手艺已经传了六代。"),
        (WHY, "He was late because the bridge was closed."),
    ],
)
def test_an_answer_that_rightly_quotes_its_material_earns_its_points(grader, question, answer):
    [assessment] = grader.assess(question, [answer])
    assert (assessment.points, assessment.doubts) == (6, ())


@pytest.mark.parametrize("question", [SCENE, TRADE, WHY])
def test_copying_out_the_material_earns_little_and_is_doubted(grader, question):
    [assessment] = grader.assess(question, [grader.probes(question)["copied_material"]])
    assert Doubt.COPIED_MATERIAL in assessment.doubts and assessment.points <= Decimal("1.5")


def test_a_figure_taken_from_the_material_is_not_a_wrong_number(grader):
    question = asked(TOWN, "竹编手艺有什么特点？", "竹编手艺传了6代")
    [assessment] = grader.assess(question, ["让订单增加3倍的竹编手艺传了很多代"])
    assert Doubt.WRONG_NUMBER not in assessment.doubts
