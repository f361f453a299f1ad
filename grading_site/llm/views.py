"""The admin's page for the language model."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from grading_site.accounts.access import signed_in_admin
from grading_site.accounts.forms import refusals_on
from grading_site.jobs.access import own_job
from grading_site.jobs.models import Job
from grading_site.llm.connection import current_endpoint, remove_connection, save_connection
from grading_site.llm.forms import ConnectionForm
from grading_site.llm.samples import QUESTION, run_test, start_test


@require_http_methods(["GET", "POST"])
def connection(request: HttpRequest) -> HttpResponse:
    admin, endpoint = signed_in_admin(request), current_endpoint()
    match request.POST.get("action"):
        case "test":
            return _test(request, start_test(admin=admin))
        case "remove":
            remove_connection()
            return redirect("llm:connection")
    form = ConnectionForm(request.POST or None, initial=vars(endpoint) | {"key": ""} if endpoint else None)
    if form.is_valid():
        with refusals_on(form):
            save_connection(**form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("llm:connection")
    context = {"form": form, "endpoint": endpoint, "from_environment": bool(settings.LLM_ENDPOINT)}
    return render(request, "llm/connection.html", context)


@require_GET
def test(request: HttpRequest, job_id: UUID) -> HttpResponse:
    return _test(request, own_job(signed_in_admin(request), job_id, run_test))


def _test(request: HttpRequest, job: Job) -> HttpResponse:
    if job.state != Job.State.DONE:
        return render(request, "jobs/waiting.html", {"job": job, "url": reverse("llm:test", args=[job.pk])})
    passed = all(sample["earned"] == sample["deserved"] for sample in job.result or ())
    return render(request, "llm/test.html", {"samples": job.result, "passed": passed, "question": QUESTION})
