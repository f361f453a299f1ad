"""Questions and grades for the grader's tests."""

from decimal import Decimal

from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import Question, QuestionType


def open_question(prompt, reference, max_score=6, **changes):
    rubric = changes.pop("rubric", None) or draft_rubric(prompt, reference, Decimal(max_score))
    return Question(type=QuestionType.OPEN, prompt=prompt, max_score=Decimal(max_score), rubric=rubric, **changes)


FOREST_PROMPT = "森林对环境有哪些作用？"
FOREST_ANSWER = "①树根能够固定土壤，减少水土流失；②叶片吸收二氧化碳，释放氧气；③为野生动物提供栖息的场所。"
FOREST = open_question(FOREST_PROMPT, FOREST_ANSWER)
