"""Actions on exams."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course
from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Exam
from grading_site.refusals import Refusal

MAX_MINUTES = 7 * 24 * 60


def create_exam(
    course: Course,
    *,
    title: str,
    instructions: str = "",
    opens_at: datetime | None = None,
    closes_at: datetime | None = None,
    time_limit: int | None = None,
) -> Exam:
    """Students see nothing of it until it is published."""
    exam = Exam(course=course, title=title, instructions=instructions)
    exam.opens_at, exam.closes_at, exam.time_limit = opens_at, closes_at, time_limit
    _check_settings(exam)
    exam.save()
    return exam


def _check_settings(exam: Exam) -> None:
    exam.title = checked_text(exam.title, _("Title"), longest=200)
    exam.instructions = checked_text(exam.instructions, _("Instructions"), longest=10_000, required=False)
    if any(moment and not 2000 <= moment.year <= 2999 for moment in (exam.opens_at, exam.closes_at)):
        raise Refusal(_("Check the year of the opening and closing times."))
    if exam.opens_at and exam.closes_at and exam.closes_at <= exam.opens_at:
        raise Refusal(_("The exam must close after it opens."))
    if exam.time_limit is not None and not 1 <= exam.time_limit <= MAX_MINUTES:
        raise Refusal(_("The time limit must be from 1 to %(limit)d minutes.") % {"limit": MAX_MINUTES})
