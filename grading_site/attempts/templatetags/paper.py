from django import template

from grading_site.attempts.paper import StudentPaper
from grading_site.exams.models import Question
from grading_site.outline import MainQuestion

register = template.Library()


@register.filter
def main_question(question: Question, paper: StudentPaper) -> MainQuestion[Question]:
    return paper.main_question_of[question]


@register.filter
def as_shuffled(question: Question, paper: StudentPaper | None) -> Question | None:
    """The question on a student's shuffled paper, if it differs there."""
    shown = paper.questions[paper.questions.index(question)] if paper and paper.order else None
    return shown if shown and (shown.label != question.label or shown.option_order) else None
