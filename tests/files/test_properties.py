"""Whatever a file holds, a reader gives values or BadFile; and generated papers read as they were meant."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.values import BadFile
from tests.files.making import DRAWING, docx, paper_of, paragraph, unzipped, word_table, xlsx, zipped

HERE = Path(__file__).parent
LAYOUT_LINES = sorted(
    {line for path in HERE.glob("layouts/*.txt") for line in path.read_text("utf-8").splitlines() if "=>" not in line}
)
SIGNS = """
一、 （二） 1. 2. 3、 (1) ① ² ٣ 第2题 1.1 1-3 A. B. C D） （ ） (B) ____ √ 水 ？
答： 答案： 参考答案 解析： 题号 判断题 填空题 选择题 （5分） 每题2分 共10分 0分
{ } = ~ # :: | ** <p> </p> <table> <tr> <td> 学号 姓名 题干 分值 得分 , ; "
"""
PIECES = [*SIGNS.split(), *"\n\n\n\n \t\r\0\ufdd0\ufdd1"]
QUESTIONS = paper_of("1.甲是（A）\nA.一 B.二\n2.简述熔化。（5分）\n答：吸热").questions
WORD = docx(
    paragraph("如图？", DRAWING, listed=(1, 0)),
    "答：一",
    word_table(["学号", "姓名"], ["1", "张三"]),
    lists=[[("decimal", "%1.")]],
)
TEXTS = [
    '学号,姓名,题号,答案,得分\n01,张三,1,A,\n02,李四,2,"吸\n热",2.5\n',
    "题型,题干,选项A,选项B,答案,分值\n单选,甲,一,二,A,2\n",
    "<html><table><tr><td colspan=2>名单<tr><td>学号<td>姓名<td>1<tr><td rowspan=2>01<td>张三<td>A</table></html>",
    '<quiz><question type="multichoice"><questiontext><text>甲</text></questiontext>'
    '<answer fraction="100"/></question></quiz>',
    "::一::甲{=一 ~%50%二#否}\n\n乙{#3:1}\n",
]
BINARIES = [xlsx("学号|姓名\n01|张三"), *(path.read_bytes() for path in sorted(HERE.glob("saved/*")))]


def read_every_way(data):
    for read in (paper_of, lambda data: read_roster(data, "f"), lambda data: read_responses(data, "f", QUESTIONS)):
        with suppress(BadFile):
            assert read(data)


@st.composite
def damaged(draw, original):
    data = bytearray(original)
    for _change in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.integers(0, 4))] = draw(
            st.binary(max_size=4) | st.sampled_from(PIECES).map(str.encode)
        )
    return bytes(data[: draw(st.none() | st.integers(0, len(data)))])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
    | st.lists(st.sampled_from(LAYOUT_LINES), max_size=20).map("\n".join)
)
def test_any_text_is_read_or_refused(text):
    read_every_way(text.encode())


@settings(max_examples=200)
@given(st.sampled_from([WORD, *map(str.encode, TEXTS)]).flatmap(damaged))
def test_a_damaged_or_truncated_file_is_read_or_refused(data):
    read_every_way(data)


@settings(max_examples=100)
@given(st.data())
def test_a_document_with_a_damaged_part_is_read_or_refused(data):
    members = unzipped(WORD)
    name = data.draw(st.sampled_from(sorted(members)))

    read_every_way(zipped(members | {name: data.draw(damaged(members[name]))}))


@pytest.mark.parametrize("original", BINARIES, ids=range(len(BINARIES)))
@settings(max_examples=6)
@given(data=st.data())
def test_a_damaged_binary_file_is_read_or_refused(original, data):
    with suppress(BadFile):
        assert read_roster(data.draw(damaged(original)), "roster").students


@settings(max_examples=150)
@given(
    number=st.sampled_from(["{}.", "{}、", "{}．", "{}. ", "{}）", "第{}题 "]),
    letter=st.sampled_from(["{}.", "{}、", "{}．", "（{}）", "{}) ", "{}"]),
    between=st.sampled_from(["\n", "  ", "\t", "　"]),
    label=st.sampled_from(["答案：", "【答案】", "参考答案:", "正确答案： ", "答：", "at the end"]),
    worth=st.sampled_from(["（每题3分）", "(每小题3分)", "：每题3分。", "（3分/题）"]),
    restart=st.booleans(),
    keys=st.lists(st.sampled_from("ABCD"), min_size=1, max_size=4),
    items=st.lists(st.integers(0, 4), min_size=1, max_size=4),
)
def test_a_paper_reads_the_same_in_any_house_style(number, letter, between, label, worth, restart, keys, items):
    options = between.join(letter.format(sign) + text for sign, text in zip("ABCD", "春夏秋冬", strict=True))
    lists = ["\n".join(f"{item}.要点" for item in range(1, count + 1)) or "只有一句。" for count in items]
    body, key, count = [], ["参考答案"], 0
    for heading, stem, answers in (
        ("一、选择题", f"哪一季（ ）\n{options}", keys),
        ("二、简答题", "简述其特点。", lists),
    ):
        body.append(heading + worth)
        key.append(heading)
        count = 0 if restart else count
        for answer in answers:
            count += 1
            body.append(number.format(count) + stem + ("" if label == "at the end" else f"\n{label}{answer}"))
            key.append(f"{number.format(count)}答：{answer}")

    paper = paper_of("\n".join(body + key if label == "at the end" else body))

    assert [question.reference for question in paper.questions] == keys + lists
    assert {(question.prompt, question.options, question.max_score) for question in paper.questions} == {
        ("哪一季（ ）", tuple("春夏秋冬"), 3),
        ("简述其特点。", (), 3),
    }
    assert not paper.warnings
