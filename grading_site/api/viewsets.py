"""The base of every viewset. An action fetches through `access` before it reads the body, so a stranger gets 404."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ParseError
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import GenericViewSet

from grading_site.accounts.access import signed_in, signed_in_admin, signed_in_teacher
from grading_site.accounts.models import User

# For `extend_schema(responses=...)`.
NO_CONTENT = {204: None}
DOWNLOAD = {(200, "*/*"): OpenApiTypes.BINARY}
# For `extend_schema(parameters=...)`, where `chosen_class` is read.
CLASS = OpenApiParameter("class", description="Only this class. `-` is the students who have none.")


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        # DRF describes the links in OpenAPI 3.0's words, which 3.1 reads as never null.
        page = super().get_paginated_response_schema(schema)
        page["properties"] |= {link: {"type": ["string", "null"], "format": "uri"} for link in ("next", "previous")}
        return page


class ViewSet(GenericViewSet):
    pagination_class: type[Pagination] | None = Pagination
    throttle_scope = "api"
    lookup_value_converter = "int"

    @property
    def user(self) -> User:
        return signed_in(self.request)

    @property
    def teacher(self) -> User:
        return signed_in_teacher(self.request)

    @property
    def admin(self) -> User:
        return signed_in_admin(self.request)

    def body(self, serializer: type[BaseSerializer], *, partial: bool = False) -> Any:
        """The validated body. No body is the same as `{}`."""
        try:
            return _validated(serializer(data=self.request.data if self.request.stream else {}, partial=partial))
        except RecursionError as error:
            raise ParseError(_("The body is nested too deeply.")) from error

    def query(self, serializer: type[BaseSerializer]) -> Any:
        return _validated(serializer(data=self.request.query_params.dict()))

    def page(self, serializer: type[BaseSerializer], items: Any, load: Callable[[Any], Any] = list) -> Response:
        """One page of `items`. `load` turns that page, all at once, into what the serializer shows."""
        return self.get_paginated_response(serializer(load(self.paginate_queryset(items)), many=True).data)


def _validated(serializer: BaseSerializer) -> Any:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
