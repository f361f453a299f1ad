"""`caifen inspect`: how a file is read, with nothing stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec
from django.utils.translation import gettext as _

from grading_site.files.limits import read_file
from grading_site.files.papers import read_paper
from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.values import Notice

FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def inspect() -> None:
    """Show how a paper, a roster or a file of answers is read."""


@inspect.command()
@click.argument("file", type=FILE)
@json_option
def paper(file: Path, as_json: bool) -> None:
    """The questions, keys and points."""
    read = read_paper(read_file(file), file.name)
    shown = ("type", "prompt", "options", "reference", "max_score", "explanation")
    questions = [{name: getattr(q, name) for name in shown} | {"pictures": len(q.pictures)} for q in read.questions]
    _show("questions", questions, read.warnings, as_json)


@inspect.command()
@click.argument("file", type=FILE)
@json_option
def roster(file: Path, as_json: bool) -> None:
    """The students' numbers and names."""
    read = read_roster(read_file(file), file.name)
    _show("students", [vars(student) for student in read.students], read.warnings, as_json)


@inspect.command()
@click.argument("file", type=FILE)
@click.option("--paper", "paper_file", type=FILE, required=True, help="The paper that was answered.")
@json_option
def answers(file: Path, paper_file: Path, as_json: bool) -> None:
    """Each student's answer to each question, with any mark."""
    questions = read_paper(read_file(paper_file), paper_file.name).questions
    read = read_responses(read_file(file), file.name, questions)
    _show("answers", [vars(answer) for answer in read.answers], read.warnings, as_json)


def describe(notice: Notice) -> str:
    if notice.question is None:
        return notice.message
    return _("Question %(number)d: %(message)s") % {"number": notice.question, "message": notice.message}


def _show(name: str, items: list[dict[str, Any]], notices: Sequence[Notice], as_json: bool) -> None:
    warnings = [describe(notice) for notice in notices]
    if as_json:
        click.echo(msgspec.json.Encoder(decimal_format="number").encode({name: items, "warnings": warnings}))
        return
    for number, item in enumerate(items, 1):
        values = (
            " / ".join(value) if isinstance(value, tuple) else str(value)
            for value in item.values()
            if value or value == 0
        )
        click.echo(" | ".join([str(number), *(" ".join(value.split()) for value in values)]))
    for warning in warnings:
        click.echo(warning, err=True)
