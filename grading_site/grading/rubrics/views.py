"""The question editor. The page is loaded once; all else swaps a fragment, so what was typed stays in place."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from grading_site.accounts.access import signed_in_teacher
from grading_site.exams.access import taught_exam, taught_question
from grading_site.exams.models import Exam, Question
from grading_site.exams.papers import drafts_to_check, has_marks, has_submitted_answers
from grading_site.exams.question_form import QuestionForm
from grading_site.exams.slots import Moves
from grading_site.exams.types import kind_of
from grading_site.exams.views.paper import to_paper
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.release.moves import moves_table
from grading_site.grading.rubrics.checks import sums_of, warnings_of
from grading_site.grading.rubrics.drafts import draft_of, run_draft, start_draft
from grading_site.grading.rubrics.editing import Edit, empty_question
from grading_site.grading.rubrics.forms import DetailsForm, place_name, placing_of
from grading_site.grading.rubrics.previews import preview_of, previewed_spec, run_preview, start_preview
from grading_site.grading.rubrics.trials import run_trials, start_self_check, start_trial, trials_of
from grading_site.jobs.access import own_job
from grading_site.jobs.models import Job
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring import rubric as engine

VERSIONS_A_PAGE = 10


@require_http_methods(["GET", "POST"])
def new_question(request: HttpRequest, exam_id: int) -> HttpResponse:
    """It starts from `?type=`, under `?material=` or `?section=`."""
    exam = taught_exam(signed_in_teacher(request), exam_id)
    if request.method == "POST":
        return _act(request, Edit(request.POST, exam))
    details = DetailsForm(None, exam=exam, initial={})
    asked = (f"{name}-{request.GET.get(name)}" for name in ("material", "section"))
    details.initial["place"] = next(filter(details.holders.get, asked), place_name(exam.sections.last()))
    form = QuestionForm(None, start=empty_question(exam, request.GET.get("type", "")), is_new=True)
    return _render(request, "editor", exam, form=form, details=details)


@require_http_methods(["GET", "POST"])
def edit_question(request: HttpRequest, question_id: int) -> HttpResponse:
    """With `?version=`, it starts from that earlier version."""
    question = taught_question(signed_in_teacher(request), question_id)
    if request.method == "POST":
        return _act(request, Edit(request.POST, question.exam, question))
    versions, asked = (
        question.rubric_versions.select_related("author").order_by("-number"),
        request.GET.get("version", ""),
    )
    shown = get_object_or_404(versions, number=asked) if asked.isdecimal() and len(asked) < 10 else question.rubric
    initial = {"explanation": shown.explanation, "version": question.rubric.number, **placing_of(question)}
    form, has_answers = QuestionForm(None, start=shown.spec), has_submitted_answers(question)
    if has_answers:
        form.rubric_part.pin_points()
    page = Paginator(versions, VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    return _render(
        request,
        "editor",
        question.exam,
        question=question,
        form=form,
        details=DetailsForm(None, exam=question.exam, initial=initial),
        shown=shown,
        has_answers=has_answers,
        asked_to_check=shown == question.rubric and bool(drafts_to_check([question])),
        page=page,
        versions=[(version, kind_of(version.spec.type).readable_key(version.spec)) for version in page],
        **_checked(shown.spec),
    )


@require_GET
def trials(request: HttpRequest, job_id: UUID) -> HttpResponse:
    return _trials(request, own_job(signed_in_teacher(request), job_id, run_trials))


@require_http_methods(["GET", "POST"])
def draft(request: HttpRequest, job_id: UUID) -> HttpResponse:
    """Posting the editor's form draws its rows again with the language model's points. Nothing is saved."""
    job = own_job(signed_in_teacher(request), job_id, run_draft)
    if request.method == "GET":
        return _draft(request, job)
    form = QuestionForm(request.POST, start=previewed_spec(job), is_new=True)
    if job.state != Job.State.DONE or form.faults or replace(form.spec, rubric=form.start.rubric) != form.start:
        raise Refusal(_("The question has changed since this draft. Draft it again."))
    drafted = QuestionForm(None, start=replace(form.start, rubric=draft_of(job))).rubric_part
    drafted.pin_points()
    return render(request, "exams/types/open/rows.html", {"part": drafted})


@require_http_methods(["GET", "POST"])
def preview(request: HttpRequest, question_id: int, job_id: UUID) -> HttpResponse:
    """Posting the editor's form saves it. If it has been edited since, that edit is previewed instead."""
    teacher = signed_in_teacher(request)
    question, job = taught_question(teacher, question_id), own_job(teacher, job_id, run_preview)
    if job.arguments["question_id"] != question.pk:
        raise Http404
    if request.method == "GET":
        return _preview(request, question, job)
    if job.pending:
        raise Refusal(_("The preview is not ready yet."))
    return _act(request, Edit(request.POST, question.exam, question), job)


def _act(request: HttpRequest, edit: Edit, previewed: Job | None = None) -> HttpResponse:
    teacher = signed_in_teacher(request)
    match request.POST.get("action"):
        case "check" if edit.faults:
            return _render(request, "check", edit.exam, faults=edit.faults)
        case "check":
            rescaled = edit.form.rubric_part.is_rescaled
            return _render(request, "check", edit.exam, rescaled=rescaled, **_checked(edit.form.spec))
        case "material":
            return _render(request, "material", edit.exam, details=edit.details)
        case "try":
            return _trials(request, start_trial(edit.spec, request.POST.get("answer", ""), teacher=teacher))
        case "self_check":
            return _trials(request, start_self_check(edit.spec, teacher=teacher))
        case "draft":
            return _draft(request, start_draft(edit.exam, edit.spec, teacher=teacher))
    try:
        return _revise(request, edit, edit.question, previewed) if edit.question else _add(request, edit)
    except Conflict:
        assert edit.question
        return _render(request, "conflict", edit.exam, question=taught_question(teacher, edit.question.pk))
    except Refusal as refusal:
        return _render(request, "refused", edit.exam, refusal=str(refusal))


def _add(request: HttpRequest, edit: Edit) -> HttpResponse:
    question = edit.save(signed_in_teacher(request))
    if request.POST.get("action") != "another":
        return HttpResponseClientRedirect(to_paper(question)["Location"])
    messages.success(request, _("Question %(number)s is saved.") % {"number": question.full_label})
    query = {"type": question.type, "section": question.section_id, "material": question.material_id}
    return HttpResponseClientRedirect(f"{request.path}?{urlencode({name: at for name, at in query.items() if at})}")


def _revise(request: HttpRequest, edit: Edit, question: Question, previewed: Job | None) -> HttpResponse:
    """Before it saves, it asks where answers move to, and then shows whose score moves."""
    has_answers, based_on = has_submitted_answers(question), question.rubric.number
    if not edit.changes_anything(question):
        return _render(request, "unchanged", edit.exam) if has_answers else _saved(request, question, regraded=False)
    if edit.details.cleaned_data["version"] != based_on:
        return _render(request, "conflict", edit.exam, question=question)
    edit.check_allowed(question)
    teacher, regrades = signed_in_teacher(request), has_answers and edit.changes_grading(question)
    moves: Moves | None = None
    if previewed and (previewed_spec(previewed), previewed.arguments["based_on"]) == (edit.spec, based_on):
        moves = previewed.arguments.get("moves")
    else:
        if moving := edit.moves_form(question):
            if not moving.is_valid():
                return _render(request, "moves", edit.exam, moving=moving)
            moves = moving.moves()
        if regrades:
            job = start_preview(question, edit.spec, teacher=teacher, based_on=based_on, moves=moves)
            return _preview(request, question, job)
    edit.save(teacher, moves)
    return _saved(request, question, regraded=regrades)


def _saved(request: HttpRequest, question: Question, *, regraded: bool) -> HttpResponse:
    if not regraded:
        return HttpResponseClientRedirect(to_paper(question)["Location"])
    if question.exam.released_at:
        messages.success(request, _("The rubric is saved. Students see the change once you release it here."))
        return HttpResponseClientRedirect(reverse("release:release", args=[question.exam_id]))
    messages.success(request, _("The rubric is saved, and the answers are being graded again. Your marks stay."))
    return HttpResponseClientRedirect(reverse("grading:rubric", args=[question.pk]))


def _checked(spec: engine.Question) -> dict[str, Any]:
    return {"sums": sums_of(spec), "warnings": warnings_of(spec), "maximum": spec.max_score}


def _trials(request: HttpRequest, job: Job) -> HttpResponse:
    if job.state != Job.State.DONE:
        return render(
            request, "jobs/waiting.html", {"job": job, "url": reverse("grading:rubric_trials", args=[job.pk])}
        )
    return render(request, "grading/rubrics/trials.html", {"trials": trials_of(job)})


def _draft(request: HttpRequest, job: Job) -> HttpResponse:
    context = {"job": job, "url": reverse("grading:rubric_draft", args=[job.pk])}
    if job.state != Job.State.DONE:
        return render(request, "jobs/waiting.html", context)
    return render(request, "llm/draft.html", {**context, "draft": draft_of(job)})


def _preview(request: HttpRequest, question: Question, job: Job) -> HttpResponse:
    context: dict[str, Any] = {"job": job, "url": reverse("grading:rubric_preview", args=[question.pk, job.pk])}
    if job.pending:
        return render(request, "jobs/waiting.html", context)
    if job.state == Job.State.DONE:
        found = preview_of(job)
        table = moves_table(found.moves, request.GET.get("page"))
        on_page = [move.answer_id for move in table["page"]]
        withheld = record_grades_seen(signed_in_teacher(request), on_page, spare_reserve=True)
        rows = [(move, answer) for move, answer in table["rows"] if move.answer_id not in withheld]
        context |= table | {"preview": found, "rows": rows, "any_withheld": bool(withheld)}
    outdates_marks = previewed_spec(job).max_score != question.max_score and has_marks(question)
    return _render(request, "preview", question.exam, outdates_marks=outdates_marks, **context)


def _render(request: HttpRequest, name: str, exam: Exam, **context: Any) -> HttpResponse:
    return render(request, f"grading/rubrics/{name}.html", {"exam": exam, "tab": "exams:exam", **context})
