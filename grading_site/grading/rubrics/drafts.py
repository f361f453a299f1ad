"""A job in which the language model drafts a question's scoring points. Nothing is saved until a teacher saves it."""

from decimal import Decimal
from functools import partial
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.exams.models import Exam
from grading_site.files.rubric_edits import rescaled
from grading_site.grading.careful.consent import is_on
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.llm.asking import ask_in_job
from grading_site.refusals import Refusal
from termsim_engine.llm.drafting import draft_with_model
from termsim_engine.scoring.capping import ceiling_of, full_credit
from termsim_engine.scoring.rubric import Question, Rubric, StandardAnswer


def start_draft(exam: Exam, spec: Question, *, teacher: User) -> Job:
    _require_consent(exam.pk)
    if not any(standard.text for standard in spec.rubric.standard_answers):
        raise Refusal(_("Write the standard answer first."))
    return start_job(run_draft, owner=teacher, exam_id=exam.pk, spec=spec)


def run_draft(job: Job, exam_id: int, spec: dict[str, Any]) -> Rubric:
    _require_consent(exam_id)
    question = msgspec.convert(spec, Question)
    drafts = (
        _adding_up(draft_with_model(question, each.text, partial(ask_in_job, job)), question) if each.text else each
        for each in question.rubric.standard_answers
    )
    return Rubric(standard_answers=tuple(drafts), cap=question.rubric.cap)


def _require_consent(exam_id: int) -> None:
    if not is_on(exam_id):
        raise Refusal(_("Turn the language model on for this exam first."))


def draft_of(job: Job) -> Rubric:
    return msgspec.convert(job.result, Rubric)


def _adding_up(standard: StandardAnswer, question: Question) -> StandardAnswer:
    """Weights are scaled to the question's points. Where only some count, or there is a cap, they may pass them."""
    full, due = full_credit(standard, Decimal("Infinity")), ceiling_of(question)
    if not full or (full > due and (standard.best_n or question.rubric.cap)):
        return standard
    return rescaled(Rubric(standard_answers=(standard,)), due / full).standard_answers[0]
