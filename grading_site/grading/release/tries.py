"""A student's tries at homework, side by side. Nothing here reads a rubric or evidence, so no key can leak."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from django.db.models import F
from django.utils import timezone

from grading_site.accounts.models import Student, User
from grading_site.attempts.models import Answer
from grading_site.attempts.tries import tries_of
from grading_site.exams.models import Exam
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.scores import with_scores
from grading_site.grading.tries import total_of


@dataclass(frozen=True, kw_only=True)
class TriedAnswer:
    answer_id: int
    question_id: int
    text: str
    uncounted: str
    points: Decimal | None
    by_teacher: bool
    comment: str


@dataclass(frozen=True, kw_only=True)
class Try:
    """`handed_in_at` is null for a draft. `note` came with the work that was returned to begin this try."""

    attempt_id: int
    number: int
    handed_in_at: datetime | None
    open: bool
    counts: bool
    returned: bool
    note: str
    total: Decimal | None
    answers: list[TriedAnswer]


def tries_for_teacher(exam: Exam, student: Student, teacher: User) -> list[Try]:
    tries = _tries(exam, student)
    record_grades_seen(teacher, [answer.answer_id for each in tries for answer in each.answers])
    return tries


def tries_for_student(exam: Exam, student: Student) -> list[Try]:
    """Until release: no points, which would tell the right options, and only the comments on returned work.

    Afterwards, the try that counts has its points and comments in the released result alone.
    """

    def shown(whole: Try) -> Try:
        if exam.released_at and not whole.counts:
            return whole
        answers = [
            replace(each, points=None, by_teacher=False, comment=each.comment if whole.returned else "")
            for each in whole.answers
        ]
        return replace(whole, total=None, answers=answers)

    return [shown(each) for each in _tries(exam, student)]


def _tries(exam: Exam, student: Student) -> list[Try]:
    attempts, answers = tries_of(exam, student), defaultdict(list)
    # A draft can be begun before a file is imported, and handed in after it.
    attempts.sort(key=lambda each: each.started_at if each.lapsed else each.submitted_at or timezone.now())
    rows = with_scores(Answer.objects.filter(attempt__in=attempts, question__removed_at=None))
    for row in rows.annotate(comment=F("standing__mark__comment")).order_by("question__position"):
        answers[row.attempt_id].append(
            TriedAnswer(
                answer_id=row.pk,
                question_id=row.question_id,
                text=row.text,
                uncounted=row.uncounted,
                points=None if row.uncounted else row.live_points,
                by_teacher=row.teacher_points is not None,
                comment=row.comment or "",
            )
        )
    return [
        Try(
            attempt_id=attempt.pk,
            number=number,
            handed_in_at=None if attempt.lapsed else attempt.submitted_at,
            open=attempt.submitted_at is None,
            counts=not attempt.set_aside,
            returned=any(later.earlier_id == attempt.pk for later in attempts),
            note=attempt.note,
            total=total_of([each.points for each in answers[attempt.pk] if not each.uncounted]),
            answers=answers[attempt.pk],
        )
        for number, attempt in enumerate(attempts, 1)
    ]
