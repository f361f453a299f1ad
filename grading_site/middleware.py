"""Rules that hold for every page."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_FILE_BYTES
from grading_site.refusals import Conflict, Refusal

Handler = Callable[[HttpRequest], HttpResponseBase]

# Room for a paper and its responses in one form.
MAX_REQUEST_BYTES = 2 * MAX_FILE_BYTES + 2**20


def refusal_response(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """A page for a browser's own request; the bare message for a script's."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    if "text/html" in request.headers.get("Accept", ""):
        return render(request, "refused.html", {"message": message}, status=status)
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)


def refuse_oversized(get_response: Handler) -> Handler:
    """Django limits a form's fields but would spool an uploaded file of any size to disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            message = _("A file can be at most %(size)d MB.") % {"size": MAX_FILE_BYTES // 2**20}
            return refusal_response(request, message, 413)
        return get_response(request)

    return middleware


def never_store(get_response: Handler) -> Handler:
    """On a shared computer, the Back button must show the next person nothing."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if request.headers.get("HX-Request"):
            # A redirect would put the sign-in page inside the fragment that was asked for.
            return HttpResponse(status=401, headers={"HX-Redirect": resolve_url(settings.LOGIN_URL)})
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    """A view need only catch a refusal when it has a form to show again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        return refusal_response(request, str(exception), 409 if isinstance(exception, Conflict) else 400)
