"""What is sent from a paper's preview: typed changes, repairs, and the confirmation."""

import re
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from grading_site.accounts.access import signed_in
from grading_site.exams.limits import MAX_SCORE
from grading_site.exams.models import Question
from grading_site.exams.pictures import uploaded_picture
from grading_site.files.amounts import read_amount
from grading_site.files.values import Correction, Role
from grading_site.imports import paper_preview as previews
from grading_site.imports import paper_reading as reading
from grading_site.imports.access import own_upload
from grading_site.imports.models import Upload
from grading_site.imports.paper_edits import EditedPaper, editing
from grading_site.imports.paper_faults import FaultKind
from grading_site.imports.papers import FaultyQuestions, confirm_paper, follower_id
from grading_site.imports.uploads import File
from grading_site.imports.views.pages import upload_page
from grading_site.imports.views.paper_editing import edit_page, seen_revision
from grading_site.imports.views.paper_layout import page_context, summary_context
from grading_site.llm.connection import check_destination
from grading_site.outline import main_questions
from grading_site.refusals import Conflict, Refusal


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    """Whatever the form is sent for, what was typed in it is stored first.

    A repair is answered with 202. The script waits for its job, and then gets the parts of the page that changed.
    """
    sent, is_script = request.POST, "HX-Request" in request.headers
    if request.method != "POST" and is_script:
        if upload.job and upload.job.error:
            raise Refusal(upload.job.error)
        return upload_page(request, upload, "paper_update", **page_context(upload))
    if request.method != "POST":
        return edit_page(request, upload) if "edit" in request.GET else _page(request, upload)
    try:
        if "edit" in request.GET:
            return edit_page(request, upload)
        with editing(upload, seen_revision(sent)) as paper:
            _take_typed(sent, paper)
        if "edit" in sent:
            return redirect(reverse("imports:upload", args=[upload.pk], query={"edit": sent["edit"]}))
        if "command" in sent:
            _carry_out(str(sent["command"]), upload, paper.read.revision)
            if upload.busy:
                return HttpResponse(status=202)
            return upload_page(request, upload, "paper_update", **page_context(upload))
        if is_script:
            return render(request, "imports/paper_update.html", summary_context(paper.preview()))
        confirm_paper(upload, homework="homework" in sent, revision=paper.read.revision)
    except FaultyQuestions as faulty:
        return _page(request, upload, _("Nothing was imported. Correct the questions marked in red."), faulty.faults)
    except Conflict:
        if Upload.objects.filter(pk=upload.pk, stage=Upload.State.READY).exists():
            messages.warning(request, _("The paper was read again on another page. Check it, and try again."))
        return HttpResponseClientRefresh() if is_script else redirect("imports:upload", upload.pk)
    except Refusal as error:
        if is_script:
            raise
        upload.refresh_from_db()
        return _page(request, upload, str(error))
    if not follower_id(upload):
        count = len(main_questions(paper.preview().kept))
        message = ngettext("%(count)d question was imported.", "%(count)d questions were imported.", count)
        messages.success(request, message % {"count": count})
    return done(request, upload)


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    if follower := follower_id(upload):
        return redirect("imports:upload", follower)
    return redirect("exams:exam", upload.exam_id)


@require_POST
def add_picture(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    """For the editor, which then puts the picture's address in its text."""
    upload = own_upload(signed_in(request), upload_id)
    if upload.kind != Upload.Kind.PAPER:
        raise Http404
    previews.add_picture(upload, picture := uploaded_picture(request.FILES.get("file")))
    return JsonResponse({"src": reverse("picture", args=[picture.digest])})


@require_POST
def add_answers(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    if (file := request.FILES.get("answers")) is None:
        raise Refusal(_("Choose a file."))
    reading.add_answers(upload, File(file.name or "", file.read()))
    return redirect("imports:upload", upload.pk)


@require_POST
def ask_model(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = own_upload(signed_in(request), upload_id)
    check_destination(request.POST.get("url", ""), request.POST.get("model", ""))
    reading.ask_model(upload)
    return redirect("imports:upload", upload_id)


@require_POST
def stop(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    reading.stop_reading_again(own_upload(signed_in(request), upload_id))
    return redirect("imports:upload", upload_id)


def _page(
    request: HttpRequest, upload: Upload, refusal: str = "", faults: dict[int, list[str]] | None = None
) -> HttpResponse:
    return upload_page(request, upload, "paper", refusal=refusal, **page_context(upload, faults))


def _take_typed(sent: QueryDict, paper: EditedPaper) -> None:
    def points(name: str) -> Decimal | None:
        amount = read_amount(sent.get(name, ""))
        return amount if amount and amount <= MAX_SCORE else None

    paper.set_front(title=sent.get("title"), instructions=sent.get("instructions"))
    paper.set_points(
        {position: points(name) for position in paper.positions if (name := f"points-{position}") in sent},
        {kind: points(name) for kind in Question.Type.values if (name := f"points-for-{kind}") in sent},
    )
    paper.leave_out([position for position in paper.positions if f"leave-out-{position}" in sent])


def _carry_out(command: str, upload: Upload, revision: int) -> None:
    """Such as `material 3 4 5`, or `key 12.0 40.2`: piece 2 of line 40 is the key of the question at 12.0."""
    verb, _space, rest = command.partition(" ")
    places = [(int(line), int(piece) if piece else None) for line, piece in re.findall(r"(\d{1,9})\.?(\d{0,9})", rest)]
    said: dict[str, Any]
    if verb == "undo":
        return reading.undo_repair(upload, revision=revision)
    if verb == "repeat":
        return reading.repeat_repair(upload, revision=revision)
    if verb in ("unedit", *FaultKind):
        with editing(upload, revision) as paper:
            positions = {position for position, _piece in places}
            return paper.drop_edits(positions) if verb == "unedit" else paper.accept(FaultKind(verb), positions)
    if verb in ("split", "join"):
        said = {"starts": verb == "split"}
    elif verb == "key" and places:
        said = {"key_of": places.pop(0)}
    elif verb in list(Role):
        said = {"role": Role(verb)}
    else:
        raise Http404
    return reading.repair(upload, [Correction(line, piece, **said) for line, piece in places], revision=revision)
