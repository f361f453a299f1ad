"""A paper with all that real ones have: sections, a poem, a case in parts, a table, a formula and a choice.

The poem is Wang Zhihuan's, from the eighth century. Everything else is model-written.
"""

from decimal import Decimal

from grading_site import richtext
from grading_site.exams.models import Exam
from grading_site.exams.transfer import append_questions
from grading_site.files.values import PaperQuestion, Section
from termsim_engine.scoring.rubric import Html, QuestionType

POEM = "<p>登鹳雀楼</p><p>白日依山尽，黄河入海流。</p><p><u>欲穷千里目，更上一层楼。</u></p>"
CASE = (
    "<p>某小店把一种笔记本的价格调低后，记下了两周的销量。店主认为降价使总收入增加了。</p>"
    "<table><tr><th>周</th><th>单价（元）</th><th>销量（本）</th></tr>"
    "<tr><td>一</td><td>10</td><td>20</td></tr><tr><td>二</td><td>8</td><td>40</td></tr></table>"
)
READING = Section(heading="一、诗歌阅读", instruction="阅读下面的诗，完成各题。")
CASES = Section(heading="二、案例分析")
OPTIONAL = Section(heading="三、选做题", choose=1)
LABELS = ["1", "2", "3（1）", "3（2）", "3（3）", "4", "5（1）", "5（2）"]
TOTAL = 22


def _question(label, kind, prompt, reference, points, **more):
    html = Html(prompt=richtext.clean(f"<p>{prompt}</p>"))
    return PaperQuestion(
        label=label,
        type=QuestionType(kind),
        prompt=richtext.to_text(html.prompt),
        reference=reference,
        max_score=Decimal(points),
        html=html,
        **more,
    )


_POEM, _CASE = {"section": READING, "material": POEM}, {"section": CASES, "material": CASE}
QUESTIONS = [
    _question("1", "single", "这首诗的体裁是", "B", 2, options=("律诗", "绝句", "词"), **_POEM),
    _question("2", "open", "哪两句写景？写出原句。", "①白日依山尽；②黄河入海流。", 4, **_POEM),
    _question("3（1）", "blank", "总收入 $R=p\\times q$，第二周的总收入是____元。", "320", 2, **_CASE),
    _question("3（2）", "true_false", "店主的看法正确。", "true", 2, **_CASE),
    _question(
        "3（3）", "open", "说明总收入变化的原因。", "①需求富有弹性；②销量增加的幅度大于价格下降的幅度。", 6, **_CASE
    ),
    _question(
        "4", "open", "简述水（H<sub>2</sub>O）对植物的作用。", "①参与光合作用；②运输无机盐。", 6, section=OPTIONAL
    ),
    _question("5（1）", "blank", "种子的外面是____。", "种皮", 2, section=OPTIONAL),
    _question("5（2）", "open", "种子萌发需要哪些条件？", "①适宜的温度；②充足的空气。", 4, section=OPTIONAL),
]


def make_structured_exam(cast, **fields):
    """Published and open. It is out of `TOTAL`, since a student answers either question 4 or question 5."""
    exam = Exam.objects.create(course=cast.course, **{"title": "综合测验", "published": True, **fields})
    append_questions(exam, QUESTIONS, author=cast.teacher)
    return exam
