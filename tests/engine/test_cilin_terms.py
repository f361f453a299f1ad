import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsim_engine.lexicons.cilin import Cilin
from termsim_engine.similarity.terms import alignment, greedy, match_terms, maximum_match, split_term, word_similarity

SMALL = """Aa01A01= 老师　教师
Aa01A02= 教授
Aa02A01@ 学生
Ba01A01# 铅笔 钢笔
Aa01A01= 先生 老师
Ca01A01= 研究 研究生 生命 命 起源
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("cilin") / "small.txt"
    path.write_text(SMALL, "utf-8")
    return Cilin(path)


def test_the_whole_lexicon_loads(language):
    assert (len(language.cilin.words_by_code), len(language.cilin.codes_by_word)) == (17809, 77456)


def test_synonyms_are_kept_apart_from_siblings(small):
    assert (small.synonyms("老师"), small.siblings("老师")) == ({"教师", "先生"}, set())
    assert (small.synonyms("铅笔"), small.siblings("铅笔")) == (set(), {"钢笔"})


def test_words_score_the_share_of_levels_that_agree(small):
    others = ("先生", "教授", "学生", "铅笔", "火星")
    assert [word_similarity("老师", other, small) for other in others] == [1, 0.8, 0.4, 0, 0]
    assert word_similarity("火星", "火星", small) == 1


def test_the_cut_with_fewer_single_characters_wins(small):
    assert maximum_match("研究生命起源", small, backward=False) == ["研究生", "命", "起源"]
    assert split_term("研究生命起源", small) == ["研究", "生命", "起源"]
    assert split_term("研究生 命", small) == ["研究生", "命"]
    assert split_term("dna-研究", small) == ["dna", "研究"]


def test_only_alignment_minds_the_order_of_words(small):
    first, second = ["老师", "铅笔"], ["钢笔", "教师"]
    assert [match_terms(first, second, small, pairing).value for pairing in (greedy, alignment)] == [1, 0.5]


def test_greedy_ties_go_to_the_rightmost():
    assert greedy([[3, 3, 0], [0, 0, 0]]) == [(0, 1), (1, 2)]


def test_two_gaps_cost_less_than_one_level():
    assert alignment([[0, 1], [0, 0]]) == [(0, 1)]


def test_four_gaps_cost_as_much_as_one_level_and_the_tie_goes_to_pairing():
    assert alignment([[0, 0, 1], [0, 0, 0], [0, 0, 0]]) == [(0, 0), (1, 1), (2, 2)]


def test_a_tie_between_skips_skips_the_longer_terms_word():
    assert alignment([[0, 5], [5, 0]]) == [(0, 1)]


TERMS = st.lists(st.sampled_from(["老师", "教授", "学生", "铅笔", "火星"]), min_size=1, max_size=5)


@given(TERMS, TERMS, st.sampled_from([greedy, alignment]))
def test_terms_score_from_nothing_to_one_and_use_each_word_once(small, first, second, pairing):
    match = match_terms(first, second, small, pairing)
    assert 0 <= match.value <= match_terms(first, first, small, pairing).value == 1
    assert len({i for i, _ in match.pairs}) == len(match.pairs)
    assert len({j for _, j in match.pairs}) == len(match.pairs)


@pytest.mark.parametrize(
    ("table", "column", "pairing"),
    [
        ("p000_table2", "m1_printed", greedy),
        ("p000_table2", "m2_printed", alignment),
        ("p000_ties", "m2_got", alignment),
    ],
)
def test_the_papers_values_reproduce(published, language, table, column, pairing):
    rows = published(table)
    got = [match_terms(row["term1"].split(), row["term2"].split(), language.cilin, pairing).value for row in rows]
    assert got == pytest.approx([float(row[column]) for row in rows], abs=6e-5)


def test_the_papers_terms_are_cut_as_its_authors_cut_all_but_two(published, language):
    rows = published("p000_segmentation")
    for column, backward in (("fmm_got", False), ("bmm_got", True)):
        cuts = [maximum_match(row["text"], language.cilin, backward=backward) for row in rows]
        assert cuts == [row[column].split() for row in rows]
    assert sum(split_term(row["text"], language.cilin) != row["printed"].split() for row in rows) == 2
