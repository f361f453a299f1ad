"""Release freezes scores; a later change waits until it is released too."""

from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Case, F, Model, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.exams.models import Question, RubricVersion
from grading_site.grading.models import AnswerStanding, Release, ReleasedScore
from grading_site.grading.scores import DOUBTFUL, RELEASED_AS_WRITTEN, submitted_answers, with_scores

ASSESSED = Q(pending=False, assessment__rubric=F("question__current_rubric"))


def copy_scores(answers: QuerySet[Any], *, by: User, release: Release | None = None) -> None:
    """Add a released score for each of `answers`, which come from `with_scores`. It counts once `point_to` has it."""
    columns = {
        "answer_id": F("pk"),
        "attempt_id": F("attempt"),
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
        "taught": Case(When(ASSESSED, then="grade__taught")),
    }
    if release is None:
        # An appeal changes the score alone, and the student keeps the evidence that they appealed against.
        columns |= {name: F(f"standing__released__{name}") for name in ("rubric_id", "assessment", "taught")}
    _insert(ReleasedScore, answers.filter(live_points__isnull=False), columns)
    _insert(AnswerStanding, answers.filter(standing=None), {"answer_id": F("pk")})


def _insert(model: type[Model], source: QuerySet[Any], columns: dict[str, Any]) -> None:
    """The ORM has no INSERT ... SELECT, and passing a large exam through Python would take many seconds."""
    select, parameters = source.values_list(*columns.values()).query.sql_with_params()
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) {select} ON CONFLICT DO NOTHING", parameters)


def point_to(scores: QuerySet[ReleasedScore]) -> None:
    """Make these the scores that count, the latest of them where an answer has several."""
    latest = scores.filter(answer=OuterRef("answer")).order_by("-pk").values("pk")[:1]
    AnswerStanding.objects.filter(answer__in=scores.values("answer")).update(released=Subquery(latest))


def due_answers(*questions: Question) -> QuerySet[Any]:
    """The answers that a release would cover: never released, or with another text, rubric or mark than was.

    A grade that has merely drifted, through learning or an upgrade, is not due.
    Nor is a removed student's answer, unless they have had its score already.
    """
    current = {question.pk: question.rubric.content for question in questions}
    versions = RubricVersion.objects.filter(question__in=current).values_list("pk", "question", "content")
    replaced = [pk for pk, question_id, content in versions if content != current[question_id]]
    return with_scores(submitted_answers(question__in=current)).filter(
        Q(attempt__student__active=True) | Q(standing__released__isnull=False),
        Q(standing__released=None)
        | Q(standing__released__rubric__in=replaced)
        | ~RELEASED_AS_WRITTEN
        | _mark_differs("points")
        | (Q(teacher_points__isnull=False) & (_mark_differs("comment") | _mark_differs("points_met"))),
    )


def _mark_differs(field: str) -> Q:
    """Compare the latest mark with the released one by value, so that a mark that was undone leaves nothing due."""
    latest, released = (
        Coalesce(Cast(f"{mark}__{field}", TextField()), Value(""), output_field=TextField())
        for mark in ("standing__mark", "standing__released__mark")
    )
    return ~Q(Exact(latest, released))
