"""API operations, each declared once for routing, request parsing and the OpenAPI document."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, dataclass, field
from itertools import groupby
from typing import Any

import anyio.to_thread
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import spec_of, value_type
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.server.middleware import is_protected
from pulpie_cli.server.parameters import (
    MULTIPART,
    Parameters,
    RequestBody,
    Values,
    parse_body,
    parse_values,
)
from pulpie_cli.server.service import Service, get_service
from pulpie_cli.version import __version__

JsonObject = dict[str, Any]

_PATH_PARAMETER = re.compile(r"\{(\w+)(?::path)?\}")
_SCHEMA_PREFIX = "#/components/schemas/"
_ERROR_RESPONSES = {
    "400": "A parameter is missing or not valid.",
    "401": "The access token is missing or not valid.",
    "403": "The address guard refused the URL, or the request came from another site.",
    "413": "The body is too large.",
    "429": "The queue is full or the rate is past its limit. Retry-After says when to return.",
    "4XX": "There is no such page or link, or the content cannot be converted.",
    "502": "The source failed.",
    "5XX": "A part of the server is broken or not installed.",
}
_ERROR_SCHEMA = {
    "type": "object",
    "properties": {"error": {"type": "string"}},
    "required": ["error"],
}
_FILE_SCHEMA = {"type": "string", "format": "binary"}
_FORM_SCHEMA = {
    "type": "object",
    "properties": {"file": _FILE_SCHEMA},
    "additionalProperties": False,
}
_UPLOAD_BODY = {
    "description": "The file itself, with its Content-Type if that is known, or a form with it.",
    "content": {
        "application/octet-stream": {"schema": _FILE_SCHEMA},
        MULTIPART: {"schema": _FORM_SCHEMA},
    },
}


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    """What a handler receives: the request, with its parameters and upload parsed."""

    http: Request
    service: Service
    values: Values
    upload: Content | None


@dataclass(frozen=True, slots=True)
class Operation:
    """One HTTP method on one path."""

    method: str
    path: str
    handler: Callable[[ParsedRequest], Response]
    """Runs on a thread. Its name is the OpenAPI operationId, and its docstring the summary."""
    returns: type | Sequence[str] = ()
    """The class of a JSON response, whose name is its public schema name; else media types."""
    parameters: Parameters = field(default_factory=dict)
    required: tuple[str, ...] = ()
    accepts_upload: bool = False
    statuses: tuple[int, ...] = (200,)
    """The status codes whose response is the one in `returns`."""

    async def respond(self, request: Request) -> Response:
        """Parse the request and run the handler."""
        body = await parse_body(request, self.parameters) if self.accepts_upload else RequestBody()
        values = parse_values([*request.query_params.multi_items(), *body.fields], self.parameters)
        for name in self.required:
            if not values.get(name):
                raise BadInput(f"No {name} was given.", remedy=f"Add ?{name}= to the address.")
        parsed = ParsedRequest(request, get_service(request), values, body.upload)
        return await anyio.to_thread.run_sync(self.handler, parsed)


def json_response(result: object, status: int = 200) -> Response:
    """Return a result as the same JSON that --json prints."""
    return Response(
        to_json_line(result).encode(errors="replace"), status, media_type="application/json"
    )


def build_routes(operations: Sequence[Operation]) -> list[Route]:
    """Build one route for each path, so that a 405 response names all of the path's methods."""
    ordered = sorted(operations, key=lambda operation: operation.path)
    return [
        _build_route(path, {operation.method: operation for operation in group})
        for path, group in groupby(ordered, lambda operation: operation.path)
    ]


def _build_route(path: str, by_method: dict[str, Operation]) -> Route:
    async def respond(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        return await by_method[method].respond(request)

    return Route(path, respond, methods=list(by_method))


class _SchemaWithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def build_openapi(
    operations: Sequence[Operation], extra_paths: Mapping[str, JsonObject], needs_token: bool
) -> JsonObject:
    """Build the OpenAPI document. `extra_paths` are path items to include as they are."""
    classes = dict.fromkeys(
        operation.returns for operation in operations if isinstance(operation.returns, type)
    )
    _, schemas = TypeAdapter.json_schemas(
        [(cls, "serialization", TypeAdapter(cls)) for cls in classes],
        ref_template=_SCHEMA_PREFIX + "{model}",
        schema_generator=_SchemaWithoutFieldTitles,
    )
    paths: dict[str, JsonObject] = {}
    for operation in operations:
        path = _PATH_PARAMETER.sub(r"{\1}", operation.path)
        paths.setdefault(path, {})[operation.method.lower()] = _describe_operation(operation)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "pulpie",
            "version": __version__,
            "description": "Web pages and documents as Markdown. MCP is at /mcp.",
        },
        "paths": paths | dict(extra_paths),
        "security": [{"token": []}] if needs_token else [],
        "components": {
            "schemas": schemas["$defs"] | {"Error": _ERROR_SCHEMA},
            "responses": {
                status: {"description": text, "content": _json_content("Error")}
                for status, text in _ERROR_RESPONSES.items()
            },
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe_operation(operation: Operation) -> JsonObject:
    returns, summary = operation.returns, operation.handler.__doc__
    content = (
        _json_content(returns.__name__)
        if isinstance(returns, type)
        else {name: {} for name in returns}
    )
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in _PATH_PARAMETER.findall(operation.path)
    ]
    in_query = [
        _describe_parameter(item, operation.required) for item in operation.parameters.values()
    ]
    errors = {status: {"$ref": f"#/components/responses/{status}"} for status in _ERROR_RESPONSES}
    result = {"description": "The result.", **({"content": content} if content else {})}
    return {
        "operationId": operation.handler.__name__,
        "summary": summary,
        "parameters": in_path + in_query,
        **({"requestBody": _UPLOAD_BODY} if operation.accepts_upload else {}),
        **({} if is_protected(operation.path) else {"security": []}),
        "responses": {str(status): result for status in operation.statuses} | errors,
    }


def _describe_parameter(declared: Field[Any], required: Sequence[str]) -> JsonObject:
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


def _json_content(name: str) -> JsonObject:
    return {"application/json": {"schema": {"$ref": _SCHEMA_PREFIX + name}}}
