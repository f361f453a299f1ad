from django import template

from grading_site.attempts.paper import StudentPaper
from grading_site.exams.models import Question
from grading_site.outline import MainQuestion

register = template.Library()


@register.filter
def main_question(question: Question, paper: StudentPaper) -> MainQuestion[Question]:
    return paper.main_question_of[question]
