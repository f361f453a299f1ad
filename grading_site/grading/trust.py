"""How far a question's unmarked grades can be trusted, judged by blind checks alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext as _

from grading_site.exams.models import Exam, Question
from grading_site.grading.models import Mark
from grading_site.grading.scores import submitted_answers, with_scores
from termsim_engine.learning.stopping import FEWEST_CHECKS, Check, ExpectedError, Kind, expected_error
from termsim_engine.scoring.rubric import Method


@dataclass(frozen=True, kw_only=True)
class Trust:
    """`error` is in points, and is about the `rest`: the unmarked answers whose grade is the machine's own judgement.

    It is None for a question that a key decides, where there is no rest, and while the checks are too few to tell.
    """

    by_key: bool
    checks: int
    rest: int
    error: ExpectedError | None

    @property
    def checks_wanted(self) -> int:
        return 0 if self.by_key or not self.rest else max(FEWEST_CHECKS - self.checks, 0)

    def __str__(self) -> str:
        if self.error:
            message = _("Off by about %(mean).2f points an answer (90%% interval %(low).2f–%(high).2f)")
            return message % vars(self.error)
        if self.by_key:
            return _("Graded by the key")
        if not self.rest:
            return _("No score rests on the machine's judgement")
        if self.rest <= self.checks_wanted:
            return _("Too few to tell: mark the few that are left")
        return _("Too few to tell: %(done)d of %(all)d blind checks") % {"done": self.checks, "all": FEWEST_CHECKS}


def trust_by_question(exam: Exam) -> dict[int, Trust]:
    return trust_in(list(exam.paper().select_related("current_rubric")))


def trust_in(questions: Sequence[Question]) -> dict[int, Trust]:
    checks = _checks([question for question in questions if question.type == Question.Type.OPEN])
    return {question.pk: _trust(question, checks[question.pk]) for question in questions}


def judged_by_machine(question: Question) -> QuerySet[Any]:
    """The rest, from which blind checks are drawn. A blank, or a copy of a marked answer, takes no judgement."""
    answers = with_scores(submitted_answers(question=question))
    answers = answers.filter(teacher_points=None, machine_points__isnull=False)
    if question.rubric.spec.method is Method.POINTS:
        return answers.filter(grade__uncertainty__gt=0)
    return answers.exclude(text="")


def _trust(question: Question, checks: Sequence[Check]) -> Trust:
    if question.type != Question.Type.OPEN:
        return Trust(by_key=True, checks=0, rest=0, error=None)
    rest: Counter[Kind] = Counter()
    grades = judged_by_machine(question).values_list("grade__points", "grade__needs_review").annotate(count=Count("pk"))
    for grade, doubtful, count in grades:
        rest[Kind.of(float(grade / question.max_score), doubtful)] += count
    shares = expected_error(checks, rest)
    error = shares and ExpectedError(*(share * float(question.max_score) for share in astuple(shares)))
    return Trust(by_key=False, checks=len(checks), rest=sum(rest.values()), error=error)


def _checks(questions: Sequence[Question]) -> dict[int, list[Check]]:
    """The blind mark counts even if it was revised later: only the marks that disagree get a second look.

    One that was taken back, as a slip of the finger is, does not.
    """
    withdrawals = Mark.objects.filter(answer__question__in=questions, points=None)
    rows = (
        with_scores(submitted_answers(question__in=questions))
        .filter(Q(marks__source=Mark.Source.CHECK, marks__answer_revision=F("revision")) | Q(marks__in=withdrawals))
        .filter(teacher_points__isnull=False, machine_points__isnull=False)
        .order_by("marks__pk")
        .values_list("pk", "question", "question__max_score", "marks__points", "machine_points", "grade__needs_review")
    )
    found = defaultdict(list)
    for question, maximum, mark, grade, doubtful in {row[0]: row[1:] for row in rows}.values():
        if mark is None:
            continue
        error = float(abs(min(mark, maximum) - grade) / maximum)
        found[question].append(Check(error, Kind.of(float(grade / maximum), doubtful)))
    return found
