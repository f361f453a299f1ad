"""How far grading has come, read from the database alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Q

from grading_site.exams.models import Exam, Question
from grading_site.grading.careful.queueing import NOT_RELEASED
from grading_site.grading.learning import still_learning
from grading_site.grading.models import Judging
from grading_site.grading.scores import (
    DOUBTFUL,
    MARKED_EARLIER_TEXT,
    UP_TO_DATE,
    enrolled_answers,
    submitted_answers,
    with_scores,
)


@dataclass(frozen=True, kw_only=True)
class CarefulProgress:
    """The careful pass has `judged` so many of its `total`. It is not waited for on the unmarked answers `by_words`."""

    running: bool = False
    judged: int = 0
    total: int = 0
    by_words: int = 0

    @classmethod
    def sum(cls, parts: Iterable["CarefulProgress"]) -> "CarefulProgress":
        each = list(parts)
        counts = {name: sum(getattr(part, name) for part in each) for name in ("judged", "total", "by_words")}
        return cls(running=any(part.running for part in each), **counts)


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Counts of submitted answers. `doubtful` ones have only a grade; `unscored` ones have no grade and no mark.

    `changed` ones are among the `marked`, but their text has changed since. One mark settles identical answers, so
    the doubtful ones take only as many marks as there are `doubtful_texts`.
    """

    total: int = 0
    assessed: int = 0
    marked: int = 0
    changed: int = 0
    doubtful: int = 0
    doubtful_texts: int = 0
    unscored: int = 0
    learning: bool = False
    careful: CarefulProgress = field(default_factory=CarefulProgress)

    @property
    def updating(self) -> bool:
        """Whether first grades, or the lessons of a mark, are still to come."""
        return self.learning or self.assessed < self.total

    @property
    def busy(self) -> bool:
        """Whether a worker still has something to do."""
        return self.updating or self.careful.running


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
            doubtful_texts=Count("text", filter=DOUBTFUL, distinct=True),
            unscored=Count("pk") - Count("live_points"),
        )
    )
    found = {row.pop("question"): row for row in counts}
    careful = careful_progress(ids)
    # Asked again, because an assessment that was stored meanwhile has yet to be learned from.
    learning.update(states.values_list("pk", flat=True))
    return {
        pk: Progress(**found.get(pk, {}), learning=pk in learning and pk in found, careful=careful[pk]) for pk in ids
    }


def careful_progress(question_ids: Sequence[int]) -> dict[int, CarefulProgress]:
    def count(*states: Judging) -> Count:
        return Count("pk", filter=Q(assessment__judging__in=states))

    rows = (
        submitted_answers(question__in=question_ids, question__type=Question.Type.OPEN)
        .filter(UP_TO_DATE)
        .values("question")
        .annotate(
            running=count(*Judging.unfinished()),
            judged=count(Judging.STAGED, Judging.DONE),
            total=count(Judging.WAITING, Judging.STAGED, Judging.DONE),
            by_words=Count(
                "pk", filter=Q(NOT_RELEASED, assessment__judging=Judging.BY_WORDS, standing__mark__points=None)
            ),
        )
    )
    counts = rows.values_list("question", "running", "judged", "total", "by_words")
    found = {
        pk: CarefulProgress(running=running > 0, judged=judged, total=total, by_words=by_words)
        for pk, running, judged, total, by_words in counts
    }
    return {pk: found.get(pk, CarefulProgress()) for pk in question_ids}
