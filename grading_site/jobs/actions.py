from collections.abc import Callable
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from grading_site.jobs.models import Job
from grading_site.jobs.tasks import send_job
from grading_site.refusals import Refusal

MAX_PENDING_JOBS = 50


def start_job(function: Callable[..., Any], *, owner: AbstractBaseUser, **arguments: Any) -> Job:
    """Have a worker call `function(job, **arguments)` in the owner's language.

    The arguments and the result are stored as JSON; `msgspec.convert` turns them back into dataclasses.
    The function may return `Unfinished` to be called again, or raise a refusal for its owner to read.
    It is called again for the same step if its worker dies, so each step must be safe to repeat.
    """
    if Job.objects.filter(owner=owner.pk, state=Job.State.PENDING).count() >= MAX_PENDING_JOBS:
        raise Refusal(_("Too much of your work is already waiting. Try again when it is done."))
    job = Job.objects.create(
        owner_id=owner.pk,
        function=f"{function.__module__}.{function.__name__}",
        arguments=msgspec.to_builtins(arguments),
        language=get_language() or settings.LANGUAGE_CODE,
    )
    send_job(job)
    return job
