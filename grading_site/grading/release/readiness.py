"""What a release would tell the students, and what stands in its way."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading_site.attempts.attendance import yet_to_start
from grading_site.attempts.counting import questions_to_answer
from grading_site.attempts.kept import undecided_texts
from grading_site.attempts.tries import drafts_of
from grading_site.exams.models import Exam, Question
from grading_site.grading.handwriting import has_scans_to_sort
from grading_site.grading.learning import still_learning
from grading_site.grading.progress import CarefulProgress, careful_progress, left_to_teachers
from grading_site.grading.release.freezing import due_answers
from grading_site.grading.release.moves import Changes, changes_due
from grading_site.grading.scores import DOUBTFUL, MARKED_EARLIER_TEXT, UP_TO_DATE, answers_on_record, submitted_answers
from grading_site.outline import total_points


@dataclass(frozen=True, kw_only=True)
class DueCounts:
    """Counts of one question's answers that a release would cover."""

    question: Question
    answers: int
    marked: int
    doubtful: int
    unscored: int
    marked_earlier_text: int
    new: int
    grading: bool
    careful: CarefulProgress

    @property
    def by_machine(self) -> int:
        return self.answers - self.marked - self.unscored


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """`seen` names this state of the scores, so that a release can be refused if it is not what the teacher saw."""

    seen: str
    released: bool
    questions: list[DueCounts]
    changes: Changes
    writing: int
    could_start: int
    undecided_texts: int
    scans_to_sort: bool
    incomplete: int
    """Students who have no answer on record, not even a blank one, to some question that counts."""

    def _total(self, count: str) -> int:
        return sum(getattr(due, count) for due in self.questions)

    @property
    def answers(self) -> int:
        return self._total("answers")

    @property
    def marked(self) -> int:
        return self._total("marked")

    @property
    def by_machine(self) -> int:
        return self._total("by_machine")

    @property
    def doubtful(self) -> int:
        return self._total("doubtful")

    @property
    def moved(self) -> int:
        return len(self.changes.moves)

    @property
    def grading(self) -> bool:
        return any(due.grading for due in self.questions)

    @property
    def careful(self) -> CarefulProgress:
        return CarefulProgress.sum(due.careful for due in self.questions)

    @property
    def blockers(self) -> list[str]:
        """Why the scores cannot be released yet, in the user's language."""
        unscored = sum(due.unscored for due in self.questions if not due.grading)
        counted = {
            ngettext("%d student is still writing.", "%d students are still writing.", self.writing): self.writing,
            ngettext("%d answer has no score.", "%d answers have no score.", unscored): unscored,
            ngettext(
                "%d answer has changed since it was marked.",
                "%d answers have changed since they were marked.",
                earlier := self._total("marked_earlier_text"),
            ): earlier,
        }
        found = [message % count for message, count in counted.items() if count]
        if self.scans_to_sort:
            found.append(_("Scans or photos are waiting on the Scans tab."))
        if self.grading:
            found.append(_("Grading is still running."))
        return found or ([] if self.answers else [_("There is nothing to release.")])


def readiness(exam: Exam) -> Readiness:
    """Before release this covers every answer; afterwards, only those that are due again."""
    # Taken first: if anything changes while the rest is counted, the release is refused.
    seen = state_of_scores(exam)
    released = exam.released_at is not None
    questions = _count_due(exam)
    texts = undecided_texts().filter(answer__question__exam=exam, answer__attempt__student__active=True)
    return Readiness(
        seen=seen,
        released=released,
        questions=questions,
        changes=changes_due(exam) if questions else Changes(),
        writing=exam.attempts.filter(submitted_at=None, student__active=True).count(),
        could_start=_count_could_start(exam),
        undecided_texts=0 if released else texts.count(),
        scans_to_sort=has_scans_to_sort(exam),
        incomplete=_count_incomplete(exam) if any(due.new for due in questions) else 0,
    )


def _count_could_start(exam: Exam) -> int:
    """Also those who have a draft of homework, whether or not an earlier try counts."""
    drafting = set(drafts_of(exam).filter(student__active=True).values_list("student", flat=True))
    expected = yet_to_start(exam).exclude(user=None, invited=None).values_list("pk", flat=True)
    return len(drafting.union(expected if exam.published else ()))


def _count_incomplete(exam: Exam) -> int:
    """Among those who have had no score yet."""
    paper, answers = list(exam.paper()), submitted_answers(question__exam=exam)
    complete = answers_on_record(question__exam=exam).values("attempt").annotate(answers=Count("pk"))
    attempts = (
        exam.attempts.filter(student__active=True)
        .exclude(submitted_at=None)
        .exclude(pk__in=complete.filter(answers=len(paper)).values("attempt"))
        .exclude(pk__in=answers.filter(standing__released__isnull=False).values("attempt"))
    )
    counting = defaultdict(set)
    for attempt, question in answers.filter(attempt__in=attempts).values_list("attempt", "question"):
        counting[attempt].add(question)
    ids = attempts.values_list("pk", flat=True)
    return sum(len(counting[pk]) < len(questions_to_answer(paper, counting[pk])) for pk in ids)


def state_of_scores(exam: Exam) -> str:
    """Changes with every mark, grade, rubric, submission and release, at the cost of a few narrow queries."""
    progress = Coalesce("state__changes", 0), Coalesce("state__learned", 0)
    parts = [
        list(exam.paper().values_list("pk", "current_rubric", *progress)),
        exam.attempts.aggregate(started=Count("pk"), submitted=Count("submitted_at")),
        exam.homework and list(exam.attempts.order_by("pk").values_list("pk")),
        submitted_answers(question__exam=exam, pending=True).exists(),
        list(exam.attempts.filter(student__active=False).order_by("pk").values_list("pk")),
        total_points(exam.paper()),
        answers_on_record(question__exam=exam, question__section__choose__isnull=False).exclude(uncounted="").count(),
        exam.releases.filter(done=True).count(),
    ]
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def _count_due(exam: Exam) -> list[DueCounts]:
    paper = list(exam.paper().select_related("current_rubric"))
    ids = [question.pk for question in paper]
    careful, by_hand = careful_progress(ids), left_to_teachers(ids)
    behind = still_learning().filter(question__exam=exam)
    learning = set(behind.values_list("pk", flat=True))
    counts = (
        due_answers(*paper)
        .values("question")
        .annotate(
            answers=Count("pk"),
            marked=Count("teacher_points"),
            doubtful=Count("pk", filter=DOUBTFUL),
            unscored=Count("pk", filter=Q(live_points=None)),
            marked_earlier_text=Count("pk", filter=MARKED_EARLIER_TEXT),
            new=Count("pk", filter=Q(standing__released=None)),
            assessed=Count("pk", filter=UP_TO_DATE),
        )
    )
    rows = {row.pop("question"): row for row in counts}
    found = []
    for question in paper:
        if row := rows.get(question.pk):
            grading = row.pop("assessed") < row["answers"] or question.pk in learning or careful[question.pk].running
            grading = grading and question.pk not in by_hand
            found.append(DueCounts(question=question, grading=grading, careful=careful[question.pk], **row))
    return found
