"""A student's phrase as an accepted wording of a scoring point."""

import re
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Question
from grading_site.exams.questions import revise_question
from grading_site.grading.tasks import request_grading
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring.evidence import Assessment, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Method, ScoringPoint
from termsim_engine.text.sentences import is_word

MAX_WORDING_CHARS = 200
_SUGGESTED_CHARS = range(2, 61)
_CLAUSE = re.compile(r"[^，,。；;！!？?\r\n]+")


def takes_wordings(question: Question) -> bool:
    return question.kind.is_open and question.rubric.spec.method is Method.POINTS


def suggest_wordings(text: str, assessment: Assessment) -> list[str]:
    """For each point that was not met, the clause that most likely says it, or nothing."""
    met = [match for point in assessment.evidence if point.outcome is Outcome.MET for match in point.matches]
    used = {offset for match in met for offset in range(match.start, match.end)}
    free = [
        clause
        for clause in _CLAUSE.finditer(text)
        if len(clause[0].strip()) in _SUGGESTED_CHARS
        and is_word(clause[0])
        and 2 * len(used.intersection(range(*clause.span()))) < len(clause[0])
    ]
    return [
        _likeliest(point, free) if free and point.outcome is not Outcome.MET else "" for point in assessment.evidence
    ]


def _likeliest(point: PointEvidence, clauses: list[re.Match[str]]) -> str:
    def likeness(clause: re.Match[str]) -> tuple[int, int]:
        matched = sum(max(min(m.end, clause.end()) - max(m.start, clause.start()), 0) for m in point.matches)
        return matched, len(set(clause[0]) & set(point.text))

    return max(clauses, key=likeness)[0].strip()


@transaction.atomic
def accept_wording(question: Question, *, point: str, wording: str, teacher: User) -> str:
    """`point` is the scoring point's text. The class is regraded in the background, and marks stay."""
    wording = " ".join(checked_text(wording, _("Wording"), longest=MAX_WORDING_CHARS).split())
    if not is_word(wording):
        raise Refusal(_("Select some of the student's words first."))
    version = question.rubric
    standards = version.spec.rubric.standard_answers
    if not (named := [each for standard in standards for each in standard.points if each.text == point]):
        raise Conflict(_("That scoring point is no longer in the rubric. Reload the page."))
    if all(each.person_only for each in named):
        raise Refusal(_("Only a person judges this point, so no wording can earn it."))

    def widened(each: ScoringPoint) -> ScoringPoint:
        if each.text != point or wording in (each.text, *each.accepted):
            return each
        return replace(each, accepted=(*each.accepted, wording))

    revised = tuple(replace(standard, points=tuple(map(widened, standard.points))) for standard in standards)
    spec = replace(version.spec, rubric=replace(version.spec.rubric, standard_answers=revised))
    revise_question(question, spec, author=teacher, based_on=version.number)
    request_grading()
    return wording
