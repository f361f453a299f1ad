"""Release freezes scores; every later change is a logged act."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Case, F, Model, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.grading.models import Mark, Release, ReleasedScore, Score
from grading_site.grading.scores import submitted_answers, with_scores

DOUBTFUL = Q(teacher_points=None, machine_points__isnull=False, grade__needs_review=True)
ASSESSED = Q(pending=False, assessment__rubric=F("question__current_rubric"))


def copy_scores(answers: QuerySet[Any], *, by: User, release: Release | None = None) -> None:
    """Add a released score for each of `answers`, which come from `with_scores`. It counts once `point_to` has it."""
    columns = {
        "answer_id": F("pk"),
        "release_id": Cast(Value(release and release.pk), BigIntegerField()),
        "points": F("live_points"),
        "mark_id": Case(When(teacher_points__isnull=False, then="standing__mark")),
        "doubtful": Case(When(DOUBTFUL, then=True), default=False),
        "rubric_id": F("question__current_rubric"),
        "answer_revision": F("revision"),
        "by_id": Value(by.pk),
        "created_at": Value(timezone.now()),
        "text": F("text"),
        "assessment": Case(When(ASSESSED, then="assessment__content")),
    }
    if release is None:
        # A mark changes the score alone. A newer rubric waits for a release of its own.
        columns |= {"rubric_id": F("standing__released__rubric"), "assessment": F("standing__released__assessment")}
    _insert(ReleasedScore, answers.filter(live_points__isnull=False), columns)
    _insert(Score, answers.filter(standing=None), {"answer_id": F("pk")})


def _insert(model: type[Model], source: QuerySet[Any], columns: dict[str, Any]) -> None:
    """The ORM has no INSERT ... SELECT, and passing a large exam through Python would take many seconds."""
    select, parameters = source.values_list(*columns.values()).query.sql_with_params()
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) {select} ON CONFLICT DO NOTHING", parameters)


def point_to(scores: QuerySet[ReleasedScore]) -> None:
    """Make these the scores that count, the latest of them where an answer has several."""
    latest = scores.filter(answer=OuterRef("answer")).order_by("-pk").values("pk")[:1]
    Score.objects.filter(answer__in=scores.values("answer")).update(released=Subquery(latest))


def refreeze_marked(marks: Sequence[Mark], *, by: User) -> None:
    """A mark on a released answer changes that answer's score, and no other's."""
    released = submitted_answers(pk__in=[mark.answer_id for mark in marks], standing__released__isnull=False)
    if not released.exists():
        return
    copy_scores(with_scores(released).filter(teacher_points__isnull=False), by=by)
    for answer in released.filter(standing__mark__points=None).values_list("pk", flat=True):
        _restore_grade(answer, by)
    point_to(ReleasedScore.objects.filter(answer__in=released))


def _restore_grade(answer_id: int, by: User) -> None:
    """Taking a mark back restores the grade that was released. Any other grade waits for a release of its own."""
    score = ReleasedScore.objects.filter(answer=answer_id).exclude(release=None).order_by("pk").last()
    if score and score.mark_id is None:
        score.pk, score.release, score.by, score.created_at = None, None, by, timezone.now()
        score.save(force_insert=True)
