from base64 import b64encode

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
        "! 5 Its numeric tolerance is not imported. Set it in the question's editor.",
        "! 6 Its standard answer was taken from its explanation or feedback.",
        "! 7 Its embedded answers were turned into plain blanks.",
        "! - The file gives no points for its questions.",
    ]
