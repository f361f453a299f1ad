"""Each case in layouts/ is a paper as someone might write it, then `-->`, then how it must be read."""

import re
from pathlib import Path

import pytest

from tests.files.making import docx, paper_of
from tests.files.summaries import summary

LAYOUTS = [
    pytest.param(text, expected.strip().splitlines(), id=name)
    for path in sorted(Path(__file__).with_name("layouts").glob("*.txt"))
    for name, text, expected in re.findall(r"(?ms)^=== (.*?)\n(.*?)\n-->\n(.*?)(?=^===|\Z)", path.read_text("utf-8"))
]


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_a_layout_is_read_as_its_author_meant(text, expected):
    assert summary(paper_of(text)) == expected


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_a_layout_reads_the_same_however_it_is_saved(text, expected):
    assert summary(paper_of(text.replace("\n", "\r\n\r\n").encode("gb18030"))) == expected
    assert summary(paper_of(text.encode("utf-16"))) == expected
    if "**" not in text:
        assert summary(paper_of(docx(*text.splitlines()))) == expected


def test_the_title_and_the_declared_total_are_kept():
    paper = paper_of(
        "绝密★启用前\n八年级物理测验（含答案）\n考试时间：45分钟 满分：10分\n1.什么是惯性？（4分）\n答：略说。"
    )

    assert (paper.title, paper.declared_total) == ("八年级物理测验", 10)
    assert summary(paper)[-1] == "! - The paper says that it is out of 10, but its questions add up to 4."


def test_full_width_text_and_superscripts_stay_as_typed():
    (question,) = paper_of("1.ＴＣＰ／ＩＰ有几层？10²是多少？（2分）\n答：四层；10²＝100，不是102。").questions

    assert (question.prompt, question.reference) == ("ＴＣＰ／ＩＰ有几层？10²是多少？", "四层；10²＝100，不是102。")
