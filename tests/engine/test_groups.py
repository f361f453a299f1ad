from decimal import Decimal

import pytest

from termsim_engine.clustering.group import Grouping
from termsim_engine.grader import Grader
from termsim_engine.scoring.rubric import Key, Question, QuestionType
from tests.engine.grading import FOREST, FOREST_ANSWER, FOREST_PROMPT, open_question

NO_STANDARD = open_question(FOREST_PROMPT, "")
CLASS = [
    FOREST_ANSWER,
    "为野生动物提供栖息的场所",
    "森林为野生动物提供了栖息的场所。",
    "砍下木材可以拿去卖钱",
    "砍下的木材可以拿去卖钱啊",
    "",
    " ",
    "叶片释放二氧化碳，吸收氧气",
]


@pytest.fixture(scope="module")
def group(language):
    grader = Grader(language)
    return lambda question, texts, *how: grader.group(question, texts, grader.assess(question, texts), *how)


def holding(groups, index):
    return next(each for each in groups if index in each.members)


@pytest.mark.parametrize("grouping", Grouping)
@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
@pytest.mark.parametrize("texts", [CLASS, CLASS[:1], [""], []], ids=["class", "one", "blank", "nobody"])
def test_every_answer_is_in_exactly_one_group(group, question, texts, grouping):
    groups = group(question, texts, grouping)
    assert sorted(index for each in groups for index in each.members) == list(range(len(texts)))
    assert all(each.representative in each.members for each in groups)


def test_a_group_is_named_by_the_points_that_it_has_and_lacks(group):
    found = holding(group(FOREST, CLASS), 1)
    assert found.members == (1, 2)
    assert (found.has, len(found.lacks)) == (("为野生动物提供栖息的场所",), 2)


def test_a_shared_wrong_idea_names_its_group(group):
    found = holding(group(FOREST, CLASS), 3)
    assert found.members == (3, 4)
    assert "卖钱" in found.phrase


@pytest.mark.parametrize("question", [FOREST, NO_STANDARD], ids=["with a standard", "without"])
@pytest.mark.parametrize(("one", "other"), [("能", "不能"), ("能在3年内", "能在5年内"), ("能在两年内", "能在十年内")])
def test_a_negation_or_a_number_keeps_answers_apart(group, question, one, other):
    frame = "大片的森林就像一座绿色的水库，它{}改变周围地区的气候，这一点对附近的农田和村庄十分重要"
    texts = [frame.format(one), frame.format(other), frame.format(one) + "啊", *CLASS]
    assert holding(group(question, texts), 0).members == (0, 2)


def test_closed_answers_are_grouped_by_what_they_choose(group):
    options = ("甲", "乙", "丙")
    question = Question(
        type=QuestionType.MULTIPLE, prompt="", max_score=Decimal(2), options=options, key=Key(text="AC")
    )
    assert [each.members for each in group(question, ["AC", "B", "c,a"])] == [(0, 2), (1,)]


def test_a_class_too_large_to_compare_whole_is_still_grouped(language):
    grader = Grader(language)
    endings = [chr(ord("一") + 300 + number) for number in range(600)]
    texts = [text + ending for text in (CLASS[1], CLASS[3]) for ending in endings]
    one, other = grader.assess(FOREST, [CLASS[1], CLASS[3]])
    groups = grader.group(FOREST, texts, [one] * 600 + [other] * 600)
    assert sorted(each.members for each in groups) == [tuple(range(600)), tuple(range(600, 1200))]
