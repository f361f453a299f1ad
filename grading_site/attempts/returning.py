"""Returning homework for another try."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.attempts.deadlines import deadline_for, submit_attempt
from grading_site.attempts.invigilation import check_unreleased
from grading_site.attempts.models import Attempt
from grading_site.attempts.tries import copy_try, hold_drafts
from grading_site.exams.models import Exam
from grading_site.refusals import Refusal

MAX_NOTE_CHARS = 1_000
OPEN_FOR = timedelta(days=366)
"""Returned work can be handed in after the last day for late work, and in effect until the scores are released."""


def return_work(exam: Exam, student_ids: Collection[int], *, note: str = "") -> int:
    """Give each student a draft of the try that counts, and say how many got one. Safe to repeat.

    It passes over those who have handed nothing in, have it back already, have no account, or wrote on an answer sheet.
    """
    note = checked_text(note, _("Note to the students"), longest=MAX_NOTE_CHARS, required=False)
    if not exam.homework:
        raise Refusal(_("Only homework can be returned for another try."))
    chosen = set(student_ids)
    able = exam.attempts.filter(student__active=True, student__user__isnull=False).exclude(ending=Attempt.Ending.SCAN)
    return sum(_begin_try(exam, pk, note) for pk in able.values_list("student", flat=True) if pk in chosen)


@transaction.atomic
def _begin_try(exam: Exam, student_id: int, note: str) -> bool:
    """One transaction for each student, so that no save waits for a whole class."""
    check_unreleased(exam)
    tries = Attempt.with_set_aside.filter(exam=exam, student=student_id)
    hold_drafts(exam, [student_id])
    draft, earlier = tries.filter(submitted_at=None).first(), tries.filter(set_aside=False).first()
    if earlier is None or (draft and draft.earlier_id):
        return False
    if draft:
        # They began on the site, and then handed in a file instead. The draft is kept.
        submit_attempt(draft, Attempt.Ending.DEADLINE)
    now = timezone.now()
    times = {"reopened_until": now + OPEN_FOR, "deadline": deadline_for(exam, now, 0, now + OPEN_FOR)}
    copy_try(earlier, Attempt(earlier=earlier, note=note, **times))
    return True
