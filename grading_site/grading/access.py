from typing import Any

from django.shortcuts import get_object_or_404

from grading_site.accounts.models import User
from grading_site.grading.scores import submitted_answers, with_scores


def taught_answer(user: User, answer_id: int) -> Any:
    """A submitted answer, with its scores."""
    answers = submitted_answers(question__exam__course__teachers=user, question__exam__deleted_at=None)
    related = ("question__exam__course", "question__current_rubric", "attempt__student")
    return get_object_or_404(with_scores(answers).select_related(*related), pk=answer_id)
