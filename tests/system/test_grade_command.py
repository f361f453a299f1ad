"""`caifen grade`, and that it agrees with the site."""

import csv
import json
from decimal import Decimal

import pytest

from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.imports.exports import paper_workbook
from tests.cast import STANDARD_ANSWER, hand_in
from tests.chat_server import answer_in, chat_server, ruling
from tests.serving import caifen
from tests.structured import make_structured_exam

pytestmark = pytest.mark.usefixtures("resources")

ANSWERS = [
    ("00123", "吸收土壤中的水分，固定植株，储存营养物质。", ""),
    ("00124", "根可以喝水，还能让植物站稳。", "4"),
    ("00125", "根能喝水，让植物站得稳。", ""),
    ("00126", "", ""),
    ("00127", "=1+1", ""),
    ("00128", "不能吸收土壤中的水分。", "0"),
    ("00129", "固定植株", ""),
]


@pytest.fixture
def files(tmp_path):
    tables = {
        "paper.csv": [
            ("题号", "题型", "题干", "参考答案", "分值"),
            (1, "简答题", "植物的根有哪些功能？", STANDARD_ANSWER, 6),
        ],
        "answers.csv": [("学号", "答案", "教师评分", "题号"), *((*row, 1) for row in ANSWERS)],
    }
    for name, rows in tables.items():
        with (tmp_path / name).open("w", encoding="gbk", newline="") as file:
            csv.writer(file).writerows(rows)
    return [tmp_path / name for name in tables]


def grade(tmp_path, *arguments, **more):
    done = caifen(tmp_path / "unused", "grade", *arguments, "--json", **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout, parse_float=Decimal)


def test_the_command_and_the_site_give_the_same_scores(tmp_path, files, cast, exam, work):
    # By words, as the site grades in these tests. test_careful_pass.py compares the careful grades.
    results = grade(tmp_path, *files, "--quick")
    question = exam.paper()[0]
    for number, text, mark in ANSWERS:
        answer = hand_in(exam, number, text).answers.get(question=question)
        if mark:
            new = NewMark(answer_id=answer.pk, points=Decimal(mark))
            record_marks(question, [new], teacher=cast.teacher, source=Mark.Source.IMPORT, saw_grade=False)
    work()
    on_site = with_scores(submitted_answers(question=question)).order_by("pk")
    assert [(r["student"], r["score"]) for r in results] == list(
        on_site.values_list("attempt__student__number", "score")
    )
    assert [results[index]["score"] for index in (0, 1, 3, 5)] == [6, 4, 0, 0]
    for result in results:
        assert sum(point["earned"] for point in result["evidence"]) + result["adjustment"] == result["grade"]
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(("name", "terminal"), [("graded.csv", "C.UTF-8"), ("graded.xlsx", "zh_CN.UTF-8")])
def test_the_output_file_can_be_graded_again(tmp_path, files, name, terminal):
    first = grade(tmp_path, *files, "-o", tmp_path / name, LC_ALL=terminal)
    assert grade(tmp_path, files[0], tmp_path / name, LC_ALL=terminal) == first


def test_the_output_file_explains_each_point_and_names_a_slip(tmp_path, files):
    with files[1].open("a", encoding="gbk", newline="") as file:
        csv.writer(file).writerow(("00130", ANSWERS[0][1], "0", 1))
    results = grade(tmp_path, *files, "-o", tmp_path / "graded.csv", LC_ALL="C.UTF-8")
    assert (results[0]["score"], results[-1]["outlying"]) == (6, True)
    first, *_, slip = csv.DictReader((tmp_path / "graded.csv").read_text("utf-8-sig").splitlines(keepends=True))
    assert "固定植株 (2/2): Met by “固定植株”" in first["Point by point"].splitlines()
    assert "may be a slip" in slip["Why to review"]


def test_the_papers_method_says_which_sentence_matched(tmp_path, files):
    best, *_ = grade(tmp_path, *files, "--method", "paper")
    (match,) = best["evidence"][0]["matches"]
    assert "吸收土壤中的水分" in best["text"][match["start"] : match["end"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["answers.csv", "-o", "out.txt"], ".xlsx"),
        (["answers.csv", "-o", "answers.csv"], "overwrite"),
    ],
)
def test_a_refusal_is_one_line_that_names_the_cause(tmp_path, files, arguments, cause):
    done = caifen(tmp_path, "grade", files[0], *(word if word == "-o" else tmp_path / word for word in arguments))
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_structured_papers_files_are_graded_as_on_the_site(tmp_path, cast, work):
    exam, quoted = make_structured_exam(cast), "白日依山尽，黄河入海流。"
    paper, answers, graded = (tmp_path / name for name in ("paper.xlsx", "answers.csv", "graded.csv"))
    paper.write_bytes(paper_workbook(exam))
    answers.write_text(f"学号,2,3,4,5\n01,{quoted},销量大增,参与光合作用,(1)种皮", "utf-8")
    hand_in(exam, "01", "B", quoted)
    work()

    results = {result["label"]: result for result in grade(tmp_path, paper, answers, "-o", graded)}

    assert results["2"]["score"] == with_scores(submitted_answers(text=quoted)).get().score == 4
    assert [results["3（3）"][name] for name in ("text", "undivided", "needs_review")] == ["销量大增", True, True]
    assert [results["5（1）"][name] for name in ("text", "counted", "score")] == ["种皮", False, None]
    again = grade(tmp_path, paper, graded)
    assert [(one["label"], one["text"]) for one in again] == [(label, one["text"]) for label, one in results.items()]


def test_it_is_careful_unless_told_to_be_quick_and_caches_no_text(tmp_path, files, resources):
    if not resources.has("entailment"):
        pytest.skip("needs the inference model")
    cache = tmp_path / "cache"
    quick = grade(tmp_path, *files, "--quick", CAIFEN_CACHE=str(cache))
    assert not cache.exists()
    careful = grade(tmp_path, *files, CAIFEN_CACHE=str(cache))
    assert [result["evidence"] for result in careful] != [result["evidence"] for result in quick]
    stored = (cache / "inferences.sqlite3").read_bytes()
    assert "站得稳".encode() not in stored
    assert grade(tmp_path, *files, CAIFEN_CACHE=str(cache)) == careful
    assert (cache / "inferences.sqlite3").read_bytes() == stored


def test_a_doubtful_draft_is_named(tmp_path, files):
    files[0].write_text(
        "题号,题型,题干,参考答案,分值\n1,简答题,根的功能？,吸水（2分）；固定（2分）,6", encoding="utf-8"
    )
    done = caifen(tmp_path / "unused", "grade", *files, "--quick", "--json", LANGUAGE="en")
    assert "paper.csv: Question 1: the drafted scoring points" in done.stderr
    assert "unchecked_rubric" in json.loads(done.stdout)[0]["doubts"]


def test_a_language_model_judges_each_answer_once_and_a_bad_reply_leaves_the_local_grade(tmp_path, files):
    def reply(data):
        return ruling("喝水", "站稳", "") if "喝水" in answer_in(data) else ruling(answer_in(data), "", "")

    with chat_server(reply) as server:
        variables = {f"CAIFEN_LLM_{name.upper()}": str(value) for name, value in vars(server.endpoint).items()}
        variables["CAIFEN_CACHE"] = str(tmp_path)
        first = caifen(tmp_path, "grade", *files, "--json", "--quick", "--llm", **variables)
        assert "Requests: 6" in first.stderr
        assert "keep the local grade: 1." in first.stderr
        results = json.loads(first.stdout, parse_float=Decimal)
        assert [each["llm"] for each in results[1:4]] == ["judged", "nonsense", None]
        assert [match["kind"] for point in results[1]["evidence"] for match in point["matches"]] == ["quoted"] * 2
        server.reply = lambda _: 503
        again = grade(tmp_path, *files, "--quick", "--llm", **variables)
    assert {answer_in(each["messages"][1]["content"]) for each in server.requests[6:]} == {ANSWERS[2][1]}
    assert again == [each | {"llm": "busy"} if each["llm"] == "nonsense" else each for each in results]
