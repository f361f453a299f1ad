"""`caifen evaluate`."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from random import Random

import click
from django.utils.translation import gettext as _

from grading_site.cli.assessing import QUICK_OPTION, assess_all, load_grader
from grading_site.cli.consulting import LLM_OPTION, Consultation, required_endpoint
from grading_site.cli.exam_files import load_exam
from grading_site.grading.batches import AnsweredQuestion
from termsim_engine.grader import grade_class
from termsim_engine.learning.agreement import Agreement, measure_agreement
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Method, QuestionType

FOLDS = 5

Pairs = Counter[tuple[float, float]]
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("paper", type=FILE)
@click.argument("answers", type=FILE)
@click.option("--method", type=click.Choice([each.value for each in Method]), help="In place of the paper's.")
@QUICK_OPTION
@LLM_OPTION
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(paper: Path, answers: Path, method: str | None, quick: bool, llm: bool, as_json: bool) -> None:
    """Measure how closely the machine agrees with the marks in a file of answers."""
    endpoint = required_endpoint() if llm else None
    exam = load_exam(paper, answers, Method(method) if method else None)
    marked = [each for each in exam.answered if each.marks and each.question.max_score]
    # A key that is simply right would flatter the machine.
    questions = [each for each in marked if each.question.type is QuestionType.OPEN]
    if not questions:
        raise click.ClickException(_("No answer to an open question has a mark. Put marks in a column named 教师评分."))
    if len(questions) < len(marked):
        click.echo(_("Only open questions are measured."), err=True)
    cold, learnt = {}, {}
    grader, consultation = load_grader(questions, quick=quick), Consultation(endpoint, questions)
    for each, local in assess_all(grader, questions, quick=quick):
        assessments = consultation.revise(each, local)
        cold[each.number] = _held_out(each, assessments, list(each.marks))
        learnt[each.number] = sum((_held_out(each, assessments, fold) for fold in _folds(each)), Pairs())
    figures = {number: (measure_agreement(cold[number]), measure_agreement(learnt[number])) for number in cold}
    pooled = (measure_agreement(sum(cold.values(), Pairs())), measure_agreement(sum(learnt.values(), Pairs())))
    if as_json:
        each_question = [
            {"question": number, "label": exam.labels[number - 1], **_as_json(*pair), "weaknesses": pair[1].weaknesses}
            for number, pair in figures.items()
        ]
        click.echo(json.dumps({**_as_json(*pooled), "folds": FOLDS, "questions": each_question}))
        return
    rows = {**{exam.labels[number - 1]: pair for number, pair in figures.items()}, _("All"): pooled}
    _print_table(_("Without marks"), {name: pair[0] for name, pair in rows.items()})
    title = _("Having learnt from the other marks (%(folds)d-fold cross-validation)") % {"folds": FOLDS}
    _print_table(title, {name: pair[1] for name, pair in rows.items()})
    click.echo(_("Error and bias are shares of the maximum. Bias is teacher minus machine. A dash means undefined."))


def _folds(answered: AnsweredQuestion) -> list[list[int]]:
    """The same folds whatever the order of the file's rows."""
    marked = sorted(answered.marks, key=lambda index: answered.responses[index].student)
    Random(0).shuffle(marked)
    return [marked[start::FOLDS] for start in range(min(FOLDS, len(marked)))]


def _held_out(answered: AnsweredQuestion, assessments: Sequence[Assessment], hidden: Sequence[int]) -> Pairs:
    """The hidden marks, each with the grade that a fit to the other marks gives, as shares of the maximum."""
    shown = answered.marks
    truth = {index: shown.pop(index) for index in hidden}
    grades = grade_class(answered.question, answered.texts, assessments, shown)

    def share(points: Decimal) -> float:
        return float(points / answered.question.max_score)

    graded = ((mark, grades[index].points) for index, mark in truth.items())
    return Counter((share(mark), share(points)) for mark, points in graded if points is not None)


def _as_json(cold: Agreement, learnt: Agreement) -> dict[str, object]:
    return {"without_marks": asdict(cold), "cross_validated": asdict(learnt)}


def _print_table(title: str, rows: dict[str, Agreement]) -> None:
    lines = [[_("Question"), "n", "r", "QWK", _("Mean error"), _("Bias"), ""]]
    for name, found in rows.items():
        figures = (
            "–" if figure is None else f"{figure:z.3f}" for figure in (found.r, found.qwk, found.mae, found.bias)
        )
        lines.append([name, str(found.n), *figures, _("weak") if found.weaknesses else ""])
    widths = [max(map(_width, column)) + 2 for column in zip(*lines, strict=True)]
    click.echo(title)
    for line in lines:
        click.echo(
            "".join(" " * (width - _width(cell)) + cell for cell, width in zip(line, widths, strict=True)).rstrip()
        )
    click.echo()


def _width(text: str) -> int:
    """A Chinese character takes two of a terminal's columns."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
