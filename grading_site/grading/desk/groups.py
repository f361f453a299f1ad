"""A question's groups, and a group's members."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Max, Min, QuerySet
from django.db.models.functions import Left

from grading_site.accounts.models import User
from grading_site.exams.models import Question
from grading_site.grading.desk.serving import UNMARKED
from grading_site.grading.models import DeskState, Mark
from grading_site.grading.scores import submitted_answers, with_scores


@dataclass(frozen=True)
class IdenticalAnswers:
    """A group's members that have the same text and the same mark, or none. `ids` has each one's revision.

    They are `left_out` if a teacher unticked them when the group was marked.
    """

    text: str
    mark: Decimal | None
    grade: Decimal | None
    doubtful: bool
    ids: dict[int, int]
    left_out: bool

    @property
    def first(self) -> int:
        return next(iter(self.ids))

    @property
    def box(self) -> str:
        """The value of their tick box, which `read_members` reads."""
        return " ".join(f"{pk}:{revision}" for pk, revision in self.ids.items())


@dataclass(frozen=True)
class GroupMark:
    """One mark given to `count` answers at once, of which `example` is one."""

    first_mark: int
    count: int
    points: Decimal
    example: str


def group_counts(question: Question) -> QuerySet[Any]:
    """For each group of two or more: its id, `unmarked`, and its `lowest` and `highest` scores. Most to do first."""
    return (
        with_scores(submitted_answers(question=question, grade__group__size__gt=1))
        .values("grade__group")
        .annotate(unmarked=Count("pk", filter=UNMARKED), lowest=Min("live_points"), highest=Max("live_points"))
        .order_by("-unmarked", "grade__group")
    )


def members_with(answer: Any) -> list[IdenticalAnswers]:
    """The answer's group, or itself while it has none. First those still to be marked, and the commonest texts."""
    group = answer.grade.group_id if hasattr(answer, "grade") else None
    members = submitted_answers(question=answer.question, **{"grade__group": group} if group else {"pk": answer.pk})
    fields = ("pk", "revision", "text", "current_mark", "machine_points", "grade__needs_review")
    found: dict[tuple[Any, ...], dict[int, int]] = defaultdict(dict)
    for pk, revision, text, mark, grade, doubtful in with_scores(members).order_by("pk").values_list(*fields):
        found[text, mark, grade, bool(doubtful)][pk] = revision
    left_out = {pk for desk in DeskState.objects.filter(question=answer.question) for pk in desk.left_out}
    copies = [
        IdenticalAnswers(text, mark, grade, doubtful, ids, not left_out.isdisjoint(ids))
        for (text, mark, grade, doubtful), ids in found.items()
    ]
    return sorted(copies, key=lambda each: (each.mark is not None, each.left_out, -len(each.ids)))


def undoable_group_marks(question: Question, teacher: User) -> list[GroupMark]:
    """The teacher's recent marks of groups that still stand, the latest first."""
    desk = DeskState.objects.filter(question=question, teacher=teacher).first()
    marked = submitted_answers(question=question, standing__mark__source=Mark.Source.GROUP)
    standing = {
        pk: (points, text)
        for pk, points, text in marked.values_list("standing__mark", "standing__mark__points", Left("text", 60))
    }
    found = []
    for act in reversed(desk.undoable if desk else []):
        if left := [standing[pk] for pk, _replaced in act if pk in standing]:
            points, text = left[0]
            found.append(GroupMark(act[0][0], len(left), points, question.kind.readable_answer(text)))
    return found
