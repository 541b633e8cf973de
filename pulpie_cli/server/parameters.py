"""Parse a request's query string, form fields and upload.

Each parameter is a field of an options class. This module lists those that a request may set.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, fields, replace
from typing import Any, NamedTuple, get_origin
from urllib.parse import parse_qsl

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, override_options, parse_option, value_type
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.window import Window
from pulpie_cli.text.decoding import decode
from pulpie_cli.text.strings import one_line
from pulpie_cli.web.options import RETRIES, FetchOptions

Parameters = Mapping[str, Field[Any]]
Values = Mapping[str, Any]

_MAX_INTEGER = 2**31
_MAX_QUOTED_CHARS = 50
_MILLISECONDS_PER_SECOND = 1000
MULTIPART = "multipart/form-data"
# curl also sends this type for any body whose type it is not given.
_URLENCODED = "application/x-www-form-urlencoded"
_MAX_FIELDS = 100
_MAX_FORM_BYTES = 65_536


def parameters_of(options_class: type[Options], *names: str) -> dict[str, Field[Any]]:
    """Return the named fields of an options class, or all of them if none is named."""
    declared = {field.name: field for field in fields(options_class)}
    return {name: declared[name] for name in names or declared}


# An allowlist, so that only the operator can set a new option until it is added here. None of
# these loosens the address guard, lifts a limit, or names a file, a model or an endpoint.
CONVERSION_PARAMETERS = parameters_of(
    ExtractOptions,
    *("engine", "converter", "select", "drop", "precision", "recall", "no_recipes", "detail"),
    *("no_links", "no_images", "no_comments", "dedupe", "max_entries", "ocr"),
) | parameters_of(
    FetchOptions,
    *("prefer_html", "prefer_markdown", "timeout", "retries", "no_cache", "cache_ttl"),
    *("render", "no_render", "scroll", "wait"),
)
OUTPUT_PARAMETERS = parameters_of(FormatOptions) | parameters_of(Window)


def parse_values(pairs: Iterable[tuple[str, str]], parameters: Parameters) -> dict[str, Any]:
    """Parse (name, text) pairs into typed values.

    A name may use dashes for underscores, and a flag with no value means true.
    """
    values: dict[str, Any] = {}
    for raw_name, text in pairs:
        name = _normalize_name(raw_name)
        if name not in parameters:
            raise _unknown_parameter_error(raw_name, parameters, values)
        annotation = value_type(parameters[name])
        if get_origin(annotation) is tuple:
            values[name] = (*values.get(name, ()), text)
        elif name in values:
            raise BadInput(f"{name} is given twice.", remedy="Give it once.")
        else:
            values[name] = parse_option(
                parameters[name], text or ("true" if annotation is bool else ""), name
            )
        if annotation is int:
            values[name] = min(values[name], _MAX_INTEGER)
    return values


def _normalize_name(raw_name: str) -> str:
    return raw_name.replace("-", "_")


def _unknown_parameter_error(raw_name: str, parameters: Parameters, earlier: Values) -> BadInput:
    remedy = f"Use: {', '.join(parameters)}." if parameters else "Leave out the query."
    if "?" in earlier.get("url", ""):
        remedy = f"If it is part of the url, write that & as %26. {remedy}"
    return BadInput(f"A request here cannot set {raw_name[:_MAX_QUOTED_CHARS]!r}.", remedy=remedy)


def override_fetch_options(limits: FetchOptions, values: Values) -> FetchOptions:
    """Apply a request's values to the operator's options, which it may tighten but not loosen."""
    requested = override_options(limits, values)
    wait = values.get("wait", "").strip()
    if wait.isdecimal() and float(wait) > limits.timeout * _MILLISECONDS_PER_SECOND:
        raise BadInput(
            f"wait is longer than this server's timeout of {limits.timeout:g} s.",
            remedy="Give a shorter wait.",
        )
    max_retries = RETRIES if limits.retries is None else limits.retries
    return replace(
        requested,
        timeout=min(requested.timeout, limits.timeout),
        retries=None if requested.retries is None else min(requested.retries, max_retries),
        no_cache=requested.no_cache or limits.no_cache,
        no_render=requested.no_render or limits.no_render,
    )


class RequestBody(NamedTuple):
    """An uploaded file, form fields, or both."""

    upload: Content | None = None
    fields: Sequence[tuple[str, str]] = ()


class _InMemoryParser(MultiPartParser):
    """A parser that writes no temporary file. The middleware has limited the body size."""

    spool_max_size = sys.maxsize


async def parse_body(request: Request, parameters: Parameters) -> RequestBody:
    """Parse a multipart form, a URL-encoded form, or a body that is the file itself."""
    content_type = request.headers.get("content-type", "")
    if content_type.lower().startswith(MULTIPART):
        return await _parse_multipart(request)
    body = await request.body()
    if content_type.lower().startswith(_URLENCODED):
        if pairs := _parse_form(body, parameters):
            return RequestBody(fields=pairs)
        content_type = ""
    return RequestBody(Content(body, content_type, name=upload_name("")) if body else None)


def upload_name(filename: str) -> str:
    """Return the name to label an upload with. Some clients send a whole path."""
    return one_line(filename.replace("\\", "/").rpartition("/")[2]) or "upload"


def _parse_form(body: bytes, parameters: Parameters) -> list[tuple[str, str]]:
    """Return the fields of a URL-encoded form, or none if the body is really a file.

    A form is one line that starts by setting a known parameter, as `curl -d url=...` sends.
    """
    if len(body) > _MAX_FORM_BYTES or b"\n" in body or b"=" not in body:
        return []
    pairs = parse_qsl(decode(body, f"{_URLENCODED}; charset=utf-8"), keep_blank_values=True)
    return pairs if _normalize_name(pairs[0][0]) in parameters else []


async def _parse_multipart(request: Request) -> RequestBody:
    parser = _InMemoryParser(request.headers, request.stream(), max_files=1, max_fields=_MAX_FIELDS)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise BadInput(
            f"The form cannot be read: {error.message.rstrip('.')}.",
            remedy="Send one file, as `curl -F file=@NAME` does.",
        ) from error
    upload, pairs = None, []
    for name, part in form.multi_items():
        if isinstance(part, UploadFile):
            upload = Content(
                await part.read(), part.content_type or "", name=upload_name(part.filename or "")
            )
            await part.close()
        else:
            pairs.append((name, part))
    return RequestBody(upload, pairs)
