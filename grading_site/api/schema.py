"""The OpenAPI schema, from the same types that check requests and shape responses.

The actions already speak in dataclasses, so msgspec reads, writes and describes those, in place of a second set of
serializer classes that could drift from them.
"""

import re
from typing import Any

import msgspec

_SHAPES: list[Any] = []


def placeholder(shape: Any) -> dict[str, int]:
    """Stands for the type's schema until `fill_in_shapes` describes all the types together."""
    _SHAPES.append(shape)
    return {"x-shape": len(_SHAPES) - 1}


def fill_in_shapes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    schemas, components = msgspec.json.schema_components(_SHAPES, ref_template="#/components/schemas/{name}")
    result["components"]["schemas"] = components

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            return [filled(item) for item in node]
        if not isinstance(node, dict):
            return _short(node) if isinstance(node, str) and node.startswith("#/") else node
        if "x-shape" in node:
            return filled(schemas[node["x-shape"]])
        if node.get("format") == "decimal":
            return {"type": "number"}
        return {_short(key): filled(value) for key, value in node.items()}

    return filled(result)


def _short(name: str) -> str:
    """Types that share a name get their whole module path. The last module is enough to tell them apart."""
    return re.sub(r"(?:grading_site|termsim_engine)(?:\.\w+?)*?\.(?=[a-z_]+\.[A-Z])", "", name)
