"""An exam's scores as arrays. An object for each answer would take longer to build than the query takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Case, FloatField, QuerySet, When
from django.db.models.functions import Cast
from numpy.typing import NDArray

from grading_site.accounts.classes import in_class
from grading_site.exams.models import Question
from grading_site.grading.scores import enrolled_answers, with_scores
from grading_site.reports.batching import question_batches
from grading_site.reports.statistics import Scores

NO_GROUP = 0


@dataclass(frozen=True)
class ScoredAnswers:
    """One question's answers that have a score. `scores` are in points."""

    ids: NDArray[np.int64]
    groups: NDArray[np.int64]
    scores: NDArray[np.float64]


def analysed_answers(question_ids: Sequence[int], class_name: str = "") -> QuerySet[Any]:
    """Those of the students on the roster, with `sheet_score` as the score that the grade sheet has."""
    answers = with_scores(enrolled_answers(question__in=question_ids).filter(in_class(class_name, "attempt__student")))
    unreleased = When(question__exam__released_at=None, then="live_points")
    return answers.annotate(sheet_score=Case(unreleased, default="standing__released__points"))


def read_scores(
    questions: Sequence[Question], class_name: str = ""
) -> tuple[dict[int, ScoredAnswers], Scores, NDArray[np.int64], NDArray[np.bool_]]:
    """Each question's scored answers, the table of scores, its rows' attempts, and which rows lack no score."""
    columns = ("question", "pk", "attempt", "grade__group", Cast("sheet_score", FloatField()))
    rows = np.empty((0, len(columns)))
    for ids in question_batches(questions):
        if read := list(analysed_answers(ids, class_name).values_list(*columns)):
            rows = np.vstack([rows, np.array(read, float)])
    asked, answers, attempts, groups = np.nan_to_num(rows[:, :-1], nan=NO_GROUP).astype(np.int64).T
    scores = rows[:, -1]
    students, student = np.unique(attempts, return_inverse=True)
    table = np.full((len(students), len(questions)), np.nan)
    scored = {}
    for column, question in enumerate(questions):
        own = (asked == question.pk) & ~np.isnan(scores)
        scored[question.pk] = ScoredAnswers(answers[own], groups[own], scores[own])
        table[student[own], column] = np.rint(100 * scores[own])
    return scored, table, students, ~np.isin(students, attempts[np.isnan(scores)])
