"""Responses to a paper with sub-questions, sections and materials."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site import richtext
from grading_site.files.responses import read_responses
from grading_site.files.values import BadFile
from termsim_engine.scoring.rubric import QuestionType
from tests.structured import CASE, POEM, QUESTIONS

WHOLE = "（1）320；（2）对；（3）①需求有弹性②销量增加"
PARTS = {3: "320", 4: "对", 5: "①需求有弹性②销量增加"}
STEMS = [question.prompt for question in QUESTIONS]
CASE_TEXT = richtext.to_text(CASE)


def read(*rows, questions=QUESTIONS, **options):
    text = "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
    return read_responses(text.encode(), "answers", questions, **options)


def texts(responses):
    return {answer.question: answer.text for answer in responses.answers}


def said(responses):
    return " ".join(notice.message for notice in responses.warnings)


@pytest.mark.parametrize(
    "name",
    [
        "3(2)",
        "3（2）",
        "3-2",
        "3.2",
        "第3题（2）",
        "第3题第2问",
        "Q3_2",
        "3②",
        "二-3(2)",
        STEMS[3],
        CASE_TEXT + STEMS[3],
    ],
)
def test_a_column_or_a_row_names_a_part(name):
    assert texts(read(["学号", name], ["01", "对"])) == {4: "对"}
    assert texts(read(["学号", "题目", "答案"], ["01", name, "对"])) == {4: "对"}


@pytest.mark.parametrize("name", ["3", "第3题", "二、3", CASE_TEXT, "7、" + CASE_TEXT + "\n".join(STEMS[2:5])])
def test_an_answer_to_a_whole_question_is_divided(name):
    for responses in (read(["学号", name], ["01", WHOLE]), read(["学号", "题目", "答案"], ["01", name, WHOLE])):
        assert (texts(responses), responses.undivided) == (PARTS, ())
        assert "divided among its parts" in said(responses)


def test_a_number_may_take_two_columns_or_two_rows_and_a_stem_may_follow_its_poem():
    assert texts(read(["学号", "题号", "小题", "答案"], ["01", "3", "(2)", "对"], ["01", "4", "", "水"])) == {
        4: "对",
        6: "水",
    }
    assert texts(read(["学号", "3", "", ""], ["", "(1)", "(2)", "(3)"], ["01", *PARTS.values()])) == PARTS
    assert texts(read(["学号", richtext.to_text(POEM) + STEMS[1]], ["01", "前两句"])) == {2: "前两句"}


def test_numbers_that_restart_are_named_with_their_section():
    paper = [*QUESTIONS[:2], replace(QUESTIONS[5], label="1")]

    assert texts(read(["学号", "三-1", "一、1"], ["01", "水", "B"], questions=paper)) == {3: "水", 1: "B"}
    assert texts(read(["学号", "大题", "题号", "答案"], ["01", "三、选做题", "1", "水"], questions=paper)) == {3: "水"}
    with pytest.raises(BadFile, match="question 三-1's maximum"):
        read(["学号", "题号", "答案", "得分"], ["01", "三-1", "水", "9"], questions=paper)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("答：(1)320(2)对(3)薄利多销", ["320", "对", "薄利多销"]),
        ("3.\n⑴ 320\n⑵ 对\n⑶ 薄利\n多销", ["320", "对", "薄利\n多销"]),
        ("3(1) 3 3(2) 对 3(3) 多销", ["3", "对", "多销"]),
        ("第一问：.5 第二问：对 第三问：多销", [".5", "对", "多销"]),
        ("(1)320 (2)对 (3)由(1)可知，f(2)=320", ["320", "对", "由(1)可知，f(2)=320"]),
        ("(1)320\n(2)对\n(3)原因：(1)弹性 (2)销量", ["320", "对", "原因：(1)弹性 (2)销量"]),
        ("（3）①弹性 ②销量 ③价格", ["", "", "①弹性 ②销量 ③价格"]),
        ("(2)对 (1)320", ["320", "对", ""]),
        ("(1)320(2)对", ["320", "对", ""]),
        ("(1)自由(2)平等(3)中国", ["自由", "平等", "中国"]),
        ("(空)", ["", "", ""]),
    ],
)
def test_the_students_own_numbers_divide_an_answer(text, parts):
    responses = read(["学号", "3"], ["01", text])

    assert (list(texts(responses).values()), responses.undivided) == (parts, ())


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("320，对，因为销量增加", ()),
        ("①320 ②对 ③多销", ("320", "对", "多销")),
        ("1.320\n2、对\n3）多销", ("1.320", "2、对", "3）多销")),
        ("1、320 2、对 3、多销", ("320", "对", "多销")),
        ("320 (2)对 (3)多销", ()),
        ("(1)320 2.对", ()),
        ("(1)由(2)可知是320", ()),
        ("(1)甲 (2)乙 (3)丙 (4)丁", ()),
        ("(1)320，见(3)", ()),
    ],
)
def test_an_answer_that_cannot_be_divided_is_kept_whole_until_the_teacher_divides_it(text, suggestion):
    rows = ["学号", "3"], ["01", text]
    responses = read(*rows)

    [undivided] = responses.undivided
    assert (undivided.text, undivided.suggestion, set(texts(responses).values())) == (text, suggestion, {text})
    assert "could not be divided at (1), (2), so each part has the whole answer: 01" in said(responses)
    assert texts(read(*rows, divisions={undivided.key: ["甲", "", "丙"]})) == {3: "甲", 4: "", 5: "丙"}


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"甲乙丙丁①②\n ；", "(1)", "（2）", "(3)", "(4)", "2.", "答："]), max_size=12).map(
        "".join
    )
)
def test_dividing_loses_no_word(text):
    responses = read(["学号", "3"], ["01", text], questions=[replace(one, type=QuestionType.OPEN) for one in QUESTIONS])

    kept = (
        text if responses.undivided and set(texts(responses).values()) == {text} else "".join(texts(responses).values())
    )
    assert [kept.count(word) for word in "甲乙丙丁①②"] == [text.count(word) for word in "甲乙丙丁①②"]


def test_a_mark_for_the_whole_is_reported_and_marks_for_parts_are_kept():
    responses = read(["学号", "第3题", "第3题得分", "3(3)得分"], ["01", WHOLE, "8", "4"])

    assert {answer.question: (answer.text, answer.mark) for answer in responses.answers} == {
        3: ("320", None),
        4: ("对", None),
        5: (PARTS[5], 4),
    }
    assert "Marks for the whole of question 3 cannot be shared among its parts" in said(responses)


@pytest.mark.parametrize("heading", ["{}", "Response {}"])
def test_a_file_numbered_by_main_questions_is_not_taken_by_position(heading):
    row = ["01", "B", "前两句", WHOLE, "水", "(1)种皮(2)空气"]
    expected = {1: "B", 2: "前两句", **PARTS, 6: "水", 7: "种皮", 8: "空气"}

    assert texts(read(["学号", *map(heading.format, range(1, 6))], row)) == expected
    assert texts(read(["学号", *map(heading.format, range(1, 9))], ["01", *expected.values()])) == expected


def test_a_number_past_the_last_main_question_is_refused():
    with pytest.raises(BadFile, match="no question “6”"):
        read(["学号", "题号", "答案"], ["01", "3", WHOLE], ["01", "6", "水"])


def test_rows_for_parts_under_the_whole_questions_number_lose_nothing():
    rows = [["01", "3", f"({part}){text}"] for part, text in enumerate(PARTS.values(), 1)]

    assert texts(read(["学号", "题号", "答案"], *rows)) == PARTS
    assert texts(read(["学号", "题号", "答案"], ["01", "3", "(1)1 (2)错 (3)不会"], ["01", "3", WHOLE])) == PARTS
