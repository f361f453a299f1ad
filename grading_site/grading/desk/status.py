"""Where the marking of each question stands, and how much is left in its queue."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Question
from grading_site.grading.blind_checks import checks_available
from grading_site.grading.models import Precedent
from grading_site.grading.progress import Progress, being_graded, progress_by_question
from grading_site.grading.second_marker import second_looks_in
from grading_site.grading.trust import Trust, trust_in
from grading_site.grading.workload import Workload
from termsim_engine.learning.stopping import checks_to_come


@dataclass(frozen=True, kw_only=True)
class MarkingStatus:
    """How far one question has been marked.

    While `grading`, the counts of grades mean nothing yet. `checks_available` is for the teacher who asks.
    """

    question: Question
    progress: Progress
    trust: Trust
    second_looks: int
    grading: bool
    checks_available: int
    precedents: int

    @property
    def can_check(self) -> bool:
        """Whether the desk can serve all the blind checks that the estimate still needs."""
        return 0 < self.trust.checks_wanted <= self.checks_available

    @property
    def few_left(self) -> bool:
        """Whether it is less work to mark the rest than to check it."""
        return 0 < self.trust.rest <= self.trust.checks_wanted

    @property
    def workload(self) -> Workload:
        """A mark on a text that has changed since has to be given again, so it counts as queued."""
        progress, trust = self.progress, self.trust
        queued = progress.changed + (0 if progress.updating else progress.unscored)
        if not self.grading:
            queued += progress.doubtful_texts
            if self.few_left:
                queued += trust.rest - trust.doubtful
            elif self.can_check or trust.error:
                queued += min(checks_to_come(queued, trust.checks_wanted), trust.rest - trust.doubtful)
        return Workload(answers=progress.total, marked=progress.marked - progress.changed, queued=queued)

    @property
    def calls_for_teacher(self) -> bool:
        return bool(self.workload.queued or (self.second_looks and not self.grading))


def open_workload(statuses: Sequence[MarkingStatus]) -> Workload | None:
    """Over the open questions, since those that a key decides would flatter the share. None while it is unknown."""
    of_open = [each for each in statuses if each.question.kind.is_open and each.progress.total]
    is_known = of_open and not any(each.grading for each in of_open)
    return Workload.sum([each.workload for each in of_open]) if is_known else None


def marking_statuses(exam: Exam, questions: Sequence[Question], teacher: User) -> list[MarkingStatus]:
    progress = progress_by_question(exam, *(question.pk for question in questions))
    trust, looks, grading = trust_in(questions), second_looks_in(questions), being_graded(progress)
    precedents = dict(Precedent.objects.filter(question__in=questions).values_list("question").annotate(Count("pk")))
    return [
        MarkingStatus(
            question=each,
            progress=progress[each.pk],
            trust=trust[each.pk],
            second_looks=len(looks[each.pk]),
            grading=each.pk in grading and not progress[each.pk].by_hand,
            checks_available=checks_available(each, teacher) if trust[each.pk].rest else 0,
            precedents=precedents.get(each.pk, 0),
        )
        for each in questions
    ]
