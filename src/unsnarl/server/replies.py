"""JSON in answers, and how the OpenAPI schema describes it."""

from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.responses import Response

from unsnarl.formats.writers.jsonl import to_json

#: The schemas of unsnarl's own types, which FastAPI cannot read.
SCHEMAS: dict[str, Any] = {}


class Json(Response):
    """Returning one spares FastAPI's walk through the content, and lets half an emoji through."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content)


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"detail": detail}, status, headers)


def schema_of(*kinds: Any) -> dict[str, Any]:
    """The schema of an object that has the fields of all of some types."""
    parts, named = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    SCHEMAS.update(named)
    return parts[0] if len(parts) == 1 else {"allOf": list(parts)}


def list_of(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": schema}


def content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def gives(schema: dict[str, Any]) -> dict[int | str, dict[str, Any]]:
    return {200: content(schema)}
