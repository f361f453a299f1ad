import pytest

from grading_site.files.responses import read_responses
from grading_site.files.values import BadFile
from tests.files.making import paper_of, xlsx

PAPER = """1.下列属于金属的有（ ）（2分）
A.铜 B.硫 C.铝
答案：AC
2.水由____和____组成。（2分）
答案：氢；氧
3.简述影响液体蒸发快慢的因素。（6分）
答：温度、表面积、空气流动。"""
GIVEN = [("01", 1, "AC", None), ("01", 2, "氢；氧", None), ("01", 3, "温度", 2.5)]
UNMARKED = [(*answer[:3], None) for answer in GIVEN]
STEMS = "下列属于金属的有", "水由____和____组成。", "简述影响液体蒸发快慢的因素。"
LAYOUTS = {
    "a row for each answer": ("学号,题号,答案,教师评分\n01,1,AC,\n01,第2题,氢；氧,未评\n01,Q3,温度,2.5分", GIVEN),
    "english headings": ("Student ID;Question;Response;Mark\n01;1;AC;\n01;2;氢；氧;-\n01;3;温度;2,5", GIVEN),
    "stems for numbers": ("学号,题目,学生答案,得分\n01,{},AC,\n01,{},氢；氧,\n01,{},温度,2.5/6".format(*STEMS), GIVEN),
    "stems over other numbers": (
        "学号,题号,题干,答案\n01,7,{},AC\n01,1,{},氢；氧\n01,2,{},温度".format(*STEMS),
        UNMARKED,
    ),
    "a student merged down": (xlsx("学号|题号|答案|得分\n01|1|AC\n|2|氢；氧\n|3|温度|2.5", merge=["A2:A4"]), GIVEN),
    "a sheet for each question": (
        xlsx(
            {
                "第1题": "学号|答案\n01|AC",
                "第2题": "学号|答案\n01|氢；氧",
                "Sheet3": f"{STEMS[2]}\n学号|答案|得分\n01|温度|2.5",
            }
        ),
        GIVEN,
    ),
    "问卷星": (
        "序号,提交答卷时间,所用时间,来源,来源详情,来自IP,总分,1、请输入你的学号（12位）,2、班级,3、{}[多选题],4、{},5、{}（6分）\n"
        "1,2025/1/1 8:00:00,60秒,微信,N/A,某地,4,01,一班,AC,氢；氧,温度".format(*STEMS),
        UNMARKED,
    ),
    "腾讯问卷": (
        "编号,开始答题时间,结束答题时间,答题时长,1.你的学号是多少,2.{},3.{},4.{},地理位置省,自定义字段\n"
        "9,,,60,01,AC,氢；氧,温度,,".format(*STEMS),
        UNMARKED,
    ),
    "a mark after each answer": (
        "随堂测验\n学号/工号,学生姓名,第1题（多选题，2分）,得分,第2题（填空题，2分）,得分,第3题（简答题，6分）,得分,总分\n"
        "01,张三,AC,,氢；氧,,温度,2.5,2.5",
        GIVEN,
    ),
    "marks in numbered columns": ("学号,题1,题2,题3,题3得分\n01,AC,氢；氧,温度,2.5", GIVEN),
    "a header of two rows": (
        xlsx(
            "学号|第1题||第2题||第3题|\n|答案|得分|答案|得分|答案|得分\n01|AC||氢；氧||温度|2.5",
            merge=["A1:A2", "B1:C1"],
        ),
        GIVEN,
    ),
    "moodle": (
        "Surname,First name,ID number,State,Grade/10.00,Response 1,Right answer 1,Response 2,Response 3\n"
        "张,三,01,Finished,4.00,AC,AC,氢；氧,温度",
        UNMARKED,
    ),
}


def read(source, paper=PAPER, **options):
    data = source.encode() if isinstance(source, str) else source
    responses = read_responses(data, "answers", paper_of(paper).questions, **options)
    answers = [(answer.student, answer.question, answer.text, answer.mark) for answer in responses.answers]
    return answers, [notice.message for notice in responses.warnings if "no answers" not in notice.message]


@pytest.mark.parametrize(("source", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_answers(source, expected):
    assert read(source) == (expected, [])


def test_text_is_kept_exactly_as_typed():
    typed = [" ＴＣＰ／ＩＰ 10² ⼦ ", "=1+1", "-", '他说："好"\n第二行', "007"]
    rows = [["学号", "题号", "答案"], *([str(number), 3, text] for number, text in enumerate(typed))]
    data = xlsx(rows, change=lambda sheet: setattr(sheet["C3"], "data_type", "s"))

    assert [answer[2] for answer in read(data)[0]] == typed


def test_the_signs_for_no_answer_are_blanks():
    assert {answer[2] for answer in read("学号,1,2,Response 3\n01,(空),（跳过）,-")[0]} == {""}


def test_shuffled_moodle_questions_are_matched_in_each_row():
    text = "ID number,Question 1,Response 1,Question 2,Response 2\n01,{1},氢,{2},温度\n02,{2},风,{1},氧".format(*STEMS)

    assert [answer[:3] for answer in read(text)[0]] == [
        ("01", 2, "氢"),
        ("01", 3, "温度"),
        ("02", 3, "风"),
        ("02", 2, "氧"),
    ]


@pytest.mark.parametrize(
    ("text", "answer", "doubts"),
    [
        (f"学号,2.{STEMS[0]}:铜,2.{STEMS[0]}:硫,2.{STEMS[0]}:铝\n01,A.铜,,C.铝", "A.铜┋C.铝", 0),
        (f"学号,2、{STEMS[0]}(铝),2、(硫),2、(铜)\n01,1,1,0", "BC", 1),
        (f"学号,2、{STEMS[0]}(C),2、(B),2、(A)\n01,1,1,0", "BC", 1),
        (f"学号,2、{STEMS[0]}:选项C,2、选项A,2、选项B\n01,1,1,0", "AC", 1),
        (f"学号,2、{STEMS[0]}\n01,3", "C", 1),
        (f"学号,5、(1){STEMS[1]},5、(2)___\n01,(空),氧", "\n氧", 0),
    ],
    ids=[
        "a column for each option",
        "ticks",
        "lettered ticks",
        "ticks under 选项",
        "option numbers",
        "a column for each blank",
    ],
)
def test_a_surveys_columns_and_codes_make_one_answer(text, answer, doubts):
    answers, warnings = read(text)

    assert ([each[2] for each in answers], len(warnings)) == ([answer], doubts)


def test_columns_that_match_loosely_or_not_at_all_are_reported_and_can_be_corrected():
    text = "学号,1、简述影响液体蒸发快慢的主要因素,2、水的组成\n01,温度,氢氧"

    assert read(text) == (
        [("01", 3, "温度", None)],
        [
            "“1、简述影响液体蒸发快慢的主要因素” was taken for this question, though it is not worded the same.",
            "The column “2、水的组成” matches no question, and was left out.",
        ],
    )
    corrections = {"1、简述影响液体蒸发快慢的主要因素": None, "2、水的组成": 2}
    assert read(text, columns=corrections) == ([("01", 2, "氢氧", None)], [])


def test_one_mark_after_several_questions_is_not_taken_for_the_last_ones():
    assert read("学号,1,2,3,得分\n01,AC,氢；氧,温度,5") == (
        UNMARKED,
        ["The column “得分” matches no question, and was left out."],
    )


def test_a_second_submission_is_reported_and_does_not_erase_with_blanks():
    assert read("学号,2,3\n01,氢,温度\n01,氧,") == (
        [("01", 2, "氧", None), ("01", 3, "温度", None)],
        ["01 answered more than once. The last answer that is not blank is used."],
    )


def test_rows_with_no_student_number_are_reported():
    assert read("学号,姓名,3\n标准答案,,温度\n(空),李四,风\n平均分,,3") == (
        [("李四", 3, "风", None)],
        [
            "Row 2: “标准答案 温度” has no student number, and was left out.",
            "Row 4: “平均分 3” has no student number, and was left out.",
            "李四 gave no student number, and is listed by name.",
        ],
    )


@pytest.mark.parametrize(("others", "student"), [("01,张三,2,氢", "01"), ("01,张三,2,氢\n02,张三,2,氧", "张三")])
def test_a_row_with_no_number_goes_to_the_one_student_of_that_name(others, student):
    answers, (warning,) = read(f"学号,姓名,题号,答案\n,张三,3,温度\n{others}")

    assert answers[-1] == (student, 3, "温度", None)
    assert "张三" in warning


SUMS = """1.2的平方是（ ）
A.2 B.4 C.3 D.8
答案：B
2.铁是金属。（√）
3.下列属于金属的有（ ）
A.铜 B.硫 C.铝
答案：AC"""


@pytest.mark.parametrize(
    ("text", "said", "answers", "ambiguous"),
    [
        ("学号,1,2,3\n01,2,2,1┋3", None, ["B", "false", "AC"], ()),
        ("学号,题号,答案\n01,1,2\n01,2,2\n01,3,-3", None, ["B", "false", ""], ()),
        ("学号,1,2,3\n01,2,错,铜┋铝", None, ["2", "错", "铜┋铝"], ()),
        ("学号,1\n01,2\n02,8", None, ["2", "8"], ()),
        ("学号,1,2\n01,2,1\n02,3,1", None, ["2", "1", "3", "1"], ((1, "2"),)),
        ("学号,1,2,3\n01,2,2,铜", None, ["2", "false", "铜"], ((1, "2"),)),
        ("学号,1\n01,2", True, ["B"], ()),
        ("学号,1\n01,2", False, ["2"], ()),
    ],
)
def test_the_whole_file_decides_whether_choices_are_option_numbers(text, said, answers, ambiguous):
    responses = read_responses(text.encode(), "answers", paper_of(SUMS).questions, option_numbers=said)

    assert ([answer.text for answer in responses.answers], responses.ambiguous) == (answers, ambiguous)


def test_rules_and_totals_are_not_students():
    answers, warnings = read("序号,学号,3\n1,01,温度\n-,-,-\n合计,1,")

    assert (answers, len(warnings)) == ([("01", 3, "温度", None)], 2)


def test_an_anonymous_survey_is_read_by_row():
    answers, (warning,) = read(f"序号,1、{STEMS[2]}\n1,温度\n2,风")

    assert [answer[0] for answer in answers] == ["1", "2"]
    assert "told apart by their row's number" in warning


@pytest.mark.parametrize("numbers", [("2", "3"), ("1", "2")], ids=["as printed", "positions"])
def test_question_numbers_are_the_papers_own_or_else_positions(numbers):
    paper = "2.甲？\n答：一\n3.乙？\n答：二"

    answers, _warnings = read("学号,题号,答案\n01,{},一\n01,{},二".format(*numbers), paper)

    assert [answer[1:3] for answer in answers] == [(1, "一"), (2, "二")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("学号,题号,答案,教师评分\n01,3,温度,7", "Row 2: The mark 7 is above question 3's maximum of 6"),
        ("学号,题号,答案,教师评分\n01,3,温度,优", "Row 2: The mark “优” is not a number"),
        ("学号,题号,答案,教师评分\n01,3,温度,NaN", "Row 2: The mark “NaN” is not a number"),
        ("学号,题号,答案\n01,9,温度", "Row 2: The paper has no question “9”"),
        ("学号,题号,答案\n,3,温度", "Row 2: The student number is missing"),
        ("学号,姓名,3\n01,张三,一\n01,李四,二", "Row 3: The number 01 belongs to both"),
        ("学号,题号,备注\n01,3,温度", "No column is headed 答案"),
        ("学号,爱好\n01,读书", "No column of answers matches a question .* 爱好"),
        ("学号,题号,答案\n", "has no answers"),
    ],
)
def test_a_file_that_would_lose_or_misplace_answers_is_refused(text, message):
    with pytest.raises(BadFile, match=message):
        read(text)


def test_numbers_that_start_again_with_each_type_are_told_apart_by_it():
    paper = "一、判断题\n1.铁是金属。（√）\n二、简答题\n1.乙？\n答：二"

    assert read("学号,题型,题号,答案\n01,简答题,1,二\n01,判断题,1,对", paper) == (
        [("01", 2, "二", None), ("01", 1, "对", None)],
        [],
    )


def test_a_hundred_thousand_rows_are_read_with_progress():
    text = "学号,题号,答案\n" + "".join(f"{number},3,温度{number}\n" for number in range(100_000))
    steps = []

    answers, _warnings = read(text, progress=lambda done, total: steps.append(done / total))

    assert (len(answers), answers[-1]) == (100_000, ("99999", 3, "温度99999", None))
    assert len(steps) > 10
    assert steps == sorted(steps)


@pytest.mark.parametrize(
    "text",
    [
        "学号,第1题得分,第2题得分,第3题得分\n01,2,0,4.5\n02,缺考,,",
        "学号,题号,得分\n01,1,2\n01,2,0\n01,3,4.5",
        "学号,1,2,3,总分\n01,2,0,4.5,6.5",
        "学号,1,2,3,总分\n01,2E+00,0,4.50E+00,6.5",
    ],
)
def test_marks_may_come_with_no_answers(text):
    read = read_responses(text.encode(), "marks", paper_of(PAPER).questions)

    assert [(one.student, one.text, one.mark) for one in read.answers] == [("01", "", mark) for mark in (2, 0, 4.5)]


def test_a_mark_alone_for_a_question_in_parts_keeps_its_total():
    paper = paper_of("1.读材料，回答问题。\n（1）是什么？（2分）\n（2）为什么？（4分）\n答案：（1）甲\n（2）乙")
    read = read_responses("学号,第1题得分\n01,5\n02,6".encode(), "marks", paper.questions)

    assert [str(one.mark) for one in read.answers] == ["1.67", "3.33", "2", "4"]
    assert "spread over its parts" in read.warnings[0].message


def test_numbers_that_may_be_marks_are_doubted():
    read = read_responses("学号,1,2,3\n01,2,0,4.5".encode(), "marks", paper_of(PAPER).questions)

    assert any("If they are marks" in notice.message for notice in read.warnings if notice.question == 3)
