"""Query parameters: fields of the groups of options, and which of them a caller may set."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, fields, replace
from typing import Any, TypeVar, get_origin

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, parse, value_type
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.window import Window
from pulpie_cli.web.options import RETRIES, FetchOptions

Group = TypeVar("Group", bound=Options)
Parameters = Mapping[str, Field[Any]]
Values = Mapping[str, Any]

_LARGEST_NUMBER = 2**31
_SHOWN_CHARS = 50
_MILLISECONDS = 1000


def parameters_of(group: type[Options], *only: str) -> dict[str, Field[Any]]:
    declared = {each.name: each for each in fields(group)}
    return {name: declared[name] for name in only or declared}


# Listed by name, so that a new option is the operator's until someone decides otherwise. None
# of these loosens the address guard, lifts a limit, or names a file, a model or an endpoint.
READING = parameters_of(
    ExtractOptions,
    *("engine", "converter", "select", "drop", "precision", "recall", "no_recipes", "detail"),
    *("no_links", "no_images", "no_comments", "dedupe", "max_entries", "ocr"),
) | parameters_of(
    FetchOptions,
    *("prefer_html", "timeout", "retries", "no_cache", "cache_ttl"),
    *("render", "no_render", "scroll", "wait"),
)
WRITING = parameters_of(FormatOptions) | parameters_of(Window)


def name_of(spelling: str) -> str:
    return spelling.replace("-", "_")


def values_of(written: Iterable[tuple[str, str]], parameters: Parameters) -> dict[str, Any]:
    """The typed values of a query. A name may have dashes, and a bare name means true."""
    values: dict[str, Any] = {}
    for spelling, text in written:
        name = name_of(spelling)
        if name not in parameters:
            raise _unknown(spelling, parameters, values)
        kind = value_type(parameters[name])
        if get_origin(kind) is tuple:
            values[name] = (*values.get(name, ()), text)
        elif name in values:
            raise BadInput(f"{name} is given twice.", remedy="Give it once.")
        else:
            values[name] = parse(parameters[name], text or ("true" if kind is bool else ""), name)
        if kind is int:
            values[name] = min(values[name], _LARGEST_NUMBER)
    return values


def _unknown(spelling: str, parameters: Parameters, earlier: Values) -> BadInput:
    remedy = f"Use: {', '.join(parameters)}." if parameters else "Leave out the query."
    if "?" in earlier.get("url", ""):
        remedy = f"If it is part of the url, write that & as %26. {remedy}"
    return BadInput(f"A request here cannot set {spelling[:_SHOWN_CHARS]!r}.", remedy=remedy)


def varied(options: Group, values: Values) -> Group:
    """`options`, with those of `values` that are theirs."""
    names = (each.name for each in fields(options))
    return replace(options, **{name: values[name] for name in names if name in values})


def fetch_options(own: FetchOptions, values: Values) -> FetchOptions:
    """A caller may ask for less than the operator allows, and never for more."""
    asked = varied(own, values)
    wait = values.get("wait", "").strip()
    if wait.isdecimal() and float(wait) > own.timeout * _MILLISECONDS:
        raise BadInput(
            f"wait is longer than this server's timeout of {own.timeout:g} s.", remedy="Give less."
        )
    most_retries = RETRIES if own.retries is None else own.retries
    return replace(
        asked,
        timeout=min(asked.timeout, own.timeout),
        retries=None if asked.retries is None else min(asked.retries, most_retries),
        no_cache=asked.no_cache or own.no_cache,
        no_render=asked.no_render or own.no_render,
    )
