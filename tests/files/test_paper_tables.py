import pytest

from grading_site.files.values import BadFile
from tests.files.making import paper_of, xlsx
from tests.files.summaries import summary

TABLES = {
    "a platform's columns, with answers in the option columns": (
        """
        填写说明：每行一道题，请勿修改表头
        目录|题目类型|大题题干|小题题型|小题题干|正确答案|答案解析|选项数|选项A|选项B
        /一|单选题|最轻的是|||B|密度小|2|氧气|氢气
        /一|判断题|铁是金属|||A||2|正确|错误
        /一|填空题|水由____和____组成|||||2|氢;H|氧
        /一|简答题|什么是熔化？|||A||1|固态变液态
        /一|阅读理解|冰浮在水上。
        |||单选题|谁的密度小？|A||2|冰|水
        """,
        [
            "single - | 最轻的是 | 氧气 / 氢气 => B | 密度小",
            "true_false - | 铁是金属 => true",
            "blank - | 水由____和____组成 => 氢|H⏎氧",
            "open - | 什么是熔化？ => 固态变液态",
            "[冰浮在水上。]",
            "single - | 谁的密度小？ | 冰 / 水 => A",
            "! - The file gives no points for its questions.",
        ],
    ),
    "options and blanks by their headings, not their places": (
        """
        题型|题干|选项B|选项A|选项C|空2|空1|答案|分值
        单选题|最轻的是|氢气|氧气|氮气|||B|2
        填空题|先____后____||||翻译|转录||2
        |x+x=2____||||||x|2
        """,
        [
            "single 2 | 最轻的是 | 氧气 / 氢气 / 氮气 => B",
            "blank 2 | 先____后____ => 转录⏎翻译",
            "blank 2 | x+x=2____ => x",
        ],
    ),
    "options in one cell, in the stem or with their letters": (
        """
        题目（必填）|选项|答案*|分数|A|B
        甲是|A.一 B.二|二|2分
        乙是|一；二；三|A,C|3
        丙是（B） A.一 B.二|||2
        丁是||b|2|A.一|B.二
        """,
        [
            "single 2 | 甲是 | 一 / 二 => B",
            "multiple 3 | 乙是 | 一 / 二 / 三 => AC",
            "single 2 | 丙是（　） | 一 / 二 => B",
            "single 2 | 丁是 | 一 / 二 => B",
        ],
    ),
    "headings and a total among the rows": (
        """
        序号|题目|参考答案|分值
        一、判断题（每题1分）
        1|铁是金属|√
        二、简答题
        2|什么是熔化？（4分）|固态变液态
        合计|||6
        """,
        [
            "true_false 1 | 铁是金属 => true",
            "open 4 | 什么是熔化？ => 固态变液态",
            "! - The paper says that it is out of 6, but its questions add up to 5.",
        ],
    ),
    "english headings": (
        """
        No.|Question Type|Question Text|Option 1|Option 2|Correct Answer|Points
        1|Multiple Choice|Which is a gas?|iron|neon|neon|1
        2|True/False|Ice floats.|||TRUE|1
        3|Riddle|Why?|||Because.|2
        """,
        [
            "single 1 | Which is a gas? | iron / neon => B",
            "true_false 1 | Ice floats. => true",
            "open 2 | Why? => Because.",
            "! 3 The type “Riddle” is not known, so it was told from the question.",
        ],
    ),
    "a header of two rows": (
        """
        题干|选项||答案|分值
        |A|B
        甲是|一|二|B|2
        """,
        ["single 2 | 甲是 | 一 / 二 => B"],
    ),
}


@pytest.mark.parametrize(("rows", "expected"), TABLES.values(), ids=TABLES)
def test_a_table_reads_the_same_as_a_workbook_and_as_text(rows, expected):
    text = "\n".join(line.strip(" ").replace("|", "\t") for line in rows.splitlines())

    assert summary(paper_of(xlsx(rows))) == expected
    assert summary(paper_of(text)) == expected


def test_a_sheets_name_gives_its_type_and_other_sheets_are_reported():
    sheets = {
        "填空题": "题干|空 1|空 2|单空分数\n水由____和____组成|氢|氧|1.5",
        "说明": "请按模板填写",
        "旧题": "题干|答案\n甲|一",
    }
    data = xlsx(sheets, change=lambda sheet: setattr(sheet.parent["旧题"], "sheet_state", "hidden"))

    assert summary(paper_of(data)) == [
        "blank 3 | 水由____和____组成 => 氢⏎氧",
        "! - Sheet “旧题” is hidden, and was left out.",
        "! - Sheet “说明” has no header that fits, and was left out.",
    ]


def test_merged_cells_hold_for_each_of_their_rows():
    rows = "题号|题型|题干|评分要点|分值\n1|简答|熔化怎样？|吸热|2\n|||温度不变|3\n2||凝固怎样？|放热|4"

    assert summary(paper_of(xlsx(rows, merge=["A2:A3", "B2:B4", "C2:C3"]))) == [
        "open 5 | 熔化怎样？ => 吸热⏎温度不变",
        "open 4 | 凝固怎样？ => 放热",
        "! 1 It takes up several rows, whose points were added up.",
    ]


def test_numeric_options_read_as_the_spreadsheet_shows_them():
    rows = [["题干", "选项A", "选项B", "选项C", "答案", "分值"], ["一半是", 0.5, 2, 0.1 + 0.2, "A", 1]]
    data = xlsx(rows, change=lambda sheet: setattr(sheet["B2"], "number_format", "0%"))

    assert paper_of(data).questions[0].options == ("50%", "2", "0.3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("题干,答案,分值\n甲,一,两三分", "Row 2: “两三分” is not a number of points"),
        ("题干,答案,分值\n甲,一,2\n,二,2", "Row 3: The question's text"),
        ("题干,答案,分值\n甲,一,二,2", "Row 2: It has more cells than the header"),
        ('题干,答案,分值\n甲,"一,2\n乙,二,2', "Row 2: A quotation mark is not closed"),
        ("题干,答案,任选\n甲,一,1.0", "Row 2: A number of questions to answer needs a section"),
        ("学号,姓名\n1,张三", "No questions were found"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, message):
    with pytest.raises(BadFile, match=message):
        paper_of(text)


def test_each_type_may_have_its_own_header_down_one_sheet():
    rows = """
        题型|题目|选项A|选项B|答案
        单选|哪个是偶数？|三|四|B
        题型|题目|选项A|选项B|选项C|答案|分值
        多选|哪些是奇数？|一|二|三|AC|2
        题型|题目|答案
        判断|零是正数。|错"""
    expected = ["single - | 哪个是偶数？ | 三 / 四 => B", "multiple 2 | 哪些是奇数？ | 一 / 二 / 三 => AC"]

    for source in (xlsx(rows), rows.replace("|", ",").replace(" ", "")):
        assert summary(paper_of(source))[:3] == [*expected, "true_false - | 零是正数。 => false"]
