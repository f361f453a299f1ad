import pytest

from grading_site.files.papers.leaks import shown_key
from grading_site.files.values import PaperQuestion, Section
from termsim_engine.scoring.rubric import QuestionType

CHOICE = {"type": QuestionType.SINGLE, "prompt": "最轻的是（ ）", "options": ("氢", "氧"), "reference": "A"}
OPEN = {"type": QuestionType.OPEN, "prompt": "什么是蒸发？", "reference": "只在液体表面发生的缓慢的汽化现象。"}
NO_KEY = {"type": QuestionType.OPEN}
TERMS = Section(heading="一、名词解释")
VERDICT = {"type": QuestionType.TRUE_FALSE, "reference": "true"}


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        (CHOICE | {"prompt": "最轻的是（A）"}, "（A）"),
        (CHOICE | {"prompt": "最轻的是（ ）A。", "reference": ""}, "（ ）A。"),
        (CHOICE | {"options": ("氢（正确答案）", "氧")}, "（正确答案）"),
        (CHOICE | {"options": ("氢", "氧 答案：A")}, "答案：A"),
        (CHOICE | {"material": "<p>氢的密度最小，故选A。</p>"}, "故选A"),
        (CHOICE | {"section": Section(heading="一、选择题", instruction="1-5 ABCDA")}, "1-5 ABCDA"),
        (VERDICT | {"prompt": "铁是金属。（√）"}, "（√）"),
        (OPEN | {"prompt": "什么是蒸发？\n答：汽化。"}, "答：汽化。"),
        (OPEN | {"prompt": "什么是蒸发？只在液体表面发生的，缓慢的汽化现象"}, OPEN["reference"]),
        (NO_KEY | {"prompt": "什么是蒸发？（5分）\n液体表面的汽化"}, "液体表面的汽化"),
        (NO_KEY | {"prompt": "蒸发：液体表面发生的缓慢的汽化", "section": TERMS}, "液体表面发生的缓慢的汽化"),
        (NO_KEY | {"type": QuestionType.BLANK, "prompt": "冰在____℃熔化。\t易\t0\t3"}, "易\t0\t3"),
        (NO_KEY | {"prompt": "翻译下面的句子。\n学而时习之。"}, ""),
        (NO_KEY | {"prompt": "水为何变少？小明很好奇。请解释。\n要求：不超过百字。"}, ""),
        (CHOICE | {"prompt": "缺乏维生素（A）会导致（ ）"}, ""),
        (CHOICE | {"section": Section(heading="一、选择题（把正确答案填在括号里，对的打（√））")}, ""),
        (VERDICT | {"prompt": "函数f（x）是连续的。", "reference": "false"}, ""),
        (OPEN | {"prompt": "什么是蒸发？\n答：______"}, ""),
        (OPEN | {"material": f"<p>问：什么是蒸发？答：{OPEN['reference']}</p>"}, ""),
    ],
)
def test_text_that_looks_like_a_key_is_found_in_all_that_students_see(fields, shown):
    assert shown_key(PaperQuestion(**fields)) == shown
