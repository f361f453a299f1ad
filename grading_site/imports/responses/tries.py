"""A student's changed document is a new try at homework, so that the earlier one is kept with its marks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.attempts.counting import recount_answers
from grading_site.attempts.models import Attempt
from grading_site.attempts.tries import copy_try, count_try, hold_drafts
from grading_site.exams.models import Exam, Question
from grading_site.grading.locks import lock_scores
from grading_site.imports.responses.comparing import answer_effect, stored_answers
from grading_site.imports.responses.values import Batch, Effect, NewTry
from grading_site.refusals import Conflict


def find_new_tries(
    batches: Sequence[Batch], questions: Mapping[int, Question], attempts: Mapping[str, int]
) -> tuple[NewTry, ...]:
    """`attempts` are by the students' numbers in the file."""
    changed = defaultdict(list)
    for batch in batches:
        given = {attempts[one.student]: one for one in batch.answers if one.student in attempts}
        spec = questions[batch.question_id].rubric.spec
        for pk, stored in stored_answers(batch.question_id, given).items():
            if answer_effect(spec, given[pk], stored) is Effect.CHANGED_ANSWER:
                changed[given[pk].student].append(batch.question_id)
    return tuple(NewTry(number, attempts[number], tuple(ids)) for number, ids in changed.items())


def begin_try(exam: Exam, new: NewTry) -> None:
    """Its changed answers are left blank, for the file's to be written into them."""
    lock_scores(exam)
    hold_drafts(exam, exam.attempts.filter(pk=new.attempt_id).values("student"))
    if (earlier := exam.attempts.filter(pk=new.attempt_id).first()) is None:
        raise Conflict(_("A student has handed in again since this preview. Preview the file again."))
    if earlier.ending != Attempt.Ending.SCAN:
        attempt = Attempt(submitted_at=timezone.now(), ending=Attempt.Ending.IMPORT)
        copy_try(earlier, attempt, blank=new.question_ids)
        recount_answers(exam.pk, [attempt.pk])
        count_try(attempt)
