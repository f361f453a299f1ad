from django import template
from django.urls import reverse

from grading_site.exams.models import Question
from grading_site.grading.scores import submitted_answers

register = template.Library()
KEPT_TABS = ("grading:answers", "grading:groups")


@register.simple_tag(takes_context=True)
def neighbour(context: template.Context, offset: int) -> dict[str, str] | None:
    """The `label` and `url` of the question `offset` places from this one, on the same tab.

    From one answer's page it is the same student's answer, since one part often builds on another.
    """
    question: Question = context["question"]
    other = Question.objects.filter(exam=question.exam_id, removed_at=None, position=question.position + offset).first()
    if other is None:
        return None
    view = context["request"].resolver_match.view_name
    tab = context.get("tab", view)
    name, pk = tab if tab in KEPT_TABS else "grading:desk", other.pk
    if view == "grading:answer":
        same_student = submitted_answers(question=other, attempt=context["card"].answer.attempt_id).first()
        name, pk = (view, same_student.pk) if same_student else (name, pk)
    return {
        "label": other.full_label,
        "url": reverse(name, args=[pk], query={"names": 1} if context["names"] else None),
    }
