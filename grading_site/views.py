"""The addresses that belong to no app."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django.views.defaults import page_not_found
from django.views.i18n import set_language

from grading_site.accounts.access import signed_in
from grading_site.attempts.access import visible_picture
from grading_site.exams.pictures import picture_response
from grading_site.imports.access import previewed_picture
from grading_site.jobs.downloads import grading_waits, lacking_resources
from grading_site.settings.folders import disk_is_full


def home(request: HttpRequest) -> HttpResponse:
    return redirect("exams:home" if signed_in(request).teaches else "attempts:home")


@require_safe
def picture(request: HttpRequest, digest: str) -> HttpResponse:
    """Rich text has one address for a picture, in a stored paper and in an upload's preview."""
    user = signed_in(request)
    try:
        return picture_response(visible_picture(user, digest=digest))
    except Http404:
        return picture_response(previewed_picture(user, digest))


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        waits = grading_waits(lacking_resources())
    except DatabaseError:
        return HttpResponse("no database", content_type="text/plain", status=503)
    if disk_is_full():
        return HttpResponse("disk full", content_type="text/plain", status=503)
    return HttpResponse(
        "ok, but grading waits for its language resources" if waits else "ok", content_type="text/plain"
    )


choose_language = login_not_required(set_language)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": _("Page not found")}, status=404)
    return page_not_found(request, exception)
