import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsim_engine.clustering.relative_range import (
    FLOOR,
    Link,
    cluster_by_dependency,
    cluster_links,
    nearest_links,
    relative_range,
)
from termsim_engine.similarity.tuples import arc_similarities, match_tuples
from termsim_engine.text.trees import Arc


def similarity(first, second, **options):
    return match_tuples(arc_similarities(first, second), **options).value


def test_equal_fields_earn_their_binary_weights():
    value = similarity([Arc("吃", "鱼", "dobj", "VV", "NN")], [Arc("吃", "它", "dobj", "VV", "PN")])
    assert f"{value:.2%}" == "70.97%"


def test_an_arc_serves_twice_unless_matching_is_one_to_one():
    eats = Arc("吃", "鱼", "dobj", "VV", "NN")
    other = Arc("很", "快", "advmod", "AD", "VA")
    assert similarity([eats, eats], [eats, other, other]) == pytest.approx(2 / 3)
    assert similarity([eats, eats], [eats, other, other], one_to_one=True) == pytest.approx(1 / 3)
    assert similarity([], [eats]) == 0


def test_the_papers_worked_example_reproduces(published):
    rows = [row for row in published("p002_table1") if "|" in row["item"]]
    first, second = (
        [Arc(*arc.split()) for arc in dict.fromkeys(row[side] for row in rows)] for side in ("left", "right")
    )
    assert arc_similarities(first, second).ravel() * 100 == pytest.approx(
        [float(r["got_pct"]) for r in rows], abs=0.006
    )
    assert f"{similarity(first, second):.2%} {similarity(first, second, one_to_one=True):.2%}" == "39.35% 38.71%"


def test_the_papers_clusters_reproduce(published):
    links = [Link(int(row["candidate"]) - 1, float(row["printed_pct"]) / 100) for row in published("p002_table2_input")]
    assert f"{relative_range([link.value for link in links[:3]]):.2%}" == "55.32%"
    assert cluster_links(links) == [0, 0, 1, 2, 3, 4, 5, 3, 2, 6]


def test_a_group_sheds_its_loosest_members_until_it_is_even():
    links = [Link(1, 0.8), Link(0, 0.8), Link(1, 0.75), Link(2, 0.5), Link(3, 0.5), None]
    assert cluster_links(links) == [0, 0, 0, 1, 2, 3]


def test_a_parse_keeps_offsets_and_leaves_punctuation_out_of_its_tuples(language):
    text = "农民 种植水稻。"
    tree, empty = language.parser.parse([text, " "])
    assert [text[node.start : node.end] for node in tree.nodes] == ["农民", "种植", "水稻", "。"]
    assert [arc[:3] for arc in tree.arcs] == [("种植", "农民", "nsubj"), ("种植", "水稻", "dobj")]
    assert empty.arcs == []
    assert language.parser.parse_words([["农民", "种植", "水稻", "。"]])[0].arcs == tree.arcs


def test_sentences_of_one_build_and_wording_go_together(language):
    texts = ["农民种植水稻", "火车穿过隧道", "农民种植小麦", "汽车穿过隧道", "学生喜欢音乐", "好", "", "好"]
    assert cluster_by_dependency(texts, language) == [0, 1, 0, 1, 2, 3, 4, 3]
    assert cluster_by_dependency([], language) == []


def test_synonyms_nearly_match(language):
    sentences = [[Arc("购买", "土豆", "dobj", "VV", "NN")], [Arc("购买", "马铃薯", "dobj", "VV", "NN")]]
    assert [nearest_links(sentences, cilin)[0].value * 31 for cilin in (None, language.cilin)] == pytest.approx(
        [23, 30]
    )


ARCS = st.builds(Arc, *[st.sampled_from(field) for field in ("甲乙丙", "甲乙丙", "rs", "NV", "NV")])


@given(st.lists(st.lists(ARCS, max_size=4), max_size=6))
def test_a_whole_class_is_linked_as_pair_by_pair(sentences):
    def between(i, j):
        return similarity(sentences[min(i, j)], sentences[max(i, j)])

    for at, link in enumerate(nearest_links(sentences)):
        best = max((between(at, other) for other in range(len(sentences)) if other != at), default=0)
        if link:
            assert (link.value, between(at, link.to)) == pytest.approx((best, best))
        else:
            assert best <= FLOOR + 1e-6
