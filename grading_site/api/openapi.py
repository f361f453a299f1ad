"""What drf-spectacular is told about every operation."""

from typing import Any

from drf_spectacular import openapi

ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
REFUSED = {"description": "Refused. `detail` says why.", "content": {"application/json": {"schema": ERROR}}}


class AutoSchema(openapi.AutoSchema):
    def get_summary(self) -> str:
        """The first line of the action's docstring."""
        return self.get_description().partition("\n")[0]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"]["4XX"] = REFUSED
        return operation
