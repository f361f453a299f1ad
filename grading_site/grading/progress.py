"""How far grading has come, read from the database alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import Count, Q

from grading_site.exams.models import Exam, Question
from grading_site.grading.careful.queueing import NOT_RELEASED
from grading_site.grading.learning import still_learning
from grading_site.grading.models import Consulting, Judging, Precedent
from grading_site.grading.scores import (
    DOUBTFUL,
    MARKED_EARLIER_TEXT,
    UP_TO_DATE,
    enrolled_answers,
    submitted_answers,
    with_scores,
)
from grading_site.jobs.downloads import grading_waits, lacking_resources


@dataclass(frozen=True, kw_only=True)
class CarefulProgress:
    """The inference model has `judged` so many of its `total`. It is not waited for on the unmarked answers `by_words`.
    A reused question's precedents are among that total.

    The language model has `llm_replied` about so many of its `llm_total`. The `llm_failed` keep their local grade.
    It is `running` while any answer is left for either: `inferring`, or `llm_waiting`.
    """

    running: bool = False
    inferring: int = 0
    judged: int = 0
    total: int = 0
    by_words: int = 0
    llm_waiting: int = 0
    llm_replied: int = 0
    llm_failed: int = 0
    llm_total: int = 0

    @property
    def switched_off(self) -> bool:
        return not settings.CAREFUL

    @classmethod
    def of(cls, **counts: int) -> "CarefulProgress":
        return cls(running=bool(counts["inferring"] or counts["llm_waiting"]), **counts)

    @classmethod
    def sum(cls, parts: Iterable["CarefulProgress"]) -> "CarefulProgress":
        each, names = list(parts), vars(cls()).keys() - {"running"}
        return cls.of(**{name: sum(getattr(part, name) for part in each) for name in names})


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Counts of submitted answers. `doubtful` ones have only a grade; `unscored` ones have no grade and no mark.

    `changed` ones are among the `marked`, but their text has changed since. One mark settles identical answers, so
    the doubtful ones take only as many marks as there are `doubtful_texts`. A question is `by_hand` while only
    a teacher can score it, as the language resources are missing.
    """

    total: int = 0
    assessed: int = 0
    marked: int = 0
    changed: int = 0
    doubtful: int = 0
    doubtful_texts: int = 0
    unscored: int = 0
    learning: bool = False
    by_hand: bool = False
    careful: CarefulProgress = field(default_factory=CarefulProgress)

    @property
    def updating(self) -> bool:
        """Whether first grades, or the lessons of a mark, are on their way."""
        return not self.by_hand and (self.learning or self.assessed < self.total)

    @property
    def busy(self) -> bool:
        """Whether a worker still has something to do."""
        return self.updating or self.by_hand or self.careful.running


def being_graded(progress: Mapping[int, Progress]) -> set[int]:
    """The questions whose grades and groups are yet to come, as after a regrade. Learning from a mark is not that."""
    regrouping = still_learning().filter(pk__in=[pk for pk, each in progress.items() if each.learning], regroup=True)
    return {pk for pk, each in progress.items() if each.assessed < each.total} | {state.pk for state in regrouping}


def left_to_teachers(question_ids: Sequence[int]) -> set[int]:
    """The open questions that need not wait for missing language resources, which some schools never get.

    One in which a score is the machine's does wait, as that grade has yet to learn from the latest marks.
    """
    if not grading_waits(lacking_resources()):
        return set()
    answers = with_scores(enrolled_answers(question__in=question_ids, question__type=Question.Type.OPEN))
    by_machine = Count("machine_points", filter=Q(teacher_points=None))
    return {pk for pk, count in answers.values_list("question").annotate(count=by_machine) if not count}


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
    careful, by_hand = careful_progress(ids), left_to_teachers(ids)
    # Asked again, because an assessment that was stored meanwhile has yet to be learned from.
    learning.update(states.values_list("pk", flat=True))
    return {
        pk: Progress(
            **found.get(pk, {}), learning=pk in learning and pk in found, by_hand=pk in by_hand, careful=careful[pk]
        )
        for pk in ids
    }


def careful_progress(question_ids: Sequence[int]) -> dict[int, CarefulProgress]:
    def count(*states: Judging) -> Count:
        return Count("pk", filter=Q(assessment__judging__in=states))

    not_by_llm = ~Q(assessment__consulting__in=[Consulting.WAITING, Consulting.DONE])
    rows: Iterable[Any] = (
        submitted_answers(question__in=question_ids, question__type=Question.Type.OPEN)
        .filter(UP_TO_DATE)
        .values("question")
        .annotate(
            inferring=count(*Judging.unfinished()),
            judged=count(Judging.STAGED, Judging.DONE),
            total=count(Judging.WAITING, Judging.STAGED, Judging.DONE),
            by_words=Count(
                "pk",
                filter=Q(NOT_RELEASED, not_by_llm, assessment__judging=Judging.BY_WORDS, standing__mark__points=None),
            ),
            llm_waiting=Count("pk", filter=Q(assessment__consulting=Consulting.WAITING)),
            llm_replied=Count(
                "pk", filter=Q(assessment__request__failure="", assessment__request__finished_at__isnull=False)
            ),
            llm_failed=Count("pk", filter=Q(assessment__consulting=Consulting.FAILED)),
            llm_total=Count("pk", filter=~Q(assessment__consulting=Consulting.NOT_ASKED)),
        )
    )
    found = {row.pop("question"): row for row in rows}
    precedents = Precedent.objects.filter(Q(waiting=True) | Q(careful_version__gt=""), question__in=found)
    for pk, waiting, number in precedents.values_list("question", "waiting").annotate(Count("pk")):
        found[pk]["total"] += number
        found[pk]["inferring" if waiting else "judged"] += number
    return {pk: CarefulProgress.of(**found[pk]) if pk in found else CarefulProgress() for pk in question_ids}
