"""The marks of a student's tries at homework, and choosing which try counts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.tries import count_try, hold_drafts
from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.grading.careful.queueing import request_relearning
from grading_site.grading.locks import lock_scores
from grading_site.grading.models import AnswerStanding, Mark, QuestionState
from grading_site.grading.scores import HAS_CURRENT_MARK, with_scores
from grading_site.refusals import Refusal

TRIES_A_WRITE = 10
STUDENTS_A_READ = 100


class Rule(StrEnum):
    LATEST = "latest"
    BEST = "best"
    FIRST = "first"


@dataclass(frozen=True)
class Chosen:
    """The students whose counting try has `changed`, and those `undecided` because a try of theirs has no total."""

    changed: int
    undecided: int


def total_of(points: Sequence[Decimal | None]) -> Decimal | None:
    return None if not points or None in points else sum(filter(None, points), Decimal(0))


def choose_try(attempt: Attempt) -> None:
    """After release, the student's result stays as it is until the change is released like any other."""
    if attempt.submitted_at is None:
        raise Refusal(_("%(student)s is still writing.") % {"student": attempt.student})
    _choose(attempt.exam, [attempt.pk])


def choose_tries(exam: Exam, rule: Rule) -> Chosen:
    """For every student, once: a try that is handed in later counts as usual. Of equal totals the latest is best."""
    tries = _several_tries(exam)
    if rule is Rule.BEST:
        chosen = [max(reversed(totals), key=totals.__getitem__) for totals in _totals(tries)]
    else:
        chosen = [own[0 if rule is Rule.FIRST else -1] for own in tries]
    changed = [attempt.pk for attempt in chosen if attempt.set_aside]
    for ids in chunks(changed, TRIES_A_WRITE):
        _choose(exam, ids)
    return Chosen(len(changed), len(tries) - len(chosen))


def count_higher_tries(exam: Exam) -> int:
    """How many students have a try with a higher total than the one that counts, as later marks can bring about."""
    return sum(
        any(total < max(totals.values()) for attempt, total in totals.items() if not attempt.set_aside)
        for totals in _totals(_several_tries(exam))
    )


def _several_tries(exam: Exam) -> list[list[Attempt]]:
    """Of each student who has handed in more than one, in the order in which they did."""
    tries = defaultdict(list)
    for attempt in Attempt.with_set_aside.filter(exam=exam, student__active=True).order_by("submitted_at", "pk"):
        if attempt.submitted_at and not attempt.lapsed:
            tries[attempt.student_id].append(attempt)
    return [own for own in tries.values() if len(own) > 1]


def _totals(students: Sequence[Sequence[Attempt]]) -> Iterator[dict[Attempt, Decimal]]:
    """What each of a student's tries would total if it counted, and so with the marks that it would be given.

    It passes over a student with a try that has no total.
    """
    for some in chunks(students, STUDENTS_A_READ):
        tries = {attempt.pk: attempt for own in some for attempt in own}
        answers = with_scores(Answer.objects.filter(attempt__in=tries, question__removed_at=None, uncounted=""))
        rows = list(answers.values_list("attempt", "question", "current_mark", "teacher_points", "live_points"))
        contents, points = _contents(tries), defaultdict(list)
        marks = {
            (tries[pk].student_id, question): (contents[pk][question], mark)
            for pk, question, mark, *_points in rows
            if not tries[pk].set_aside
        }
        for pk, question, _mark, own_mark, live in rows:
            marked, mark = marks.get((tries[pk].student_id, question), (None, None))
            inherits = own_mark is None and mark is not None and marked == contents[pk][question]
            points[pk].append(mark if inherits else live)
        for own in some:
            totals = {each: total for each in own if (total := total_of(points[each.pk])) is not None}
            if len(totals) == len(own):
                yield totals


@transaction.atomic
def _choose(exam: Exam, attempt_ids: Sequence[int]) -> None:
    if not lock_scores(exam).homework:
        raise Refusal(_("Only homework has tries."))
    attempts = Attempt.with_set_aside.filter(pk__in=attempt_ids, set_aside=True, student__active=True)
    hold_drafts(exam, attempts.values("student"))
    for attempt in attempts.exclude(submitted_at=None).order_by("pk"):
        count_try(attempt)
    request_relearning(QuestionState.objects.filter(question__exam=exam), regroup=True)


def carry_over(sender: Attempt, replaced: Attempt, **_signal: Any) -> None:
    """Give the try that now counts the marks of its unchanged answers, and whatever its student has been shown."""
    was, now = _contents([replaced.pk, sender.pk]).values()
    unmarked = {answer.question_id: answer for answer in sender.answers.filter(standing__mark=None)}
    for answer in replaced.answers.filter(HAS_CURRENT_MARK).select_related("standing__mark"):
        heir = unmarked.get(answer.question_id)
        if heir and answer.standing.mark and was[answer.question_id] == now[answer.question_id]:
            _copy_mark(answer.standing.mark, heir)
    shown = AnswerStanding.objects.filter(answer__attempt=replaced, released__isnull=False)
    if scores := dict(shown.values_list("answer__question", "released")):
        heirs = dict(sender.answers.filter(question__in=scores, uncounted="").values_list("question", "pk"))
        if heirs.keys() != scores.keys():
            message = _("This would change which answers of %(student)s count. Withdraw the scores first.")
            raise Refusal(message % {"student": sender.student})
        shown.update(released=None)
        for question_id, pk in heirs.items():
            AnswerStanding.objects.update_or_create(answer_id=pk, defaults={"released_id": scores[question_id]})


def _contents(attempt_ids: Collection[int]) -> dict[int, dict[int, tuple[str, set[int]]]]:
    """By try and question, the typed text and the pictures. A transcript is left out, as it comes after handing in."""
    contents: dict[int, dict[int, tuple[str, set[int]]]] = {pk: {} for pk in attempt_ids}
    columns = ("attempt", "question", "text", "handwriting__text", "clips__state", "clips__picture")
    rows = Answer.objects.filter(attempt__in=attempt_ids).values_list(*columns)
    for pk, question_id, text, transcript, state, picture in rows:
        _typed, pictures = contents[pk].setdefault(question_id, (text.removesuffix(transcript or "").strip(), set()))
        pictures.update([picture] if state == "shown" else [])
    return contents


def _copy_mark(mark: Mark, to: Answer) -> None:
    mark.pk, mark.answer, mark.answer_revision = None, to, to.revision
    mark.save()
    AnswerStanding.objects.update_or_create(answer=to, defaults={"mark": mark})
