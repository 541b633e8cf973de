"""An API description with its references resolved, and Swagger 2 read as OpenAPI 3.

Any value may have the wrong type, so each is read through `mapping`, `sequence` or `string`.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeGuard
from urllib.parse import unquote

Json = dict[str, Any]

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_MAX_REFERENCE_CHAIN = 20
_FORM_TYPE = "application/x-www-form-urlencoded"
_EMPTY: Json = {}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else _EMPTY


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def is_spec(data: object) -> TypeGuard[Json]:
    root = mapping(data)
    has_version = string(root.get("openapi")).startswith("3") or string(
        root.get("swagger")
    ).startswith("2")
    return has_version and any(mapping(root.get(key)) for key in ("info", "paths", "components"))


class ApiOperation(NamedTuple):
    """One method of one path, webhook or callback."""

    method: str
    path: str
    fields: Json
    """In the form of OpenAPI 3, with the parameters of its path, and its references resolved."""


class Spec:
    """The parts of one description."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.info = mapping(root.get("info"))
        self.unresolved: dict[str, None] = {}
        """The references that lead to another file, or nowhere."""
        self._is_swagger = "openapi" not in root
        components = mapping(root.get("components"))
        self.schemas = mapping(components.get("schemas") or root.get("definitions"))
        self.security_schemes = mapping(
            components.get("securitySchemes") or root.get("securityDefinitions")
        )

    def servers(self) -> list[Json]:
        if not self._is_swagger:
            return [mapping(server) for server in sequence(self.root.get("servers"))]
        host, base = string(self.root.get("host")), string(self.root.get("basePath"))
        schemes = map(string, sequence(self.root.get("schemes")) or ["https"])
        urls = [f"{scheme}://{host}{base}" for scheme in schemes] if host else [base]
        return [{"url": url} for url in urls]

    def operations(self, paths: object) -> Iterator[ApiOperation]:
        """Yield the operations of the `paths`, the `webhooks` or one callback."""
        for path, written in mapping(paths).items():
            item = _EMPTY if path.startswith("x-") else self.resolve(written)
            methods = {name: value for name, value in item.items() if name in _METHODS}
            for method, fields in (methods | mapping(item.get("additionalOperations"))).items():
                yield ApiOperation(
                    method.upper(), path, self._normalize(item, self.resolve(fields))
                )

    def resolve(self, value: object) -> Json:
        """Return an object with its `$ref` replaced by the target. One that fails keeps it."""
        resolved = mapping(value)
        for _ in range(_MAX_REFERENCE_CHAIN):
            target = self.target(resolved)
            if target is None:
                break
            siblings = {key: each for key, each in resolved.items() if key != "$ref"}
            resolved = target | siblings if siblings else target
        return resolved

    def target(self, value: Json) -> Json | None:
        """Return what the `$ref` of an object points at, if it has one that is in this file."""
        reference = value.get("$ref")
        if not isinstance(reference, str):
            return None
        found: Any = self.root if reference.startswith("#/") else None
        for part in unquote(reference).split("/")[1:]:
            key = part.replace("~1", "/").replace("~0", "~")
            is_index = isinstance(found, list) and key.isdecimal() and len(key) < 10
            found = (
                next(iter(found[int(key) : int(key) + 1]), None)
                if is_index
                else mapping(found).get(key)
            )
        if found is None:
            self.unresolved[reference] = None
        return None if found is None else mapping(found)

    def _normalize(self, item: Json, operation: Json) -> Json:
        written = [*sequence(item.get("parameters")), *sequence(operation.get("parameters"))]
        parameters = {
            (string(each.get("name") or each.get("$ref")), string(each.get("in"))): each
            for each in map(self.resolve, written)
        }
        responses = mapping(operation.get("responses"))
        fields: Json = {
            key: item[key] for key in ("summary", "description", "servers") if key in item
        }
        fields |= operation | {
            "parameters": list(parameters.values()),
            "requestBody": self.resolve(operation.get("requestBody")),
            "responses": {
                status: self.resolve(response)
                for status, response in responses.items()
                if not status.startswith("x-")
            },
        }
        return self._upgrade(fields) if self._is_swagger else fields

    def _upgrade(self, operation: Json) -> Json:
        """Move a Swagger 2 operation's body out of its parameters, and add the media types."""
        parameters: list[Json] = []
        form: list[Json] = []
        body = _EMPTY
        for parameter in operation["parameters"]:
            if parameter.get("in") == "body":
                body = parameter | {"content": self._content(operation, "consumes", parameter)}
            else:
                (form if parameter.get("in") == "formData" else parameters).append(parameter)
        if form:
            schema = {
                "properties": {string(field.get("name")): field for field in form},
                "required": [field.get("name") for field in form if field.get("required")],
            }
            content = self._content(operation, "consumes", {"schema": schema}, _FORM_TYPE)
            body = {"content": content, "required": bool(schema["required"])}
        responses = {
            status: response | {"content": self._content(operation, "produces", response)}
            for status, response in operation["responses"].items()
        }
        return operation | {"parameters": parameters, "requestBody": body, "responses": responses}

    def _content(
        self, operation: Json, key: str, holder: Json, default: str = "application/json"
    ) -> Json:
        schema, examples = holder.get("schema"), mapping(holder.get("examples"))
        declared = map(string, sequence(operation.get(key) or self.root.get(key)) or [default])
        names = [*examples, *(declared if schema else ())]
        return {name: {"schema": schema, "example": examples.get(name)} for name in names}
