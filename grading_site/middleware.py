"""Rules that hold for every page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import logout
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_FILE_BYTES
from grading_site.filters import sign_out_cookie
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


def finish_signing_out(get_response: Handler) -> Handler:
    """A sign-out that never reached the server takes effect with the browser's next request."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if sign_out_cookie() not in request.COOKIES:
            return get_response(request)
        if request.method == "POST" and request.content_type == "application/json":
            # An open paper sends its last text on the way out.
            response = get_response(request)
            logout(request)
        else:
            logout(request)
            response = get_response(request)
        response.delete_cookie(sign_out_cookie())
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    """An open page whose user is no longer signed in stays as it is, with what was typed, and site.js says why."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if not getattr(view_func, "login_required", True):
            return None
        page = request.headers.get("X-Page") or request.POST.get("_page")
        someone_else = page and page.partition(":")[0] != str(request.user.pk)
        if request.headers.get("HX-Request") and (someone_else or not request.user.is_authenticated):
            return HttpResponse(status=401)
        if someone_else:
            # A browser stays on its page after a 204. A cookie is all of the response that the page can read.
            response = HttpResponse(status=204)
            response.set_cookie("caifen-form-refused", "1", max_age=10, samesite="Lax")
            return response
        return super().process_view(request, view_func, view_args, view_kwargs)


class ShowRefusals(MiddlewareMixin):
    """A view need only catch a refusal when it has a form to show again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        return refusal_response(request, str(exception), 409 if isinstance(exception, Conflict) else 400)
