"""Write an API description as one page, with a section for each operation and named schema."""

from collections.abc import Callable, Iterator

from pulpie_cli.readers.openapi.markup import (
    code,
    dump_json,
    format_table,
    inline_prose,
    literal,
    plain,
    prose,
)
from pulpie_cli.readers.openapi.schemas import SchemaWriter, schema_id
from pulpie_cli.readers.openapi.spec import ApiOperation, Json, Spec, mapping, sequence, string
from pulpie_cli.text.anchors import format_anchor
from pulpie_cli.text.escaping import escape_block_start
from pulpie_cli.text.fences import fence_code
from pulpie_cli.text.links import format_destination

_PARAMETER_HEADER = ("Name", "In", "Type", "Required", "Description")
_RESPONSE_HEADER = ("Status", "Description", "Type", "Media type")
_MAX_EXAMPLE_CHARS = 4000
_MAX_SUMMARY_CHARS = 120
_MAX_EXAMPLES = 3
_MAX_COMPARED_CHARS = 200
# Each operation repeats the same few errors, so a longer one is only linked.
_MAX_ERROR_TABLE_LINES = 8
_OAUTH_URLS = {
    "authorizationUrl": "authorize at",
    "tokenUrl": "token from",
    "refreshUrl": "refresh at",
}


def render_page(spec: Spec, title: str, spend: Callable[[int], None]) -> str:
    """Return the page. `spend` is given the length of each block, and may raise to stop."""
    blocks = []
    for block in filter(None, _PageWriter(spec).blocks(title)):
        spend(len(block))
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


class _PageWriter:
    """Yields the blocks of the page, some of which are empty."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._schemas = spec, SchemaWriter(spec)

    def blocks(self, title: str) -> Iterator[str]:
        spec, root = self._spec, self._spec.root
        yield f"# {plain(title)}"
        yield _fact("Version", plain(spec.info.get("version")))
        yield escape_block_start(plain(spec.info.get("summary")))
        yield prose(spec.info.get("description"), top_level=2)
        yield _external_docs(root)
        yield from _section("## Servers", "\n".join(_list_servers(spec.servers())))
        yield from _section("## Authentication", "\n".join(self._list_security_schemes()))
        yield _fact("Default authentication", _format_security(root.get("security")))
        tags = {string(mapping(tag).get("name")): tag for tag in sequence(root.get("tags"))}
        groups: dict[str, list[ApiOperation]] = {name: [] for name in tags}
        for operation in spec.operations(root.get("paths")):
            tag = string(next(iter(sequence(operation.fields.get("tags"))), ""))
            groups.setdefault(tag, []).append(operation)
        for name, operations in groups.items():
            tag_fields = mapping(tags.get(name))
            if operations or tag_fields.get("description"):
                yield f"## {plain(tag_fields.get('x-displayName') or name) or 'Operations'}"
                yield prose(tag_fields.get("description"))
                yield _external_docs(tag_fields)
                yield from self._operations(operations, 3)
        if webhooks := list(spec.operations(root.get("webhooks") or root.get("x-webhooks"))):
            yield "## Webhooks"
            yield from self._operations(webhooks, 3)
        yield "## Schemas" if spec.schemas else ""
        for name, schema in spec.schemas.items():
            yield from self._named_schema(name, mapping(schema))

    def _list_security_schemes(self) -> Iterator[str]:
        for name, written in self._spec.security_schemes.items():
            scheme = self._spec.resolve(written)
            details = [plain(scheme.get(key)) for key in ("type", "scheme", "bearerFormat")]
            if scheme.get("name"):
                details.append(f"{code(scheme['name'])} in the {plain(scheme.get('in'))}")
            details.append(code(scheme.get("openIdConnectUrl")))
            text = inline_prose(scheme.get("description"))
            yield f"- {code(name)}: {', '.join(filter(None, details))}. {text}".rstrip()
            flows = {string(scheme["flow"]): scheme} if "flow" in scheme else scheme.get("flows")
            for flow_name, flow in mapping(flows).items():
                yield from _list_flow(flow_name, mapping(flow))

    def _operations(self, operations: list[ApiOperation], level: int) -> Iterator[str]:
        for method, path, fields in operations:
            summary, description = (
                string(fields.get("summary")).strip(),
                prose(fields.get("description")),
            )
            # Some write a whole description as the summary.
            is_title = len(summary) <= _MAX_SUMMARY_CHARS and "\n" not in summary
            heading = f"{'#' * level} {code(f'{method} {path}')}"
            yield f"{heading}: {inline_prose(summary)}" if summary and is_title else heading
            yield "**Deprecated**" if fields.get("deprecated") is True else ""
            yield "" if is_title else prose(summary)
            yield "" if description == summary else description
            yield _external_docs(fields)
            servers = (code(mapping(each).get("url")) for each in sequence(fields.get("servers")))
            facts = (
                _fact("Operation ID", code(fields.get("operationId"))),
                _fact("Authentication", _format_security(fields.get("security"))),
                _fact("Servers", ", ".join(servers)),
            )
            yield "\n".join(f"- {fact}" for fact in facts if fact)
            yield from self._parameters(fields["parameters"])
            yield from self._request_body(fields["requestBody"])
            yield from self._responses(fields["responses"])
            # A callback's own callbacks could form a cycle.
            for name, callback in mapping(fields.get("callbacks") if level == 3 else None).items():
                yield f"**Callback** {code(name)}"
                calls = list(self._spec.operations(self._spec.resolve(callback)))
                yield from self._operations(calls, level + 1)

    def _parameters(self, parameters: list[Json]) -> Iterator[str]:
        rows = [
            self._parameter_row(each.get("name") or each.get("$ref"), each) for each in parameters
        ]
        yield from _section("**Parameters**", format_table(_PARAMETER_HEADER, rows))
        for parameter in parameters:
            table = self._schemas.table(_schema_of(parameter))
            yield from _section(f"**Fields of** {code(parameter.get('name'))}", table)

    def _parameter_row(self, name: object, parameter: Json) -> tuple[str, ...]:
        schema = _schema_of(parameter)
        notes = [self._schemas.describe(schema, parameter.get("description"))]
        if schema is not parameter:
            notes.insert(0, "Deprecated." if parameter.get("deprecated") is True else "")
            for key in ("style", "explode", "example"):
                if key in parameter and f"{key.title()}:" not in notes[1]:
                    notes.append(f"{key.title()}: {literal(parameter[key])}.")
        required = "yes" if parameter.get("required") is True else ""
        kind = "" if "$ref" in parameter else self._schemas.type_of(schema)
        return code(name), plain(parameter.get("in")), kind, required, " ".join(filter(None, notes))

    def _request_body(self, body: Json) -> Iterator[str]:
        if body:
            yield "**Request body**" + (" (required)" if body.get("required") is True else "")
            yield prose(body.get("description")) or code(body.get("$ref"))
        for names, media in _group_media(body):
            schema = mapping(media.get("schema"))
            table = self._schemas.table(schema, without="readOnly")
            yield f"{names}: {self._schemas.type_of(schema)}" if schema else names
            yield table or escape_block_start(self._schemas.describe(schema))
            yield from self._examples(media)

    def _responses(self, responses: dict[str, Json]) -> Iterator[str]:
        rows = []
        for status, response in responses.items():
            text = inline_prose(response.get("description")) or code(response.get("$ref"))
            for names, media in _group_media(response) or [("", {})]:
                kind = self._schemas.type_of(media["schema"]) if media.get("schema") else ""
                rows.append((plain(status), text, kind, names))
        yield from _section("**Responses**", format_table(_RESPONSE_HEADER, rows))
        statuses: dict[tuple[str, ...], list[str]] = {}
        for status, response in responses.items():
            is_error = not status.startswith("2") and len(responses) > 1
            if details := tuple(filter(None, self._response_details(response, is_error=is_error))):
                statuses.setdefault(details, []).append(plain(status))
        for details, alike in statuses.items():
            yield f"**Response {', '.join(alike)}**"
            yield from details

    def _response_details(self, response: Json, *, is_error: bool) -> Iterator[str]:
        headers = mapping(response.get("headers"))
        rows = [
            self._parameter_row(name, self._spec.resolve(each)) for name, each in headers.items()
        ]
        yield format_table(("Header", *_PARAMETER_HEADER[1:]), rows)
        groups = _group_media(response)
        for names, media in groups:
            schema = media.get("schema")
            table = self._schemas.table(schema, without="writeOnly")
            is_long_error = is_error and table.count("\n") >= _MAX_ERROR_TABLE_LINES
            if table and not (is_long_error and self._schemas.name_of(schema)):
                yield f"{names}:" if len(groups) > 1 else ""
                yield table
            yield from self._examples(media)

    def _examples(self, media: Json) -> Iterator[str]:
        examples = {"": media.get("example")}
        for name, written in list(mapping(media.get("examples")).items())[:_MAX_EXAMPLES]:
            example = self._spec.resolve(written)
            examples[string(example.get("summary")) or name] = example.get("value")
        for name, value in examples.items():
            if value is not None:
                yield f"Example ({plain(name)}):" if name else "Example:"
                yield _format_example(value)

    def _named_schema(self, name: str, schema: Json) -> Iterator[str]:
        yield f"{format_anchor(schema_id(name))}\n### {code(name)}"
        yield prose(schema.get("description"))
        kind, facts = self._schemas.type_of(schema), self._schemas.describe(schema, with_text=False)
        yield f"Type: {kind}. {facts}".rstrip() if facts or kind != "object" else ""
        yield self._schemas.table(schema, expands_names=False)
        if isinstance(schema.get("example"), dict | list):
            yield from _section("Example:", _format_example(schema["example"]))


def _section(heading: str, body: str) -> tuple[str, ...]:
    return (heading, body) if body else ()


def _fact(label: str, value: str) -> str:
    return f"{label}: {value}" if value else ""


def _external_docs(owner: Json) -> str:
    docs = mapping(owner.get("externalDocs"))
    url = string(docs.get("url"))
    label = _fact("See also", plain(docs.get("description"))) or "See also"
    return f"{label} (<{format_destination(url)}>)" if url.startswith(("http:", "https:")) else ""


def _list_servers(servers: list[Json]) -> Iterator[str]:
    for server in (each for each in servers if code(each.get("url"))):
        yield f"- {code(server['url'])} {inline_prose(server.get('description'))}".rstrip()
        for name, written in mapping(server.get("variables")).items():
            variable = mapping(written)
            values = ", ".join(map(literal, sequence(variable.get("enum"))))
            facts = (
                f"Default: {literal(variable.get('default'))}.",
                f"Values: {values}." if values else "",
                inline_prose(variable.get("description")),
            )
            yield f"  - {code(name)}: {' '.join(filter(None, facts))}"


def _list_flow(name: str, flow: Json) -> Iterator[str]:
    urls = (f"{label} {code(flow[key])}" for key, label in _OAUTH_URLS.items() if key in flow)
    yield f"  - Flow {code(name)}: {', '.join(urls)}"
    for scope, description in mapping(flow.get("scopes")).items():
        yield f"    - {code(scope)}: {inline_prose(description)}".rstrip(": ")


def _format_security(requirements: object) -> str:
    """Return the alternatives, such as "`key` or `oauth` (`read`)", or "" if none are given."""
    if not isinstance(requirements, list):
        return ""
    alternatives = (
        " and ".join(
            f"{code(name)} ({', '.join(map(code, scopes))})" if sequence(scopes) else code(name)
            for name, scopes in mapping(requirement).items()
        )
        or "none"
        for requirement in requirements
    )
    return " or ".join(alternatives) or "none"


def _schema_of(parameter: Json) -> Json:
    """Return the schema of a parameter or header. In Swagger 2, it is its own schema."""
    media = next(iter(mapping(parameter.get("content")).values()), None)
    return mapping(parameter.get("schema") or mapping(media).get("schema")) or parameter


def _group_media(owner: Json) -> list[tuple[str, Json]]:
    """Return each distinct schema of a body, after the media types that share it."""
    groups: dict[object, tuple[list[str], Json]] = {}
    for name, written in mapping(owner.get("content")).items():
        schema = mapping(written).get("schema")
        # Equal schemas are nearly always the same reference, or short.
        text = dump_json(schema, _MAX_COMPARED_CHARS)
        key = text if len(text) <= _MAX_COMPARED_CHARS else id(schema)
        groups.setdefault(key, ([], mapping(written)))[0].append(code(name))
    return [(", ".join(names), media) for names, media in groups.values()]


def _format_example(value: object) -> str:
    if isinstance(value, str):
        is_json = value.lstrip().startswith(("{", "["))
        return fence_code(value[:_MAX_EXAMPLE_CHARS].strip("\n"), "json" if is_json else "")
    return fence_code(dump_json(value, _MAX_EXAMPLE_CHARS, indent=2), "json")
