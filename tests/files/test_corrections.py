"""How a document's lines were read, and reading it again under corrections, a model's roles or a file of answers."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.files.papers import open_paper, read_document, read_paper
from grading_site.files.papers.corrections import lines_like
from grading_site.files.papers.model_roles import Range, Reply, ask_roles
from grading_site.files.values import SURE, BadFile, Correction, Role
from tests.files.making import docx, xlsx
from tests.files.summaries import summary

PAPER = """一、选择题（每题2分）
1.最轻的是（ ）A.氢 B.氧
2.最重的是（ ）
A.铝 B.铅
二、简答题（每题5分）
3.什么是蒸发？
点评一下生活中的例子
4.什么是沸腾？
点评一下烧水的例子
"""
KEY = """参考答案
1.A 2.B
3.表面的汽化。
4.剧烈的汽化。"""


def read(text, *corrections):
    return read_document(open_paper(text.encode()), None, corrections)


def test_each_piece_of_each_line_has_its_role_and_question():
    paper = read(PAPER + KEY)

    def pieces(number):
        return [(piece.text.strip(), piece.role, piece.question, piece.starts) for piece in paper.lines[number].pieces]

    assert pieces(1) == [("1.最轻的是（ ）", "stem", 1, True), ("A.氢 B.氧", "option", 1, False)]
    assert pieces(10) == [("1.A", "answer", 1, False), ("2.B", "answer", 2, False)]
    assert [question.start for question in paper.questions] == [(1, 0), (2, 0), (5, 0), (7, 0)]


def test_a_question_is_unsure_where_another_reading_is_nearly_as_good():
    sure, unsure = read("一、简答题\n1.什么是蒸发？\n答：汽化。\n2.蒸发的条件\n温度高").questions

    assert unsure.confidence < SURE < sure.confidence


def test_the_same_correction_fits_the_lines_like_it_and_spoils_no_other():
    assert lines_like(read(PAPER + KEY).lines, 6) == [8]

    paper = read(PAPER + KEY, Correction(6, role=Role.EXPLANATION), Correction(8, role=Role.EXPLANATION))

    assert summary(paper)[2:] == [
        "open 5 | 什么是蒸发？ => 表面的汽化。 | 点评一下生活中的例子",
        "open 5 | 什么是沸腾？ => 剧烈的汽化。 | 点评一下烧水的例子",
    ]


def test_questions_are_split_and_joined():
    split, joined = read(PAPER, Correction(8, starts=True)), read(PAPER, Correction(7, starts=False))

    assert [question.prompt for question in split.questions[3:]] == ["什么是沸腾？", "点评一下烧水的例子"]
    assert len(joined.questions) == 3 and "4.什么是沸腾？" in joined.questions[2].prompt


def test_a_start_at_a_part_divides_its_question():
    text = "1.某厂排放污水。（6分）\n（1）原因是什么？\n（2）如何治理？\n答：（1）缺乏监管。（2）加强执法。"

    assert len(read(text).questions) == 1
    assert summary(read(text, Correction(2, starts=True)))[1:3] == [
        "1（1） open 3 | 原因是什么？ => 缺乏监管。",
        "1（2） open 3 | 如何治理？ => 加强执法。",
    ]


def test_a_key_that_is_moved_takes_the_place_of_another():
    paper = read(PAPER + KEY, Correction(10, 0, key_of=(2, 0)), Correction(10, 1, key_of=(1, 0)))

    assert [question.reference for question in paper.questions] == ["B", "A", "表面的汽化。", "剧烈的汽化。"]


def test_the_key_of_a_question_that_is_left_out_goes_to_no_other():
    questions = "".join(f"{number}.第{number}个是（ ）A.甲 B.乙 C.丙 D.丁\n" for number in range(1, 5))
    paper = read(f"{questions}参考答案\n1.A 2.B 3.C 4.D", Correction(1, role=Role.FURNITURE))

    assert [(question.label, question.reference) for question in paper.questions] == [
        ("1", "A"),
        ("3", "C"),
        ("4", "D"),
    ]


@settings(max_examples=60)
@given(st.dictionaries(st.integers(0, 12), st.sampled_from(Role), max_size=5))
def test_any_lines_take_any_roles_and_the_pieces_stay_the_same(roles):
    paper = read(
        PAPER + KEY, *(Correction(line, role=role) for line, role in roles.items()), Correction(99, starts=True)
    )

    assert {line: {piece.role for piece in paper.lines[line].pieces} for line in roles} == {
        line: {role} for line, role in roles.items()
    }
    assert "\n".join("".join(piece.text for piece in line.pieces) for line in paper.lines) == PAPER + KEY


@pytest.mark.parametrize(
    "answers",
    [
        KEY,
        "物理测验\n一、AB\n二、简答题\n3.表面的汽化。\n4.剧烈的汽化。",
        PAPER.replace("B.氧", "B.氧\n【答案】A")
        .replace("B.铅", "B.铅\n【答案】B\n【解析】铅的密度大。")
        .replace("生活中的例子", "生活中的例子\n【答案】表面的汽化。")
        + "【答案】剧烈的汽化。",
    ],
    ids=["a key", "a key with no title", "the paper again"],
)
def test_the_answers_may_be_a_second_document(answers):
    paper = read_paper(PAPER.encode(), "paper", answers=docx(*answers.splitlines()))

    assert [question.reference for question in paper.questions] == ["A", "B", "表面的汽化。", "剧烈的汽化。"]
    assert [line.number for line in paper.lines if not line.in_answers] == list(range(9))


def test_a_table_is_refused_as_the_second_document():
    with pytest.raises(BadFile, match="only if both are documents"):
        read_paper(PAPER.encode(), "paper", answers=xlsx("题干|参考答案\n甲|乙"))


def test_a_model_corrects_by_line_number_only_what_it_reads_otherwise():
    lines = read(PAPER + KEY).lines

    def ask(_instructions, data, _reply):
        assert json.loads(data)["lines"][5] == [5, "3.什么是蒸发？"]
        roles = [line.pieces[0].role for line in lines]
        roles[6] = Role.EXPLANATION
        return Reply([Range(number, number, role) for number, role in enumerate(roles)], [1, 2, 5, 7, 8])

    assert ask_roles(lines, ask) == [Correction(6, 0, Role.EXPLANATION), Correction(8, 0, Role.STEM, starts=True)]


@pytest.mark.parametrize(
    ("ranges", "starts"),
    [([(0, 5), (7, 12)], []), ([(0, 7), (7, 12)], []), ([(0, 10**9)], []), ([(0, 12)], [13]), ([], [])],
)
def test_a_reply_that_has_lost_its_place_is_refused(ranges, starts):
    reply = Reply([Range(first, last, Role.STEM) for first, last in ranges], starts)

    with pytest.raises(BadFile, match="one role to each line"):
        ask_roles(read(PAPER + KEY).lines, lambda *_arguments: reply)
