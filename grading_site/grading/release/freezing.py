"""Release freezes scores; every later change is a logged act."""

from collections.abc import Sequence

from grading_site.accounts.models import User
from grading_site.grading.models import Mark, ReleasedScore, Score
from grading_site.grading.scores import submitted_answers, with_scores


def refreeze_marked(marks: Sequence[Mark], *, by: User) -> None:
    """A mark on a released answer changes that answer's score, and no other's."""
    by_answer = {mark.answer_id: mark for mark in marks}
    for answer in with_scores(submitted_answers(pk__in=by_answer, standing__released__isnull=False)):
        if answer.live_points is not None:
            mark = by_answer[answer.pk] if answer.teacher_points is not None else None
            released = ReleasedScore.objects.create(answer=answer, points=answer.live_points, mark=mark, by=by)
            Score.objects.filter(answer=answer).update(released=released)
