from statistics import fmean

import pytest

from termsim_engine.lexicons.hownet import HowNet, parse_sense
from termsim_engine.similarity.concepts import Concepts, by_depth_and_density, by_distance

TREE = """  0  root|根  0
  1  pet|宠  0
  2  cat|猫]  1
  3  dog|犬  1
  4  tool|器  0
  5  act|动  5
  6  dog|犬  4
"""
GLOSSARY = """猫咪  \tN  \tcat|猫
小狗  \tN  \tact|动
小狗  \tN  \tdog|犬
猎犬  \tN  \tdog|犬,*act|动
吧  \tSTRU  \t{dog|犬}
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hownet")
    (folder / "WHOLE.DAT").write_text(TREE, "utf-8")
    (folder / "hownet.txt").write_text(GLOSSARY, "utf-8")
    return HowNet(folder)


def test_a_definition_falls_into_four_parts():
    sense = parse_sense("^act|动,pet|宠,(Tom|汤姆),agent|施事=cat|猫,agent=dog|犬,#*tool|器")
    assert (sense.head, sense.plain) == ("^act|动", ("pet|宠", "(Tom|汤姆)"))
    assert (sense.relations, sense.symbols) == ((("agent", ("cat|猫", "dog|犬")),), (("#*", ("tool|器",)),))


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        ("cat|猫", "dog|犬", 1.6 / 3.6),
        ("tool|器", "dog|犬", 1.6 / 2.6),
        ("cat", "cat|猫", 1),
        ("cat|猫", "act|动", 1.6 / 21.6),
        ("^act|动", "act|动", 1.6 / 21.6),
        ("(Tom|汤姆)", "cat|猫", 0.2),
        ("(Tom|汤姆)", "(Bob|鲍勃)", 0),
    ],
)
def test_sememes_are_as_close_as_their_closest_nodes(small, first, second, value):
    assert Concepts(small).sememes(first, second) == pytest.approx(value)


def test_depth_and_density_weigh_the_common_ancestor(small):
    assert Concepts(small, by_depth_and_density).sememes("cat|猫", "dog|犬") == pytest.approx(
        0.75 * 3 / 5 + 0.25 * 6 / 14
    )


def test_words_score_their_best_senses(small):
    concepts = Concepts(small)
    assert concepts.words("猫咪", "小狗") == pytest.approx(1.6 / 3.6)
    assert (concepts.words("小狗", "吧"), concepts.words("小狗", "火星")) == (0, None)


def test_a_symbol_on_one_side_costs_something_unless_told_otherwise(small):
    assert Concepts(small).words("小狗", "猎犬") == pytest.approx(0.87 + 0.13 * 0.2)
    assert Concepts(small, shared_keys_only=True).words("小狗", "猎犬") == 1


@pytest.mark.parametrize(("shared_keys_only", "matched"), [(True, 38), (False, 24)])
def test_liu_and_lis_tables_reproduce(published, hownet, shared_keys_only, matched):
    concepts, rows = Concepts(hownet, shared_keys_only=shared_keys_only), published("liuli_tables")
    got = [concepts.senses(parse_sense(row["def1"]), parse_sense(row["def2"])) for row in rows]
    assert sum(abs(value - float(row["printed"])) <= 0.0005 for value, row in zip(got, rows, strict=True)) == matched
    column = "got_shared" if shared_keys_only else "got_union"
    assert got == pytest.approx([float(row[column]) for row in rows], abs=6e-5)


@pytest.mark.parametrize(("measure", "name"), [(by_distance, "liuli"), (by_depth_and_density, "wang")])
def test_sememes_and_sentences_agree_with_an_independent_implementation(published, hownet, measure, name):
    concepts = Concepts(hownet, measure)
    for row in published("p001_sememes"):
        assert concepts.sememes(row["sememe1"], row["sememe2"]) == pytest.approx(float(row[f"{name}_got"]), abs=6e-5)
    for row in published("p001_grading"):
        best = [
            max(concepts.words(wanted, given) or float(wanted == given) for given in row["answer"].split())
            for wanted in row["reference"].split()
        ]
        assert fmean(best) == pytest.approx(float(row[f"{name}_union"]), abs=6e-5)
