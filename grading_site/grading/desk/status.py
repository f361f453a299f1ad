"""Where the marking of each question stands, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Question
from grading_site.grading.blind_checks import checks_available
from grading_site.grading.desk.serving import Queue
from grading_site.grading.progress import Progress, being_graded, progress_by_question
from grading_site.grading.second_marker import second_looks_in
from grading_site.grading.trust import Trust, trust_in


@dataclass(frozen=True)
class NextStep:
    queue: Queue
    reason: str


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

    @property
    def can_check(self) -> bool:
        """Whether the desk can serve all the blind checks that the estimate still needs."""
        return 0 < self.trust.checks_wanted <= self.checks_available

    @property
    def few_left(self) -> bool:
        """Whether it is less work to mark the rest than to check it."""
        return 0 < self.trust.rest <= self.trust.checks_wanted

    @property
    def next_step(self) -> NextStep | None:
        """What the teacher should do next, or None if there is nothing."""
        progress = self.progress
        if by_hand := progress.changed + (0 if progress.updating else progress.unscored):
            reason = ngettext("%d answer needs your mark.", "%d answers need your mark.", by_hand)
            return NextStep(Queue.USEFUL, reason % by_hand)
        if self.grading:
            return None
        if self.can_check or self.few_left:
            return NextStep(
                Queue.USEFUL, _("Mark some answers, to teach the machine and to learn how far to trust it.")
            )
        if count := progress.doubtful:
            return NextStep(Queue.DOUBTFUL, ngettext("%d grade is doubtful.", "%d grades are doubtful.", count) % count)
        if count := self.second_looks:
            reason = ngettext("%d mark deserves a second look.", "%d marks deserve a second look.", count)
            return NextStep(Queue.SECOND, reason % count)
        return None


def marking_statuses(exam: Exam, questions: Sequence[Question], teacher: User) -> list[MarkingStatus]:
    progress = progress_by_question(exam, *(question.pk for question in questions))
    trust, looks, grading = trust_in(questions), second_looks_in(questions), being_graded(progress)
    return [
        MarkingStatus(
            question=each,
            progress=progress[each.pk],
            trust=trust[each.pk],
            second_looks=len(looks[each.pk]),
            grading=each.pk in grading,
            checks_available=checks_available(each, teacher) if trust[each.pk].rest else 0,
        )
        for each in questions
    ]
