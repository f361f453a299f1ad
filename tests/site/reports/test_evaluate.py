import json
from statistics import correlation, fmean

import pytest
from click.testing import CliRunner
from django.utils import translation

from grading_site.cli import caifen
from grading_site.files.writing import write_csv
from tests.cast import STANDARD_ANSWER

PAPER = [
    ["题号", "题型", "题干", "参考答案", "分值"],
    [1, "简答题", "植物的根有哪些功能？", STANDARD_ANSWER, 6],
    [2, "判断题", "蘑菇是植物。", "错", 1],
    [3, "简答题", "说说你喜欢的一种植物。", "", 4],
]
# The rubric gives these 6, 4, 2 and 0.
TEXTS = [STANDARD_ANSWER, "吸收土壤中的水分，固定植株。", "固定植株。", "根会开花。"]


@pytest.fixture
def run(resources, tmp_path):
    def invoke(answers, *options):
        (tmp_path / "paper.csv").write_bytes(write_csv(PAPER))
        (tmp_path / "answers.csv").write_bytes(write_csv([["学号", "题号", "答案", "教师评分"], *answers]))
        with translation.override("en"):
            arguments = ["evaluate", str(tmp_path / "paper.csv"), str(tmp_path / "answers.csv"), *options]
            return CliRunner().invoke(caifen, arguments, catch_exceptions=False)

    return invoke


def marked(*marks):
    return [[f"s{number}", 1, TEXTS[number % 4], mark] for number, mark in enumerate(marks)]


def test_it_measures_the_marked_open_answers_as_shares_of_the_maximum(run):
    result = json.loads(run([*marked(6, 5, 1, 1, None), ["s0", 2, "错", 1]], "--json").stdout)
    cold = result["without_marks"]
    assert (cold["n"], result["cross_validated"]["n"]) == (4, 4)
    assert (cold["r"], cold["mae"]) == pytest.approx((correlation([6, 5, 1, 1], [6, 4, 2, 0]), fmean([0, 1, 1, 1]) / 6))
    assert [question["question"] for question in result["questions"]] == [1]


def test_the_other_folds_teach_a_kinder_teachers_habit_whatever_the_order_of_the_rows(run):
    answers = marked(*[6, 6, 4, 0] * 5)
    result = json.loads(run(answers, "--json").stdout)
    assert result["cross_validated"]["mae"] < result["without_marks"]["mae"] / 2
    assert json.loads(run(answers[::-1], "--json").stdout) == result


def test_a_lone_mark_is_not_learnt_from_and_undefined_figures_are_null(run):
    learnt = json.loads(run(marked(0), "--json").stdout)["cross_validated"]
    assert (learnt["n"], learnt["mae"], learnt["r"], learnt["qwk"]) == (1, 1, None, None)


def test_with_no_standard_answer_only_the_cross_validated_figures_exist(run):
    result = json.loads(run([["s1", 3, "竹子，它四季常青。", 4], ["s2", 3, "没有。", 0]], "--json").stdout)
    assert (result["without_marks"]["n"], result["without_marks"]["mae"]) == (0, None)
    assert result["cross_validated"]["n"] == 2


def test_the_papers_method_learns_nothing(run):
    result = json.loads(run(marked(6, 5, 1, 1), "--method", "paper", "--json").stdout)
    assert result["cross_validated"] == result["without_marks"]


def test_the_table_has_a_row_for_each_question_and_for_all(run):
    lines = [line.split() for line in run(marked(6, 4, 2, 0)).stdout.splitlines()]
    assert lines[2:4] == [[name, "4", "1.000", "1.000", "0.000", "0.000"] for name in ("1", "All")]


def test_a_file_with_no_marks_is_refused(run):
    result = run(marked(None, None), "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "教师评分" in result.stderr
