"""The OpenAPI document's operations, parameters and fields, without its prose."""

from collections.abc import Iterator
from typing import Any

from keptword import Assistant
from keptword.server import create_app
from keptword.testing import ScriptedModel


def facts() -> Iterator[str]:
    with Assistant(ScriptedModel()) as assistant:
        document = create_app(assistant, identify=lambda: None).openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield from _operation(f"{path} {method.upper()}", operation)
    for name, schema in document["components"]["schemas"].items():
        if "properties" not in schema:
            yield f"{name}: {_shape(schema)}"
        for field, shape in schema.get("properties", {}).items():
            yield f"{name}.{field}: {_value(shape, field in schema.get('required', ()))}"


def _operation(label: str, operation: dict[str, Any]) -> Iterator[str]:
    yield f"{label} is {operation['operationId']}"
    for one in operation.get("parameters", ()):
        yield f"{label} {one['in']} {one['name']}: {_value(one['schema'], one.get('required', False))}"
    body = operation.get("requestBody", {})
    for media, content in body.get("content", {}).items():
        yield f"{label} takes {media}: {_value(content['schema'], body.get('required', False))}"
    for status, response in operation["responses"].items():
        for media, content in response.get("content", {"nothing": {}}).items():
            yield f"{label} gives {status} {media}: {_shape(content.get('schema', {}))}"


def _value(schema: dict[str, Any], is_required: bool) -> str:
    default = f" = {schema['default']!r}" if "default" in schema else ""
    return _shape(schema) + ", required" * is_required + default


def _shape(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(sorted(map(_shape, alternatives)))
    if "enum" in schema or "const" in schema:
        return " | ".join(sorted(map(repr, schema.get("enum") or [schema["const"]])))
    if "properties" in schema:
        return f"{{{', '.join(sorted(schema['properties']))}}}"
    if isinstance(inner := schema.get("items") or schema.get("additionalProperties"), dict):
        return f"{schema['type']}[{_shape(inner)}]"
    return schema.get("format") or schema.get("type", "any")
