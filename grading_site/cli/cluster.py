"""`caifen cluster`."""

import json
from typing import BinaryIO

import click
from django.utils.translation import gettext as _

from grading_site.cli.lines import check_length, read_lines
from grading_site.cli.resources import load_language

# Both methods compare every line with every other.
_MOST_LINES = 10_000
_LONGEST_LINE = 10_000


@click.command()
@click.argument("file", metavar="LINES.txt", type=click.File("rb"))
@click.option("--groups", type=click.IntRange(min=1), help="How many groups to make. By default, as many as fit best.")
@click.option("--method", type=click.Choice(["default", "dependency"]), default="default")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def cluster(file: BinaryIO, groups: int | None, method: str, as_json: bool) -> None:
    """Sort the lines of a file into groups. Empty lines are skipped."""
    lines = read_lines(file, most=_MOST_LINES)
    for number, line in lines.items():
        check_length(line, line=number, most=_LONGEST_LINE)
    texts = [line.strip() for line in lines.values()]
    if max(lines) > len(lines):
        click.echo(_("Empty lines were skipped, and have no group."), err=True)

    from termsim_engine.clustering.lines import cluster_lines
    from termsim_engine.clustering.relative_range import cluster_by_dependency

    if method == "dependency":
        if groups:
            click.echo(_("The dependency method finds its own number of groups, so --groups has no effect."), err=True)
        found = cluster_by_dependency(texts, load_language())
    else:
        found = cluster_lines(texts, load_language(), groups)
    if as_json:
        click.echo(json.dumps(found))
    else:
        for group, text in zip(found, texts, strict=True):
            click.echo(f"{group}\t{text}")
