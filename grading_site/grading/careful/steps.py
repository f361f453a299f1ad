"""Assessing carefully in steps. A step can end part-way through an answer, since a long one takes many seconds."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any

from grading_site.grading.careful.store import StepOver, StepStore
from grading_site.jobs.steps import StepTimer
from grading_site.jobs.worker import careful_version, grader, language
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Question, is_judged

WARM_UP_SECONDS = 0.5
PIECE_CHARS = 1_000

logger = logging.getLogger(__name__)


def judge_some(question: Question, texts: Sequence[str], timer: StepTimer, **owner: Any) -> list[Assessment]:
    """Careful assessments of the first of `texts`, as many as the step allows. Fewer than all means that it is over."""
    store = StepStore(timer, **owner)
    done: dict[str, Assessment] = {}
    with suppress(StepOver):
        for text in dict.fromkeys(texts):
            if (done and timer.is_over()) or not _warm_up(question, text):
                break
            [done[text]] = grader().assess_carefully(question, [text], store, save_every=1)
    store.save()
    return [done[text] for text in takewhile(done.__contains__, texts)]


def _warm_up(question: Question, text: str) -> bool:
    """Load the model, and encode a long text. False if that took a step."""
    timer = StepTimer(WARM_UP_SECONDS)
    return not (language().entailment and timer.is_over()) and encode_in_pieces(question, text, timer)


def encode_in_pieces(question: Question, text: str, timer: StepTimer) -> bool:
    """The grader remembers each piece, so that assessing the whole is then quick. False if the step is over."""
    # The first piece is left to the assessment itself, so a short text costs nothing here.
    for start in range(PIECE_CHARS, len(text), PIECE_CHARS):
        _encode_once(question, text[start : start + PIECE_CHARS])
        if timer.is_over():
            return False
    return True


@lru_cache(1024)
def _encode_once(question: Question, piece: str) -> None:
    grader().assess(question, [piece])


def assess_some(question: Question, texts: Sequence[str], timer: StepTimer, **owner: Any) -> list[Assessment]:
    """For a job: what the site would end by storing for the first of `texts`. As there, words stand in for a model."""
    if is_judged(question) and careful_version():
        try:
            return judge_some(question, texts, timer, **owner)
        except Exception:
            logger.exception("Could not judge carefully, so these answers are graded by words")
    return grader().assess(question, texts)
