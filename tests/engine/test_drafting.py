import subprocess
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, rubric_warnings
from termsim_engine.scoring.rubric import Question, QuestionType, Rubric

PROMPT = "种子萌发需要哪些外界条件？"
THREE = ["适宜的温度", "一定的水分", "充足的空气"]


def standard(reference, max_score=6, prompt=PROMPT):
    (only,) = draft_rubric(prompt, reference, Decimal(max_score)).standard_answers
    return only


def points(reference, max_score=6, prompt=PROMPT):
    return [(point.text, point.weight) for point in standard(reference, max_score, prompt).points]


def warnings(reference, max_score=6):
    rubric = draft_rubric(PROMPT, reference, Decimal(max_score))
    return rubric_warnings(Question(type=QuestionType.OPEN, prompt=PROMPT, max_score=Decimal(max_score), rubric=rubric))


@pytest.mark.parametrize(
    "layout",
    [
        "①{}②{}③{}",
        "（1）{}；（2）{}；（3）{}。",
        "（一）{}（二）{}（三）{}",
        "1.{}\n2.{}\n3.{}",
        "1、{} 2、{} 3、{}",
        "1）{}，2）{}，3）{}",
        "一是{}，二是{}，三是{}。",
        "第一，{}；第二，{}；第三，{}。",
        "{}；{}；{}",
        "{}\n{}\n{}",
        "答：{}、{}和{}。",
        "种子萌发需要的外界条件包括{}、{}、{}等。",
        "主要有以下三点：{}，{}，{}。",
        "{}（2分），{}（2分），{}（2分）。",
        "{}……2分\n{}……2分\n{}……2分",
        "{}；{}；{}。评分标准：写错别字的扣半分。",
        "{}；{}；{}。（答出一点得2分）",
        "{}；{}；{}。（每点2分，共6分，意思对即可）",
    ],
)
def test_every_way_of_listing_gives_the_same_points(layout):
    assert points(layout.format(*THREE)) == [(text, 2) for text in THREE]


def test_written_weights_are_kept_and_the_rest_is_shared():
    assert [weight for _, weight in points("（1）{}（3分）；（2）{}；（3）{}。".format(*THREE))] == [3, 1.5, 1.5]


@pytest.mark.parametrize(
    "note", ["（任答两点即可）", "（每点3分，答出其中2点即可得满分）", "（每点3分）", "答对任意两条得满分。"]
)
def test_any_two_will_do(note):
    drafted = standard("；".join(THREE) + "。" + note)
    assert drafted.best_n == 2
    assert [(point.text, point.weight) for point in drafted.points] == [(text, 3) for text in THREE]


def test_the_question_can_say_how_many_are_wanted():
    assert standard("；".join(THREE), prompt="请写出两个种子萌发的条件。").best_n == 2


def test_a_cap_is_read():
    assert draft_rubric(PROMPT, "；".join(THREE) + "（每点2分，最多得4分）", Decimal(6)).cap == 4


def test_alternative_answers_become_separate_standards():
    rubric = draft_rubric("怎样分离沙子和盐？", "答案一：加水溶解后过滤。答案二：用筛子筛分。", Decimal(2))
    assert [each.points[0].text for each in rubric.standard_answers] == ["加水溶解后过滤", "用筛子筛分"]


def test_a_verdict_is_a_point_of_its_own():
    assert points("不正确。鲸用肺呼吸，是哺乳动物。", 5, "判断：鲸是鱼。")[0] == ("不正确", 2)


def test_decimals_and_complexities_are_not_list_numbers():
    assert len(points("查找需O(1)，占用1.5倍到2.5倍空间", prompt="散列表")) == 2


def test_a_list_item_that_the_question_mentions_is_still_a_point():
    assert len(points("温度；水分；空气", prompt="除了土壤温度计，还要测哪些量？")) == 3


def test_an_answer_left_to_judgement_is_for_a_person():
    assert [point.person_only for point in standard("言之有理即可").points] == [True]


@pytest.mark.parametrize("reference", ["", " \n", "略"])
def test_no_reference_gives_no_standard(reference):
    assert draft_rubric(PROMPT, reference, Decimal(6)) == Rubric()
    assert warnings(reference) == (RubricWarning.NO_STANDARD,)


@pytest.mark.parametrize("reference", ["（1）适宜的温度；（2）", "适宜的温度、", "适宜的温度（约25度", "条件包括："])
def test_a_reference_that_breaks_off_is_warned_of(reference):
    assert RubricWarning.UNFINISHED in warnings(reference)


def test_weights_that_miss_the_maximum_are_warned_of():
    assert points("温度（2分）；水分（1分）") == [("温度", 4), ("水分", 2)]
    assert warnings("温度（2分）；水分（1分）") == (RubricWarning.UNSURE_DRAFT,)
    assert RubricWarning.DOES_NOT_ADD_UP in warnings("温度（4分）；水分（3分）")
    assert warnings("温度；水分；空气；光照（任答三点即可）", 10) == ()


@settings(max_examples=300)
@given(st.text("水温度错对12（）①②，。；、：和是 \n.a"), st.integers(1, 40))
def test_drafted_weights_add_up_in_hundredths(reference, halves):
    for each in draft_rubric(PROMPT, reference, Decimal(halves) / 2).standard_answers:
        assert sum(point.weight for point in each.points) == Decimal(halves) / 2
        assert all(point.text and point.weight == round(point.weight, 2) for point in each.points)


def test_drafting_loads_no_language_resource():
    script = (
        "import sys, decimal; from termsim_engine.scoring.drafting import draft_rubric;"
        "draft_rubric('q', 'a; b', decimal.Decimal(2)); print({'jieba', 'numpy', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "set()"
