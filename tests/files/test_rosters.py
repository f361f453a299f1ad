from pathlib import Path

import pytest

from grading_site.files.exports import write_roster
from grading_site.files.rosters import read_roster
from grading_site.files.values import BadFile
from tests.files.making import docx, word_table, xlsx

SAVED = Path(__file__).with_name("saved")
BOTH = [("00123", "张三"), ("00124", "李四")]
XML = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="一班"><Table>
<Row><Cell ss:MergeAcross="2"><Data>点名册</Data></Cell></Row>
<Row ss:Index="3">
<Cell><Data>班级</Data></Cell><Cell><Data>学号</Data></Cell>
<Cell><Data>姓名</Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data>一班</Data></Cell>
<Cell><Data>00123</Data></Cell><Cell><Data>张三</Data></Cell></Row>
<Row><Cell ss:Index="2"><Data>00124</Data></Cell><Cell><Data>李四</Data></Cell></Row>
</Table></Worksheet></Workbook>"""
CLEAN = {
    "titles and footers": "点名册（按学号排序）\n课程：物理,教师：某\n\n"
    "序号,学 号,姓 名\n1,00123,张　三\n2,00124,李四\n合计,2人,\n教师签名：,,",
    "semicolons and another order": "sep=;\n姓名;身份证号;学生学号\n"
    "张三;110101200001010011;00123\n李四;110101200001010022;00124",
    "guarded numbers": '学号,姓名\n="00123",张三\n\'００１２４\t,李四\u200b',
    "typed with spaces": "学号  姓名\n00123 张 三\n00124   李四 ",
    "typed with wide spaces": "学号　姓名\n00123　张三\n00124　李四",
    "two lists across the page": "序号,学号,姓名,序号,学号,姓名\n1,00123,张三,2,00124,李四\n,,,,,",
    "a header on each page": "学号,姓名\n00123,张三\n第1页,\n学号,姓名\n00124,李四",
    "two languages": "编号,学号 Student ID,姓名 Name\n1,00123,张三\n2,00124,李四",
    "moodle in chinese": "名字,姓氏,学号,电子邮件地址\n三,张,00123,a@example.org\n四,李,00124,b@example.org",
    "traditional characters": "學號,姓名\n00123,张三\n00124,李四",
    "a header of two rows": xlsx("学号|姓名|成绩|\n||平时|期末\n00123|张三\n00124|李四", merge=["A1:A2", "B1:B2"]),
    "a sheet for each class": xlsx({"一班": "学号|姓名\n00123|张三", "二班": "姓名|学号\n李四|00124"}),
    "zeros that are only a format": xlsx(
        [["学号", "姓名"], [123, "张三"], [124, "李四"]],
        change=lambda sheet: [setattr(cell, "number_format", "00000") for cell in sheet["A"]],
    ),
    "excel 2003 xml": XML,
    "html with a fixed header": (
        "<html><table><tr><th>班级<th>学号<th>姓名</table><table>"
        "<tr><td rowspan=2>一班<td>00123&nbsp;<td><a href='#'>张三</a>"
        "<tr><td>00124<td>李四<script>run()</script></table>"
    ),
    "a word table": docx("名单", word_table(["学号", "姓名"], *BOTH)),
    "binary excel": (SAVED / "roster.xls").read_bytes(),
    "opendocument": (SAVED / "roster.ods").read_bytes(),
}


def read(source):
    roster = read_roster(source.encode() if isinstance(source, str) else source, "roster")
    return [(student.number, student.name) for student in roster.students], [n.message for n in roster.warnings]


@pytest.mark.parametrize("source", CLEAN.values(), ids=CLEAN)
def test_a_roster_gives_only_numbers_and_names(source):
    assert read(source) == (BOTH, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_rare_characters_survive_each_encoding(encoding):
    assert read("学号\t姓名\r\n7\t𠮷·阿依\r\n".encode(encoding))[0] == [("7", "𠮷·阿依")]


def test_english_names_are_put_in_their_order():
    assert read("First name,Surname,ID number\nAda,Byron,s1")[0] == [("s1", "Ada Byron")]


@pytest.mark.parametrize(
    "text",
    [
        "00123,张三\n00124,李四",
        "1. 张三 00123\n2. 李四 00124",
        "男,张三,11010120000101001X,00123\n男,李四,110101200001010022,00124",
    ],
)
def test_columns_with_no_header_are_guessed_aloud(text):
    assert read(text) == (BOTH, ["There is no header row, so the columns were taken to be student numbers and names."])


def test_each_doubtful_row_is_reported():
    assert read("编号,姓名\n1,张三\n1,张三\n,李四\n2024级补选,\n3,") == (
        [("1", "张三"), ("3", "")],
        [
            "There is no 学号 column, so “编号” was taken for it.",
            "Row 4: “李四” has no student number, and was left out.",
            "Row 5: “2024级补选” has no student number, and was left out.",
            "Row 6: 3 has no name.",
        ],
    )


def test_numbers_that_a_spreadsheet_only_dressed_up_are_restored():
    students, _warnings = read('学号,姓名\n2.02400010203E+11,张三\n"202,400,010,204",李四\n202400010205.0,王五')

    assert [number for number, _name in students] == ["202400010203", "202400010204", "202400010205"]


def test_long_numeric_cells_keep_their_digits():
    assert read(xlsx([["学号", "姓名"], [202400010203045, "张三"]]))[0] == [("202400010203045", "张三")]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("学号,姓名\n1,张三\n2.02E+11,李四", r"Row 3: The student number 2\.02E\+11 has lost its digits"),
        (xlsx([["学号", "姓名"], [202400010203040506, "张三"]]), "Row 2: .* has lost its digits"),
        ("学号,姓名\n1,张三\n1,李四", "Row 3: The number 1 belongs to both 张三 and 李四"),
        ("姓名,身份证号\n张三,110101200001010011", "lists no students"),
        ("张三,110101200001010011", "lists no students"),
    ],
    ids=["ruined", "ruined in a cell", "shared", "only identity numbers", "only identity numbers and no header"],
)
def test_a_roster_that_cannot_be_trusted_is_refused(source, message):
    with pytest.raises(BadFile, match=message):
        read(source)


def test_gbk_from_windows_may_hold_a_euro_sign():
    data = "学号,姓名,缴费\n001,张三,5".encode("gbk") + b"\x80\n"

    assert [student.name for student in read_roster(data, "roster").students] == ["张三"]


TWO = ["计科1班", "计科2班"]
CLASSES = {
    "a column": ("学号,姓名,专业班级\n1,张三,计科 1 班\n2,李四,计科２班", TWO),
    "beside the teaching class": ("教学班,学号,姓名,行政班\n甲,1,张三,计科1班\n乙,2,李四,计科2班", TWO),
    "one teaching class is no class": ("教学班,学号,姓名\n物理-01,1,张三\n物理-01,2,李四", ["", ""]),
    "several teaching classes": ("教学班,学号,姓名\n物理-01,1,张三\n物理-02,2,李四", ["物理-01", "物理-02"]),
    "numbers": ("Class,Student ID,Name\n1.0,1,Ada\n1,2,Bo\n-,3,Cy", ["1", "1", ""]),
    "numbers within majors": ("专业,班级,学号,姓名\n计科,1班,1,张三\n软件,1班,2,李四", ["计科1班", "软件1班"]),
    "once merged": ("班级,学号,姓名\n一班,1,张三\n,2,李四\n,3,王五\n二班,4,赵六\n,5,孙七", ["一班"] * 3 + ["二班"] * 2),
    "a gap is no merge": ("班级,学号,姓名\n一班,1,张三\n,2,李四\n二班,3,王五", ["一班", "", "二班"]),
    "labels above blocks": (
        "课程：物理 行政班：计科1班 教师：某\n学号,姓名\n1,张三\n班级人数：1,\n\n班级：,计科2班\n学号,姓名\n2,李四",
        TWO,
    ),
    "merged titles": (
        xlsx(
            "某大学2030学年第一学期计科1班点名册|\n学号|姓名\n1|张三\n计科2班（1人）|\n2|李四", merge=["A1:B1", "A4:B4"]
        ),
        TWO,
    ),
    "another title ends a class": ("一班名单\n学号,姓名\n1,张三\n重修学生,\n2,李四", ["一班", ""]),
    "a course's own group": ("高数A班名单\n学号,姓名\n1,张三", [""]),
    "a group of several classes": ("高数1班名单\n学号,姓名,班级\n1,张三,计科1班\n2,李四,", ["计科1班", ""]),
    "a lettered class that is called one": ("班级：会计A班\n学号,姓名\n1,张三", ["会计A班"]),
    "several lettered classes": ("会计A班\n学号,姓名\n1,张三\n会计B班,\n2,李四", ["会计A班", "会计B班"]),
    "a title of two classes": ("计科1、2班名单\n班级： 班主任：某\n学号,姓名\n1,张三", [""]),
    "sheets": (
        xlsx({"总表": "学号|姓名\n1|张三\n2|李四", "一班": "学号|姓名\n1|张三", "计科2102": "学号|姓名\n2|李四"}),
        ["一班", "计科2102"],
    ),
    "sheets that are no classes": (xlsx({"Sheet1": "学号|姓名\n1|张三", "全班": "学号|姓名\n2|李四"}), ["", ""]),
    "years and rooms": (xlsx({"高数2030": "学号|姓名\n1|张三", "机房301": "学号|姓名\n2|李四"}), ["", ""]),
    "titles that name no class": ("两个班名单\n班级：全部\n学号,姓名\n1,张三\n跟班重修学生,\n2,李四", ["", ""]),
    "two lists across the page": ("班级,学号,姓名,班级,学号,姓名\n计科1班,1,张三,计科2班,2,李四", TWO),
    "no header": ("一班,001,张三\n二班,002,李四", ["一班", "二班"]),
}


@pytest.mark.parametrize(("source", "classes"), CLASSES.values(), ids=CLASSES)
def test_a_roster_keeps_its_classes_and_its_export_reads_back(source, classes):
    roster = read_roster(source.encode() if isinstance(source, str) else source, "roster")
    assert [student.class_name for student in roster.students] == classes
    assert read_roster(write_roster(roster), "export").students == roster.students
