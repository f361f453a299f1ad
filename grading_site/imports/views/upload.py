"""One upload's page, which follows it from reading to done."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from grading_site.accounts.access import signed_in
from grading_site.imports.access import own_upload
from grading_site.imports.actions import discard_upload, replace_file
from grading_site.imports.forms import FileForm
from grading_site.imports.models import Upload
from grading_site.imports.paper_reading import is_asking_model
from grading_site.imports.responses.actions import can_read_again, read_again, responses_outcome
from grading_site.imports.views import paper, responses, roster, term_scores
from grading_site.imports.views.pages import upload_page
from grading_site.imports.views.starting import sent
from grading_site.llm.connection import current_endpoint

PAGES = {
    Upload.Kind.PAPER: paper,
    Upload.Kind.ROSTER: roster,
    Upload.Kind.RESPONSES: responses,
    Upload.Kind.SCORES: term_scores,
}


def show(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    pages = PAGES[Upload.Kind(upload.kind)]
    if "HX-Request" in request.headers and upload.state != Upload.State.READY:
        return HttpResponseClientRefresh()
    match upload.state:
        case Upload.State.WAITING:
            return redirect("imports:upload", upload.after_id)
        case Upload.State.READY:
            return pages.preview(request, upload)
        case Upload.State.DONE:
            return pages.done(request, upload)
        case Upload.State.FAILED:
            return _another_file(request, upload, FileForm(Upload.Kind(upload.kind)))
    if request.method == "POST":
        return redirect("imports:upload", upload.pk)
    return upload_page(request, upload, "busy", endpoint=is_asking_model(upload) and current_endpoint())


@require_safe
def progress(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    if not upload.busy:
        return HttpResponseClientRefresh()
    return render(request, "imports/progress.html", {"upload": upload})


def replace(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    form = FileForm(Upload.Kind(upload.kind), *sent(request))
    if form.is_valid():
        return redirect("imports:upload", replace_file(upload, *form.chosen_files).pk)
    return _another_file(request, upload, form)


@require_POST
def again(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    read_again(upload)
    return redirect("imports:upload", upload.pk)


@require_POST
def discard(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    discard_upload(upload)
    messages.info(request, _("The upload was discarded."))
    if upload.exam_id:
        return redirect("exams:exam", upload.exam_id)
    if upload.course_id:
        tabs = {Upload.Kind.ROSTER.value: "accounts:roster", Upload.Kind.SCORES.value: "gradebook:grid"}
        return redirect(tabs.get(upload.kind, "exams:course"), upload.course_id)
    return redirect("home")


def _another_file(request: HttpRequest, upload: Upload, form: FileForm) -> HttpResponse:
    stored = responses_outcome(upload) if upload.kind == Upload.Kind.RESPONSES else None
    return upload_page(request, upload, "replace", form=form, again=can_read_again(upload), stored=stored)
