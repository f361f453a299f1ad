"""Where the marking of each question stands, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading_site.exams.models import Exam, Question
from grading_site.grading.desk.serving import Queue
from grading_site.grading.progress import Progress, progress_by_question
from grading_site.grading.second_marker import second_looks_in
from grading_site.grading.trust import Trust, trust_in


@dataclass(frozen=True)
class Step:
    queue: Queue
    reason: str


@dataclass(frozen=True, kw_only=True)
class Standing:
    question: Question
    progress: Progress
    trust: Trust
    second_looks: int

    @property
    def grading(self) -> bool:
        return self.progress.assessed < self.progress.total

    @property
    def step(self) -> Step | None:
        """None when nothing calls for the teacher."""
        progress = self.progress
        if by_hand := progress.changed + (0 if progress.busy else progress.unscored):
            reason = ngettext("%d answer needs your mark.", "%d answers need your mark.", by_hand)
            return Step(Queue.USEFUL, reason % by_hand)
        if self.trust.checks_wanted:
            return Step(Queue.USEFUL, _("Mark some answers, to teach the machine and to learn how far to trust it."))
        if count := progress.doubtful:
            return Step(Queue.DOUBTFUL, ngettext("%d grade is doubtful.", "%d grades are doubtful.", count) % count)
        if count := self.second_looks:
            reason = ngettext("%d mark deserves a second look.", "%d marks deserve a second look.", count)
            return Step(Queue.SECOND, reason % count)
        return None


def standings(exam: Exam, questions: Sequence[Question]) -> list[Standing]:
    progress = progress_by_question(exam, *(question.pk for question in questions))
    trust, looks = trust_in(questions), second_looks_in(questions)
    return [
        Standing(question=each, progress=progress[each.pk], trust=trust[each.pk], second_looks=len(looks[each.pk]))
        for each in questions
    ]
