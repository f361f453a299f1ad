from base64 import b64encode
from email.mime.text import MIMEText
from pathlib import Path

from tests.files.making import DRAWING, docx, paper_of, paragraph, png, run, unzipped, word_table
from tests.files.summaries import summary

SAVED = Path(__file__).with_name("saved")
RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
UNDERLINED, RED = '<w:u w:val="single"/>', '<w:color w:val="FF0000"/>'
HEADING = "一、简答题（每题5分）"


def test_automatic_numbers_give_sections_questions_options_and_lists():
    lists = [[("chineseCounting", "%1、")], [("decimal", "%1."), ("upperLetter", "%2.")], [("decimal", "%1.")]]
    data = docx(
        paragraph("选择题（每题2分）", listed=(1, 0)),
        paragraph("最轻的气体是（B）", listed=(2, 0)),
        *(paragraph(option, listed=(2, 1)) for option in ("氧气", "氢气")),
        paragraph("简答题（每题4分）", listed=(1, 0)),
        paragraph("燃烧的条件", listed=(2, 0)),
        *(paragraph(item, listed=(3, 0)) for item in ("可燃物", "氧气", "着火点")),
        paragraph("灭火的原理", listed=(2, 0)),
        "答：破坏条件。",
        lists=lists,
    )

    assert summary(paper_of(data))[:3] == [
        "single 2 | 最轻的气体是（　） | 氧气 / 氢气 => B",
        "open 4 | 燃烧的条件 => 1. 可燃物⏎2. 氧气⏎3. 着火点",
        "open 4 | 灭火的原理 => 破坏条件。",
    ]


def test_sub_and_superscripts_are_kept():
    answer = paragraph(
        "答：10", run("-", RAISED), run("2", RAISED), " mol CO", run("2", LOWERED), "，e", run("kt", RAISED)
    )

    assert paper_of(docx("1.有多少？", answer)).questions[0].reference == "10⁻² mol CO₂，e^(kt)"


def test_a_picture_is_kept_with_its_question_and_reported():
    paper = paper_of(docx(HEADING, "1.甲？", "答：一", "2.图中是什么？", paragraph(DRAWING), "答：二"))

    assert [[picture.data for picture in question.pictures] for question in paper.questions] == [[], [png()]]
    assert [notice.question for notice in paper.warnings] == [2]


def test_a_picture_that_browsers_cannot_show_is_reported_by_question():
    paper = paper_of(docx(HEADING, paragraph("1.如图", DRAWING), "答：一", image=b"\x01\0\0\0 a metafile"))

    assert summary(paper)[1:] == ["! 1 It has a picture that could not be read."]


def test_formulas_are_kept_or_reported_by_question():
    def math(name, **parts):
        inner = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
        return f"<m:{name}>{inner}</m:{name}>"

    formula = f"<m:oMath>{math('f', num='a+b', den='2')}{math('sSup', e='x', sup='2')}{math('rad', e='3')}</m:oMath>"
    data = docx(HEADING, paragraph("1.化简", formula), "答：一", paragraph("2.求", "<w:r><w:object/></w:r>"), "答：二")

    assert summary(paper_of(data)) == [
        "open 5 | 化简((a+b)/2)x²√3 => 一",
        "open 5 | 求□ => 二",
        "! 2 It has a formula, symbol or object that could not be read, shown as □.",
    ]


def test_tracked_changes_are_taken_as_accepted():
    changed = paragraph("答：", f"<w:del>{run('吸热')}</w:del>", f"<w:ins>{run('放热')}</w:ins>")

    assert summary(paper_of(docx(HEADING, "1.凝固时怎样？", changed))) == ["open 5 | 凝固时怎样？ => 放热"]


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{paragraph('答：放热')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    data = docx(HEADING, paragraph("1.凝固时怎样？", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"))

    assert summary(paper_of(data)) == ["open 5 | 凝固时怎样？ => 放热"]


def test_what_is_drawn_or_printed_around_the_questions_is_no_part_of_them():
    rule = paragraph("<w:r><w:drawing/></w:r>")
    margin = "".join(map(paragraph, ["姓名：______", "密", "封", "线"]))
    answer = paragraph("答：放热", f"<w:r><w:pict><w:txbxContent>{margin}</w:txbxContent></w:pict></w:r>")
    data = docx(HEADING, rule, "1.凝固时怎样？", answer, "第 1 页 共 1 页", "——试卷完——", "命题教师：某某")

    assert summary(paper_of(data)) == ["open 5 | 凝固时怎样？ => 放热", "! - It has a picture that could not be read."]


def test_underlined_words_are_the_keys_of_blanks_and_leave_the_stem():
    data = docx(
        "一、填空题（每空1分）",
        paragraph("1.水由", run(" 氢 ", UNDERLINED), "和", run("氧", UNDERLINED), "组成。"),
        paragraph("2.冰在", run("    ", UNDERLINED), "℃熔化。"),
        "答案：0",
        paragraph("3.水在", run("100", UNDERLINED), "℃沸腾。"),
        paragraph(run("答案：100", UNDERLINED)),
        "二、简答题（5分）",
        paragraph("4.解释", run("画线", UNDERLINED), "的词。"),
        "答：加了线。",
    )

    assert summary(paper_of(data)) == [
        "blank 2 | 水由______和______组成。 => 氢⏎氧",
        "blank 1 | 冰在______℃熔化。 => 0",
        "blank 1 | 水在______℃沸腾。 => 100",
        "open 5 | 解释画线的词。 => 加了线。",
    ]


def test_keys_may_be_a_red_option_an_underlined_letter_or_a_symbol():
    tick = '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>'
    data = docx(
        "一、选择题（每题1分）",
        "1.最轻的是（ ）",
        paragraph("A.氧气 ", run("B.氢气", RED)),
        paragraph("2.最重的是", run(" A ", UNDERLINED), "。"),
        "A.铅 B.铝",
        "二、判断题（每题1分）",
        paragraph("3.铅比铝重。（", tick, "）"),
    )

    assert summary(paper_of(data)) == [
        "single 1 | 最轻的是（ ） | 氧气 / 氢气 => B",
        "single 1 | 最重的是（　）。 | 铅 / 铝 => A",
        "true_false 1 | 铅比铝重。（　） => true",
        "! 1 Its key was taken from the options that are in colour.",
    ]


def test_tables_may_hold_the_heading_the_options_an_answer_grid_and_the_key():
    data = docx(
        word_table(["得分", "评卷人", "一、选择题（每题2分）"], ["", "", ""]),
        word_table(["题号", "1", "2", "3"], ["答案", "", "", ""]),
        "1.甲是（ ）",
        word_table(["A．一", "B．二"], ["C．三", "D．四"]),
        "2.乙是（ ）",
        word_table(["A.", "一", "B.", "二"]),
        "3.丙是（ ）",
        word_table(["A.一⏎B.二", "C.三⏎D.四"]),
        "参考答案",
        word_table(["题号", "答案", "题号", "答案"], ["1", "D", "3", "C"], ["2", "B", "", ""]),
    )

    assert summary(paper_of(data)) == [
        "single 2 | 甲是（ ） | 一 / 二 / 三 / 四 => D",
        "single 2 | 乙是（ ） | 一 / 二 => B",
        "single 2 | 丙是（ ） | 一 / 二 / 三 / 四 => C",
    ]


def test_a_filled_grid_under_the_heading_is_the_key_and_not_material():
    grid = word_table(["题号", "1", "2"], ["答案", "B", "A"])
    data = docx("一、选择题（每题2分）", grid, "1.甲是（ ）", "A.一 B.二", "2.乙是（ ）", "A.一 B.二")

    assert summary(paper_of(data)) == ["single 2 | 甲是（ ） | 一 / 二 => B", "single 2 | 乙是（ ） | 一 / 二 => A"]


def test_a_key_may_be_a_table_of_answers_and_points():
    key = word_table(["题号", "参考答案", "分值"], ["1", "吸热⏎温度不变", "4"], ["2", "放热", "6"])
    data = docx("一、简答题", "1.熔化怎样？", "2.凝固怎样？", "参考答案及评分标准", key)

    assert summary(paper_of(data)) == ["open 4 | 熔化怎样？ => 吸热⏎温度不变", "open 6 | 凝固怎样？ => 放热"]


def test_a_key_may_be_a_table_with_a_column_of_sections():
    rows = [["大题", "小题", "答案", "分值"], ["一", "1", "B", "2"], ["二", "1", "吸热", "4"], ["", "2", "放热", "6"]]
    questions = ["一、选择题", "1.甲是（ ）", "A.一 B.二", "二、简答题", "1.熔化怎样？", "2.凝固怎样？"]

    assert summary(paper_of(docx(*questions, "标准答案", word_table(*rows)))) == [
        "single 2 | 甲是（ ） | 一 / 二 => B",
        "open 4 | 熔化怎样？ => 吸热",
        "open 6 | 凝固怎样？ => 放热",
    ]


def test_a_paper_laid_out_inside_a_table_is_read_as_prose():
    data = docx(word_table(["密封线", f"{HEADING}⏎1.甲？⏎答：一⏎2.乙？⏎答：二"]))

    assert summary(paper_of(data)) == ["open 5 | 甲？ => 一", "open 5 | 乙？ => 二"]


def test_a_table_of_data_stays_in_its_stem():
    data = docx(HEADING, "1.下表说明什么？", word_table(["时间", "温度"], ["1", "20"], ["2", "40"]), "答：升温。")

    assert summary(paper_of(data)) == ["open 5 | 下表说明什么？⏎时间\t温度⏎1\t20⏎2\t40 => 升温。"]


def test_a_table_with_a_row_for_each_question_keeps_its_pictures():
    rows = word_table(["题目", "答案", "分值"], [paragraph("图中是什么？", DRAWING), "方块", "3"])
    paper = paper_of(docx("图形测验", rows))

    assert (paper.title, summary(paper)) == ("图形测验", ["open 3 | 图中是什么？ => 方块"])
    assert paper.questions[0].pictures[0].data == png()


def test_web_pages_and_xml_named_doc_are_read():
    picture = f'<img src="data:image/png;base64,{b64encode(png()).decode()}">'
    page = (
        f"<html><body><h2>{HEADING}</h2><ol><li>10<sup>2</sup>是多少？{picture}<p>答：一百</p></li></ol></body></html>"
    )
    archive = MIMEText(page, "html", "utf-8").as_bytes()
    xml = unzipped(docx(HEADING, "1.10²是多少？", "答：一百"))["word/document.xml"]

    for source in (page, archive, xml):
        assert summary(paper_of(source))[0] == "open 5 | 10²是多少？ => 一百"
    assert paper_of(page).questions[0].pictures[0].data == png()


def test_a_binary_doc_keeps_scripts_and_pictures_and_its_automatic_numbers():
    """LibreOffice saved the file, in which every number and letter is automatic."""
    paper = paper_of((SAVED / "automatic-numbers.doc").read_bytes())

    assert summary(paper)[:5] == [
        "single 2 | 10²等于（　） | 20 / 100 / 102 / 12 => B",
        "single 2 | 如图所示的颜色是（　） | 红 / 绿 / 蓝 / 黑 => A",
        "blank 1 | H₂O的名称是______。 => 水",
        "open 6 | 燃烧需要哪些条件？ => （1） 可燃物；⏎（2） 氧气；⏎（3） 达到着火点。",
        "open 6 | 简述灭火的原理。 => 破坏燃烧的条件。",
    ]
    assert len(paper.questions[1].pictures) == 1
