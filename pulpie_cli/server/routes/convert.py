"""GET /api and POST /api, which convert a URL or an upload as `pulpie get` does."""

from dataclasses import dataclass, replace
from urllib.parse import quote

from starlette.responses import Response

from pulpie_cli.commands.get import Page, get
from pulpie_cli.core.document import Content, Url
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option, override_options
from pulpie_cli.formats.base import Formatter
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.registry import FORMATTERS, create_formatter
from pulpie_cli.formats.window import Window
from pulpie_cli.server.operations import Operation, ParsedRequest
from pulpie_cli.server.parameters import (
    CONVERSION_PARAMETERS,
    OUTPUT_PARAMETERS,
    Values,
    override_fetch_options,
    parameters_of,
    upload_name,
)
from pulpie_cli.server.service import Service
from pulpie_cli.text.strings import strip_controls

# Proxies refuse a response whose headers exceed a few kilobytes.
_MAX_HEADER_CHARS = 1500
_HEADER_SAFE_CHARS = " !\"#$&'()*+,/:;<=>?@[]^`{|}"


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceQuery(Options):
    """The parameters that say what to convert."""

    url: str = option("", "The page to fetch; with an upload, where it came from.")
    name: str = option("", "An upload's file name, whose suffix may tell its type.")


@dataclass(frozen=True, slots=True, kw_only=True)
class ExplainQuery(Options):
    """The parameter that stands for --explain."""

    explain: bool = option(False, "With format=json, say how the content was chosen.")


SOURCE_PARAMETERS = parameters_of(SourceQuery)
_OPTION_PARAMETERS = OUTPUT_PARAMETERS | CONVERSION_PARAMETERS | parameters_of(ExplainQuery)


def parse_source(values: Values, upload: Content | None) -> tuple[Url | Content, str | None]:
    """Return the URL or upload to convert, and its base URL. It is never a local file."""
    query = override_options(SourceQuery(), values)
    if upload:
        name = upload_name(query.name) if query.name else upload.name
        return replace(upload, name=name), query.url or None
    if not query.url.strip():
        raise BadInput("Nothing was given to convert.", remedy="Send a file, or add ?url=.")
    return Url(query.url.strip()), None


def parse_format(service: Service, values: Values) -> Formatter:
    """Return the output format that a request asks for."""
    detail = values.get("detail", service.extract.detail)
    return create_formatter(
        override_options(FormatOptions(), values), override_options(Window(), values), detail=detail
    )


def convert_source(
    service: Service, values: Values, upload: Content | None = None, *, metadata: bool = True
) -> Page:
    """Convert the URL or upload of a request."""
    source, base_url = parse_source(values, upload)
    return get(
        source,
        url=base_url,
        metadata=metadata,
        explain=values.get("explain", False),
        fetch=override_fetch_options(service.fetch, values),
        extract=override_options(service.extract, values),
        window=parse_format(service, values).page_window,
        isolation=service.isolation,
    )


def page_response(page: Page, output_format: Formatter) -> Response:
    """Return a page in a format, with headers for what the command line prints on stderr."""
    details = {
        "Pulpie-Source": quote(page.source, _HEADER_SAFE_CHARS + "%", errors="replace"),
        "Pulpie-Engine": page.engine or "",
        "Pulpie-Total-Chars": str(page.total_chars),
        "Pulpie-Next-Offset": "" if page.next_offset is None else str(page.next_offset),
        "Pulpie-Warnings": quote(" ".join(page.warnings), _HEADER_SAFE_CHARS, errors="replace"),
    }
    headers = {name: text[:_MAX_HEADER_CHARS].strip() for name, text in details.items() if text}
    text = strip_controls("".join(output_format.format_pages([page])))
    return Response(text, headers=headers, media_type=output_format.media_type)


def convert_url(request: ParsedRequest) -> Response:
    """Fetch a page or a document, and convert it."""
    return _convert(request)


def convert_upload(request: ParsedRequest) -> Response:
    """Convert a file of any type that pulpie reads."""
    return _convert(request)


def _convert(request: ParsedRequest) -> Response:
    output_format = parse_format(request.service, request.values)
    page = convert_source(
        request.service,
        request.values,
        request.upload,
        metadata=output_format.options.needs_metadata,
    )
    return page_response(page, output_format)


MEDIA_TYPES = sorted(
    {create_formatter(FormatOptions(format=name)).media_type for name in FORMATTERS}
)
OPERATIONS = (
    Operation(
        "GET",
        "/api",
        convert_url,
        MEDIA_TYPES,
        parameters_of(SourceQuery, "url") | _OPTION_PARAMETERS,
        required=("url",),
    ),
    Operation(
        "POST",
        "/api",
        convert_upload,
        MEDIA_TYPES,
        SOURCE_PARAMETERS | _OPTION_PARAMETERS,
        accepts_upload=True,
    ),
)
