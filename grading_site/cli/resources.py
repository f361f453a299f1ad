"""`caifen resources`, and the language resources for the other verbs."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

import click
from django.utils.translation import gettext as _

from grading_site.jobs.causes import CAUSES
from termsim_engine.lexicons.fetching import fetch_entailment, fetch_missing
from termsim_engine.lexicons.problems import NETWORK_CAUSES, Problem
from termsim_engine.lexicons.resources import MIRROR_SETTINGS, ResourceMissing, Resources

if TYPE_CHECKING:
    from termsim_engine.similarity.language import Language


@click.command()
@click.option("--source", metavar="auto|official|china|FOLDER", help="Where to fetch them from.  [default: auto]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def resources(source: str | None, as_json: bool) -> None:
    """Fetch the lexicons and models that are missing or damaged, and show where they are."""
    found = Resources.from_environment()
    try:
        fetch_or_refuse(replace(found, source=source or found.source), retry=True)
    finally:
        _show(found, as_json)


def fetching_command() -> str:
    """As this user would type it, who may have no `caifen` command."""
    return f"{click.get_current_context().find_root().info_name} resources"


def load_language() -> "Language":
    """The resources that the environment names, fetched first if they are missing."""
    from termsim_engine.similarity.language import Language

    found = Resources.from_environment()
    fetch_or_refuse(found)
    return Language(found)


def fetch_or_refuse(found: Resources, *, retry: bool = False) -> None:
    problems = fetch_missing(found, retry=retry)
    for problem in problems:
        show_problem(problem)
    if required := [problem for problem in problems if problem.required]:
        refusal = [_("Grading needs these resources. Run the command again, and it goes on where it stopped.")]
        if settings := [MIRROR_SETTINGS[problem.name] for problem in required if problem.cause in NETWORK_CAUSES]:
            advice = _(
                "In China, `%(command)s --source china` uses hf-mirror.com and the universities' mirrors. "
                "Name a mirror of your own in %(settings)s. "
                "With no internet, give --source a resources folder copied from another computer."
            )
            refusal.append(advice % {"command": fetching_command(), "settings": ", ".join(settings)})
        raise click.ClickException("\n".join(refusal))


def fetch_inference_model(found: Resources) -> None:
    """Grading goes on by words if it cannot be had."""
    for problem in fetch_entailment(found):
        show_problem(problem)


def show_problem(problem: Problem) -> None:
    if problem.name == "hownet":
        notice = _("Going on without HowNet (%(reason)s). To add it, set CAIFEN_HOWNET or CAIFEN_HOWNET_MIRROR.")
    else:
        notice = _("Could not fetch “%(name)s”. %(cause)s (%(reason)s)")
    click.echo(notice % {"name": problem.name, "cause": CAUSES[problem.cause], "reason": problem.reason}, err=True)


def missing_resource(missing: ResourceMissing) -> click.ClickException:
    refusal = _(
        "This needs the language resource “%(name)s”, which is missing. "
        "Run `%(command)s` to fetch it, or set %(setting)s to a folder that holds it."
    )
    return click.ClickException(
        refusal % {"name": missing.name, "command": fetching_command(), "setting": missing.setting}
    )


def _show(found: Resources, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"folder": found.folder, "resources": list(map(vars, found.status()))}, default=str))
        return
    click.echo(_("Resources folder: %(folder)s") % {"folder": found.folder})
    for status in found.status():
        absent = _("missing") if status.required else _("missing (optional)")
        if status.damaged:
            absent = _("damaged")
        click.echo(f"  {status.name:10} {status.path if status.present else absent}")
