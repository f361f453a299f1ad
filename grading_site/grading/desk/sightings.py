"""An answer whose grade a teacher has lately seen cannot be a blind check for them."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer
from grading_site.exams.models import Question
from grading_site.grading.models import Place, Sighting

REMEMBERED_FOR = timedelta(hours=6)


@transaction.atomic
def note_seen(question: Question, answer_ids: Collection[int], *, teacher: User) -> None:
    Sighting.objects.bulk_create(
        [Sighting(teacher=teacher, answer_id=pk) for pk in set(answer_ids)],
        update_conflicts=True,
        unique_fields=["teacher", "answer"],
        update_fields=["at"],
    )
    texts = Answer.objects.filter(pk__in=answer_ids).values("text")
    Place.objects.filter(question=question, teacher=teacher, drawn__text__in=texts).update(drawn=None)


def unseen(answers: QuerySet[Any], question: Question, teacher: User) -> QuerySet[Any]:
    """By text, since identical answers have the same grade."""
    seen = Sighting.objects.filter(teacher=teacher, answer__question=question, at__gt=timezone.now() - REMEMBERED_FOR)
    return answers.exclude(text__in=seen.values("answer__text"))
