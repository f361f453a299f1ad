"""Blind checks: which marks are checks, which answers can still become one, and whose grades to withhold for that."""

from collections.abc import Collection
from datetime import timedelta
from hashlib import blake2b
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, on_current_text
from grading_site.chunking import chunks
from grading_site.exams.models import Question
from grading_site.grading.models import DeskState, Mark, SeenGrade
from grading_site.grading.scores import enrolled_answers, submitted_answers, with_scores
from termsim_engine.learning.stopping import FEWEST_CHECKS
from termsim_engine.scoring.rubric import Method

REMEMBERED_FOR = timedelta(hours=6)
# In a smaller class the checks would be most of the marking, so no grade is withheld for them.
FEWEST_FOR_RESERVE = 2 * FEWEST_CHECKS


def blind_checks() -> QuerySet[Mark]:
    """The marks given to a randomly drawn answer's present text with its grade hidden, at most one for each answer.

    A check counts even if it was revised later, since only the marks that disagree get a second look.
    One that was taken back does not.
    """
    check = Q(source=Mark.Source.CHECK, saw_grade=False)
    superseding = Mark.objects.filter(check | Q(points=None), answer=OuterRef("answer"), pk__gt=OuterRef("pk"))
    return Mark.objects.filter(check, ~Exists(superseding), on_current_text(), points__isnull=False)


def checks_wanted(question: Question) -> int:
    """How many more blind checks the error estimate needs."""
    return max(FEWEST_CHECKS - blind_checks().filter(answer__in=submitted_answers(question=question)).count(), 0)


def judged_by_machine(question: Question) -> QuerySet[Any]:
    """The unmarked answers that checks are drawn from. A blank, or a copy of a marked answer, takes no judgement."""
    answers = with_scores(enrolled_answers(question=question, question__type=Question.Type.OPEN))
    answers = answers.filter(teacher_points=None, machine_points__isnull=False)
    if question.rubric.spec.method is Method.POINTS:
        return answers.filter(grade__uncertainty__gt=0)
    return answers.exclude(text="")


def unseen(answers: QuerySet[Any], question: Question, teacher: User) -> QuerySet[Any]:
    """Leave out the answers whose grade the teacher has lately seen, and their copies, which have the same grade."""
    return answers.exclude(text__in=_lately_seen(teacher).filter(answer__question=question).values("answer__text"))


def checks_available(question: Question, teacher: User) -> int:
    """How many more blind checks this teacher could be served now."""
    return _drawable(question, teacher).values("text").distinct().count()


def draw_check(question: Question, teacher: User, *, avoid: Collection[int]) -> int | None:
    """The next answer to check, other than those in `avoid` and their copies."""
    answers = _drawable(question, teacher).exclude(text__in=Answer.objects.filter(pk__in=avoid).values("text"))
    return next((copies[0] for copies in _in_drawing_order(answers)), None)


def reserve(question: Question, teacher: User) -> set[int]:
    """The next answers to be drawn, as many as the estimate still needs. Lists withhold their grades until release."""
    wanted = checks_wanted(question)
    if not wanted or question.exam.released_at or submitted_answers(question=question).count() < FEWEST_FOR_RESERVE:
        return set()
    drawable = _in_drawing_order(_drawable(question, teacher))
    return {pk for copies in drawable[:wanted] for pk in copies} if len(drawable) >= wanted else set()


def _drawable(question: Question, teacher: User) -> QuerySet[Any]:
    return unseen(judged_by_machine(question), question, teacher)


def _in_drawing_order(answers: QuerySet[Any]) -> list[list[int]]:
    """Ids, with copies together. A hash of the id orders them: unrelated to what was written, and always the same."""
    by_text: dict[str, list[int]] = {}
    for pk, text in sorted(answers.values_list("pk", "text"), key=lambda row: blake2b(b"%d" % row[0]).digest()):
        by_text.setdefault(text, []).append(pk)
    return list(by_text.values())


def record_grades_seen(teacher: User, answer_ids: Collection[int], *, spare_reserve: bool = False) -> set[int]:
    """Record that the teacher is shown these answers' grades, so that they are not served to them as blind checks.

    With `spare_reserve`, it returns the ids whose grades the page must withhold, and does not count them as seen.
    """
    graded = Answer.objects.filter(question__type=Question.Type.OPEN, assessment__isnull=False)
    shown: dict[int, int] = {}
    for ids in chunks(answer_ids):
        shown.update(graded.filter(pk__in=ids).values_list("pk", "question"))
    questions = Question.objects.filter(pk__in=set(shown.values()))
    withheld = set()
    if spare_reserve:
        for question in questions.select_related("exam", "current_rubric"):
            withheld |= reserve(question, teacher) & shown.keys()
    # A write for each chunk, so that a large export does not hold up students' saves.
    for ids in chunks(sorted(shown.keys() - withheld)):
        SeenGrade.objects.bulk_create(
            [SeenGrade(teacher=teacher, answer_id=pk) for pk in ids],
            update_conflicts=True,
            unique_fields=["teacher", "answer"],
            update_fields=["at"],
        )
    if shown:
        spoilt = _lately_seen(teacher).filter(
            answer__question=OuterRef("question"), answer__text=OuterRef("drawn__text")
        )
        DeskState.objects.filter(Exists(spoilt), teacher=teacher, question__in=questions, drawn__isnull=False).update(
            drawn=None
        )
    return withheld


def _lately_seen(teacher: User) -> QuerySet[SeenGrade]:
    return SeenGrade.objects.filter(teacher=teacher, at__gt=timezone.now() - REMEMBERED_FOR)
