"""Every error is `{"detail": "…"}`, in the caller's language."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from rest_framework import views
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.response import Response
from rest_framework.settings import api_settings

from grading_site.files.values import BadFile
from grading_site.refusals import Conflict, Refusal

FAULTS_SHOWN = 5


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case ValidationError():
            faults = (Truncator(fault).chars(200) for fault in islice(_faults(error.detail), FAULTS_SHOWN))
            return Response({"detail": " ".join(faults)}, status=400)
        case Refusal() | BadFile():
            return Response({"detail": str(error)}, status=409 if isinstance(error, Conflict) else 400)
        case RequestDataTooBig():
            return Response({"detail": _("The request is too large.")}, status=413)
    # Django's own 404 names the model, in English.
    return views.exception_handler(NotFound() if isinstance(error, Http404) else error, context)


def _faults(detail: Any, path: str = "$") -> Iterator[str]:
    """Each message of a serializer's nested errors, after its field's path, such as `$.marks.0.points`."""
    if isinstance(detail, str):
        yield f"{path}: {detail}"
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_step = key != api_settings.NON_FIELD_ERRORS_KEY and not (isinstance(key, int) and isinstance(inner, str))
        yield from _faults(inner, f"{path}.{key}" if is_step else path)
