"""Assessing the answers in a file, for `caifen grade` and `caifen evaluate`."""

import os
from collections.abc import Iterator, Sequence

import click
from django.utils.translation import gettext as _
from tqdm import tqdm

from grading_site.chunking import chunks
from grading_site.cli.cache import DiskCache
from grading_site.cli.resources import fetch_inference_model, fetching_command, load_language
from grading_site.grading.batches import AnsweredQuestion
from termsim_engine.grader import Grader
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import is_judged

QUICK_OPTION = click.option("--quick", is_flag=True, help="Grade by words only, without the inference model.")

_QUICK_BATCH, _CAREFUL_BATCH = 500, 32
_MOST_THREADS = 8


def load_grader(questions: Sequence[AnsweredQuestion], *, quick: bool) -> Grader:
    """The inference model is fetched only if it will be used."""
    grader = Grader(load_language())
    if not quick and any(is_judged(asked.question) for asked in questions):
        fetch_inference_model(grader.language.resources)
        if not grader.careful_version:
            notice = _("Grading by words only, without the inference model. `%(command)s` fetches it.")
            click.echo(notice % {"command": fetching_command()}, err=True)
    return grader


def assess_all(
    grader: Grader, questions: Sequence[AnsweredQuestion], *, quick: bool
) -> Iterator[tuple[AnsweredQuestion, list[Assessment]]]:
    """Each question with its assessments, showing progress on a terminal."""
    cache, threads = DiskCache(), min(os.cpu_count() or 1, _MOST_THREADS)
    with tqdm(total=sum(len(asked.responses) for asked in questions), unit="", leave=False, disable=None) as bar:
        for asked in questions:
            assessments: list[Assessment] = []
            for batch in chunks(asked.texts, _QUICK_BATCH if quick else _CAREFUL_BATCH):
                if quick:
                    assessments += grader.assess(asked.question, batch)
                else:
                    assessments += grader.assess_carefully(asked.question, batch, cache, threads=threads)
                bar.update(len(batch))
            yield asked, assessments
