"""Taking the answers that do not count out of grading."""

from django.db import transaction

from grading_site.attempts.models import Answer
from grading_site.grading.assessing import locked_state
from grading_site.grading.models import Assessment, Grade


def drop_uncounted_grades() -> None:
    """Clear their `pending` flags. If one had been graded, its class is graded and grouped again without it."""
    waiting = Answer.objects.filter(pending=True).exclude(uncounted="")
    for question_id in set(waiting.values_list("question", flat=True)):
        with transaction.atomic():
            state = locked_state(question_id)
            ids = list(waiting.filter(question=question_id).select_for_update().values_list("pk", flat=True))
            Answer.objects.filter(pk__in=ids).update(pending=False)
            Grade.objects.filter(answer__in=ids).delete()
            if Assessment.objects.filter(answer__in=ids).delete()[0]:
                state.changes, state.regroup, state.tries = state.changes + 1, True, 0
                state.save()
