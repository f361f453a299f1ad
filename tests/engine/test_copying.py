"""All texts here are model-written or drawn at random."""

import json
import random
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site.cli import caifen
from grading_site.files.writing import write_csv
from termsim_engine.copying import find_copies
from termsim_engine.scoring.rubric import Key, Question, QuestionType, Rubric, StandardAnswer

CHARACTERS = "天地人山水火木金土日月星云雨雪风花草树鸟鱼虫马牛羊东西南北上下左右大小多少高低长短红黄蓝白黑春夏秋冬"
OPEN = Question(type=QuestionType.OPEN, prompt="请说明理由。", max_score=Decimal(5))
ESSAYS = [
    "我觉得根就像一只抓住泥土的大手，刮台风的时候树才不会被吹倒，还能像吸管那样喝水。",
    "叶子好比一座绿色的小工厂，白天开工，晚上休息，做出来的糖顺着茎送到全身各处。",
    "Seeds sleep through the winter like bears, and wake when the soil is warm and wet enough for them to swell.",
]


def scribble(seed, length=30):
    return "".join(random.Random(str(seed)).choices(CHARACTERS, k=length))


def class_of(size, questions, length=30):
    """Nobody's answers are like anybody else's."""
    return {q: {f"s{s:02}": scribble((q, s), length) for s in range(size)} for q in range(1, questions + 1)}


def share(answers, students, text=lambda number, texts: texts["s00"]):
    for number, texts in answers.items():
        texts |= dict.fromkeys((f"s{s:02}" for s in range(students)), text(number, texts))
    return answers


def reported(answers, paper=None):
    return [pair.students for pair in find_copies(paper or [OPEN] * len(answers), answers)]


@pytest.mark.parametrize("size", [3, 5, 40])
@pytest.mark.parametrize("length", [3, 6, 60])
def test_three_papers_with_eight_identical_answers_are_reported(size, length):
    assert reported(share(class_of(size, 8, length), 3)) == list(combinations(["s00", "s01", "s02"], 2))


def test_strength_worked_by_hand():
    """Six characters that three wrote: ln(1 + 6/2/3) + 1/√2 = 1.400. Four such of five: 4 × 1.400 − 0.3 ln 5."""
    answers = share(class_of(6, 4, 6), 3) | {5: {"s00": "", "s01": "", "s04": "不知道"}}
    assert [pair.strength for pair in find_copies([OPEN] * 5, answers)] == [5.12] * 3


def test_overlaps_count_for_less_where_the_rest_of_the_class_has_them_too():
    """Of six students, the other four have 6 × 4 chances and 2 overlaps: 4 × (ln 3 + 1 − 0.4 ln(2/25 ÷ 0.01))."""
    answers = share(class_of(6, 4, 6), 2)
    assert [pair.strength for pair in find_copies([OPEN] * 4, answers)] == [8.39]
    answers[1]["s03"], answers[2]["s05"] = answers[1]["s02"], answers[2]["s04"]
    assert [pair.strength for pair in find_copies([OPEN] * 4, answers)] == [5.07]


def test_slips_that_leave_few_shingles_whole_do_not_hide_a_copy():
    answers = class_of(10, 3)
    for number, source, copied in [
        (
            1,
            "Roots grip the soil like a hand and drink as through a straw",
            "Rots grip the soil lke a hnd and drnk as thrugh a strw",
        ),
        (
            2,
            "A leaf is a green factory that shuts down every night",
            "A lef is a green factory tht shts down evry nigt",
        ),
        (3, "Seeds sleep all winter like bears and wake when warm", "Seds slep all winter like bers and wke whn wrm"),
    ]:
        answers[number] |= {"s01": source, "s02": copied}
    assert reported(answers) == [("s01", "s02")]


def test_a_copy_is_found_through_slips_and_its_passages_are_located():
    answers = class_of(20, 3)
    copies = [
        "答：我覺得根就像一只抓住泥土的手 刮台风的时侯树才不会被吹倒 还能像吸管那样喝水",
        "做出来的糖顺着茎送到全身各处！叶子好比一座绿色的小工厂,白天开工,晚上休息",
        "ＳＥＥＤＳ sleep thru the winter like bears and wake when the soil is warm and wet enogh for them to swell",
    ]
    for texts, source, copied in zip(answers.values(), ESSAYS, copies, strict=True):
        texts |= {"s03": source, "s07": copied}
    (pair,) = find_copies([OPEN] * 3, answers)
    assert pair.students == ("s03", "s07")
    assert [(overlap.question, overlap.writers) for overlap in pair.overlaps] == [(1, 2), (2, 2), (3, 2)]
    assert [copies[0][start:end] for start, end in pair.overlaps[0].passages[1].spans] == [copies[0][2:]]


def test_the_pair_that_shares_more_comes_first():
    answers = class_of(20, 6)
    for number, texts in answers.items():
        texts["s09"] = texts["s08"]
        texts["s01"] = texts["s00"] if number <= 3 else texts["s01"]
    assert reported(answers) == [("s08", "s09"), ("s00", "s01")]


def test_what_many_have_memorised_is_not_evidence_even_with_slips():
    answers, chance = share(class_of(60, 8, 80), 25), random.Random(1)
    assert reported(answers) == []
    for texts in answers.values():
        texts |= {student: "".join(c for c in text if chance.random() > 0.05) for student, text in texts.items()}
    assert reported(answers) == []


@pytest.mark.parametrize("place", ["prompt", "material", "rubric"])
def test_what_the_paper_or_its_key_says_is_not_evidence(place):
    answers = share(class_of(10, 8), 2)
    texts = [f"提示：{each['s00']}。" for each in answers.values()]
    values = [
        Rubric(standard_answers=(StandardAnswer(text=text, points=()),)) if place == "rubric" else text
        for text in texts
    ]
    assert reported(answers) == [("s00", "s01")]
    assert reported(answers, [replace(OPEN, **{place: value}) for value in values]) == []


def test_closed_questions_count_only_for_the_same_wrong_words():
    blanks = [replace(OPEN, type=QuestionType.BLANK, key=Key(text=f"{number}/8")) for number in range(1, 9)]
    right = share(class_of(3, 8), 2, lambda number, _texts: str(number / 8))
    assert reported(right, blanks) == []
    assert reported(share(class_of(3, 8, 4), 2), blanks) == [("s00", "s01")]
    choices = [replace(OPEN, type=QuestionType.MULTIPLE, key=Key(text="ABCD"))] * 8
    assert reported(share(class_of(3, 8), 2, lambda *_: "ABCD"), choices) == []


@pytest.mark.parametrize("text", ["", "。。。", "不知道", "老师对不起这道题我不会做"])
def test_giving_up_alike_is_not_evidence(text):
    assert reported(share(class_of(10, 8), 2, lambda *_: text)) == []


@settings(max_examples=40)
@given(st.text(max_size=40), st.text(max_size=10))
def test_passages_lie_in_order_within_any_text(text, extra):
    answers = {number: {"a": essay + text, "b": extra + essay + text} for number, essay in enumerate(ESSAYS, 1)}
    (pair,) = find_copies([OPEN] * 3, answers)
    for overlap in pair.overlaps:
        for student, passages in zip(pair.students, overlap.passages, strict=True):
            edges = [edge for span in passages.spans for edge in span]
            assert edges == sorted(edges)
            assert edges[-1] <= len(answers[overlap.question][student])


def test_the_command_names_students_and_questions(tmp_path):
    paper = [["题号", "题型", "题干", "参考答案", "分值"], *([n, "简答题", f"问题{n}", "略", 5] for n in range(1, 5))]
    rows = [[student, number, essay] for number, essay in enumerate(ESSAYS, 2) for student in ("007", "012")]
    (tmp_path / "paper.csv").write_bytes(write_csv(paper))
    (tmp_path / "answers.csv").write_bytes(write_csv([["学号", "题号", "答案"], *rows, ["020", 2, "吸水"]]))
    arguments = ["copies", str(tmp_path / "paper.csv"), str(tmp_path / "answers.csv")]
    (pair,) = json.loads(CliRunner().invoke(caifen, [*arguments, "--json"], catch_exceptions=False).stdout)
    assert (pair["students"], pair["questions"]) == (["007", "012"], [2, 3, 4])
    assert CliRunner().invoke(caifen, arguments).stdout == f"007\t012\t{pair['strength']}\t2, 3, 4\n"
