"""Who may fetch what. Whatever is not yours, or not released, is a 404."""

from django.shortcuts import get_object_or_404

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Exam
from grading_site.grading.models import Appeal
from grading_site.grading.scores import submitted_answers


def own_submitted_attempt(user: User, exam_id: int) -> Attempt:
    """Released or not: `results.result_of` has nothing to show until it is."""
    attempts = get_object_or_404(Exam, pk=exam_id, deleted_at=None).attempts.filter(submitted_at__isnull=False)
    return get_object_or_404(attempts.select_related("exam__course", "student"), student__user=user)


def own_released_answer(user: User, answer_id: int) -> Answer:
    answers = submitted_answers(
        attempt__student__user=user, attempt__exam__deleted_at=None, standing__released__isnull=False
    )
    return get_object_or_404(answers.select_related("attempt__exam__course", "attempt__student"), pk=answer_id)


def taught_appeal(user: User, appeal_id: int) -> Appeal:
    appeals = Appeal.objects.filter(answer__in=submitted_answers(question__exam__in=taught_exams(user)))
    return get_object_or_404(appeals.select_related("answer__question__exam__course"), pk=appeal_id)
