"""Comparing two texts by every method. A worker does it, as only workers have the language resources."""

import msgspec
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.jobs.worker import language
from grading_site.refusals import Refusal
from termsim_engine.similarity.explanation import Explanation

# Longer texts make trees that nobody can read, and keep the worker from a teacher who is marking.
MAX_CHARS = 100


def start_comparison(first: str, second: str, *, owner: User) -> Job:
    if not all(0 < len(text.strip()) <= MAX_CHARS for text in (first, second)):
        raise Refusal(_("Give two texts of at most %(limit)d characters each.") % {"limit": MAX_CHARS})
    return start_job(compare_texts, owner=owner, first=first.strip(), second=second.strip())


def compare_texts(job: Job, first: str, second: str) -> Explanation:
    from termsim_engine.similarity.explain import explain

    return explain(first, second, language())


def explanation_of(job: Job) -> Explanation | None:
    return msgspec.convert(job.result, Explanation) if job.state == Job.State.DONE else None
