from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser
from django.shortcuts import get_object_or_404

from grading_site.jobs.models import Job


def own_job(user: AbstractBaseUser, job_id: UUID, function: Callable[..., Any] | None = None) -> Job:
    """The user's job. With `function`, it must be one that runs it, so that the result has a known shape."""
    jobs = Job.objects.filter(owner=user.pk)
    if function:
        jobs = jobs.filter(function=f"{function.__module__}.{function.__name__}")
    return get_object_or_404(jobs, pk=job_id)
