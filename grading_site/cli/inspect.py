"""`caifen inspect`: how a file is read, with nothing stored."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec
from django.utils.translation import gettext as _
from tqdm import tqdm

from grading_site import richtext
from grading_site.cli.scans import read_scans
from grading_site.files.amounts import tidy
from grading_site.files.limits import read_file
from grading_site.files.papers import read_paper
from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.values import BadFile, Notice, PaperQuestion, Responses
from grading_site.outline import full_labels, total_points
from grading_site.sheets.layout import MAX_DIGITS

FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def inspect() -> None:
    """Show how a paper, a roster, a file of answers or a pile of scans is read."""


@inspect.command()
@click.argument("file", type=FILE)
@click.option("--answers", "answers_file", type=FILE, help="The paper's answers, if they are a document of their own.")
@json_option
def paper(file: Path, answers_file: Path | None, as_json: bool) -> None:
    """The questions, keys and points."""
    read = read_paper(read_file(file), file.name, answers=read_file(answers_file) if answers_file else None)
    shown = ("type", "prompt", "options", "reference", "max_score", "explanation")
    questions = [{name: getattr(question, name) for name in shown} for question in read.questions]
    if as_json:
        questions = [item | _place(question) for item, question in zip(questions, read.questions, strict=True)]
    _show(
        "questions",
        questions,
        describe(read.warnings, read.questions),
        as_json,
        total=tidy(total_points(read.questions)),
    )


def _place(question: PaperQuestion) -> dict[str, Any]:
    return {
        "label": question.label,
        "section": question.section.heading if question.section else "",
        "material": richtext.to_text(question.material),
        "pictures": len(question.pictures),
        "confidence": round(question.confidence, 2),
    }


@inspect.command()
@click.argument("file", type=FILE)
@json_option
def roster(file: Path, as_json: bool) -> None:
    """The students' numbers, names and classes."""
    read = read_roster(read_file(file), file.name)
    _show("students", [vars(student) for student in read.students], describe(read.warnings), as_json)


@inspect.command()
@click.argument("file", type=FILE)
@click.option("--paper", "paper_file", type=FILE, required=True, help="The paper that was answered.")
@json_option
def answers(file: Path, paper_file: Path, as_json: bool) -> None:
    """Each student's answer to each question, with any mark."""
    questions = read_paper(read_file(paper_file), paper_file.name).questions
    with tqdm(unit="", leave=False, disable=None, delay=1) as bar:

        def show_progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        read = read_answers(file, questions, show_progress)
    items = [{key: value for key, value in vars(one).items() if key != "is_mark_alone"} for one in read.answers]
    _show("answers", items, describe(read.warnings, questions), as_json)


@inspect.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--paper", "paper_file", type=FILE, required=True, help="The paper that the sheet was made from.")
@click.option("--digits", type=click.IntRange(1, MAX_DIGITS), help="As for `sheet`. Found out if not given.")
@json_option
def scans(files: Sequence[Path], paper_file: Path, digits: int | None, as_json: bool) -> None:
    """Each answer on scanned answer sheets, and whether a person must check it."""
    found, warnings = read_scans(files, read_paper(read_file(paper_file), paper_file.name), digits)
    if as_json:
        items = [vars(one) | {"mark": None, "name": "", "unsure": bool(one.reasons)} for one in found]
    else:
        items = [vars(one) | {"reasons": tuple(reason.label for reason in one.reasons)} for one in found]
    _show("answers", items, warnings, as_json)


def read_answers(
    file: Path, questions: Sequence[PaperQuestion], progress: Callable[[int, int], None] | None = None
) -> Responses:
    """Asks how choices are written where the file does not show it, and stops if there is nobody to ask."""
    read = partial(read_responses, read_file(file), file.name, questions, progress=progress)
    if not (responses := read()).ambiguous:
        return responses
    position, text = responses.ambiguous[0]
    doubt = _("The answer “%(text)s” to question %(number)s may be an option's number or an option's text.")
    doubt %= {"text": _on_one_line(text), "number": full_labels(questions)[position - 1]}
    if not sys.stdin.isatty():
        raise BadFile(doubt + " " + _("Write the choices as letters, or run this in a terminal to be asked."))
    question = _("Does this file give the options' numbers?")
    return read(option_numbers=click.confirm(f"{doubt} {question}", default=None, err=True))


def describe(notices: Sequence[Notice], questions: Sequence[PaperQuestion] = ()) -> list[str]:
    labels, line = full_labels(questions), _("Question %(number)s: %(message)s")
    return [
        line % {"number": labels[notice.question - 1], "message": notice.message} if notice.question else notice.message
        for notice in notices
    ]


def _show(name: str, items: list[dict[str, Any]], warnings: list[str], as_json: bool, **more: Any) -> None:
    if as_json:
        click.echo(msgspec.json.Encoder(decimal_format="number").encode({name: items, **more, "warnings": warnings}))
        return
    for number, item in enumerate(items, 1):
        click.echo(" | ".join([str(number), *filter(None, map(_on_one_line, item.values()))]))
    for warning in warnings:
        click.echo(warning, err=True)


def _on_one_line(value: object) -> str:
    text = " / ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    # A student's text must not be able to send commands to the terminal.
    return "".join(filter(str.isprintable, " ".join(text.split())))
