from django import template

from grading_site.attempts.deadlines import extra_minutes
from grading_site.attempts.models import Attempt
from grading_site.attempts.tries import due_for, is_late

register = template.Library()


@register.filter
def handed_in_late(attempt: Attempt) -> bool:
    if attempt.first_in_at is None:
        return False
    return is_late(attempt.first_in_at, due_for(attempt.exam, extra_minutes(attempt.exam_id, attempt.student_id)))
