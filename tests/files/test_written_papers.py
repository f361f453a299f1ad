"""Each case in layouts/ is a paper as someone might write it, then `-->`, then how it must be read."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from grading_site.files.specs import from_spec, to_spec
from termsim_engine.scoring.objective import assess_closed
from tests.files.making import docx, paper_of
from tests.files.summaries import summary

LAYOUTS = [
    pytest.param(text, expected.strip().splitlines(), id=name)
    for path in sorted(Path(__file__).with_name("layouts").glob("*.txt"))
    for name, text, expected in re.findall(r"(?ms)^=== (.*?)\n(.*?)\n-->\n(.*?)(?=^===|\Z)", path.read_text("utf-8"))
]


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_a_layout_is_read_as_its_author_meant(text, expected):
    assert summary(paper_of(text)) == expected


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_a_layout_reads_the_same_however_it_is_saved(text, expected):
    assert summary(paper_of(text.replace("\n", "\r\n\r\n").encode("gb18030"))) == expected
    assert summary(paper_of(text.encode("utf-16"))) == expected
    if "**" not in text:
        assert summary(paper_of(docx(*text.splitlines()))) == expected


def test_the_title_and_the_declared_total_are_kept():
    paper = paper_of(
        "绝密★启用前\n八年级物理测验（含答案）\n考试时间：45分钟 满分：10分\n1.什么是惯性？（4分）\n答：略说。"
    )

    assert (paper.title, paper.declared_total) == ("八年级物理测验", 10)
    assert summary(paper)[-1] == "! - The paper says that it is out of 10, but its questions add up to 4."


def test_full_width_text_and_superscripts_stay_as_typed():
    (question,) = paper_of("1.ＴＣＰ／ＩＰ有几层？10²是多少？（2分）\n答：四层；10²＝100，不是102。").questions

    assert (question.prompt, question.reference) == ("ＴＣＰ／ＩＰ有几层？10²是多少？", "四层；10²＝100，不是102。")


@pytest.mark.parametrize(
    ("heading", "choose", "points"),
    [
        ("二、论述题（任选两题，共20分）", 2, 10),
        ("二、论述题（三选一，每题20分）", 1, 20),
        ("二、论述题（20分）\n请从下列题目中任选其中1道作答。", 1, 20),
        ("II. Essay (answer any two, 10 points each)", 2, 10),
    ],
)
def test_a_section_with_a_choice_is_worth_what_can_be_earned(heading, choose, points):
    essays = "".join(f"\n{number}.论述问题{number}。\n答：要点。" for number in (2, 3, 4))
    paper = paper_of(f"历史测验（满分25分）\n一、简答题（5分）\n1.什么是科举？\n答：选官制度。\n{heading}{essays}")

    assert [(q.section.choose, q.max_score) for q in paper.questions] == [(None, 5), *[(choose, points)] * 3]
    assert not [notice for notice in paper.warnings if notice.question is None]


def test_a_choice_of_angle_or_of_option_is_no_choice_of_questions():
    choices = "".join(f"\n{number}.甲是（A）\nA.一 B.二" for number in range(1, 5))
    paper = paper_of(f"一、选择题（四选一，每题1分）{choices}\n二、论述题（任选一个角度）\n5.论述甲。\n6.论述乙。")

    assert {question.section.choose for question in paper.questions} == {None}


def test_a_section_keeps_its_heading_and_instruction_but_never_an_answer():
    paper = paper_of(
        "一、判断题（每题2分）\n先判断正误，再说明理由。\n1.冰比水重。\n答：错，冰的密度小。\n二、什么是惯性？\n答：一种性质。"
    )

    assert [(q.section.heading, q.section.instruction, q.type, q.prompt, q.material) for q in paper.questions] == [
        ("一、判断题（每题2分）", "先判断正误，再说明理由。", "open", "冰比水重。", ""),
        ("二", "", "open", "什么是惯性？", ""),
    ]


@pytest.mark.parametrize(
    ("rule", "earned", "doubts"),
    [
        ("每小题5分。全部选对的得5分，部分选对的得2分，有选错的得0分", 2, 0),
        ("全部选对的得5分，选对但不全的得3分，有选错的得0分", 3, 0),
        ("每题3分，少选得1.5分，错选不得分", 1.5, 0),
        ("每题3分，漏选得一分", 1, 0),
        ("每题3分，少选得一半分", 1.5, 0),
        ("每题3分，少选时每个选项得0.5分", 1, 0),
        ("每题5分，每选对一个得1分", 2, 0),
        ("每题6分，部分选对的得部分分", 4, 0),
        ("每题3分，多选、少选、错选均不得分", 0, 0),
        ("每题3分，每选对一个小题得3分", 0, 0),
        ("每题3分，漏选扣1分", 1.5, 1),
        ("每题3分，漏选得3分", 1.5, 1),
    ],
)
def test_a_headings_rule_says_what_an_incomplete_answer_earns(rule, earned, doubts):
    paper = paper_of(f"一、多选题（{rule}）\n1.金属有（ACD）\nA.铜 B.硫 C.铝 D.铁")

    assert (assess_closed(to_spec(paper.questions[0]), "AC").points, len(paper.warnings)) == (earned, doubts)


@pytest.mark.parametrize(("points", "earned"), [(6, 2), (2, 1)])
def test_a_stated_amount_stays_while_it_is_below_the_points(points, earned):
    (question,) = paper_of("一、多选题（每题5分，少选得2分）\n1.金属有（AC）\nA.铜 B.硫 C.铝").questions

    for each in (question, from_spec(to_spec(question))):
        assert assess_closed(to_spec(each, Decimal(points)), "A").points == earned


def test_blanks_take_any_order_if_their_key_says_so():
    paper = paper_of("一、填空题\n1.水由____和____组成。\n答案：氢；氧（顺序不限）\n2.先____后____。\n答案：熔化；沸腾")

    assert [(key.text, key.any_order) for key in (to_spec(q).key for q in paper.questions)] == [
        ("氢\n氧", True),
        ("熔化\n沸腾", False),
    ]
