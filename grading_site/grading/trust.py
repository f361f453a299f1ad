"""How far a question's unmarked grades can be trusted, judged by blind checks alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from django.db.models import Count
from django.utils.translation import gettext as _

from grading_site.exams.models import Question
from grading_site.grading.blind_checks import blind_checks, judged_by_machine
from grading_site.grading.scores import submitted_answers, with_scores
from termsim_engine.learning.stopping import FEWEST_CHECKS, Check, ExpectedError, Kind, expected_error


@dataclass(frozen=True, kw_only=True)
class Trust:
    """The expected error of one question's grades.

    `error` is in points, and is about the `rest`: the unmarked answers whose grade is the machine's own judgement.
    It is None for a question that a key decides, where there is no rest, and while the checks are too few to tell.
    `doubtful` counts among the rest.
    """

    by_key: bool
    checks: int
    rest: int
    doubtful: int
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


def trust_in(questions: Sequence[Question]) -> dict[int, Trust]:
    checks = _checks([question for question in questions if question.kind.is_open])
    return {question.pk: _trust(question, checks[question.pk]) for question in questions}


def _trust(question: Question, checks: Sequence[Check]) -> Trust:
    if not question.kind.is_open:
        return Trust(by_key=True, checks=0, rest=0, doubtful=0, error=None)
    rest: Counter[Kind] = Counter()
    grades = judged_by_machine(question).values_list("grade__points", "grade__needs_review").annotate(count=Count("pk"))
    for grade, doubtful, count in grades:
        rest[Kind.of(float(grade / question.max_score), doubtful)] += count
    shares = expected_error(checks, rest)
    error = shares and ExpectedError(*(share * float(question.max_score) for share in astuple(shares)))
    in_doubt = sum(count for _grade, doubtful, count in grades if doubtful)
    return Trust(by_key=False, checks=len(checks), rest=sum(rest.values()), doubtful=in_doubt, error=error)


def _checks(questions: Sequence[Question]) -> dict[int, list[Check]]:
    """Each blind mark against today's held-out grade."""
    marks: dict[int, Any] = dict(blind_checks().filter(answer__question__in=questions).values_list("answer", "points"))
    rows = (
        with_scores(submitted_answers(pk__in=marks))
        .filter(machine_points__isnull=False)
        .values_list("pk", "question", "question__max_score", "machine_points", "grade__needs_review")
    )
    found = defaultdict(list)
    for pk, question, maximum, grade, doubtful in rows.order_by("pk"):
        error = float(abs(min(marks[pk], maximum) - grade) / maximum)
        found[question].append(Check(error, Kind.of(float(grade / maximum), doubtful)))
    return found
