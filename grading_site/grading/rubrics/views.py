"""The rubric editor. The page is loaded once; all else swaps a fragment, so what was typed stays in place."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from grading_site.accounts.access import signed_in
from grading_site.exams.access import taught_question
from grading_site.exams.editor import PARTIAL_CREDIT
from grading_site.exams.models import Question
from grading_site.exams.papers import Item, has_submitted_answers
from grading_site.exams.readable import readable_key
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.release.moves import moves_table
from grading_site.grading.rubrics import drafts
from grading_site.grading.rubrics.checks import sums_of, warnings_of
from grading_site.grading.rubrics.previews import (
    apply_preview,
    preview_of,
    previewed_spec,
    run_preview,
    save_rubric,
    start_preview,
)
from grading_site.grading.rubrics.trials import run_trials, start_self_check, start_trial, trials_of
from grading_site.jobs.access import own_job
from grading_site.jobs.models import Job
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring import rubric as engine

VERSIONS_A_PAGE = 10


class VersionForm(forms.Form):
    version = forms.IntegerField(min_value=1, max_value=10**9)


@require_GET
def rubric(request: HttpRequest, question_id: int) -> HttpResponse:
    """With `?version=`, the editor starts from that earlier version's rubric or key."""
    question = taught_question(signed_in(request), question_id)
    shown = question.rubric
    if (asked := VersionForm(request.GET)).is_valid():
        alike = question.rubric_versions.filter(content__type=question.type)
        shown = get_object_or_404(alike, number=asked.cleaned_data["version"])
    versions = question.rubric_versions.select_related("author").order_by("-number")
    page = Paginator(versions, VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "item": Item(question),
        "shown": shown,
        "has_answers": has_submitted_answers(question),
        "page": page,
        "versions": [(version, readable_key(version.spec)) for version in page],
    }
    return _render(request, "editor", question, **context, **_fields(question, drafts.draft_of(shown.spec)))


@require_POST
def rearrange(request: HttpRequest, question_id: int) -> HttpResponse:
    question = taught_question(signed_in(request), question_id)
    draft, command = drafts.read_draft(request.POST), request.POST.get("command", "")
    drafts.rearrange(draft, command, question.rubric.spec)
    return _render(request, "rearranged", question, command=command, **_fields(question, draft))


@require_POST
def check(request: HttpRequest, question_id: int) -> HttpResponse:
    question = taught_question(signed_in(request), question_id)
    return _render(request, "check", question, **_checked(question, drafts.read_draft(request.POST)))


@require_POST
def try_answers(request: HttpRequest, question_id: int) -> HttpResponse:
    """Try the answer that was typed or, with none sent, run the self-check."""
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    spec = _typed_spec(request, question)
    if "answer" in request.POST:
        return _trials(request, question, start_trial(spec, request.POST["answer"], teacher=teacher))
    return _trials(request, question, start_self_check(spec, teacher=teacher))


@require_GET
def trials(request: HttpRequest, question_id: int, job_id: UUID) -> HttpResponse:
    teacher = signed_in(request)
    return _trials(request, taught_question(teacher, question_id), own_job(teacher, job_id, run_trials))


@require_POST
def save(request: HttpRequest, question_id: int) -> HttpResponse:
    """A question that has answers is not saved here, but previewed."""
    teacher = signed_in(request)
    question = taught_question(teacher, question_id)
    spec, form = _typed_spec(request, question), VersionForm(request.POST)
    if spec == question.rubric.spec:
        return _render(request, "unchanged", question)
    if not form.is_valid() or form.cleaned_data["version"] != question.rubric.number:
        return _render(request, "conflict", question)
    if has_submitted_answers(question):
        return _preview(
            request, question, start_preview(question, spec, teacher=teacher, based_on=question.rubric.number)
        )
    save_rubric(question, spec, teacher=teacher, based_on=question.rubric.number)
    messages.success(request, _("The rubric is saved."))
    return HttpResponseClientRedirect(reverse("grading:rubric", args=[question.pk]))


@require_http_methods(["GET", "POST"])
def preview(request: HttpRequest, question_id: int, job_id: UUID) -> HttpResponse:
    """Posting applies it. If the form has been edited since, that edit is previewed instead."""
    teacher = signed_in(request)
    question, job = taught_question(teacher, question_id), own_job(teacher, job_id, run_preview)
    if job.arguments["question_id"] != question.pk:
        raise Http404
    if request.method == "GET":
        return _preview(request, question, job)
    is_current = job.arguments["based_on"] == question.rubric.number
    if is_current and "version" in request.POST and _typed_spec(request, question) != previewed_spec(job):
        return save(request, question_id)
    try:
        apply_preview(question, job, teacher=teacher)
    except Conflict:
        return _render(request, "conflict", taught_question(teacher, question_id))
    if question.exam.released_at:
        messages.success(request, _("The rubric is saved. Students see the change once you release it here."))
        return HttpResponseClientRedirect(reverse("release:release", args=[question.exam_id]))
    messages.success(request, _("The rubric is saved, and the answers are being graded again. Your marks stay."))
    return HttpResponseClientRedirect(reverse("grading:rubric", args=[question.pk]))


def _typed_spec(request: HttpRequest, question: Question) -> engine.Question:
    # Without this, a request that lacks the form would read as an emptied rubric.
    if "version" not in request.POST:
        raise Refusal(_("The rubric has no room for that, or the page is out of date."))
    return drafts.spec_of(drafts.read_draft(request.POST), question.rubric.spec)


def _fields(question: Question, draft: drafts.Draft) -> dict[str, Any]:
    options = drafts.option_letters(question.rubric.spec)
    return {"draft": draft, "options": options, "partial_credits": PARTIAL_CREDIT, **_checked(question, draft)}


def _checked(question: Question, draft: drafts.Draft) -> dict[str, Any]:
    try:
        spec = drafts.spec_of(draft, question.rubric.spec)
    except Refusal as refusal:
        return {"fault": str(refusal), "unsaved": True}
    return {"sums": sums_of(spec), "warnings": warnings_of(spec), "unsaved": spec != question.rubric.spec}


def _trials(request: HttpRequest, question: Question, job: Job) -> HttpResponse:
    url = reverse("grading:rubric_trials", args=[question.pk, job.pk])
    if job.state != Job.State.DONE:
        return render(request, "jobs/waiting.html", {"job": job, "url": url})
    return _render(request, "trials", question, trials=trials_of(job))


def _preview(request: HttpRequest, question: Question, job: Job) -> HttpResponse:
    context: dict[str, Any] = {"job": job, "url": reverse("grading:rubric_preview", args=[question.pk, job.pk])}
    if job.pending:
        return render(request, "jobs/waiting.html", context)
    if job.state == Job.State.DONE:
        found = preview_of(job)
        table = moves_table(found.moves, request.GET.get("page"))
        on_page = [move.answer_id for move in table["page"]]
        withheld = record_grades_seen(signed_in(request), on_page, spare_reserve=True)
        rows = [(move, answer) for move, answer in table["rows"] if move.answer_id not in withheld]
        context |= table | {"preview": found, "rows": rows, "any_withheld": bool(withheld)}
    return _render(request, "preview", question, **context)


def _render(request: HttpRequest, name: str, question: Question, **context: Any) -> HttpResponse:
    return render(request, f"grading/rubrics/{name}.html", {"question": question, "exam": question.exam, **context})
