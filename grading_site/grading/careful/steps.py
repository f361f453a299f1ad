"""Assessing carefully in steps. A step can end part-way through an answer, since a long one takes many seconds."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from grading_site.grading.careful.store import StepOver, StepStore
from grading_site.jobs.steps import StepTimer
from grading_site.jobs.worker import careful_version, grader, language
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Question

logger = logging.getLogger(__name__)


def judge_some(question: Question, texts: Sequence[str], timer: StepTimer, **owner: Any) -> list[Assessment]:
    """Careful assessments of the first of `texts`, as many as the step allows. Fewer than all means that it is over."""
    loading = StepTimer()
    if language().entailment and loading.is_over():
        # Loading the model has been this step's work.
        return []
    store = StepStore(timer, **owner)
    done: dict[str, Assessment] = {}
    with suppress(StepOver):
        for text in dict.fromkeys(texts):
            if done and timer.is_over():
                break
            [done[text]] = grader().assess_carefully(question, [text], store, save_every=1)
    store.save()
    return [done[text] for text in takewhile(done.__contains__, texts)]


def assess_some(question: Question, texts: Sequence[str], timer: StepTimer, **owner: Any) -> list[Assessment]:
    """For a job: what the site would end by storing for the first of `texts`. As there, words stand in for a model."""
    from termsim_engine.grader import is_judged

    if is_judged(question) and careful_version():
        try:
            return judge_some(question, texts, timer, **owner)
        except Exception:
            logger.exception("Could not judge carefully, so these answers are graded by words")
    return grader().assess(question, texts)
