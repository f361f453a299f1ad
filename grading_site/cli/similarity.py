"""`caifen similarity`."""

import csv
import json
from typing import BinaryIO

import click
from django.utils.translation import gettext as _

from grading_site.cli.lines import check_length, read_lines
from grading_site.cli.resources import load_language, missing_resource
from grading_site.files.delimited import first_rows
from termsim_engine.lexicons.resources import ResourceMissing
from termsim_engine.similarity.explanation import LONGEST_TEXT, SimilarityMethod

_MOST_PAIRS = 50_000


@click.command()
@click.argument("texts", nargs=-1, metavar="[A B]")
@click.option("--pairs", "file", type=click.File("rb"), help="A file of two tab-separated columns, with no header.")
@click.option("--method", type=click.Choice([each.value for each in SimilarityMethod]), default="default")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def similarity(texts: tuple[str, ...], file: BinaryIO | None, method: str, as_json: bool) -> None:
    """Say how alike two words, terms or sentences are, from 0 to 1."""
    if len(texts) != (0 if file else 2) or not all(map(str.strip, texts)):
        raise click.UsageError(_("Give two texts, or a file of them with --pairs. Quote a text that has spaces."))
    if any(len(text) > LONGEST_TEXT for text in texts):
        raise click.ClickException(_("A text may have at most %(most)d characters.") % {"most": LONGEST_TEXT})
    pairs = _read_pairs(file) if file else [(texts[0], texts[1])]

    from termsim_engine.similarity.explain import similarities

    try:
        values = similarities(pairs, SimilarityMethod(method), load_language())
    except ResourceMissing as missing:
        raise missing_resource(missing) from None
    if as_json:
        click.echo(json.dumps(values if file else values[0]))
    elif file:
        for (first, second), value in zip(pairs, values, strict=True):
            click.echo(f"{first}\t{second}\t{value:.4f}")
    else:
        click.echo(f"{values[0]:.4f}")


def _read_pairs(file: BinaryIO) -> list[tuple[str, str]]:
    lines = read_lines(file, most=_MOST_PAIRS)
    for number, line in lines.items():
        check_length(line, line=number, most=csv.field_size_limit())
    # With a tab anywhere, a comma is only punctuation.
    text = "\n".join(lines.values())
    separator = "\t" if "\t" in text else first_rows(text)[0]
    pairs = []
    for number, line in lines.items():
        if len(cells := _cells(line, separator)) != 2:
            refusal = _("Line %(line)d should hold two texts with a tab between them, but holds %(count)d.")
            raise click.ClickException(refusal % {"line": number, "count": len(cells)})
        check_length(max(cells, key=len), line=number, most=LONGEST_TEXT)
        pairs.append((cells[0], cells[1]))
    return pairs


def _cells(line: str, separator: str) -> list[str]:
    """A line at a time, so that a stray quotation mark cannot swallow the lines after it."""
    return [text for cell in next(csv.reader([line], delimiter=separator)) if (text := cell.strip())]
