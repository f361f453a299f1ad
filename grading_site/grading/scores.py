"""Which answers count, what each scores and whether its mark is current: one definition for every page and file."""

from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Coalesce

from grading_site.attempts.models import Answer, Attempt, on_current_text

# Assessed since its text or its rubric last changed.
UP_TO_DATE = Q(pending=False, question__state__rubric=F("question__current_rubric"))
HAS_CURRENT_MARK = Q(standing__mark__points__isnull=False) & on_current_text("standing__mark")
# The released score is of this very text, and not one that a student's other try has left.
RELEASED_AS_WRITTEN = on_current_text("standing__released") & Q(standing__released__answer=F("pk"))
# These two need `with_scores`.
MARKED_EARLIER_TEXT = Q(teacher_points__isnull=False) & ~on_current_text("standing__mark")
DOUBTFUL = Q(teacher_points=None, machine_points__isnull=False, grade__needs_review=True)


def submitted_answers(**filters: Any) -> QuerySet[Answer]:
    """The answers that count: those on record, less any that "answer any k" leaves out."""
    return answers_on_record(uncounted="", **filters)


def graded_answers(**filters: Any) -> QuerySet[Answer]:
    """Those that count, and those of homework's other tries, whose marks go on teaching and whose totals compete."""
    # A subquery, since PostgreSQL would begin a join from the students, once for each question.
    tries = Attempt.with_set_aside.filter(set_aside=True, student__active=True, exam__homework=True)
    other_try = Q(attempt__in=tries.exclude(ending=Attempt.Ending.DEADLINE))
    handed_in = Answer.objects.filter(Q(attempt__set_aside=False) | other_try, attempt__submitted_at__isnull=False)
    return handed_in.filter(question__removed_at=None, uncounted="", **filters)


def enrolled_answers(**filters: Any) -> QuerySet[Answer]:
    """Those of the students on the roster. A removed student's are graded, but not marked, released or analysed."""
    return submitted_answers(attempt__student__active=True, **filters)


def answers_on_record(**filters: Any) -> QuerySet[Answer]:
    """Handed in and not set aside, to a question that is still in the paper."""
    return Answer.objects.filter(
        attempt__submitted_at__isnull=False, attempt__set_aside=False, question__removed_at=None, **filters
    )


def with_scores(answers: QuerySet[Answer]) -> QuerySet[Any]:
    """Annotate each answer with the following. Each is null, never 0, where there is none.

    - `machine_points`: the grade, unless the text or the rubric has changed since.
    - `teacher_points`: the latest mark, held to the question's maximum in case that was lowered.
    - `current_mark`: `teacher_points`, unless the text has changed since. Only this says anything about the text.
    - `live_points`: the mark if there is one, or else the grade.
    - `score`: what counts. Release freezes it; until then it is `live_points`.
    """
    too_high = Q(standing__mark__points__gt=F("question__max_score"))
    return answers.annotate(
        machine_points=Case(When(UP_TO_DATE, then="grade__points")),
        teacher_points=Case(When(too_high, then="question__max_score"), default="standing__mark__points"),
        current_mark=Case(When(HAS_CURRENT_MARK, then="teacher_points")),
        live_points=Coalesce("teacher_points", "machine_points"),
        score=Coalesce("standing__released__points", "live_points"),
    )
