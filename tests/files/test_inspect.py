import csv
import json
import subprocess
import sys
from decimal import Decimal

import pytest
from click.testing import CliRunner

from grading_site.cli.inspect import inspect
from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.values import BadFile
from tests.files.making import paper_of

PAPER = "1.最轻的是（B）（1.5分）\nA.氧气 B.氢气\n2.简述熔化。\n答：吸热"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8-sig")
        return str(tmp_path / name)

    return save


def run(*arguments):
    return CliRunner().invoke(inspect, [*map(str, arguments)], catch_exceptions=False)


def test_choices_that_can_be_read_two_ways_are_not_guessed(saved):
    paper = saved("试卷.txt", "1.2的平方是（B）\nA.2 B.4 C.3 D.8")

    with pytest.raises(BadFile, match="“2” to question 1 may be an option's number"):
        run("answers", saved("作答.csv", "学号,1\n01,2"), "--paper", paper)


def test_a_paper_is_shown_as_json(saved):
    shown = json.loads(run("paper", saved("试卷.txt", PAPER), "--json").stdout)

    assert shown["questions"][0].pop("confidence") > 0.9
    assert shown["questions"][0] == {
        "type": "single",
        "prompt": "最轻的是（　）",
        "options": ["氧气", "氢气"],
        "reference": "B",
        "max_score": 1.5,
        "explanation": "",
        "label": "1",
        "section": "",
        "material": "",
        "pictures": 0,
    }
    assert shown["total"] == 1.5
    assert shown["warnings"] == ["Question 2: No points are given."]


def test_a_paper_is_shown_with_the_answers_of_a_second_file(saved):
    result = run("paper", saved("试卷.txt", "1.什么是蒸发？（5分）"), "--answers", saved("答案.txt", "1.表面的汽化。"))

    assert result.stdout == "1 | open | 什么是蒸发？ | 表面的汽化。 | 5\n"


def test_a_roster_is_shown_as_json(saved):
    shown = json.loads(run("roster", saved("名单.csv", "学号,姓名,电话,班级\n007,张三,1,2班"), "--json").stdout)

    assert shown == {"students": [{"number": "007", "name": "张三", "class_name": "2班"}], "warnings": []}


def test_answers_are_shown_on_lines_with_warnings_apart(saved):
    answers = saved("答卷.csv", '学号,题号,答案,教师评分\n007,2,"吸\x1b热\n变软",0')

    result = run("answers", answers, "--paper", saved("试卷.txt", PAPER))

    assert result.stdout == "1 | 007 | 2 | 吸热 变软 | 0\n"
    assert result.stderr == "Question 1: The file has no answers to this question.\n"


def test_a_refusal_is_one_line_and_a_failure(saved):
    command = [sys.executable, "-c", "from grading_site.cli import main; main()", "inspect", "roster", "--json"]

    done = subprocess.run(
        [*command, saved("名单.csv", "学号,姓名\n2.02E+11,张三")], capture_output=True, encoding="utf-8"
    )

    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "2.02E+11" in done.stderr


def test_two_real_import_templates_are_read(shared):
    paper = paper_of((shared / "samples/public/surveyking-questions.xlsx").read_bytes())
    roster = read_roster((shared / "samples/public/alanosy-users.xlsx").read_bytes(), "users")

    assert len({question.type for question in paper.questions if question.reference}) == 5
    assert sum(question.max_score for question in paper.questions) == 19.5
    assert len([student for student in roster.students if student.name]) == 4


def test_every_benchmark_is_read_exactly(shared):
    folders = [path.parent for path in shared.glob("benchmarks/*/paper.csv")]
    assert folders
    for folder in folders:
        questions = paper_of((folder / "paper.csv").read_bytes()).questions
        answers = read_responses((folder / "answers.csv").read_bytes(), "answers", questions).answers

        assert [(q.prompt, q.reference, q.max_score) for q in questions] == [
            (row["题干"].strip(), row["参考答案"].strip(), Decimal(row["分值"])) for row in rows(folder / "paper.csv")
        ]
        assert [(a.student, str(a.question), a.text.strip(), a.mark) for a in answers] == [
            (row["学号"], row["题号"], row["答案"].strip(), Decimal(row["教师评分"]))
            for row in rows(folder / "answers.csv")
        ]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
