"""A form that is sent twice acts once, and both requests get the same response.

Django masks the CSRF token afresh for every page, so the token tells one showing of a form from the next. A request
repeats another if it has the same token, address, fields, files and sign-in. A form that was corrected, or comes from
a reloaded page, is therefore new. site.js marks a deliberate second use of a page that was not reloaded.
"""

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

import msgspec
from django.conf import settings
from django.db import DatabaseError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from grading_site.filters import sign_out_cookie
from grading_site.middleware import Handler, refusal_response
from grading_site.repeats.models import SentForm
from grading_site.repeats.responses import decrypt, encrypt

FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
RESPONSE_LIFETIME = timedelta(minutes=10)
LONGEST_VIEW = timedelta(seconds=30)
"""A repeat holds one of a few threads while it waits. A form that is older than this may have lost its process."""
POLL_SECONDS = 0.05


def act_once(get_response: Handler) -> Handler:
    """It goes before the session and CSRF middleware, so that a repeat gets their cookies too."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        form = _fingerprint(request)
        if form is None:
            return get_response(request)
        key = _key(form, request.COOKIES)
        while True:
            first = SentForm.objects.filter(pk=_digest(key)).first()
            if first is None:
                if _claim(key):
                    response = get_response(request)
                    # The view has acted, and its response must arrive even if it cannot be stored.
                    with suppress(DatabaseError):
                        _finish(form, request, response)
                    return response
            elif first.response and first.received_at > timezone.now() - RESPONSE_LIFETIME:
                return decrypt(bytes(first.response), key)
            elif first.response is not None or abs(timezone.now() - first.received_at) > LONGEST_VIEW:
                message = _("This was already sent. Open the page again to see whether it took effect.")
                return refusal_response(request, message, 409)
            time.sleep(POLL_SECONDS)

    return middleware


def _fingerprint(request: HttpRequest) -> bytes | None:
    """What was sent, or None if it is not a form from one of the site's pages."""
    if request.method != "POST" or request.content_type not in FORM_TYPES or request.path.startswith("/api/"):
        return None
    fields = dict(request.POST.lists())
    tokens = [*fields.pop("csrfmiddlewaretoken", []), request.headers.get("X-CSRFToken", "")]
    masked = [token for token in tokens if len(token) == CSRF_TOKEN_LENGTH]
    if not masked or settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return None
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append([field, upload.name, content.digest()])
    return msgspec.msgpack.encode([masked, request.get_full_path(), request.headers.get("X-Page"), fields, files])


def _key(form: bytes, cookies: Mapping[str, str]) -> bytes:
    names = (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME, sign_out_cookie())
    sign_in = msgspec.msgpack.encode([cookies.get(name, "") for name in names])
    return salted_hmac("sent form", sign_in + form, algorithm="sha256").digest()


def _digest(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


@transaction.atomic
def _claim(key: bytes) -> bool:
    """True for just one of the requests that ask, in whichever process they run."""
    return SentForm.objects.get_or_create(pk=_digest(key))[1]


@transaction.atomic
def _finish(form: bytes, request: HttpRequest, response: HttpResponseBase) -> None:
    key = _key(form, request.COOKIES)
    if response.status_code >= 400 or not isinstance(response, HttpResponse):
        # What was refused may be tried again, and a download fetched again.
        SentForm.objects.filter(pk=_digest(key)).delete()
        return
    # Signing in or changing a password replaces cookies. The second click may carry the old ones or the new.
    new_cookies = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
    for each in {key, _key(form, new_cookies)}:
        SentForm(digest=_digest(each), response=encrypt(response, each)).save()


def forget_old_forms() -> None:
    """Erase a response after minutes, and its digest once the sign-in that could repeat it has expired."""
    now = timezone.now()
    expired = SentForm.objects.filter(received_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE))
    answered = SentForm.objects.filter(received_at__lt=now - RESPONSE_LIFETIME, response__gt=b"")
    # Asked first, because even a write of no rows takes SQLite's lock.
    if expired.exists():
        expired.delete()
    if answered.exists():
        answered.update(response=b"")
