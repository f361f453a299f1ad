from typing import Any

from django import template

from grading_site.exams.models import Question
from grading_site.exams.reusing import reusable_questions
from grading_site.grading.reuse.sources import EarlierMarks, earlier_marks

register = template.Library()


@register.simple_tag(takes_context=True)
def has_earlier_questions(context: Any) -> bool:
    return reusable_questions(context["exam"], context["request"].user).exists()


@register.simple_tag(takes_context=True)
def earlier_marks_of(context: Any, question: Question) -> EarlierMarks | None:
    """For the Paper tab. They are counted once, for the whole paper."""
    request = context["request"]
    if not hasattr(request, "earlier_marks"):
        request.earlier_marks = earlier_marks(context["exam"], context["paper"].questions, request.user)
    return request.earlier_marks.get(question.pk)
