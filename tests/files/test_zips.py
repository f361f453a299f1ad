"""A zip of students' documents. The names and answers are model-written."""

import io
import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.utils import translation

from grading_site.cli import caifen
from grading_site.files.responses import read_responses
from grading_site.files.responses.documents import Matching, read_documents
from grading_site.files.responses.documents.unpacking import UNREAD, read_document, unpack
from grading_site.files.values import BadFile, PaperQuestion, Section
from termsim_engine.scoring.rubric import QuestionType
from tests.cast import PAPER
from tests.files.making import DRAWING, docx, paragraph, zipped

ROSTER = {"20230101": "学生甲", "20230102": "学生乙", "20230103": "甲乙", "20230104": "甲乙", "20230105": "丙丁"}
MIXED = [question for question, _points in PAPER]
OPEN = [
    PaperQuestion(type=QuestionType.OPEN, prompt=prompt, label=str(number))
    for number, prompt in enumerate(["光合作用", "植物的根有哪些主要的功能？", "简述蒸腾作用的意义。"], 1)
]
KEYS = ["利用光能制造有机物", "吸收水分，固定植株，储存营养", "降低叶片的温度，促进运输"]
KEYED = [replace(question, reference=key) for question, key in zip(OPEN, KEYS, strict=True)]
ROOTS = "1. 吸收水分\n2. 固定植株"


def read(files, questions=OPEN[:1], **matching):
    documents = [read_document(*each) for each in unpack(zipped(files))]
    return read_documents(documents, questions, Matching(roster=ROSTER, **matching), {})


def divided(text, questions=OPEN):
    """The answers, or None if the teacher is asked."""
    responses = read({"学生甲.txt": text.encode()}, questions)
    return None if responses.undivided else [answer.text for answer in responses.answers]


@pytest.mark.parametrize("encoding", [None, "gbk", "utf-8"])
def test_a_zip_is_read_however_it_was_packed(encoding):
    files = {
        "作业/20230101-学生甲-作业1.docx": docx("甲的回答"),
        "作业/~$230101-学生甲-作业1.docx": b"lock",
        "__MACOSX/作业/._20230101-学生甲-作业1.docx": b"fork",
        "作业/学生乙_20230102.zip": zipped({"答案.docx": docx("乙的回答")}, encoding),
        "作业/丙丁 20230105/新建文档.docx": docx("丙的回答"),
        "作业/未命名.docx": docx("学号：20230103  姓名：甲乙", "第四份回答"),
    }
    responses = read_responses(zipped(files, encoding), "作业.zip", OPEN[:1])
    assert sorted((one.student, one.name, one.text) for one in responses.answers) == [
        ("20230101", "学生甲", "甲的回答"),
        ("20230102", "学生乙", "乙的回答"),
        ("20230103", "甲乙", "第四份回答"),
        ("20230105", "丙丁", "丙的回答"),
    ]
    assert not responses.warnings


@pytest.mark.parametrize(
    ("path", "top", "owner"),
    [
        ("作业1_学生甲_20230101", "", "20230101"),
        ("２０２３０１０１", "", "20230101"),
        ("作业20230101", "", "20230101"),
        ("学生乙", "", "20230102"),
        ("生物2班丙丁的第一次作业(1)", "", "20230105"),
        ("丙 丁", "", "20230105"),
        ("甲乙20230104", "", "20230104"),
        ("甲乙", "学号：20230103", "20230103"),
        ("作业", "姓名\t学号\n学生乙\t20230102", "20230102"),
        ("甲乙", "", ["20230103", "20230104"]),
        ("20230101学生乙", "", ["20230101", "20230102"]),
        ("20230101", "学号：20230102", ["20230101", "20230102"]),
        ("20230101丙丁植物学", "", ["20230101", "20230105"]),
        ("20230101-戊己", "", ["20230101"]),
        ("20239999丙丁", "", ["20230105"]),
        ("丙丁戊", "", ["20230105"]),
        ("20239999-戊己", "", ["20239999"]),
        ("作业", "", []),
    ],
)
def test_a_file_is_matched_only_if_its_student_is_sure(path, top, owner):
    responses = read({f"{path}.txt": f"{top}\n制造有机物。".encode()})
    asked = [[each.number for each in file.candidates] for file in responses.unmatched]
    matched = [(one.student, one.text) for one in responses.answers]
    assert (matched, asked) == (([(owner, "制造有机物。")], []) if isinstance(owner, str) else ([], [owner]))


def test_two_documents_of_one_student_are_put_to_the_teacher_unless_they_are_the_same():
    files = {
        "学生甲.txt": "初稿".encode(),
        "学生甲(1).txt": "定稿".encode(),
        "学生乙.txt": b"x",
        "学生乙 副本.txt": b"x",
    }
    first, second = (responses := read(files)).unmatched
    assert [one.student for one in responses.answers] == ["20230102"]
    assert {one.text for one in read(files, owners={first.key: "20230101", second.key: ""}).answers} == {"定稿", "x"}
    assert {one.text for one in read(files, join=True).answers} == {"定稿\n初稿", "x"}
    without_roster = read_responses(zipped({"20230101-学生甲.txt": b"x", "20230101.txt": b"y"}), "作业.zip", OPEN[:1])
    assert (without_roster.answers, len(without_roster.warnings)) == ((), 2)


@pytest.mark.parametrize(
    "text",
    [
        f"第一章作业\n1、制造有机物\n2、\n{ROOTS}\n3、降温",
        f"第一题 制造有机物\n第二题\n{ROOTS}\n第三题：答：降温",
        f"一、制造有机物\n二、\n{ROOTS}\n三、降温",
        f"1.光合作用（5分）\n答：制造有机物\n2.植物的根有哪些主要的功能?\n{ROOTS}\n3.简述蒸腾作用的意义 降温",
        f"简述蒸腾作用的意义。\n降温\n光合作用：制造有机物\n植物的根有哪些主要的功能？\n{ROOTS}",
        f"1. 光合作用\n制造有机物\n2. 植物的根有哪些功能？\n{ROOTS}\n3. 简述蒸腾作用的意义。\n降温",
        "1【名词解释】（5分）\n光合作用\n学生答案：制造有机物\n正确答案：利用光能\n2【简答题】\n植物的根有哪些主要的功能？\n"
        f"学生答案：\n{ROOTS}\n正确答案：储存\n3【简答题】\n简述蒸腾作用的意义。\n学生答案：降温\n得分：3",
    ],
)
def test_a_document_is_divided_at_numbers_or_copied_stems(text):
    assert divided(text) == ["制造有机物", ROOTS, "降温"]


def test_an_answers_own_list_may_be_numbered_like_the_questions():
    assert divided(f"1.\n{ROOTS}\n2. 吸水\n3. 降温") == [ROOTS, "吸水", "降温"]


def test_an_answer_keeps_lines_that_look_like_a_students_details():
    answers = ["关系如下\n学号\t姓名\n1001\t某某", "SELECT 姓名\nFROM 学生", "两个属性\n专业：文本"]
    assert divided("班级：一班\n1. {}\n2. {}\n3. {}\n姓名：学生甲".format(*answers)) == answers
    assert divided(answers[1], OPEN[:1]) == [answers[1]]


def test_an_answer_that_opens_with_the_words_of_its_stem_keeps_them():
    assert divided("1. 光合作用是制造有机物\n2. 吸水\n3. 降温")[0] == "光合作用是制造有机物"


@pytest.mark.parametrize(
    "text",
    [
        "制造有机物\n吸水\n降温",
        "1. 答：1. 制造有机物\n2. 放出氧气\n3. 储存能量",
        "第2题\n1. 吸水\n2. 固定\n3. 储存",
        "2. 根\n（1）吸水\n（2）固定\n（3）储存",
        "根的主要功能\n1. 吸水\n2. 固定\n3. 储存",
        "根的功能有：\n1. 吸水\n2. 固定\n3. 储存",
        "1. 制造有机物\n2. 根的功能\n1. 吸水\n2. 固定\n3. 储存",
    ],
)
def test_a_division_that_is_not_sure_is_put_to_the_teacher(text):
    assert divided(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. 制造有机物\n3. 降温", ["制造有机物", "", "降温"]),
        ("答：制造有机物\n答：吸收水分\n答：降温", ["制造有机物", "吸收水分", "降温"]),
        ("答：吸收水分，固定植株。\n答：能降低叶片的温度。", ["", "吸收水分，固定植株。", "能降低叶片的温度。"]),
        ("3. 能降低叶片温度\n1. 利用光能制造有机物\n2. 固定植株", ["利用光能制造有机物", "固定植株", "能降低叶片温度"]),
        ("问题一：制造有机物 第2题 吸收水分\n第三题（5分）\n降温", ["制造有机物", "吸收水分", "降温"]),
        ("1. 制造有机物\n2. 植物的根\n能吸收水分\n3. 降温", ["制造有机物", "植物的根\n能吸收水分", "降温"]),
    ],
)
def test_the_standard_answers_help_to_divide_a_document(text, expected):
    assert divided(text, KEYED) == expected


@pytest.mark.parametrize(
    ("text", "suggestion", "doubts"),
    [
        (f"{ROOTS}\n3. 储存营养", ("", f"{ROOTS}\n3. 储存营养", ""), (1, 2, 3)),
        ("1. 喝水\n2. 站稳\n3. 存粮", ("喝水", "站稳", "存粮"), (1, 2, 3)),
        ("1. 制造有机物\n2. 降低叶片的温度，促进运输", ("制造有机物", "降低叶片的温度，促进运输", ""), (1, 2, 3)),
        ("1. 制造有机物\n吸收水分，固定植株\n3. 降温", ("制造有机物", "吸收水分，固定植株", "降温"), (1, 2, 3)),
        ("1. 制造有机物。根能吸收水分。\n3. 降温", ("制造有机物。根能吸收水分。", "", "降温"), (1, 2)),
    ],
)
def test_the_teacher_is_asked_where_the_words_do_not_bear_the_numbers_out(text, suggestion, doubts):
    (asked,) = read({"学生甲.txt": text.encode()}, KEYED).undivided
    assert (asked.suggestion, asked.doubts) == (suggestion, doubts)


def test_the_rest_of_the_class_shows_what_each_answer_is_like():
    answers = ["利用阳光制造养料", "吸收水分和固定植株", "降低叶片的温度"]
    files = {"丙丁.txt": "\n".join(answers).encode()}
    assert read(files, OPEN).undivided
    for name, ending in (("学生甲", "。"), ("学生乙", "等")):
        files[f"{name}.txt"] = "\n".join(f"第{at}题 {text}{ending}" for at, text in enumerate(answers, 1)).encode()
    responses = read(files, OPEN)
    assert ([one.text for one in responses.answers if one.name == "丙丁"], responses.undivided) == (answers, ())


def test_the_teachers_division_stands_when_the_document_is_no_longer_in_doubt():
    documents = [read_document("学生甲.txt", "答：吸收水分，固定植株。\n答：能降低叶片的温度。".encode())]
    (asked,) = read_documents(documents, OPEN, Matching(roster=ROSTER), {}).undivided
    responses = read_documents(documents, KEYED, Matching(roster=ROSTER), {asked.key: ["甲", "乙", ""]})
    assert [one.text for one in responses.answers] == ["甲", "乙", ""]


def test_closed_questions_are_read_from_a_copy_of_the_paper_or_from_a_list():
    copy = "1. 植物的根有哪些功能？\n吸水\n2. 哪个是哺乳动物？（ B ）\nA. 鲨鱼 B. 海豚 C. 企鹅\n3. 哪些是昆虫？\n"
    copy += "A．蜜蜂\nB．蜘蛛\nC．蝴蝶\n答案：AC\n4. 蘑菇是植物。（×）\n5. 种子由 种皮 和__胚__组成。"
    expected = ["吸水", "B", "AC", "×", "种皮\n胚"]
    assert divided(copy, MIXED) == expected
    assert divided(copy.replace("（ B ）", ""), MIXED) is None
    for picks in ("2.B 3.AC 4.×", "2-4 B AC ×", "题号\t2\t3\t4\n答案\tB\tAC\t×"):
        assert divided(f"1. 吸水\n{picks}\n5. 种皮\n胚", MIXED) == expected


def test_sections_materials_and_parts_are_followed():
    terms, case = Section(heading="一、名词解释"), Section(heading="二、材料题")
    material = "<p>某农田连续多日高温，作物叶片出现萎蔫。</p>"
    paper = [
        replace(OPEN[0], section=terms),
        replace(OPEN[1], label="1（1）", section=case, material=material),
        replace(OPEN[2], label="1（2）", section=case, material=material),
    ]
    copied = "1. 某农田连续多日高温，作物叶片出现萎蔫。\n（1）植物的根有哪些主要的功能？\n吸水\n"
    copied += "（2）简述蒸腾作用的意义。\n降温"
    for last in (copied, "1.（1）吸水（2）降温", "1(1) 吸水\n1(2) 降温"):
        assert divided(f"一、名词解释\n1. 制造有机物\n二、材料题\n{last}", paper) == ["制造有机物", "吸水", "降温"]


def test_an_answer_may_quote_the_material():
    first, second = "某农田连续多日高温。", "作物的叶片出现了萎蔫。"
    paper = [replace(question, material=f"<p>{first}{second}</p>") for question in OPEN[1:]]
    for text in ("2. {}\n3. {}", "答：{}\n答：{}", first + second + "\n2.\n{}\n3.\n{}"):
        assert divided(text.format(second, first), paper) == [second, first]


def test_choices_below_a_heading_need_no_numbers_if_none_is_missing():
    paper = [replace(MIXED[1], label=str(number), section=Section(heading="一、选择题")) for number in (1, 2, 3)]
    paper.append(replace(KEYED[1], label="1", section=Section(heading="二、简答题")))
    assert divided(f"一、选择题：BAC\n二、\n{ROOTS}", paper) == ["B", "A", "C", ROOTS]
    assert divided(f"（一）选择\n1.Ｂ 2.A 3.C\n第二大题\n{ROOTS}", paper) == ["Ｂ", "A", "C", ROOTS]
    assert divided(f"一、选择题：BC\n二、\n{ROOTS}", paper) is None


def test_a_stems_own_punctuation_is_no_part_of_the_answer():
    paper = [
        PaperQuestion(type=QuestionType.OPEN, prompt="解释这个现象。（不少于十字）"),
        PaperQuestion(type=QuestionType.BLANK, prompt="《____》中的函数是____。"),
        replace(MIXED[1], prompt="哪个是哺乳动物…………（  ）"),
    ]
    copy = "1. 解释这个现象。(不少于十字) 因为蒸发\n2. 《论语》中的函数是 f(x)。\n"
    copy += "3. 哪个是哺乳动物…………（B）A.鲨鱼 B.海豚 C.企鹅"
    assert divided(copy, paper) == ["因为蒸发", "论语\nf(x)", "B"]


def test_whatever_is_divided_without_asking_is_divided_rightly():
    chance, asked = random.Random(1), 0
    styles = ["{}. ", "{}、", "第{}题 ", "（{}）"]
    for _case in range(300):
        label, item, copies = chance.choice(styles), chance.choice([*styles[:2], "({})"]), chance.random() < 0.5
        answers = [
            "\n".join(f"{item.format(at + 1)}要点{chance.choice('甲乙丙')}" for at in range(points)) or "一句话的回答。"
            for points in (chance.choice([0, 0, 2, 3, 4]) for _question in OPEN)
        ]
        lines = [
            f"{label.format(number)}{question.prompt * copies}\n{answer}"
            for number, (question, answer) in enumerate(zip(OPEN, answers, strict=True), 1)
        ]
        found = divided("\n".join(lines))
        assert found in (answers, None), lines
        asked += found is None
    assert asked < 30


def test_formulas_are_read_and_a_binary_document_keeps_its_pictures():
    formula = (
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    )
    files = {
        "学生甲.docx": docx(paragraph("得", formula)),
        "学生乙.doc": (Path(__file__).parent / "saved/pictures.doc").read_bytes(),
    }
    answers = {one.name: one for one in read(files).answers}
    assert (answers["学生甲"].text, answers["学生甲"].scan_doubts) == ("得1/2", ())
    assert "[图片 " in answers["学生乙"].text
    assert answers["学生乙"].scan_doubts


def test_one_question_takes_the_whole_text_but_for_the_name_and_the_stem():
    assert divided(f"姓名：学生甲\n{ROOTS}", OPEN[1:2]) == [ROOTS]
    assert divided(f"作业\n1. 植物的根有哪些主要的功能？\n{ROOTS}", OPEN[1:2]) == [ROOTS]
    assert divided(restated := "根很重要，理由如下。\n植物的根有哪些主要的功能？吸水。", OPEN[1:2]) == [restated]
    assert divided("周末作业\n学生甲 12号\n一、论述题\n1. 答：吸水\n2024010101 学生甲", OPEN[1:2]) == ["吸水"]
    assert divided("学生甲 初二（3）班\n吸水\n八年级三班学生甲", OPEN[1:2]) == ["吸水"]
    assert divided(working := "3+4=7\n答：学生甲有7个", OPEN[1:2]) == [working]
    assert divided("长" * 20_000, OPEN[1:2])[0].endswith(UNREAD)


def test_a_file_that_cannot_be_read_is_named_and_holds_up_no_other():
    responses = read({"学生甲.docx": b"PK\x03\x04broken", "学生乙.zip": b"broken", "丙丁.txt": "回答".encode()})
    assert ([file.path for file in responses.unmatched], len(responses.answers)) == (["学生乙.zip", "学生甲.docx"], 1)


def test_limits_on_nesting_count_and_size():
    nested = zipped({"a.txt": b"x"})
    for _level in range(3):
        nested = zipped({"a.zip": nested})
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.txt", bytes(201 * 2**20))
    many = zipped({f"{number}.txt": b"x" for number in range(3_001)})
    for data, cause in ((nested, "3 deep"), (many, "3000 files"), (bomb.getvalue(), "200 MB"), (zipped({}), "empty")):
        with pytest.raises(BadFile, match=cause):
            read_responses(data, "作业.zip", OPEN)


def test_the_command_grades_a_zip_and_gives_a_picture_no_score(resources, tmp_path):
    files = {"20230101.docx": docx("吸收水分"), "20230102.docx": docx(paragraph(DRAWING))}
    (archive := tmp_path / "作业.zip").write_bytes(zipped(files))
    (paper := tmp_path / "题目.txt").write_text("1. 植物的根有什么功能？（2分）\n答案：吸收水分", encoding="utf-8")
    with translation.override("en"):
        printed = CliRunner().invoke(caifen, ["grade", str(paper), str(archive), "--quick", "--json"]).stdout
    assert [row["score"] for row in json.loads(printed)] == [2, None]
