"""Describe the public interface as lines of text, for tests/fixtures/interface.txt.

Each line is one thing that a program may rely on, so a line that disappears is a breaking change.
"""

import asyncio
import dataclasses
import inspect
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import pulpie_cli
from mcp_adapter.server import build_server
from pulpie_cli.cli import token
from pulpie_cli.cli.config import declared_settings
from pulpie_cli.commands import installation, ls
from pulpie_cli.commands.get import Page
from pulpie_cli.commands.project import ALLOWED_OPTIONS
from pulpie_cli.commands.share_store import ShareSummary
from pulpie_cli.core.options import Options, spec_of
from pulpie_cli.extract.metadata import FIELDS
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import create_formatter
from pulpie_cli.server import app, tokens
from pulpie_cli.server.routes import convert
from scripts.reference.command_line import Command

FILE = "tests/fixtures/interface.txt"

_PUBLIC: list[str] = vars(pulpie_cli)["__all__"]
_PROJECT = Path(__file__).resolve().parents[2] / "pyproject.toml"
_MODULE = re.compile(r"(?:\w+\.)+(?=\w)")
# A page with everything that an output may show.
_PAGE = Page("input", "source", "title", "Text.\n", "builtin", {}, ("warning",), 1, 2, ())


def current_lines(program: Command) -> set[str]:
    """Return the lines that describe the interface as the code has it."""
    project = tomllib.loads(_PROJECT.read_text("utf-8"))["project"]
    return {
        *_cli_lines(program),
        *_python_lines(),
        *_other_json_lines(),
        *_tool_lines(),
        *_http_lines(),
        *(
            f"setting {name} = {spec_of(field).default!r}"
            for name, field in declared_settings().items()
        ),
        *(f"metadata {key}" for key in FIELDS),
        *(f"pulpie.yaml {key}" for keys in ALLOWED_OPTIONS.values() for key in keys),
        *(f"script {name}" for name in project["scripts"]),
        *(f"extra {name}" for name in project["optional-dependencies"] if name != "dev"),
    }


def merge_lines(recorded: Iterable[str], lines: set[str]) -> str:
    """Return the file's new text: the recorded lines and the current ones.

    No line is dropped here, so regenerating cannot hide a break. A deliberate break deletes its
    lines by hand, and gives the upgrade step in CHANGELOG.md.
    """
    return "".join(f"{line}\n" for line in sorted(lines.union(recorded)))


def _required_line(subject: str, required: Iterable[str]) -> str:
    """Return a line that lists the required arguments, so that it changes if one is added."""
    return " ".join([subject, "needs only:", *required])


def _cli_lines(program: Command) -> Iterator[str]:
    for command in (program, *program.commands):
        subject = f"command {command.name}"
        parameters = [
            (f"argument-{position}", parameter)
            for position, parameter in enumerate(command.arguments, 1)
        ]
        parameters += [
            (flag, parameter) for parameter in command.options for flag in parameter.flags
        ]
        yield _required_line(
            subject, (name for name, parameter in parameters if parameter.is_required)
        )
        for name, parameter in parameters:
            value = f" VALUE{'...' * parameter.repeats}" if parameter.value else ""
            default = f" = {parameter.default!r}" if parameter.default else ""
            yield f"{subject} {name}{value}{default}"
            if parameter.repeats and (parameter.flags or not parameter.is_required):
                yield f"{subject} {name} VALUE{default}"  # What takes several takes one.
            yield from (f"{subject} {name} {choice}" for choice in parameter.choices)


def _python_lines() -> Iterator[str]:
    for name in _PUBLIC:
        yield f"python {name}"
        value = getattr(pulpie_cli, name)
        if inspect.isfunction(value):
            yield from _parameter_lines(name, value)
            yield f"python {name}() gives {_type_name(inspect.signature(value).return_annotation)}"
        elif isinstance(value, type):
            bases = (base.__name__ for base in value.__mro__[1:])
            yield from (f"python {name} is a {base}" for base in bases if base in _PUBLIC)
            yield from _member_lines(name, value)


def _parameter_lines(name: str, function: Any) -> Iterator[str]:
    parameters = inspect.signature(function).parameters.values()
    yield _required_line(f"python {name}()", (p.name for p in parameters if p.default is p.empty))
    for position, parameter in enumerate(parameters):
        default = "" if parameter.default is parameter.empty else repr(parameter.default)
        is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        suffix = f" at {position}" if is_positional else ""
        yield f"python {name}({parameter.name}={default}){suffix}"


def _member_lines(name: str, kind: type) -> Iterator[str]:
    """Describe a public class. The fields of a result are also the keys of --json."""
    if issubclass(kind, Exception):
        declared = (inspect.get_annotations(base) for base in kind.__mro__)
        yield from (f"python {name}.{member}" for members in declared for member in members)
    elif not dataclasses.is_dataclass(kind):
        yield from (f"python {name}.{member}" for member in vars(kind) if member[0] != "_")
    elif issubclass(kind, Options):
        for field in dataclasses.fields(kind):
            yield f"python {name}({field.name}={spec_of(field).default!r})"
            yield from (f"python {name}.{field.name} {choice}" for choice in _choices(field.type))
    else:
        yield from _field_lines(f"python {name}", kind)
        if name in ("Url", "LocalFile", "Content", "InputList"):
            yield from _parameter_lines(name, kind)


def _field_lines(subject: str, kind: Any) -> Iterator[str]:
    for field in dataclasses.fields(kind):
        name, choices = f"{subject}.{field.name}", _choices(field.type)
        yield from (f"{name} {value}" for value in choices or [f"is {_type_name(field.type)}"])


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for part in get_args(kind) for choice in _choices(part)]


def _type_name(kind: Any) -> str:
    """Name a type without its modules, which are not public, or its choices, which may grow."""
    spelling = kind.__name__ if isinstance(kind, type) else str(kind)
    return re.sub(r"Literal\[.*?\]", "str", _MODULE.sub("", spelling))


def _other_json_lines() -> Iterator[str]:
    """Describe the JSON output that is not a result of the Python API."""
    yield from _field_lines("json ls --summary ", ls.SourceSummary)
    yield from _field_lines("json share ", ShareSummary)
    yield from _field_lines("json token ls ", tokens.Token)
    yield from _field_lines("json token add ", token.AddedToken)
    yield from _field_lines("json token rm ", token.RevokedToken)
    yield from (f"json status .paths.{key}" for key in installation.paths())
    chunk = create_formatter(FormatOptions(format="chunks", frontmatter=True)).format_page(_PAGE)
    yield from (f"json get --format chunks .{key}" for key in json.loads(chunk))


def _tool_lines() -> Iterator[str]:
    server = build_server(pulpie_cli.FetchOptions(), pulpie_cli.ExtractOptions())
    for tool in asyncio.run(server.list_tools()):
        yield _required_line(f"tool {tool.name}", tool.input_schema.get("required", ()))
        for name, schema in tool.input_schema["properties"].items():
            yield f"tool {tool.name} {name} {_schema_type(schema)}"


def _schema_type(schema: Mapping[str, Any]) -> str:
    return f"{schema['type']} = {schema['default']!r}" if "default" in schema else schema["type"]


def _http_lines() -> Iterator[str]:
    description = app.openapi_document(needs_token=False)
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            yield from _route_lines(f"route {method.upper()} {path}", operation)
    for name, schema in description["components"]["schemas"].items():
        yield from (f"reply {name}.{key}" for key in schema.get("properties", ()))
    headers = convert.page_response(_PAGE, create_formatter(FormatOptions())).headers
    yield from (f"reply header {name}" for name in headers if name.startswith("pulpie-"))


def _route_lines(route: str, operation: Mapping[str, Any]) -> Iterator[str]:
    parameters = operation.get("parameters", ())
    yield f"{route} is {operation['operationId']}"
    yield _required_line(
        route, (parameter["name"] for parameter in parameters if parameter["required"])
    )
    yield from (
        f"{route} {parameter['name']} {_schema_type(parameter['schema'])}"
        for parameter in parameters
    )
    for status, reply in operation["responses"].items():
        if status.startswith("2"):
            schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
            schema_name = schema.get("$ref", "").split("/")[-1:]
            for key in schema.get("properties", schema_name):
                yield f"{route} gives {status} {key}".rstrip()
