from typing import Any

from django import template

from grading_site.exams.models import Exam
from grading_site.grading.careful.consent import is_on
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Consent

register = template.Library()


@register.simple_tag
def llm_for(exam: Exam) -> dict[str, Any] | None:
    """None where no page need mention a language model: the site has none, and the exam has used none."""
    endpoint = current_endpoint()
    return (
        {"endpoint": endpoint, "is_on": is_on(exam)} if endpoint or Consent.objects.filter(exam=exam).exists() else None
    )
