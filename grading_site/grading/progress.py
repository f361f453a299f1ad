"""How far grading has come, read from the database alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count

from grading_site.exams.models import Exam
from grading_site.grading.learning import still_learning
from grading_site.grading.scores import (
    DOUBTFUL,
    MARKED_EARLIER_TEXT,
    UP_TO_DATE,
    enrolled_answers,
    with_scores,
)


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Counts of submitted answers. `doubtful` ones have only a grade; `unscored` ones have no grade and no mark.

    `changed` ones are among the `marked`, but their text has changed since.
    """

    total: int = 0
    assessed: int = 0
    marked: int = 0
    changed: int = 0
    doubtful: int = 0
    unscored: int = 0
    learning: bool = False

    @property
    def busy(self) -> bool:
        """Whether a worker still has something to do."""
        return self.learning or self.assessed < self.total


def being_graded(progress: Mapping[int, Progress]) -> set[int]:
    """The questions whose grades and groups are yet to come, as after a regrade. Learning from a mark is not that."""
    regrouping = still_learning().filter(pk__in=[pk for pk, each in progress.items() if each.learning], regroup=True)
    return {pk for pk, each in progress.items() if each.assessed < each.total} | {state.pk for state in regrouping}


def progress_by_question(exam: Exam, *question_ids: int) -> dict[int, Progress]:
    """Progress by question id, for the given questions or else for the whole paper."""
    ids = question_ids or list(exam.paper().values_list("pk", flat=True))
    states = still_learning().filter(pk__in=ids)
    learning = set(states.values_list("pk", flat=True))
    counts = (
        with_scores(enrolled_answers(question__in=ids))
        .values("question")
        .annotate(
            total=Count("pk"),
            assessed=Count("pk", filter=UP_TO_DATE),
            marked=Count("teacher_points"),
            changed=Count("pk", filter=MARKED_EARLIER_TEXT),
            doubtful=Count("pk", filter=DOUBTFUL),
            unscored=Count("pk") - Count("live_points"),
        )
    )
    found = {row.pop("question"): row for row in counts}
    return {pk: Progress(**found.get(pk, {}), learning=pk in learning and pk in found) for pk in ids}
