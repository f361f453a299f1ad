from django import template

from grading_site.exams.models import Question
from grading_site.outline import split_label

register = template.Library()
LINE_CHARS = 32


@register.filter
def option_columns(question: Question) -> int:
    """As many options to a line as fit, the way papers are set."""
    longest = max(map(len, question.options), default=0)
    return next((columns for columns in (4, 2) if longest * columns <= LINE_CHARS), 1)


@register.filter
def part_label(question: Question) -> str:
    """（2） of 21（2）."""
    return split_label(question.label)[1]
