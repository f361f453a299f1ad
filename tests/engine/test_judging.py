"""The careful pass, with the real inference model."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from statistics import correlation, fmean

import pytest

from benchmarks.labelled_sets import FOLDER, TEST_FOLD, fold_of, load_labelled
from grading_site.cli.cache import DiskCache
from termsim_engine.grader import Grader, grade_class
from termsim_engine.lexicons.fetching import fetch_entailment
from termsim_engine.scoring import features
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.inferences import MemoryStore
from termsim_engine.similarity.language import Language
from tests.engine.grading import FOREST, FOREST_ANSWER, FOREST_PROMPT, open_question

EVERYDAY = "有树抓着，下雨泥巴就不容易被冲走。鸟和野兽也有地方住。"
PADDING = "森林对土壤、氧气和野生动物都有十分重要的意义，我们应当认真研究它们之间的关系。"


@pytest.fixture(scope="module")
def careful(resources):
    fetch_entailment(resources)
    grader = Grader(Language(resources))
    if not grader.careful_version:
        pytest.skip("needs the inference model")
    return grader


def figures_of(assess):
    """On half of the labelled questions that nothing was fitted to, with their rubrics as drafted and no marks."""
    questions = [each for path in sorted(FOLDER.glob("*.toml")) for each in load_labelled(path)]
    graded = []
    for labelled in [each for each in questions if fold_of(each.prompt) == TEST_FOLD][::2]:
        question, texts = labelled.drafted, [answer.text for answer in labelled.answers]
        for answer, grade in zip(
            labelled.answers, grade_class(question, texts, assess(question, texts), {}), strict=True
        ):
            graded.append((answer, float(grade.points / question.max_score), grade.needs_review))

    def earned(*kinds):
        return fmean(share for answer, share, _ in graded if answer.kind in kinds)

    return {
        "r": correlation([answer.share for answer, _, _ in graded], [share for _, share, _ in graded]),
        "faithful": earned("faithful"),
        "reworded": earned("reworded", "shorthand"),
        "worthless": earned("padding", "neighbour", "wrong", "stray"),
        "flagged": fmean(flagged for _, _, flagged in graded),
        "silent": fmean(abs(share - answer.share) >= 0.3 and not flagged for answer, share, flagged in graded),
    }


def assert_no_worse(figures, least, most):
    assert all(figures[name] >= bound for name, bound in least.items()), figures
    assert all(figures[name] <= bound for name, bound in most.items()), figures


def test_the_accuracy_of_grading_by_words_holds(grader):
    assert_no_worse(
        figures_of(grader.assess),
        least={"r": 0.5, "faithful": 0.97, "reworded": 0.59},
        most={"worthless": 0.37, "flagged": 0.72, "silent": 0.1},
    )


def test_the_accuracy_of_the_careful_pass_holds(careful):
    assert_no_worse(
        figures_of(partial(careful.assess_carefully, store=DiskCache())),
        least={"r": 0.87, "faithful": 0.97, "reworded": 0.84},
        most={"worthless": 0.1, "flagged": 0.32, "silent": 0.08},
    )


def test_everyday_words_earn_and_are_marked_but_padding_does_not(careful):
    everyday, padding = careful.assess_carefully(FOREST, [EVERYDAY, PADDING], MemoryStore())
    assert [2 * point.earned > point.weight for point in everyday.evidence] == [True, False, True]
    assert "有地方住" in "".join(EVERYDAY[match.start : match.end] for match in everyday.evidence[2].matches)
    assert padding.points <= 1
    by_words = careful.assess(FOREST, [PADDING])[0].points / FOREST.max_score
    assert features.unpack(padding.features).by_words == pytest.approx(float(by_words), abs=1e-3)


def test_nothing_is_asked_twice_or_about_what_words_settle(careful):
    store = MemoryStore()
    assert [each.points for each in careful.assess_carefully(FOREST, ["", FOREST_ANSWER, FOREST_PROMPT], store)] == [
        0,
        6,
        0,
    ]
    assert not store
    together = careful.assess_carefully(FOREST, [PADDING, EVERYDAY, EVERYDAY], store)
    asked = set(store)
    assert careful.assess_carefully(FOREST, [EVERYDAY], store)[0].evidence == together[1].evidence
    careful.assess_carefully(open_question(FOREST_PROMPT, FOREST_ANSWER, 9), [EVERYDAY], store)
    assert set(store) == asked


def test_a_point_is_found_in_a_long_answer_and_a_long_rubric_asks_a_bounded_number(careful):
    filler = "".join(f"第{day}天我们在教室里讨论了这个问题。" for day in range(60))
    (found,) = careful.assess_carefully(FOREST, [filler + "鸟和野兽在林子里也有地方住。" + filler], MemoryStore())
    assert found.evidence[2].earned > 1
    store, key = MemoryStore(), "；".join(f"第{number}片林子给动物提供住所" for number in range(1, 81))
    careful.assess_carefully(open_question(FOREST_PROMPT, key, 80), ["林子是鸟兽的家"], store)
    assert 0 < len(store) <= 40


def test_without_the_model_it_grades_by_words(resources):
    grader, store = Grader(Language(resources, without=frozenset({"entailment"}))), MemoryStore()
    assert grader.careful_version is None
    assert grader.assess_carefully(FOREST, [EVERYDAY], store) == grader.assess(FOREST, [EVERYDAY])
    assert not store


def test_quoting_a_passage_in_the_stem_is_not_copying_the_question(careful):
    quoted = "他把仅有的一件棉衣披在了孩子身上"
    stem = f"那年冬天特别冷，山路上积雪很深。老师背着发烧的学生走了十里路，{quoted}，"
    stem += "自己冻得嘴唇发紫，到卫生院时天已经亮了。文中哪个细节最能表现老师的爱？"
    question = open_question(stem, "把仅有的一件棉衣披在孩子身上。")
    right, copy, both = careful.assess(question, [quoted + "。", stem, stem + "我不会"])
    assert (right.points, right.doubts) == (6, ())
    assert (copy.points, copy.doubts, both.points) == (0, (Doubt.COPIED_QUESTION,), 0)


def test_the_cache_is_shared_bounded_and_survives_damage(tmp_path):
    path = tmp_path / "new" / "cache"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda run: DiskCache(path, 30).set_many({f"{run}-{n}": b"x" for n in range(5)}), range(4)))
    assert len(DiskCache(path).get_many(f"{run}-{n}" for run in range(4) for n in range(5))) == 20
    DiskCache(path, 30).set_many({str(n): b"y" for n in range(25)})
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM pairs").fetchone() == (30,)
    path.write_bytes(b"not a database" * 100)
    cache = DiskCache(path)
    assert cache.get_many(["24"]) == {}
    cache.set_many({"24": b"z"})
    assert cache.get_many(["24", "25"]) == {"24": b"z"}
