"""A question's groups, and a group's members."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Max, Min, QuerySet

from grading_site.exams.models import Question
from grading_site.grading.desk.serving import UNMARKED
from grading_site.grading.scores import submitted_answers, with_scores


@dataclass(frozen=True)
class Copies:
    """A group's members that have the same text and the same mark, or none. `ids` has each one's revision."""

    text: str
    mark: Decimal | None
    grade: Decimal | None
    doubtful: bool
    ids: dict[int, int]

    @property
    def first(self) -> int:
        return next(iter(self.ids))


def group_counts(question: Question) -> QuerySet[Any]:
    """For each group of two or more: its id, `unmarked`, and its `lowest` and `highest` scores. Most to do first."""
    return (
        with_scores(submitted_answers(question=question, grade__group__size__gt=1))
        .values("grade__group")
        .annotate(unmarked=Count("pk", filter=UNMARKED), lowest=Min("live_points"), highest=Max("live_points"))
        .order_by("-unmarked", "grade__group")
    )


def members_with(answer: Any) -> list[Copies]:
    """The answer's group, or itself while it has none. The unmarked come first, and the commonest texts."""
    group = answer.grade.group_id if hasattr(answer, "grade") else None
    members = submitted_answers(question=answer.question, **{"grade__group": group} if group else {"pk": answer.pk})
    fields = ("pk", "revision", "standing__mark__answer_revision", "teacher_points", "text", "machine_points")
    found: dict[tuple[Any, ...], dict[int, int]] = defaultdict(dict)
    for pk, revision, marked_revision, mark, text, grade, doubtful in (
        with_scores(members).order_by("pk").values_list(*fields, "grade__needs_review")
    ):
        found[text, mark if marked_revision == revision else None, grade, bool(doubtful)][pk] = revision
    copies = [Copies(text, mark, grade, doubtful, ids) for (text, mark, grade, doubtful), ids in found.items()]
    return sorted(copies, key=lambda each: (each.mark is not None, -len(each.ids)))
