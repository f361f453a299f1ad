import pytest

from grading_site.files.score_sheets import read_score_sheet
from grading_site.files.values import BadFile
from grading_site.files.writing import Sheet, write_xlsx


def read(data):
    sheet = read_score_sheet(data.encode() if isinstance(data, str) else data, "成绩")
    return {column.title: (column.maximum, column.scores) for column in sheet.columns}, sheet.doubts


def test_a_hand_made_sheet():
    columns, doubts = read(
        "平时成绩登记表,,,,,,,,\n"
        "序号,学号,姓名,班级,作业（1）,作业（2）,实验（满分20）,视频(30%),排名\n"
        "1,001,学生甲,2301,85,缺交,7.5分,28,1\n"
        "2,002,学生乙,2301,免修,90,-,8O,2\n"
        ",平均,,,85,90,7.5,28,\n"
    )
    assert columns == {
        "作业（1）": (None, {"001": "85", "002": "excused"}),
        "作业（2）": (None, {"001": "missing", "002": "90"}),
        "实验": (20, {"001": "7.5"}),
        "视频": (30, {"001": "28"}),
    }
    assert ["8O" in doubt for doubt in doubts] == [True]


@pytest.mark.parametrize(
    "header",
    [
        "学生姓名,学号/工号,第一章,,,第二章,,\n,,成绩,提交时间,状态,成绩,提交时间,状态",
        ",,第一章,,,第二章,,\n学生姓名,学号/工号,成绩,提交时间,状态,成绩,提交时间,状态",
        "学生姓名,学号/工号,第一章,第一章,第一章,第二章,第二章,第二章\n学生姓名,学号/工号,成绩,提交时间,状态,成绩,提交时间,状态",
    ],
)
def test_a_platforms_export_names_each_piece_of_work_above_its_columns(header):
    rows = "学生甲,001,80,2030-03-01 10:00,已完成,,,未交\n学生乙,002,,,待批阅,95.5,2030-03-09 08:00,已完成"
    assert read(f"{header}\n{rows}")[0] == {"第一章": (None, {"001": "80"}), "第二章": (None, {"002": "95.5"})}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (
            "学号,平时,,期末\n,作业,考勤,\n001,85分,85.0,８５",
            {"平时 作业": (None, "85"), "平时 考勤": (None, "85"), "期末": (None, "85")},
        ),
        ("学号,作业,实验\n,(20分),(10分)\n001,15,8", {"作业": (20, "15"), "实验": (10, "8")}),
        ("学号,视频（20分）,进度(30%)\n001,15%,25％", {"视频": (20, "3"), "进度(30%)": (100, "25")}),
        ("学号,作业(4),作业(6)\n001,5,5", {"作业(4)": (None, "5"), "作业(6)": (None, "5")}),
        ("学号,平时(30%),期末(70%)\n001,90,65", {"平时(30%)": (None, "90"), "期末(70%)": (None, "65")}),
    ],
)
def test_each_columns_title_and_maximum(text, columns):
    assert {title: (maximum, scores["001"]) for title, (maximum, scores) in read(text)[0].items()} == columns


def test_classes_with_different_maxima_are_not_joined():
    sheets = [
        Sheet("一班", [["学号", "成绩（50分）"], ["001", 40]]),
        Sheet("二班", [["学号", "成绩（100分）"], ["002", 45]]),
    ]
    assert read(write_xlsx(sheets))[0] == {"成绩": (50, {"001": "40"}), "二班 成绩": (100, {"002": "45"})}


def test_sheets_are_classes_or_different_work_and_a_row_may_give_the_maxima():
    header = ["学号", "成绩"]
    sheets = {"一班": [header, ["满分", 50], ["001", 40]], "二班": [header, ["002", 30]], "实验": [header, ["001", 9]]}
    assert read(write_xlsx(Sheet(name, rows) for name, rows in sheets.items()))[0] == {
        "成绩": (50, {"001": "40", "002": "30"}),
        "实验 成绩": (None, {"001": "9"}),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [("学号,成绩\n001,80\n001,90", "row 2"), ("学号,等级\n001,优", "no scores"), ("成绩\n80", "学号")],
)
def test_an_ambiguous_or_empty_sheet_says_why(text, cause):
    with pytest.raises(BadFile, match=cause):
        read(text)
