"""The formatting, tables, formulas and pictures that a paper keeps."""

import re
from base64 import b64encode

from grading_site.files.specs import to_spec
from grading_site.richtext import picture_tag
from tests.files.making import DRAWING, docx, paper_of, paragraph, png, run, word_table

UNDERLINED, BOLD, DOTS = '<w:u w:val="single"/>', "<w:b/>", '<w:em w:val="dot"/>'
LOWERED, CODE = '<w:vertAlign w:val="subscript"/>', '<w:rFonts w:ascii="Consolas"/>'
HEADING = "一、简答题（每题5分）"


def shown(question):
    """The stored texts, with ▣ for a picture."""
    html = to_spec(question).html
    texts = (question.material, html.prompt, *html.options, *html.standard_answers)
    return [re.sub("<img[^>]*>", "▣", text) for text in texts if text]


def test_a_passage_keeps_the_underline_that_its_question_speaks_of():
    data = docx(
        paragraph(run("1.", BOLD), "阅读短文，回答问题。"),
        paragraph(run("学而时习之", UNDERLINED), "，不亦", run("说", DOTS), "乎？"),
        paragraph("（1）翻译画横线的句子：学而时习之", run("（3分）", BOLD)),
        paragraph("（2）", run("不要", BOLD), run("照抄", '<w:b w:val="0"/>'), "，解释加点字。（2分）"),
        paragraph(run("答案：", BOLD), "（1）学了按时温习。（2）同“", run("悦", DOTS), "”。"),
    )
    first, second = map(shown, paper_of(data).questions)

    assert first == [
        '<p>阅读短文，回答问题。</p><p><u>学而时习之</u>，不亦<span class="rt-dots">说</span>乎？</p>',
        "<p>翻译画横线的句子：学而时习之</p>",
        "<p>学了按时温习。</p>",
    ]
    assert second[1:] == [
        "<p><strong>不要</strong>照抄，解释加点字。</p>",
        '<p>同“<span class="rt-dots">悦</span>”。</p>',
    ]


def test_an_underlined_sentence_to_translate_is_no_blank():
    [question] = paper_of(docx(paragraph("1.翻译画线的句子：", run("学而时习之", UNDERLINED)))).questions

    assert (question.type, shown(question)) == ("open", ["<p>翻译画线的句子：<u>学而时习之</u></p>"])


def test_formatting_gives_no_key_away():
    data = docx(
        "一、填空题",
        paragraph("1.H", run("2", LOWERED), "O由", run("氢", UNDERLINED), "和", run("氧", UNDERLINED), "组成。"),
        "二、选择题",
        paragraph("2.最轻的是（", run("B", BOLD), "）"),
        paragraph("A.氧气 ", run("B.氢气", BOLD + UNDERLINED)),
        "3.读音不同的是（B）",
        paragraph("A.b", run("oo", UNDERLINED), "k B.f", run("oo", UNDERLINED), "d"),
    )

    assert list(map(shown, paper_of(data).questions)) == [
        ["<p>H<sub>2</sub>O由______和______组成。</p>"],
        ["<p>最轻的是（　）</p>", "<p>氧气</p>", "<p>氢气</p>"],
        ["<p>读音不同的是（　）</p>", "<p>b<u>oo</u>k</p>", "<p>f<u>oo</u>d</p>"],
    ]


def test_pictures_stay_in_place_in_stems_options_and_answers():
    floating = DRAWING.replace("<a:blip", "<a:anchor/><a:blip")
    data = docx(
        paragraph(floating, "1.如图（2分）"),
        "哪个是",
        paragraph("A.", DRAWING, " B.", DRAWING),
        "答案：B",
        paragraph("2.画出", DRAWING, "的光路。（3分）"),
        paragraph("答：如图", DRAWING),
        paragraph(DRAWING),
    )

    assert list(map(shown, paper_of(data).questions)) == [
        ["<p>如图</p><p>▣</p><p>哪个是</p>", "<p>▣</p>", "<p>▣</p>"],
        ["<p>画出▣的光路。</p>", "<p>如图▣</p><p>▣</p>"],
    ]


def test_a_picture_in_an_answer_or_explanation_is_not_shown_to_students():
    data = docx(
        HEADING,
        "1.画出光路。",
        "2.为什么？",
        "参考答案",
        paragraph("1.如图", DRAWING),
        "2.折射。",
        "解析：",
        paragraph(DRAWING),
    )
    paper = paper_of(data)

    assert list(map(shown, paper.questions)) == [
        ["<p>画出光路。</p>", "<p>如图▣</p>"],
        ["<p>为什么？</p>", "<p>折射。</p>"],
    ]
    assert [(notice.question, notice.message) for notice in paper.warnings] == [
        (2, "Its answer has a picture, which was left out.")
    ]


def test_a_table_is_a_table_from_word_html_and_markdown():
    word = docx("1.下表说明什么？", word_table(["", "温度"], ["1", "20"]), "答：升温。")
    page = "<p>1.下表说明什么？<table><tr><td><td>温度<tr><td>1<td>20</table><p>答：升温。"
    text = "1.下表说明什么？\n| |温度|\n|---|---|\n|1|20|\n答：升温。"

    for source in (word, page, text):
        assert shown(paper_of(source).questions[0])[0] == (
            "<p>下表说明什么？</p><table><tbody><tr><td><p></p></td><td><p>温度</p></td></tr>"
            "<tr><td><p>1</p></td><td><p>20</p></td></tr></tbody></table>"
        )


def test_code_keeps_its_indentation_and_its_signs():
    code = ["if a<b:", "            print($a$)"]
    word = docx("1.输出什么？", *(paragraph(run(line, CODE)) for line in code), "答：甲。")
    page = "<p>1.输出什么？<pre>" + "\n".join(code).replace("<", "&lt;") + "</pre><p>答：甲。"

    for source in (word, page, "\n".join(["1.输出什么？", "```python", *code, "```", "答：甲。"])):
        assert shown(paper_of(source).questions[0])[0] == (
            "<p>输出什么？</p><pre><code>if a&lt;b:\n            print($a$)</code></pre>"
        )


def test_equations_and_latex_are_drawn_and_graded_as_their_plain_text():
    half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    word = docx(paragraph("1.哪个是", half, "？"), paragraph("答：", half), "或", "一半")
    text = "1.哪个是$\\frac{1}{2}$？\n答：$\\frac{1}{2}$\n或\n一半"

    for source in (word, text, "题干,参考答案\n" + text[2:].replace("\n答：", ',"') + '"'):
        spec = to_spec(paper_of(source).questions[0])
        assert (spec.prompt, [each.text for each in spec.rubric.standard_answers]) == ("哪个是1/2？", ["1/2", "一半"])
        assert ["<mfrac>" in html for html in (spec.html.prompt, *spec.html.standard_answers)] == [True, True, False]


def test_markup_that_was_typed_stays_text():
    [question] = paper_of(docx(paragraph("1.解释", run("<script>&amp;", BOLD), "，值$5或$6"))).questions

    assert shown(question) == ["<p>解释<strong>&lt;script&gt;&amp;amp;</strong>，值$5或$6</p>"]


def test_moodle_keeps_formatting_formulas_and_each_picture_in_its_text():
    def option(colour, share):
        file = f'<file name="图.png">{b64encode(png(colour)).decode()}</file>'
        image = '<![CDATA[<img src="@@PLUGINFILE@@/%E5%9B%BE.png">]]>'
        return f'<answer fraction="{share}"><text>{image}</text>{file}</answer>'

    stem = r"<questiontext><text><![CDATA[<p><u>哪个</u>是\(x^2\)</p>]]></text></questiontext>"
    xml = f'<quiz><question type="multichoice">{stem}{option("red", 0)}{option("blue", 100)}</question></quiz>'
    [question] = paper_of(xml).questions

    assert question.html.prompt.startswith("<p><u>哪个</u>是<math>") and question.prompt == "哪个是x²"
    assert [picture.data for picture in question.pictures] == [png("red"), png("blue")]
    assert question.html.options == tuple(f"<p>{picture_tag(picture.digest)}</p>" for picture in question.pictures)


def test_markdown_headings_in_word_number_the_questions():
    points = ["a)固态变液态", "b)要吸热", "晶体熔化时温度不变。" * 9]
    data = docx(
        "## 1.什么是燃烧？",
        "一、条件",
        "1.可燃物",
        "2.有氧气吗？",
        "## 2.什么是熔化？",
        *points,
        "## 3.什么是凝固？",
        "液态变固态。",
    )

    assert [(question.prompt, question.reference) for question in paper_of(data).questions] == [
        ("什么是燃烧？", "一、条件\n1.可燃物\n2.有氧气吗？"),
        ("什么是熔化？", "\n".join(points)),
        ("什么是凝固？", "液态变固态。"),
    ]
