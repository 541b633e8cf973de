"""The public interface, as lines. A program that relies on one breaks if the line goes."""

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
from pulpie_cli.core.options import Options, spec_of
from pulpie_cli.extract.metadata import FIELDS
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.table import format_for
from pulpie_cli.server import app, convert, tokens
from pulpie_cli.sources.crawl.project import ALLOWED
from scripts.reference.interface import Command

FILE = "tests/fixtures/interface.txt"

_PUBLIC: list[str] = vars(pulpie_cli)["__all__"]
_PROJECT = Path(__file__).resolve().parents[2] / "pyproject.toml"
_MODULE = re.compile(r"(?:\w+\.)+(?=\w)")
# A page with everything that an output may show.
_PAGE = Page("input", "source", "title", "Text.\n", "builtin", {}, ("warning",), 1, 2, ())


def current(program: Command) -> set[str]:
    project = tomllib.loads(_PROJECT.read_text("utf-8"))["project"]
    return {
        *_command_line(program),
        *_python(),
        *_other_json(),
        *_tools(),
        *_routes(),
        *(
            f"setting {name} = {spec_of(each).default!r}"
            for name, each in declared_settings().items()
        ),
        *(f"metadata {key}" for key in FIELDS),
        *(f"pulpie.yaml {key}" for keys in ALLOWED.values() for key in keys),
        *(f"script {name}" for name in project["scripts"]),
        *(f"extra {name}" for name in project["optional-dependencies"] if name != "dev"),
    }


def extended(recorded: Iterable[str], lines: set[str]) -> str:
    """No line is ever dropped, so regenerating the file cannot hide a break."""
    return "".join(f"{line}\n" for line in sorted(lines.union(recorded)))


def _needs(subject: str, required: Iterable[str]) -> str:
    """A line that goes when a new argument is required."""
    return " ".join([subject, "needs only:", *required])


def _command_line(program: Command) -> Iterator[str]:
    for command in (program, *program.commands):
        subject = f"command {command.name}"
        named = [(f"argument-{at}", each) for at, each in enumerate(command.arguments, 1)]
        named += [(flag, each) for each in command.options for flag in each.flags]
        yield _needs(subject, (name for name, each in named if each.is_required))
        for name, each in named:
            value = f" VALUE{'...' * each.repeats}" if each.value else ""
            yield f"{subject} {name}{value}{f' = {each.default!r}' if each.default else ''}"
            yield from (f"{subject} {name} {choice}" for choice in each.choices)


def _python() -> Iterator[str]:
    for name in _PUBLIC:
        yield f"python {name}"
        value = getattr(pulpie_cli, name)
        if inspect.isfunction(value):
            yield from _parameters(name, value)
            yield f"python {name}() gives {_spelt(inspect.signature(value).return_annotation)}"
        elif isinstance(value, type):
            bases = (base.__name__ for base in value.__mro__[1:])
            yield from (f"python {name} is a {base}" for base in bases if base in _PUBLIC)
            yield from _members(name, value)


def _parameters(name: str, function: Any) -> Iterator[str]:
    parameters = inspect.signature(function).parameters.values()
    yield _needs(f"python {name}()", (p.name for p in parameters if p.default is p.empty))
    for place, each in enumerate(parameters):
        default = "" if each.default is each.empty else repr(each.default)
        is_positional = each.kind is each.POSITIONAL_OR_KEYWORD
        yield f"python {name}({each.name}={default}){f' at {place}' if is_positional else ''}"


def _members(name: str, kind: type) -> Iterator[str]:
    """The fields of a result are also the keys of --json."""
    if issubclass(kind, Exception):
        declared = (inspect.get_annotations(each) for each in kind.__mro__)
        yield from (f"python {name}.{member}" for members in declared for member in members)
    elif not dataclasses.is_dataclass(kind):
        yield from (f"python {name}.{member}" for member in vars(kind) if member[0] != "_")
    elif issubclass(kind, Options):
        for field in dataclasses.fields(kind):
            yield f"python {name}({field.name}={spec_of(field).default!r})"
            yield from (f"python {name}.{field.name} {each}" for each in _choices(field.type))
    else:
        yield from _fields(f"python {name}", kind)
        if name in ("Url", "LocalFile", "Content", "InputList"):
            yield from _parameters(name, kind)


def _fields(subject: str, kind: Any) -> Iterator[str]:
    for field in dataclasses.fields(kind):
        name, choices = f"{subject}.{field.name}", _choices(field.type)
        yield from (f"{name} {each}" for each in choices or [f"is {_spelt(field.type)}"])


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [each for part in get_args(kind) for each in _choices(part)]


def _spelt(kind: Any) -> str:
    """Without its modules, which are not public, and without its choices, which may grow."""
    spelling = kind.__name__ if isinstance(kind, type) else str(kind)
    return re.sub(r"Literal\[.*?\]", "str", _MODULE.sub("", spelling))


def _other_json() -> Iterator[str]:
    """What is printed, but is no field of a result in the Python API."""
    yield from _fields("json ls --summary ", ls.SiteSummary)
    yield from _fields("json token ls ", tokens.Token)
    yield from _fields("json token add ", token.Added)
    yield from _fields("json token rm ", token.Revoked)
    yield from (f"json status .paths.{key}" for key in installation.paths())
    chunk = format_for(FormatOptions(format="chunks", frontmatter=True)).text(_PAGE)
    yield from (f"json get --format chunks .{key}" for key in json.loads(chunk))


def _tools() -> Iterator[str]:
    server = build_server(pulpie_cli.FetchOptions(), pulpie_cli.ExtractOptions())
    for tool in asyncio.run(server.list_tools()):
        yield _needs(f"tool {tool.name}", tool.input_schema.get("required", ()))
        for name, schema in tool.input_schema["properties"].items():
            yield f"tool {tool.name} {name} {_taken(schema)}"


def _taken(schema: Mapping[str, Any]) -> str:
    return f"{schema['type']} = {schema['default']!r}" if "default" in schema else schema["type"]


def _routes() -> Iterator[str]:
    description = app.description(needs_token=False)
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            yield from _route(f"route {method.upper()} {path}", operation)
    for name, schema in description["components"]["schemas"].items():
        yield from (f"reply {name}.{key}" for key in schema.get("properties", ()))
    headers = convert.page_reply(_PAGE, format_for(FormatOptions())).headers
    yield from (f"reply header {name}" for name in headers if name.startswith("pulpie-"))


def _route(route: str, operation: Mapping[str, Any]) -> Iterator[str]:
    parameters = operation.get("parameters", ())
    yield f"{route} is {operation['operationId']}"
    yield _needs(route, (each["name"] for each in parameters if each["required"]))
    yield from (f"{route} {each['name']} {_taken(each['schema'])}" for each in parameters)
    for status, reply in operation["responses"].items():
        if status.startswith("2"):
            schema = reply.get("content", {}).get("application/json", {}).get("schema", {})
            named = schema.get("$ref", "").split("/")[-1:]
            for given in schema.get("properties", named):
                yield f"{route} gives {status} {given}".rstrip()
