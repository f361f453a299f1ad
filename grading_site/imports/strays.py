"""Moving, merging and deleting a paper that is under the wrong student.

No answer is copied or destroyed: each keeps its marks and history wherever it goes. A deleted paper, and what a merge
does not take, is hidden under a removed roster row of its own, from which it can be moved back.
"""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.accounts.names import names_agree
from grading_site.accounts.rosters import set_enrolled
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.models import HAS_UNSURE_TRANSCRIPT, Answer, Attempt
from grading_site.attempts.tries import count_try, drafts_of, tries_of
from grading_site.exams.models import Exam, Question
from grading_site.grading.assessing import locked_state
from grading_site.grading.locks import lock_scores
from grading_site.grading.models import Mark
from grading_site.grading.scores import with_scores
from grading_site.grading.tasks import request_learning
from grading_site.imports.responses.memory import follow_paper
from grading_site.refusals import Conflict, Refusal
from termsim_engine.clustering.group import Grouping


@dataclass(frozen=True)
class AnswerPair:
    """The stray paper's answer to a question and the other paper's, with their scores and `shown` text, or None."""

    question: Question
    stray: Any
    other: Any

    @property
    def differs(self) -> bool:
        return self.stray is not None and _content(self.stray) != _content(self.other)

    @property
    def prefers_stray(self) -> bool:
        """Text beats a blank. For the same text, a mark given on the site beats an imported one, which beats none."""
        if self.stray is None or self.other is None:
            return self.stray is not None
        if self.stray.shown.strip() != self.other.shown.strip():
            return not self.other.shown
        return _mark_rank(self.stray) > _mark_rank(self.other)


def compare_papers(stray: Attempt, other: Attempt | None) -> list[AnswerPair]:
    answers = with_scores(Answer.objects.filter(attempt__in=[stray, other or stray]))
    answers = answers.select_related("question", "standing__mark").annotate(unsure=HAS_UNSURE_TRANSCRIPT)
    found = {(answer.attempt_id, answer.question_id): answer for answer in answers}
    for answer in found.values():
        readable = answer.question.kind.readable_answer(answer.text).rstrip()
        answer.shown = readable or (_("Handwriting") if answer.unsure else "")
    return [
        AnswerPair(question, found.get((stray.pk, question.pk)), found.get((other.pk, question.pk)) if other else None)
        for question in stray.exam.paper()
    ]


def has_only_this_paper(attempt: Attempt) -> bool:
    """Its student has no account, other paper or typed score, so their roster row may be only a mistyped number."""
    student = attempt.student
    has_other_work = student.attempts.exclude(pk=attempt.pk).exists() or student.typed_scores.exists()
    return not (student.user_id or student.invited_id or has_other_work)


def check_movable(exam: Exam) -> None:
    """A paper takes its released scores along, which would change two students' results unannounced."""
    if exam.released_at:
        raise Refusal(_("The scores are released, so a paper cannot be moved or deleted. Withdraw them first."))


@transaction.atomic
def move_paper(attempt: Attempt, to: Student, *, remove_student: bool, take: Collection[int] | None = None) -> None:
    """If `to` has a paper too, it gets this one's answers to the questions in `take`, or else the better ones."""
    _lock(attempt)
    if to == attempt.student or to.course_id != attempt.student.course_id or not to.active:
        raise Refusal(_("Choose another student who is on the roster."))
    if remove_student and not attempt.student.user_id and names_agree(attempt.student.name, to.name):
        _give_scores_and_excuses(attempt.student, to)
    if other := to.attempts.filter(exam=attempt.exam).first():
        _lock(other)
        if take is None:
            take = [pair.question.pk for pair in compare_papers(attempt, other) if pair.prefers_stray]
        _swap(attempt, other, take)
        _set_aside(attempt, remove_student=remove_student)
    else:
        _give(attempt, to, remove_student=remove_student)


@transaction.atomic
def exchange_answers(one: Attempt, other: Attempt, question_ids: Collection[int]) -> None:
    """For a part of a paper that is under the wrong student."""
    _lock(one)
    _lock(other)
    _swap(one, other, question_ids)


@transaction.atomic
def delete_paper(attempt: Attempt, *, remove_student: bool) -> None:
    _lock(attempt)
    _set_aside(attempt, remove_student=remove_student)


def _lock(attempt: Attempt) -> None:
    check_movable(lock_scores(attempt.exam))
    # The paper may start or stop counting, so groups are made again.
    for question in attempt.exam.paper():
        request_learning(question, grouping=Grouping(locked_state(question.pk).grouping))
    now = Attempt.with_set_aside.select_for_update(no_key=True).get(pk=attempt.pk)
    if now.student_id != attempt.student_id:
        raise Conflict(_("This paper has just been moved. Reload the page."))
    if now.submitted_at is None or drafts_of(attempt.exam).filter(earlier=now).exists():
        raise Refusal(_("%(student)s is still writing.") % {"student": now.student})


def _swap(stray: Attempt, other: Attempt, question_ids: Collection[int]) -> None:
    # A paper cannot have two answers to a question even for a moment, so the displaced ones wait in a third.
    taken = list(stray.answers.filter(question__in=question_ids).values_list("question", flat=True))
    holder = _removed_row(stray.student)
    waiting = Attempt.objects.create(exam=stray.exam, student=holder)
    for source, target in ((other, waiting), (stray, other), (waiting, stray)):
        source.answers.filter(question__in=taken).update(attempt=target)
    waiting.delete()
    holder.delete()
    recount_answers(stray.exam_id, [stray.pk, other.pk])


def _set_aside(attempt: Attempt, *, remove_student: bool) -> None:
    if not attempt.set_aside:
        _give(attempt, _removed_row(attempt.student), remove_student=remove_student)


def _give(attempt: Attempt, to: Student, *, remove_student: bool) -> None:
    old = attempt.student
    was_only_a_holder = attempt.set_aside and not old.active and has_only_this_paper(attempt)
    follow_paper(attempt.exam, old, to)
    attempt.student, attempt.set_aside = to, not to.active
    attempt.save(update_fields=["student", "set_aside"])
    # A student who has handed in other tries at homework is not left with none that counts.
    left = [each for each in tries_of(attempt.exam, old) if each.submitted_at and not each.lapsed]
    if attempt.exam.homework and left and all(each.set_aside for each in left):
        count_try(left[-1])
    if was_only_a_holder:
        old.delete()
    elif remove_student:
        set_enrolled(old, False)


def _give_scores_and_excuses(duplicate: Student, to: Student) -> None:
    """Where `to` has one already, it stands, and the other stays on the duplicate row."""
    duplicate.typed_scores.exclude(column__scores__student=to).update(student=to)
    duplicate.excuses.exclude(exam__excuses__student=to).update(student=to)


def _removed_row(student: Student) -> Student:
    number = f"{student.number[:56]}#{secrets.token_hex(3)}"
    return student.course.students.create(number=number, name=student.name, position=student.position, active=False)


def _content(answer: Any) -> tuple[object, ...] | None:
    mark = _mark(answer) if answer else None
    return (answer.shown.strip(), answer.teacher_points, mark.comment if mark else "") if answer else None


def _mark(answer: Any) -> Mark | None:
    return None if answer.teacher_points is None else answer.standing.mark


def _mark_rank(answer: Any) -> int:
    return 0 if (mark := _mark(answer)) is None else 1 if mark.source == Mark.Source.IMPORT else 2
