import csv

import msgspec
import pytest
from scipy.stats import spearmanr

from termsim_engine.clustering.lines import cluster_lines
from termsim_engine.lexicons.resources import ResourceMissing
from termsim_engine.similarity.explain import explain, similarities
from termsim_engine.similarity.explanation import LONGEST_TEXT, Explanation, SensePart, SimilarityMethod
from termsim_engine.similarity.language import Language

LINES = [
    "主队加时赛绝杀夺冠",
    "央行宣布下调存款利率",
    "前锋梅开二度助球队晋级",
    "股市大涨银行股领涨",
    "门将扑出点球",
    "基金净值持续下跌",
]


@pytest.mark.parametrize("method", SimilarityMethod)
def test_every_method_puts_a_near_sentence_above_a_far_one(language, method):
    if method.startswith("hownet") and not language.hownet:
        pytest.skip("needs HowNet: set CAIFEN_HOWNET")
    others = ["醫生治療病人", "医生医治患者", "石头很硬", "。", ""]
    same, near, far, mark, empty = similarities([("医生治疗病人", other) for other in others], method, language)
    assert 1 == same >= near > max(far, mark) >= empty == 0
    assert similarities([], method, language) == []


@pytest.mark.parametrize(
    ("word", "near", "far"),
    [
        ("土豆", "马铃薯", "土地"),
        ("高兴", "开心", "高山"),
        ("电动汽车", "新能源车", "电动牙刷"),
        ("doctor", "physician", "door"),
    ],
)
def test_the_default_goes_by_meaning_and_is_symmetric(language, word, near, far):
    close, back, distant = similarities([(word, near), (near, word), (word, far)], SimilarityMethod.DEFAULT, language)
    assert close == back > distant


def test_an_explanation_accounts_for_its_values_and_survives_json(language, hownet):
    explanation = explain("医生治疗病人", "大夫治疗了感冒", language)
    values = explanation.values
    assert list(values) == list(SimilarityMethod)
    assert sum(part.value * part.weight for part in explanation.blend) == pytest.approx(values["default"], abs=1e-5)
    assert [word.text for word in explanation.cilin.second] == ["大夫", "治疗", "了", "感冒"]
    assert [pair.value for pair in explanation.cilin.alignment[:2]] == [1, 1]
    doctor = explanation.hownet.distance[0]
    assert (doctor.second, doctor.sememes[0].part) == ("大夫", SensePart.HEAD)
    trees = explanation.dependency
    assert [trees.first.nodes[pair.first_node].text for pair in trees.pairs] == ["医生", "病人"]
    assert msgspec.json.decode(msgspec.json.encode(explanation), type=Explanation) == explanation


@pytest.mark.parametrize("other", ["", "？", "\ud83d", "x" * LONGEST_TEXT])
def test_odd_texts_can_be_explained(language, other):
    assert all(0 <= value < 0.5 for value in explain("医生治疗病人", other, language).values.values())


def test_without_hownet_only_its_own_methods_are_lost(language):
    lacking = Language(language.resources, without=frozenset({"hownet", "parser"}))
    explanation = explain("土豆", "马铃薯", lacking)
    assert explanation.hownet is None
    assert set(explanation.values) == {"default", "cilin-greedy", "cilin-alignment", "meaning", "paper"}
    with pytest.raises(ResourceMissing, match="CAIFEN_HOWNET"):
        similarities([("土豆", "马铃薯")], SimilarityMethod.HOWNET_DISTANCE, lacking)


def test_an_overlong_text_is_refused(language):
    with pytest.raises(ValueError, match=str(LONGEST_TEXT)):
        explain("字" * (LONGEST_TEXT + 1), "字", language)


def test_the_default_follows_peoples_ratings(shared, language):
    with (shared / "benchmarks/words/wordsim297.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    values = similarities([(row[0], row[1]) for row in rows], SimilarityMethod.DEFAULT, language)
    assert spearmanr(values, [float(row[2]) for row in rows])[0] > 0.64


@pytest.mark.parametrize("groups", [2, None])
def test_lines_are_grouped_by_topic_in_any_order(language, groups):
    assert cluster_lines(LINES, language, groups) == cluster_lines(LINES[::-1], language, groups) == [0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize("groups", [1, 3, 5, 6, 50])
def test_there_are_as_many_groups_as_asked_for_but_equal_lines_stay_together(language, groups):
    found = cluster_lines([*LINES, "門將撲出點球"], language, groups)
    assert (len(set(found)), found[-1]) == (min(groups, len(LINES)), found[4])


def test_few_or_wordless_lines_can_be_grouped(language):
    assert [cluster_lines(LINES[:count], language) for count in range(3)] == [[], [0], [0, 1]]
    assert len(set(cluster_lines(["", "？", "！！", "😀", "🙂"], language, 4))) == 4
