"""Pictures of pages and answers, a teacher's correction of a transcript, and a student's photos."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from grading_site.accounts.access import signed_in
from grading_site.attempts.access import own_attempt
from grading_site.files.limits import MAX_FILE_BYTES
from grading_site.grading.desk.forms import read_id
from grading_site.lanes import ARRIVED
from grading_site.scans import access
from grading_site.scans.photos import attach_photo, photos_of, remove_photo
from grading_site.scans.pictures import clip_jpeg, identity_jpeg, jpeg_of, jpeg_response
from grading_site.scans.transcripts import correct_transcript, turn_clip


@require_safe
def page(request: HttpRequest, page_id: int) -> HttpResponse:
    found = access.taught_page(signed_in(request), page_id)
    return jpeg_response(identity_jpeg(found) if "identity" in request.GET else jpeg_of(found))


@require_http_methods(["GET", "HEAD", "POST"])
def clip(request: HttpRequest, clip_id: int) -> HttpResponse:
    """POST turns it."""
    found = access.taught_clip(signed_in(request), clip_id)
    if request.method == "POST":
        turn_clip(found)
        return HttpResponseClientRefresh()
    return jpeg_response(clip_jpeg(found, whole_page="page" in request.GET))


@require_safe
def own_clip(request: HttpRequest, clip_id: int) -> HttpResponse:
    return jpeg_response(clip_jpeg(access.own_clip(signed_in(request), clip_id)))


@require_POST
def transcript(request: HttpRequest, answer_id: int) -> HttpResponse:
    """In a list, the empty response takes the answer's place."""
    answer, sent = access.taught_written_answer(signed_in(request), answer_id), request.POST
    correct_transcript(answer, "".join(sent.getlist("transcript")), revision=read_id(sent.get("revision")))
    return HttpResponse() if "in_list" in sent else HttpResponseClientRefresh()


@require_http_methods(["GET", "POST", "DELETE"])
def photos(request: HttpRequest, attempt_id: int) -> HttpResponse:
    """The other side is static/js/attempts/photos.js. Every reply lists the photos that the server has."""
    attempt, key = own_attempt(signed_in(request), attempt_id), request.GET.get("key", "")
    if request.method == "POST":
        question_id, data = read_id(request.GET.get("question")), request.read(MAX_FILE_BYTES + 1)
        attach_photo(attempt, question_id, data, key=key, arrived=request.META.get(ARRIVED))
    elif request.method == "DELETE":
        remove_photo(attempt, read_id(request.GET.get("question")), key)
    listed = [
        {
            "key": each.key,
            "question": each.answer.question_id,
            "state": each.state,
            "url": reverse("scans:own_clip", args=[each.pk]),
        }
        for each in photos_of(attempt)
    ]
    return JsonResponse({"photos": listed})
