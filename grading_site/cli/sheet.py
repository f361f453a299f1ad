"""`caifen sheet`: a paper's answer sheet, to print."""

from pathlib import Path

import click
import msgspec
from django.utils.translation import gettext as _

from grading_site.files.limits import read_file
from grading_site.files.papers import read_paper
from grading_site.files.values import Paper
from grading_site.sheets.layout import DEFAULT_DIGITS, MAX_DIGITS, SIZES, Layout, plan_sheet
from grading_site.sheets.printing import sheet_pdf

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("paper", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="The .pdf file to write.")
@click.option("--digits", type=click.IntRange(1, MAX_DIGITS), default=DEFAULT_DIGITS, help="Of a student number.")
@click.option("--size", type=click.Choice(list(SIZES), case_sensitive=False), default="A4")
@click.option("--two-sided", is_flag=True, help="Ask for the student number on fronts only.")
@click.option("--json", "as_json", is_flag=True, help="Print where everything is, as JSON.")
def sheet(paper: Path, output: Path, digits: int, size: str, two_sided: bool, as_json: bool) -> None:
    """Write the answer sheet for an exam on paper."""
    if output.suffix.lower() != ".pdf":
        raise click.ClickException(_("The output file's name must end in .pdf."))
    if output.resolve() == paper.resolve():
        raise click.ClickException(_("The output would overwrite %(file)s. Choose another name.") % {"file": output})
    layout = layout_for(read_paper(read_file(paper), paper.name), digits, size, two_sided)
    try:
        output.write_bytes(sheet_pdf(layout))
    except OSError as error:
        message = _("Cannot write %(file)s: %(cause)s") % {"file": output, "cause": error.strerror}
        raise click.ClickException(message) from error
    if as_json:
        click.echo(msgspec.json.encode(layout))


def layout_for(paper: Paper, digits: int, size: str, two_sided: bool) -> Layout:
    """Nothing is stored, so scans are read by planning the sheet again. The stems tell one paper from another."""
    salt = "\n".join(question.prompt for question in paper.questions)
    return plan_sheet(paper.questions, title=paper.title, salt=salt, digits=digits, size=size, two_sided=two_sided)
