"""What every endpoint shares: typed bodies, pages, polled jobs and errors."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar, get_origin
from uuid import UUID

import msgspec
from django.core.exceptions import RequestDataTooBig
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ParseError
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from grading_site.accounts.access import signed_in, signed_in_admin, signed_in_teacher
from grading_site.accounts.models import User
from grading_site.api.schema import placeholder
from grading_site.files.values import BadFile
from grading_site.imports.actions import File
from grading_site.jobs.models import Job
from grading_site.refusals import Conflict, Refusal

T = TypeVar("T")
Id = Annotated[int, msgspec.Meta(ge=1, le=2**53)]

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_FILE_FORM = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}, "required": ["file"]}


class Body(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A request. A misspelt field is refused rather than ignored."""

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in msgspec.structs.asdict(self).items() if value is not msgspec.UNSET}


@dataclass(frozen=True)
class Error:
    detail: str


@dataclass(frozen=True)
class Page(Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


@dataclass(frozen=True, kw_only=True)
class Polled(Generic[T]):
    """Work in progress. Ask again until `state` is `done` or `failed`. It is forgotten after a day."""

    id: UUID
    state: Job.State
    done: int
    total: int
    error: str
    result: T | None


def polled(job: Job, shape: type[T]) -> Polled[T]:
    result = msgspec.convert(job.result, shape) if job.state == Job.State.DONE else None
    return Polled(id=job.pk, state=Job.State(job.state), done=job.done, total=job.total, error=job.error, result=result)


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 500


class Endpoint(APIView):
    parser_classes = [MultiPartParser]
    throttle_scope = "api"

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, RequestDataTooBig):
            return Response({"detail": _("The request is too large.")}, status=413)
        if isinstance(exc, Refusal | BadFile):
            return Response({"detail": str(exc)}, status=409 if isinstance(exc, Conflict) else 400)
        return super().handle_exception(exc)

    @property
    def user(self) -> User:
        return signed_in(self.request)

    @property
    def teacher(self) -> User:
        return signed_in_teacher(self.request)

    @property
    def admin(self) -> User:
        return signed_in_admin(self.request)

    def body(self, shape: type[T]) -> T:
        """Read it after the access check, so that what is not yours is a 404 whatever you send."""
        data = self.request.body or b"{}"
        if _NUL.search(data):
            raise ParseError(_("Text cannot hold a NUL character."))
        try:
            return msgspec.json.decode(data, type=shape)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise ParseError(str(error)) from error

    def query(self, shape: type[T]) -> T:
        given = self.request.query_params.dict()
        if "\0" in "".join(map(str, given.values())):
            raise ParseError(_("Text cannot hold a NUL character."))
        try:
            return msgspec.convert(given, shape, strict=False)
        except msgspec.ValidationError as error:
            raise ParseError(str(error)) from error

    def file(self) -> File:
        if (upload := self.request.FILES.get("file")) is None:
            raise ParseError(_("Send the file as multipart form data, in a field named file."))
        return File(upload.name or "", upload.read())

    def page(self, items: Any, show: Callable[[Any], T]) -> Page[T]:
        return self.page_at_once(items, lambda some: [show(item) for item in some])

    def page_at_once(self, items: Any, show: Callable[[list[Any]], Sequence[T]]) -> Page[T]:
        pages = Pagination()
        shown = show(pages.paginate_queryset(items, self.request) or [])
        assert pages.page is not None
        return Page(pages.page.paginator.count, pages.get_next_link(), pages.get_previous_link(), list(shown))


def operation(
    summary: str, *, body: Any = None, query: Any = None, status: int = 200
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Documents a handler by its return type, and turns what it returns into JSON."""

    def decorate(handler: Callable[..., Any]) -> Callable[..., Any]:
        returns = handler.__annotations__["return"]

        @wraps(handler)
        def respond(self: Endpoint, request: Request, **ids: Any) -> HttpResponseBase:
            result = handler(self, **ids)
            if isinstance(result, HttpResponseBase):
                return result
            if returns is None:
                return Response(status=204)
            return Response(msgspec.to_builtins(result, builtin_types=(Decimal,)), status=status)

        success: dict[Any, Any]
        if returns is HttpResponseBase:
            success = {(200, "*/*"): OpenApiTypes.BINARY}
        else:
            success = {204: None} if returns is None else {status: placeholder(returns)}
        request = (
            {"multipart/form-data": _FILE_FORM} if body is File else body and {"application/json": placeholder(body)}
        )
        return extend_schema(
            operation_id=re.sub(r"\W+", "_", summary.lower()),
            summary=summary,
            tags=[handler.__module__.rpartition(".")[2]],
            request=request,
            parameters=_parameters(query, paged=get_origin(returns) is Page),
            responses=success | dict.fromkeys((400, 401, 404, 409, 413, 415, 429), placeholder(Error)),
        )(respond)

    return decorate


def _parameters(query: Any, *, paged: bool) -> list[OpenApiParameter]:
    fields = msgspec.structs.fields(query) if query else ()
    found = [OpenApiParameter(field.name, placeholder(field.type)) for field in fields]
    if paged:
        found.append(OpenApiParameter("page", {"type": "integer", "minimum": 1}))
        found.append(
            OpenApiParameter("page_size", {"type": "integer", "minimum": 1, "maximum": Pagination.max_page_size})
        )
    return found
