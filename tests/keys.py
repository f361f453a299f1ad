"""A standard answer with every kind of instruction, for a question of 6 points."""

from dataclasses import replace

from grading_site.exams.questions import revise_question
from termsim_engine.scoring.drafting import draft_rubric

RULED = (
    "错误。吸收水分和无机盐；固定植株；储存营养物质。"
    "（判断2分，理由任答两点，每点2分；只答“水分”得1分；判断错误不得分；有错别字扣1分；其他答案合理即可）"
)


def with_key(question, reference):
    spec = question.rubric.spec
    spec = replace(spec, rubric=draft_rubric(spec.prompt, reference, spec.max_score))
    spec = replace(spec, html=replace(spec.html, standard_answers=()))
    revise_question(question, spec, author=question.rubric.author, based_on=question.rubric.number)
    question.refresh_from_db()
    return question
