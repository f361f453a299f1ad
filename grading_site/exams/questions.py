"""Actions on questions. Every change to what is graded goes through a new rubric version."""

from collections.abc import Sequence

import msgspec
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Picture, Question, RubricVersion
from grading_site.files import values
from grading_site.refusals import Conflict
from termsim_engine.scoring import rubric as engine


@transaction.atomic
def add_question(
    exam: Exam, spec: engine.Question, *, author: User, explanation: str = "", pictures: Sequence[values.Picture] = ()
) -> Question:
    last = exam.paper().aggregate(last=Max("position", default=0))["last"]
    question = Question.objects.create(exam=exam, position=last + 1, max_score=spec.max_score)
    Picture.objects.bulk_create(Picture(question=question, content_type=p.content_type, data=p.data) for p in pictures)
    _adopt(question, spec, number=1, author=author, explanation=explanation)
    return question


@transaction.atomic
def revise_question(
    question: Question, spec: engine.Question, *, author: User, based_on: int, explanation: str | None = None
) -> RubricVersion:
    """Answers and marks stay, and the workers regrade. `based_on` is the version that the author was looking at."""
    current = Question.objects.select_for_update().get(pk=question.pk).rubric
    if current.number != based_on:
        raise Conflict(_("Someone else has just changed this question. Reload it to see their changes."))
    explanation = current.explanation if explanation is None else explanation
    if (spec, explanation) == (current.spec, current.explanation):
        return current
    return _adopt(question, spec, number=based_on + 1, author=author, explanation=explanation)


def _adopt(question: Question, spec: engine.Question, *, number: int, author: User, explanation: str) -> RubricVersion:
    question.current_rubric = RubricVersion.objects.create(
        question=question, number=number, content=msgspec.to_builtins(spec), explanation=explanation, author=author
    )
    question.type, question.prompt, question.max_score = spec.type.value, spec.prompt, spec.max_score
    question.options = list(spec.options)
    if spec.type is engine.QuestionType.BLANK:
        question.blanks = len(spec.key.text.splitlines()) if spec.key else 1
    else:
        question.blanks = 0
    question.save(update_fields=["current_rubric", "type", "prompt", "max_score", "options", "blanks"])
    return question.current_rubric
