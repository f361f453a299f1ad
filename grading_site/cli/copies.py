"""`caifen copies`: the pairs of papers that share rare wording."""

from pathlib import Path
from typing import Any

import click
import msgspec
from django.utils.translation import gettext as _

from grading_site.cli.exam_files import load_exam
from termsim_engine.copying import find_copies

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("paper", type=FILE)
@click.argument("answers", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the shared passages.")
def copies(paper: Path, answers: Path, as_json: bool) -> None:
    """List the pairs of students who share rare wording, the strongest first. It is evidence, not a verdict."""
    exam = load_exam(paper, answers)
    texts = {place: {one.student: one.text for one in asked.responses} for place, asked in enumerate(exam.answered, 1)}
    rows: list[dict[str, Any]] = [
        {
            "students": pair.students,
            "questions": [exam.answered[each.question - 1].number for each in pair.overlaps],
            "labels": [exam.labels[exam.answered[each.question - 1].number - 1] for each in pair.overlaps],
            "strength": pair.strength,
            "passages": [
                [texts[each.question][pair.students[0]][start:end] for start, end in each.passages[0].spans]
                for each in pair.overlaps
            ],
        }
        for pair in find_copies([asked.question for asked in exam.answered], texts)
    ]
    if as_json:
        click.echo(msgspec.json.encode(rows))
        return
    for row in rows:
        click.echo("\t".join([*row["students"], str(row["strength"]), ", ".join(row["labels"])]))
    if not rows:
        click.echo(_("No two papers share enough rare wording to be shown."), err=True)
