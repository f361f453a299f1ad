"""A paper and its answers from files, for the verbs that grade without a database."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import click
from django.utils.translation import gettext as _

from grading_site.cli.inspect import describe, read_answers
from grading_site.files.limits import read_file
from grading_site.files.papers import read_paper
from grading_site.files.specs import DEFAULT_POINTS, to_spec
from grading_site.files.values import Notice, Response
from grading_site.grading.batches import AnsweredQuestion
from termsim_engine.scoring.rubric import Method, Question


def load_exam(paper_path: Path, answers_path: Path, method: Method = Method.POINTS) -> list[AnsweredQuestion]:
    """The questions that have answers. The files' doubts go to stderr."""
    paper = read_paper(read_file(paper_path), paper_path.name)
    _tell(paper_path, paper.warnings)
    questions = [
        replace(question, max_score=DEFAULT_POINTS[question.type]) if question.max_score is None else question
        for question in paper.questions
    ]
    for number, (read, used) in enumerate(zip(paper.questions, questions, strict=True), 1):
        if read.max_score is None:
            message = _("No points are given, so it is graded out of %(points)s.") % {"points": used.max_score}
            _tell(paper_path, (Notice(message=message, question=number),))
    responses = read_answers(answers_path, questions)
    _tell(answers_path, responses.warnings)
    by_question: dict[int, list[Response]] = {}
    for response in responses.answers:
        by_question.setdefault(response.question, []).append(response)
    return list(
        _answered([replace(to_spec(q, q.max_score or Decimal(0)), method=method) for q in questions], by_question)
    )


def _answered(questions: list[Question], responses: dict[int, list[Response]]) -> Iterator[AnsweredQuestion]:
    for number, question in enumerate(questions, 1):
        if number in responses:
            yield AnsweredQuestion(number, question, tuple(responses[number]))


def _tell(path: Path, notices: tuple[Notice, ...]) -> None:
    for notice in notices:
        click.echo(f"{path.name}: {describe(notice)}", err=True)
