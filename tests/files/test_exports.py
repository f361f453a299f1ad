import io
from dataclasses import replace
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.files.exports import template, write_paper, write_responses, write_roster
from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.values import Paper, PaperQuestion, Picture, Response, Responses, Roster, RosterEntry
from grading_site.files.writing import Sheet, write_csv, write_xlsx
from grading_site.outline import total_points
from termsim_engine.scoring.rubric import QuestionType
from tests.files.making import paper_of, png

AWKWARD = [
    "=1+1",
    "+86",
    "-5",
    "@我",
    "'=1",
    "007",
    "1/2",
    "1E5",
    "TRUE",
    "<r>甲</r>",
    "_x000D_",
    '"引号", 逗号',
    "一\n二",
    "10²",
]
OPEN = PaperQuestion(type=QuestionType.OPEN, prompt="简述熔化。", reference="吸热", max_score=Decimal(5))

texts = st.lists(
    st.sampled_from([*AWKWARD, "水", "ＴＣＰ", " ", "；", "答：", "A.", "\t", "𠮷"]), min_size=1, max_size=5
).map("".join)
words = texts.map(str.strip).filter(bool)
marks = st.none() | st.integers(0, 10).map(lambda halves: Decimal(halves) / 2)


@st.composite
def questions(draw):
    kind = draw(st.sampled_from(QuestionType))
    options = (
        tuple(f"选{draw(words)}" for _ in range(draw(st.integers(2, 6))))
        if kind.value in ("single", "multiple")
        else ()
    )
    blanks = st.lists(words.map(lambda text: text.replace("\n", "")), min_size=1, max_size=3).map("\n".join)
    keys = {
        "single": st.just("B"),
        "multiple": st.sampled_from(["A", "AB"]),
        "true_false": st.sampled_from(["true", "false"]),
    }
    reference = draw((keys | {"blank": blanks, "open": words})[kind.value])
    points = draw(marks.filter(lambda mark: mark != 0))
    return PaperQuestion(
        type=kind, prompt=draw(words), options=options, reference=reference, max_score=points, explanation=draw(words)
    )


@settings(max_examples=6)
@given(st.lists(questions(), min_size=10, max_size=20))
def test_any_paper_reads_back_unchanged(asked):
    numbered = tuple(replace(question, label=str(number)) for number, question in enumerate(asked, 1))

    assert paper_of(write_paper(Paper(questions=numbered))).questions == numbered


def test_a_papers_title_pictures_and_awkward_texts_read_back_unchanged():
    pictures = tuple(Picture(content_type="image/png", data=png(colour)) for colour in ("red", "blue"))
    asked = [
        replace(OPEN, prompt=text, reference=text, explanation=text, label=str(n)) for n, text in enumerate(AWKWARD, 1)
    ]
    asked[1], asked[3] = replace(asked[1], pictures=pictures), replace(asked[3], pictures=pictures[:1])
    paper = Paper(title="期中考试", questions=tuple(asked))

    assert paper_of(write_paper(paper)) == paper


def test_a_roster_with_leading_zeros_and_eighteen_digits_reads_back_unchanged():
    numbers = ["00123", "202400010203040506", "1E5", "S-07", "计科2401"]
    roster = Roster(students=tuple(RosterEntry(number=number, name="=欧阳 𠮷·Li") for number in numbers))

    assert read_roster(write_roster(roster), "roster") == roster


@settings(max_examples=60)
@given(st.lists(st.tuples(texts.filter(str.strip), marks), min_size=1, max_size=8))
def test_any_answers_and_marks_read_back_unchanged_from_csv(given_answers):
    rows = [(f"{number:03}", 1, text, mark) for number, (text, mark) in enumerate(given_answers)]

    read = read_responses(write_csv([("学号", "题号", "答案", "教师评分"), *rows]), "answers", [OPEN])

    assert [(answer.student, answer.question, answer.text, answer.mark) for answer in read.answers] == rows


def test_answers_and_marks_read_back_unchanged_from_a_workbook():
    answers = tuple(
        Response(
            student=f"{number:018}",
            name="张三",
            question=1,
            text=text,
            mark=(None, Decimal(0), Decimal("2.5"))[number % 3],
        )
        for number, text in enumerate([*AWKWARD, "", " 前后有空格 "])
    )

    assert read_responses(write_responses(Responses(answers=answers)), "answers", [OPEN]) == Responses(answers=answers)


def test_text_never_becomes_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(write_xlsx([Sheet("一/二", [["=1+1", "{=A1}", 2]])]))).active

    assert [(cell.value, cell.data_type) for cell in sheet[1]] == [("=1+1", "s"), ("{=A1}", "s"), (2, "n")]
    assert write_csv([["=1+1", " @a", -1]]).decode("utf-8-sig") == "'=1+1,' @a,-1\r\n"


@pytest.mark.parametrize("write", [write_csv, lambda rows: write_xlsx([Sheet("成绩", rows)])], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    "header",
    [
        ["学号", "题号", "答案", "教师评分", "机器评分", "最终得分", "满分"],
        ["Student number", "Question number", "Answer", "Teacher's mark", "Machine's grade", "Final score", "Out of"],
    ],
    ids=["chinese", "english"],
)
def test_only_the_teachers_marks_are_read_from_a_graded_file(write, header):
    data = write([header, ["01", 1, "吸热", None, 5, 5, 5], ["02", 1, "=放热", 1, 0, 1, 5]])

    read = read_responses(data, "graded", [OPEN])

    assert [(answer.text, answer.mark) for answer in read.answers] == [("吸热", None), ("=放热", 1)]
    assert not read.warnings


def test_the_templates_fit_together():
    paper, roster = paper_of(template("paper")), read_roster(template("roster"), "roster")
    responses = read_responses(template("answers"), "answers", paper.questions)

    assert {question.type for question in paper.questions} == set(QuestionType)
    assert [question.label for question in paper.questions if "<math" in question.material] == ["6（1）", "6（2）"]
    assert total_points(paper.questions) == 14
    assert {answer.student for answer in responses.answers} == {student.number for student in roster.students}
    assert not (paper.warnings or roster.warnings or responses.warnings)
