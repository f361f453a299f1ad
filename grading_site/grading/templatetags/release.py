"""What waits for a teacher or a student after release, for the pages of the apps below this one."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import template
from django.db.models import Count, F, QuerySet
from django.utils.html import format_html

from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam
from grading_site.filters import points
from grading_site.grading.models import Appeal, Release
from grading_site.grading.release.appeals import appeals_of
from grading_site.grading.release.freezing import due_answers
from grading_site.grading.release.results import withdrawals
from grading_site.grading.tries import count_higher_tries
from grading_site.prepared import prepared

register = template.Library()


@register.filter
def waiting_appeals(exam: Exam) -> int:
    """None can be answered while the scores are withdrawn."""
    return appeals_of(exam).filter(outcome=None).count() if exam.released_at else 0


@register.filter
def waiting_changes(exam: Exam) -> int:
    return due_answers(*exam.paper().select_related("current_rubric")).count() if exam.released_at else 0


@register.filter
def with_count(label: str, count: int) -> str:
    return format_html('{} <span class="tag doubt">{}</span>', label, count) if count else label


@register.inclusion_tag("grading/release/appeals_badge.html")
def appeals_badge(exam: Exam) -> dict[str, Any]:
    return {"exam": exam, "waiting": waiting_appeals(exam)}


@register.inclusion_tag("grading/release/notices.html", takes_context=True)
def result_notices(context: template.Context) -> dict[str, Any]:
    """A student's withdrawn results and unread replies."""
    user_id = context["request"].user.pk
    return {"withdrawn": _withdrawn_results(user_id), "replies": _unread_replies(user_id)}


@prepared
def _withdrawn_results(user_id: int) -> QuerySet[Release]:
    sat = Attempt.objects.filter(student__user=user_id, submitted_at__isnull=False)
    return withdrawals().filter(exam__deleted_at=None, exam__in=sat.values("exam")).select_related("exam")


@prepared
def _unread_replies(user_id: int) -> QuerySet[Any]:
    replies = Appeal.objects.filter(
        reply_unread=True,
        answer__attempt__student__user=user_id,
        answer__uncounted="",
        answer__question__removed_at=None,
        answer__question__exam__deleted_at=None,
        answer__question__exam__released_at__isnull=False,
    )
    by_exam = replies.values(exam=F("answer__question__exam"), title=F("answer__question__exam__title"))
    return by_exam.annotate(count=Count("pk")).order_by("exam")


@register.inclusion_tag("grading/release/returned.html")
def returned_work(attempt: Attempt) -> dict[str, Any]:
    """The teacher's comments on the try that was returned, for its student's new draft."""
    commented = Answer.objects.filter(
        attempt=attempt.earlier_id, question__removed_at=None, standing__mark__comment__gt=""
    ).order_by("question__position")
    return {
        "attempt": attempt,
        "comments": commented.values_list("question", "question__full_label", "standing__mark__comment"),
    }


@register.inclusion_tag("grading/release/higher_tries.html")
def higher_tries(exam: Exam) -> dict[str, Any]:
    return {"exam": exam, "count": exam.homework and count_higher_tries(exam)}


@register.filter
def readable(answer: Answer) -> str:
    return answer.question.kind.readable_answer(answer.text)


@register.filter
def total_move(totals: Mapping[int, tuple[Decimal, Decimal]], attempt_id: int) -> str:
    return " → ".join(map(points, totals[attempt_id]))
