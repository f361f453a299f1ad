"""How much of a paper a student has answered. static/js/attempts/progress.js works out the same on an open page."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from grading_site.attempts.models import Answer
from grading_site.attempts.paper import StudentPaper
from grading_site.exams.models import Question
from grading_site.outline import counted_questions, main_questions


@dataclass(frozen=True)
class Progress:
    """Questions are named by their labels only, as a receipt must not show the paper."""

    paper: StudentPaper
    answered_ids: Collection[int]

    @property
    def needed(self) -> int:
        return len(self._counted(self.paper.questions))

    @property
    def answered(self) -> int:
        return sum(map(self._is_answered, self._counted(self.paper.questions)))

    @property
    def unanswered(self) -> list[str]:
        """Where too few questions were chosen, the section is named, since any of the others would have done."""
        names = []
        for contents in self.paper.structure:
            section, to_choose = contents.section, 0
            for main in main_questions(self._counted(contents.questions)):
                blank = [question.full_label for question in main.questions if not self._is_answered(question)]
                if contents.offers_choice and len(blank) == len(main.questions):
                    to_choose += 1
                else:
                    names += blank
            if to_choose:
                names.append(_("%(heading)s (%(number)s too few)") % {"heading": section, "number": to_choose})
        return names

    @property
    def extra(self) -> list[str]:
        """Answered, but beyond what their section asks for."""
        counted = set(self._counted(self.paper.questions))
        return [each.full_label for each in self.paper.questions if self._is_answered(each) and each not in counted]

    def _is_answered(self, question: Question) -> bool:
        return question.pk in self.answered_ids

    def _counted(self, questions: Sequence[Question]) -> list[Question]:
        return counted_questions(questions, self._is_answered)


def progress_of(paper: StudentPaper, answers: Sequence[Answer]) -> Progress:
    if paper.exam.takes_photos and answers:
        return progress_by_attempt(paper, [answers[0].attempt_id])[answers[0].attempt_id]
    return Progress(paper, {answer.question_id for answer in answers if answer.text.strip()})


def progress_by_attempt(paper: StudentPaper, attempt_ids: Sequence[int]) -> dict[int, Progress]:
    """In one query, which fetches no text."""
    answered = defaultdict(set)
    has_photos = Q(handwriting__isnull=False, handwriting__sheet=None)
    written = Answer.objects.filter(Q(text__regex=r"\S") | has_photos, attempt__in=attempt_ids)
    for attempt_id, question_id in written.values_list("attempt", "question"):
        answered[attempt_id].add(question_id)
    return {pk: Progress(paper, answered[pk]) for pk in attempt_ids}
