"""A question's answers, filtered."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from grading_site.exams.models import Question
from grading_site.grading.scores import DOUBTFUL, MARKED_EARLIER_TEXT, enrolled_answers, with_scores
from termsim_engine.scoring.evidence import Outcome


class Show(models.TextChoices):
    ALL = "", _("All answers")
    DOUBTFUL = "doubtful", _("Doubtful")
    UNSCORED = "unscored", _("Without a score")
    UNMARKED = "unmarked", _("Not marked")
    MARKED = "marked", _("Marked")
    CHANGED = "changed", _("Changed since marked")


_SHOWN = {
    Show.ALL: Q(),
    Show.DOUBTFUL: DOUBTFUL,
    Show.UNSCORED: Q(live_points=None),
    Show.UNMARKED: Q(teacher_points=None),
    Show.MARKED: Q(teacher_points__isnull=False),
    Show.CHANGED: MARKED_EARLIER_TEXT,
}


@dataclass(frozen=True, kw_only=True)
class Filters:
    """`point` is the place of a standard answer and of a point in it, and `met` whether the machine found it."""

    show: Show = Show.ALL
    score: Decimal | None = None
    text: str = ""
    point: tuple[int, int] | None = None
    met: bool = True

    @property
    def by_grade(self) -> bool:
        """Whether being listed tells something of an answer's grade."""
        return self.show is Show.DOUBTFUL or self.score is not None or self.point is not None


def filtered_answers(question: Question, filters: Filters) -> QuerySet[Any]:
    answers = with_scores(enrolled_answers(question=question)).filter(_SHOWN[filters.show])
    if filters.score is not None:
        answers = answers.filter(live_points=filters.score)
    if filters.text:
        answers = answers.filter(text__icontains=filters.text)
    if filters.point:
        standard, point = filters.point
        outcomes = [outcome.value for outcome in Outcome if (outcome is Outcome.MET) == filters.met]
        found = {"standard_answer": standard, f"evidence__{point}__outcome__in": outcomes}
        answers = answers.filter(**{f"assessment__content__{path}": value for path, value in found.items()})
    return answers.order_by("pk")
