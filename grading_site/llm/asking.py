"""Asking the language model from a job, which is put aside until the reply has come."""

from typing import TypeVar

from grading_site.jobs.models import Job
from grading_site.jobs.steps import NotYet
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Request
from grading_site.llm.wording import FAILURES
from grading_site.refusals import Refusal
from termsim_engine.chat import ChatError, Failure, Prompt, read_reply

T = TypeVar("T")


def ask_in_job(job: Job, instructions: str, data: str, reply: type[T]) -> T:
    try:
        return read_reply(reply_in_job(job, Prompt.of(instructions, data, reply)), reply)
    except ChatError as error:
        raise Refusal(FAILURES[error.failure]) from None


def reply_in_job(job: Job, prompt: Prompt) -> str:
    """The job's step is run again from its start until the reply is there. A failure is a refusal that says why."""
    endpoint = current_endpoint()
    # Its owner was told of the model that it began with, so it goes on with no other.
    if not endpoint or Request.objects.filter(job=job).exclude(url=endpoint.url, model=endpoint.model).exists():
        raise Refusal(FAILURES[Failure.NOT_SET_UP])
    new = Request.of(prompt, url=endpoint.url, model=endpoint.model, job_id=job.pk)
    if not (request := Request.objects.filter(key=new.key).first()):
        Request.objects.bulk_create([request := new], ignore_conflicts=True)
    if not request.finished_at:
        raise NotYet
    if request.failure:
        raise Refusal(FAILURES[Failure(request.failure)])
    return request.reply
