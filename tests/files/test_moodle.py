from base64 import b64encode

from grading_site.files.specs import to_spec
from termsim_engine.scoring.objective import assess_closed
from tests.files.making import paper_of, png
from tests.files.summaries import summary


def question(kind, stem, inner="", files=""):
    text = f'<questiontext format="html"><text><![CDATA[{stem}]]></text>{files}</questiontext>'
    return f'<question type="{kind}">{text}<defaultgrade>2.0000000</defaultgrade>{inner}</question>'


def answers(*pairs):
    return "".join(f'<answer fraction="{share}"><text>{text}</text></answer>' for text, share in pairs)


def quiz(*questions):
    return paper_of(f'<?xml version="1.0"?><quiz><question type="category"/>{"".join(questions)}</quiz>')


def test_each_type_of_moodle_question_is_read():
    paper = quiz(
        question("multichoice", "<p>CO<sub>2</sub>是</p>", answers(("固体", 0), ("气体", 100))),
        question("multichoice", "金属有", "<single>false</single>" + answers(("铜", 50), ("硫", -100), ("铝", 50))),
        question("truefalse", "铁比水轻。", answers(("true", 0), ("false", 100))),
        question("shortanswer", "水的化学式是____", answers(("H2O", 100), ("H₂O", 100))),
        question("essay", "简述熔化。", "<graderinfo><text>&lt;p&gt;参考答案：吸热&lt;/p&gt;</text></graderinfo>"),
        question("cloze", "水由{1:SA:=氢~=H}和{1:MC:碳~=氧}组成"),
        question("matching", "连线", "<subquestion><text>冰</text><answer><text>固态</text></answer></subquestion>"),
        question("description", "以下为附加题"),
    )

    assert summary(paper) == [
        "single 2 | CO₂是 | 固体 / 气体 => B",
        "multiple 2 | 金属有 | 铜 / 硫 / 铝 => AC",
        "true_false 2 | 铁比水轻。 => false",
        "blank 2 | 水的化学式是____ => H2O|H₂O",
        "open 2 | 简述熔化。 => 吸热",
        "blank 2 | 水由______和______组成 => 氢|H⏎氧",
        "open 2 | 连线⏎冰 => 冰 → 固态",
        "! - “以下为附加题” is not a question, and was left out.",
        "! 6 Its embedded answers were turned into plain blanks.",
        "! 7 The type “matching” is not supported, so it was taken as an open question.",
    ]


def test_pictures_are_kept_or_reported_and_scripts_are_dropped():
    file, key = f'<file name="a.png" encoding="base64">{b64encode(png()).decode()}</file>', answers(("true", 100))
    paper = quiz(
        question("truefalse", '<p>红色<img src="@@PLUGINFILE@@/a.png"><script>run()</script></p>', key, file),
        question("truefalse", '<p>蓝色<img src="elsewhere.png"></p>', key),
    )

    assert (paper.questions[0].prompt, paper.questions[0].pictures[0].data) == ("红色", png())
    assert [notice.question for notice in paper.warnings] == [2]


def test_each_type_of_gift_question_is_read():
    text = r"""// 第一章
$CATEGORY: 物理

::一::最轻的是{~氧气#太重 =氢气}

金属有{
~%50%铜
~%-100%硫
~%50%铝
}

::三:: 1+1\=3 {F}

水在{=100 =一百}℃沸腾。

圆周率约为{#3.14:0.01}

[html]<p>简述熔化。</p>{####参考答案：吸热}

水由{=氢}和{=氧}组成。
"""

    assert summary(paper_of(text)) == [
        "single - | 最轻的是 | 氧气 / 氢气 => B",
        "multiple - | 金属有 | 铜 / 硫 / 铝 => AC",
        "true_false - | 1+1=3 => false",
        "blank - | 水在______℃沸腾。 => 100|一百",
        "blank - | 圆周率约为 => 3.14",
        "open - | 简述熔化。 => 吸热",
        "blank - | 水由______和______组成。 => 氢⏎氧",
        "! 6 Its standard answer was taken from its explanation or feedback.",
        "! 7 Its embedded answers were turned into plain blanks.",
        "! - The file gives no points for its questions.",
    ]


def earns(question, answer):
    return assess_closed(to_spec(question), answer).points > 0


def test_a_gift_stems_format_holds_for_its_options_and_feedback():
    paper = paper_of("[html]<p>水是</p>{=<p>H<sub>2</sub>O</p>#<b>对</b> ~[plain]a<b ####<p>氢&amp;氧</p>}")

    assert (paper.questions[0].options, paper.questions[0].explanation) == (("H₂O", "a<b"), "氢&氧")


def test_several_equals_signs_among_options_are_still_single_choice():
    paper = paper_of("选一个偶数{=2 =4 ~3}")
    assert summary(paper)[0] == "single - | 选一个偶数 | 2 / 4 / 3 => A|B"
    spec = to_spec(paper.questions[0])
    assert [assess_closed(spec, answer).points for answer in ("A", "B", "C", "AB", "")] == [2, 2, 0, 0, 0]


def test_a_stem_may_ask_for_the_answer_and_prose_may_have_braces():
    gift = paper_of("选出正确答案:{=甲 ~乙}\n\n1加1是几？\n答案：{#2}")
    prose = paper_of("1.空集怎样写？\n答案：{}")

    assert [question.reference for question in gift.questions + prose.questions] == ["A", "2", "{}"]


def test_typed_keys_can_be_matched():
    cloze, number, starred = quiz(
        question("cloze", r"<p>{1:SA:=C\##对~=a\~b\}~%0%*}在{:NUMERICAL:=100:0.5#好~%50%100:5}度</p>"),
        question(
            "numerical", "圆周率", '<answer fraction="100"><text>3.14</text><tolerance>0.005</tolerance></answer>'
        ),
        question("shortanswer", "叶的作用", answers(("*光合作用*", 100), ("2*3", 100), (r"\*号", 100), ("*", 0))),
    ).questions
    [between] = paper_of("一到五之间的数{#1..5}").questions

    assert (cloze.prompt, cloze.reference) == ("______在______度", "C#|a~b}\n100")
    assert starred.reference == "光合作用|2*3|*号"
    assert earns(cloze, "错\n100.4") and earns(number, "3.142") and earns(between, "1")
    assert not (earns(cloze, "错\n101") or earns(number, "3.15") or earns(between, "6"))
