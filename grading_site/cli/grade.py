"""`caifen grade`: a paper and its answers, graded with no site or database."""

from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import click
import msgspec
from django.utils.translation import gettext as _

from grading_site.cli.assessing import QUICK_OPTION, assess_all, load_grader
from grading_site.cli.consulting import LLM_OPTION, Consultation, required_endpoint
from grading_site.cli.exam_files import ExamFiles, load_exam
from grading_site.filters import points
from grading_site.grading.batches import Result, results_of
from grading_site.grading.wording import DOUBTS, adjustment_reason, reason_for
from grading_site.grading.workload import Workload
from grading_site.llm.wording import FAILURES
from termsim_engine.learning.apportioning import to_step
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.rubric import Method, Question, QuestionType

FILE = click.Path(dir_okay=False, path_type=Path)


@dataclass(frozen=True, kw_only=True)
class Row(Result):
    """An `undivided` answer is the whole of a compound question's. One that is not `counted` is outside a choice.

    `llm` is `judged`, or why the language model did not judge it, or None if it was not asked.
    """

    label: str
    undivided: bool
    counted: bool
    llm: str | None


@click.command()
@click.argument("paper", type=FILE)
@click.argument("answers", type=FILE)
@click.option("-o", "--output", type=FILE, help="Write an .xlsx or .csv file.")
@click.option("--method", type=click.Choice([method.value for method in Method]), help="In place of the paper's.")
@QUICK_OPTION
@LLM_OPTION
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the evidence.")
def grade(
    paper: Path, answers: Path, output: Path | None, method: str | None, quick: bool, llm: bool, as_json: bool
) -> None:
    """Grade and group the answers. Teachers' marks in ANSWERS are kept, and learned from."""
    if output:
        _check_output(output, paper, answers)
    endpoint = required_endpoint() if llm else None
    exam = load_exam(paper, answers, Method(method) if method else None)
    grader = load_grader(exam.answered, quick=quick)
    consultation = Consultation(endpoint, exam.answered)
    results = [
        _row(result, exam, consultation)
        for asked, local in assess_all(grader, exam.answered, quick=quick)
        for result in results_of(asked, consultation.revise(asked, local), grader)
    ]
    for label in dict.fromkeys(row.label for row in results if Doubt.UNCHECKED_RUBRIC in row.doubts):
        message = _("Question %(label)s: the drafted scoring points may misread its standard answer. Check its grades.")
        click.echo(f"{paper.name}: {message % {'label': label}}", err=True)
    _tell_workload(results, exam)
    if output:
        _write(output, results, exam)
    if as_json:
        click.echo(msgspec.json.Encoder(decimal_format="number").encode(results))
    elif not output:
        _print(results)


def _check_output(output: Path, *inputs: Path) -> None:
    if output.suffix.lower() not in (".xlsx", ".csv"):
        raise click.ClickException(_("The output file's name must end in .xlsx or .csv."))
    if output.resolve() in [path.resolve() for path in inputs]:
        raise click.ClickException(_("The output would overwrite %(file)s. Choose another name.") % {"file": output})


def _row(result: Result, exam: ExamFiles, consultation: Consultation) -> Row:
    answer = result.student, result.question
    undivided, counted = answer in exam.undivided, answer not in exam.uncounted
    label, llm = exam.labels[result.question - 1], consultation.outcome(result.question, result.text)
    row = Row(**vars(result), label=label, undivided=undivided, counted=counted, llm=llm)
    if not counted:
        return replace(row, score=None, needs_review=False)
    return replace(row, needs_review=result.needs_review or (undivided and result.mark is None))


def _tell_workload(results: list[Row], exam: ExamFiles) -> None:
    is_open = {asked.number for asked in exam.answered if asked.question.type is QuestionType.OPEN}
    if rows := [row for row in results if row.question in is_open and row.counted]:
        queued = {(row.question, row.text) for row in rows if row.needs_review}
        workload = Workload(answers=len(rows), marked=sum(row.mark is not None for row in rows), queued=len(queued))
        click.echo(f"{_('Open answers:')} {workload}", err=True)


def _reasons(result: Row) -> str:
    if not result.counted:
        return _("Not counted: it is not among the questions chosen")
    if result.outlying:
        return _("This mark may be a slip. It moves no other grade until a like answer is marked the same way")
    undivided = [_("This is the answer to the whole question, not divided into parts")] if result.undivided else []
    return "; ".join([*undivided, *(str(DOUBTS[doubt]) for doubt in result.doubts)]) if result.needs_review else ""


def _point_by_point(result: Row, question: Question) -> str:
    """A line for each scoring point of an open question, which add up to the machine's grade."""
    if result.grade is None or not result.evidence or question.type is not QuestionType.OPEN:
        return ""
    lines = [
        f"{point.text} ({points(point.earned)}/{points(point.weight)}): {reason_for(point, result.text)}"
        for point in result.evidence
    ]
    if result.adjustment:
        is_rounding = to_step(result.grade - result.adjustment, question) == result.grade
        lines.append(f"{adjustment_reason(is_rounding)} ({'+' * (result.adjustment > 0)}{points(result.adjustment)})")
    if result.llm in FAILURES:
        lines.append(_("This is the local grade, because the language model did not judge this answer."))
    return "\n".join(lines)


def _write(output: Path, results: list[Row], exam: ExamFiles) -> None:
    """The first four columns are an answers file, so the teacher can fill in more marks and grade it again."""
    from grading_site.files.exports import question_cells
    from grading_site.files.writing import Sheet, write_csv, write_xlsx

    header = [_("Student number"), _("Question number"), _("Answer"), _("Teacher's mark"), _("Machine's grade")]
    header += [_("Final score"), _("Out of"), _("Why to review"), _("Order to mark in"), _("Group"), _("Group name")]
    rows: list[list[str | int | Decimal | None]] = [[*header, _("Point by point")]]
    scan_doubts = {
        (one.student, one.question): "\n".join(one.scan_doubts) for asked in exam.answered for one in asked.responses
    }
    numbers = question_cells(exam.labels)
    questions = {asked.number: asked.question for asked in exam.answered}
    for r in results:
        scores = [r.mark, r.grade, r.score, r.max_score]
        notes: list[str | int] = [
            _reasons(r),
            r.mark_order,
            r.group,
            r.group_name,
            _point_by_point(r, questions[r.question]),
        ]
        rows.append([r.student, numbers[r.question], r.text, *scores, *notes])
    # Grading this file again must not take a doubtful transcript for a typed answer.
    if any(scan_doubts.values()):
        cells = [_("Doubts about the scan"), *(scan_doubts[r.student, r.question] for r in results)]
        rows = [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
    data = write_csv(rows) if output.suffix.lower() == ".csv" else write_xlsx([Sheet(_("Grades"), rows)])
    try:
        output.write_bytes(data)
    except OSError as error:
        message = _("Cannot write %(file)s: %(cause)s") % {"file": output, "cause": error.strerror}
        raise click.ClickException(message) from error


def _print(results: list[Row]) -> None:
    for result in results:
        note = _reasons(result) or (_("marked by the teacher") if result.mark is not None else "")
        score = f"{points(result.score)}/{points(result.max_score)}"
        click.echo(f"{result.label:>3}  {result.student:<18} {score:>9}  {note}".rstrip())
