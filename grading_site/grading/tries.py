"""The marks of a student's tries at homework, and choosing which try counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.tries import count_try, drafts_of
from grading_site.chunking import chunks
from grading_site.exams.models import Exam
from grading_site.grading.careful.queueing import request_relearning
from grading_site.grading.locks import lock_scores
from grading_site.grading.models import AnswerStanding, Mark, QuestionState
from grading_site.grading.scores import HAS_CURRENT_MARK, with_scores
from grading_site.refusals import Refusal

TRIES_A_WRITE = 10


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
    tries = defaultdict(list)
    for attempt in Attempt.with_set_aside.filter(exam=exam, student__active=True).order_by("pk"):
        if attempt.submitted_at and not attempt.lapsed:
            tries[attempt.student_id].append(attempt)
    chosen, undecided = [], 0
    for own in (each for each in tries.values() if len(each) > 1):
        if rule is Rule.BEST:
            totals = _totals(own[::-1])
            if None in totals.values():
                undecided += 1
                continue
            own = [max(totals, key=lambda each: totals[each] or 0)]
        chosen.append(own[0 if rule is Rule.FIRST else -1])
    changed = [attempt.pk for attempt in chosen if attempt.set_aside]
    for ids in chunks(changed, TRIES_A_WRITE):
        _choose(exam, ids)
    return Chosen(len(changed), undecided)


def _totals(tries: Sequence[Attempt]) -> dict[Attempt, Decimal | None]:
    """What each of a student's tries would total if it counted, and so with the marks that it would be given."""
    answers = with_scores(Answer.objects.filter(attempt__in=tries, question__removed_at=None, uncounted=""))
    columns = ("attempt", "attempt__set_aside", "question", "current_mark", "teacher_points", "live_points")
    rows = list(answers.values_list(*columns))
    contents, points = {each.pk: _contents(each) for each in tries}, defaultdict(list)
    marks = {question: (contents[pk][question], mark) for pk, aside, question, mark, *_points in rows if not aside}
    for pk, _aside, question, _mark, own_mark, live in rows:
        marked, mark = marks.get(question, (None, None))
        points[pk].append(mark if own_mark is None and mark is not None and marked == contents[pk][question] else live)
    return {each: total_of(points[each.pk]) for each in tries}


@transaction.atomic
def _choose(exam: Exam, attempt_ids: Sequence[int]) -> None:
    if not lock_scores(exam).homework:
        raise Refusal(_("Only homework has tries."))
    attempts = Attempt.with_set_aside.filter(pk__in=attempt_ids, set_aside=True, student__active=True)
    # A student who is handing in holds their draft, and takes the other tries after it.
    drafts = drafts_of(exam).filter(student__in=attempts.values("student"))
    list(drafts.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    for attempt in attempts.exclude(submitted_at=None).order_by("pk"):
        count_try(attempt)
    request_relearning(QuestionState.objects.filter(question__exam=exam), regroup=True)


def carry_over(sender: Attempt, replaced: Attempt, **_signal: Any) -> None:
    """Give the try that now counts the marks of its unchanged answers, and whatever its student has been shown."""
    was, now = _contents(replaced), _contents(sender)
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


def _contents(attempt: Attempt) -> dict[int, tuple[str, set[int]]]:
    """By question, the typed text and the pictures. A transcript is left out, as it is made after handing in."""
    contents: dict[int, tuple[str, set[int]]] = {}
    rows = attempt.answers.values_list("question", "text", "handwriting__text", "clips__state", "clips__picture")
    for question_id, text, transcript, state, picture in rows:
        _typed, pictures = contents.setdefault(question_id, (text.removesuffix(transcript or "").strip(), set()))
        pictures.update([picture] if state == "shown" else [])
    return contents


def _copy_mark(mark: Mark, to: Answer) -> None:
    mark.pk, mark.answer, mark.answer_revision = None, to, to.revision
    mark.save()
    AnswerStanding.objects.update_or_create(answer=to, defaults={"mark": mark})
