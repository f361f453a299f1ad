"""What a page's script posts."""

from typing import TypeVar

import msgspec
from django.http import HttpRequest

from grading_site.refusals import Refusal

T = TypeVar("T")


def json_body(request: HttpRequest, shape: type[T], *, refusal: str) -> T:
    try:
        return msgspec.json.decode(request.body if request.content_type == "application/json" else b"", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(refusal) from error
