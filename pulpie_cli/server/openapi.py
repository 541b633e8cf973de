"""The OpenAPI description, made from the same declarations that parse each request."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import Field
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from pulpie_cli.core.options import spec_of, value_type
from pulpie_cli.server.endpoints import Endpoint
from pulpie_cli.server.uploads import MULTIPART
from pulpie_cli.version import __version__

Json = dict[str, Any]

_PATH_PARAMETER = re.compile(r"\{(\w+)(?::path)?\}")
_SCHEMAS = "#/components/schemas/"
_FAILURES = {
    "400": "A parameter is missing or not valid.",
    "401": "The access token is missing or not valid.",
    "403": "The address guard refused the URL, or the request came from another site.",
    "413": "The body is too large.",
    "429": "The queue is full or the rate is past its limit. Retry-After says when to return.",
    "4XX": "There is no such page or link, or the content cannot be converted.",
    "502": "The source failed.",
    "5XX": "A part of the server is broken or not installed.",
}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "additionalProperties": False}
_UPLOAD = {
    "description": "The file itself, with its Content-Type if that is known, or a form with it.",
    "content": {
        "application/octet-stream": {"schema": _FILE},
        MULTIPART: {"schema": _FORM},
    },
}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def describe(endpoints: Sequence[Endpoint], others: Mapping[str, Json], needs_token: bool) -> Json:
    """`others` are path items that describe themselves."""
    kinds = dict.fromkeys(each.gives for each in endpoints if isinstance(each.gives, type))
    _, schemas = TypeAdapter.json_schemas(
        [(kind, "serialization", TypeAdapter(kind)) for kind in kinds],
        ref_template=_SCHEMAS + "{model}",
        schema_generator=_Untitled,
    )
    paths: dict[str, Json] = {}
    for each in endpoints:
        path = _PATH_PARAMETER.sub(r"{\1}", each.path)
        paths.setdefault(path, {})[each.method.lower()] = _operation(each)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "pulpie",
            "version": __version__,
            "description": "Web pages and documents as Markdown. MCP is at /mcp.",
        },
        "paths": paths | dict(others),
        "security": [{"token": []}] if needs_token else [],
        "components": {
            "schemas": schemas["$defs"] | {"Error": _ERROR},
            "responses": {
                status: {"description": text, "content": _json("Error")}
                for status, text in _FAILURES.items()
            },
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint) -> Json:
    gives, summary = endpoint.gives, endpoint.answer.__doc__
    content = _json(gives.__name__) if isinstance(gives, type) else {kind: {} for kind in gives}
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in _PATH_PARAMETER.findall(endpoint.path)
    ]
    in_query = [_parameter(each, endpoint.required) for each in endpoint.parameters.values()]
    failures = {status: {"$ref": f"#/components/responses/{status}"} for status in _FAILURES}
    result = {"description": "The result.", **({"content": content} if content else {})}
    return {
        "operationId": endpoint.answer.__name__,
        "summary": summary,
        "parameters": in_path + in_query,
        **({"requestBody": _UPLOAD} if endpoint.takes_upload else {}),
        **({"security": []} if endpoint.is_public else {}),
        "responses": {str(status): result for status in endpoint.statuses} | failures,
    }


def _parameter(declared: Field[Any], required: Sequence[str]) -> Json:
    spec, schema = spec_of(declared), TypeAdapter(value_type(declared)).json_schema()
    if spec.minimum is not None:
        schema["minimum"] = spec.minimum
    # A setting's default is whatever the operator made it.
    if spec.default and not spec.is_setting:
        schema["default"] = spec.default
    is_required = declared.name in required
    return {
        "name": declared.name,
        "in": "query",
        "description": spec.help,
        "required": is_required,
        "schema": schema | ({"minLength": 1} if is_required else {}),
    }


def _json(name: str) -> Json:
    return {"application/json": {"schema": {"$ref": _SCHEMAS + name}}}
