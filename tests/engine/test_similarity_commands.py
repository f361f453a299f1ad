import json

import pytest
from click.testing import CliRunner
from django.utils import translation

from grading_site.cli import caifen as verbs

BY_CILIN = ("--method", "cilin-alignment", "--json")


@pytest.fixture
def run(resources, tmp_path):
    def invoke(*arguments, data=None):
        if data is not None:
            (tmp_path / "input").write_bytes(data if isinstance(data, bytes) else data.encode())
        with translation.override("en"):
            arguments = [str(tmp_path / "input") if each == "FILE" else each for each in arguments]
            return CliRunner().invoke(verbs, arguments, catch_exceptions=False)

    return invoke


def test_two_texts_give_one_number(run):
    assert run("similarity", "土豆", "马铃薯", "--method", "cilin-greedy").stdout == "1.0000\n"
    assert 0.4 < json.loads(run("similarity", "土豆", "马铃薯", "--json").stdout) < 1


@pytest.mark.parametrize(
    "data",
    [
        "土豆\t马铃薯\n土豆 价格\t价格 土豆",
        "\ufeff土豆\t马铃薯\t\r\n\t\t\r\n土豆 价格\t价格 土豆\t\r\n",
        '"土豆","马铃薯"\n\n土豆 价格,价格 土豆\n'.encode("gbk"),
        "土豆;马铃薯\r土豆 价格;价格 土豆\r".encode("utf-16"),
    ],
)
def test_a_file_of_pairs_is_read_however_it_was_saved(run, data):
    assert json.loads(run("similarity", "--pairs", "FILE", *BY_CILIN, data=data).stdout) == [1, 0.5]


@pytest.mark.parametrize(
    ("arguments", "data", "cause"),
    [
        (("similarity", "土豆"), None, "two texts"),
        (("similarity", "土豆", " "), None, "two texts"),
        (("similarity", "土豆", "字" * 1001), None, "1000 characters"),
        (("similarity", "--pairs", "FILE"), "甲\t乙\n\n丙,丁\n", "Line 3"),
        (("similarity", "--pairs", "FILE"), "甲\t乙\t0.5\n", "holds 3"),
        (("similarity", "--pairs", "FILE"), "甲\t" + "字" * 1001, "1000 characters"),
        (("cluster", "FILE"), "\n \n", "empty"),
        (("cluster", "FILE"), "行\n" * 10_001, "limit is 10000"),
        (("cluster", "FILE", "--groups", "0"), "行", "--groups"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_with_its_cause(run, arguments, data, cause):
    result = run(*arguments, "--json", data=data)
    assert result.exit_code and not result.stdout
    assert cause in result.stderr


@pytest.mark.parametrize("options", [("--groups", "2"), ("--method", "dependency")])
def test_each_line_gets_a_group(run, options):
    result = run(
        "cluster", "FILE", *options, "--json", data="农民种植水稻\n火车穿过隧道\n\n农民种植小麦\n汽车穿过隧道\n"
    )
    assert json.loads(result.stdout) == [0, 1, 0, 1]
    assert "Empty lines" in result.stderr
