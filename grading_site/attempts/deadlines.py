"""The server's clock ends an attempt, whatever the browser does."""

from django.db import transaction
from django.utils import timezone

from grading_site.attempts.models import Answer, Attempt


@transaction.atomic
def submit_attempt(attempt: Attempt, ending: Attempt.Ending) -> None:
    """Hand in whatever is saved. Doing it twice changes nothing."""
    if not Attempt.objects.filter(pk=attempt.pk, submitted_at=None).update(submitted_at=timezone.now(), ending=ending):
        return
    blanks = [Answer(attempt=attempt, question=question) for question in attempt.exam.paper()]
    Answer.objects.bulk_create(blanks, ignore_conflicts=True)
    attempt.answers.update(pending=True, tries=0)


def close_expired_attempts() -> None:
    for attempt in Attempt.objects.filter(submitted_at=None, deadline__lt=timezone.now()):
        submit_attempt(attempt, Attempt.Ending.DEADLINE)
