"""Jobs that grade made-up answers under a rubric that need not be saved."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.grading.careful.steps import assess_some
from grading_site.grading.evidence import Evidence, show_evidence
from grading_site.grading.wording import DOUBTS
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.steps import StepTimer, Unfinished
from grading_site.jobs.worker import grader
from termsim_engine.learning.apportioning import Apportionment, apportion
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.rubric import Question

FOOLED_ABOVE = Decimal("0.25")


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One answer by the rubric alone, before any learning. `probe` names a self-check, and is empty otherwise."""

    probe: str
    text: str
    points: Decimal | None
    max_score: Decimal
    doubts: tuple[Doubt, ...]
    assessment: Assessment

    @property
    def evidence(self) -> Evidence:
        rounding = (self.points or Decimal(0)) - (self.assessment.points or 0)
        return show_evidence(self.text, Apportionment(self.assessment.evidence, rounding, is_rounding=True))

    @property
    def reasons(self) -> list[str]:
        return [str(DOUBTS[doubt]) for doubt in self.doubts]

    @property
    def fools(self) -> bool:
        """For a worthless answer: whether it earns much."""
        return self.points is not None and self.points > self.max_score * FOOLED_ABOVE


def start_trial(spec: Question, text: str, *, teacher: User) -> Job:
    text = checked_text(text, _("An answer to try"), longest=MAX_ANSWER_CHARS)
    return start_job(run_trials, owner=teacher, spec=spec, text=text)


def start_self_check(spec: Question, *, teacher: User) -> Job:
    """What a copied question, a keyword list and a negated answer would earn."""
    return start_job(run_trials, owner=teacher, spec=spec, text=None)


def trials_of(job: Job) -> list[Trial]:
    return msgspec.convert(job.result, list[Trial])


def run_trials(job: Job, spec: dict[str, Any], text: str | None) -> list[Trial] | Unfinished:
    question = msgspec.convert(spec, Question)
    texts = grader().probes(question) if text is None else {"": text}
    done = msgspec.convert(job.result or [], list[Assessment])
    done += assess_some(question, list(texts.values())[len(done) :], StepTimer(), job=job)
    if len(done) < len(texts):
        return Unfinished(done, len(done), len(texts))
    return [_trial(question, *probe, assessment) for probe, assessment in zip(texts.items(), done, strict=True)]


def _trial(question: Question, probe: str, text: str, assessment: Assessment) -> Trial:
    from termsim_engine.grader import grade_class

    [grade] = grade_class(question, [text], [assessment], {})
    shared = apportion(question, assessment, grade.points)
    earned = None if grade.points is None else grade.points - shared.adjustment
    return Trial(
        probe=probe,
        text=text,
        points=grade.points,
        max_score=question.max_score,
        doubts=grade.doubts,
        assessment=replace(assessment, points=earned, evidence=shared.evidence, features=b""),
    )
