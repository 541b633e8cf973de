"""GET /api and POST /api: `get` over HTTP."""

from dataclasses import dataclass, replace
from urllib.parse import quote

from starlette.responses import Response

from pulpie_cli.commands.get import Page, get
from pulpie_cli.core.document import Content, Url
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import Options, option
from pulpie_cli.formats.base import Format
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.formats.table import FORMATS, format_for
from pulpie_cli.formats.window import Window
from pulpie_cli.server.endpoints import Call, Endpoint
from pulpie_cli.server.parameters import (
    READING,
    WRITING,
    Values,
    fetch_options,
    parameters_of,
    varied,
)
from pulpie_cli.server.service import Service
from pulpie_cli.server.uploads import file_name
from pulpie_cli.text.strings import strip_controls

# Proxies refuse a reply whose headers pass a few kilobytes.
_MOST_HEADER_CHARS = 1500
_PLAIN_IN_HEADER = " !\"#$&'()*+,/:;<=>?@[]^`{|}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Named(Options):
    url: str = option("", "The page to fetch; with an upload, where it came from.")
    name: str = option("", "An upload's file name, whose suffix may tell its type.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Explaining(Options):
    explain: bool = option(False, "With format=json, say how the content was chosen.")


SOURCE = parameters_of(Named)
_OPTIONS = WRITING | READING | parameters_of(Explaining)


def source_of(values: Values, upload: Content | None) -> tuple[Url | Content, str | None]:
    """What to convert, and its base URL. It is never a local file."""
    named = varied(Named(), values)
    if upload:
        name = file_name(named.name) if named.name else upload.name
        return replace(upload, name=name), named.url or None
    if not named.url.strip():
        raise BadInput("Nothing was given to convert.", remedy="Send a file, or add ?url=.")
    return Url(named.url.strip()), None


def format_of(service: Service, values: Values) -> Format:
    detail = values.get("detail", service.extract.detail)
    return format_for(varied(FormatOptions(), values), varied(Window(), values), detail=detail)


def converted(
    service: Service, values: Values, upload: Content | None = None, *, metadata: bool = True
) -> Page:
    source, base_url = source_of(values, upload)
    return get(
        source,
        url=base_url,
        metadata=metadata,
        explain=values.get("explain", False),
        fetch=fetch_options(service.fetch, values),
        extract=varied(service.extract, values),
        window=format_of(service, values).page_window,
    )


def page_reply(page: Page, form: Format) -> Response:
    """What the command line tells on stderr goes in headers."""
    told = {
        "Pulpie-Source": quote(page.source, _PLAIN_IN_HEADER + "%", errors="replace"),
        "Pulpie-Engine": page.engine or "",
        "Pulpie-Total-Chars": str(page.total_chars),
        "Pulpie-Next-Offset": "" if page.next_offset is None else str(page.next_offset),
        "Pulpie-Warnings": quote(" ".join(page.warnings), _PLAIN_IN_HEADER, errors="replace"),
    }
    headers = {name: text[:_MOST_HEADER_CHARS].strip() for name, text in told.items() if text}
    text = strip_controls("".join(form.whole([page])))
    return Response(text, headers=headers, media_type=form.media_type)


def convert_url(call: Call) -> Response:
    """Fetch a page or a document, and convert it."""
    return _convert(call)


def convert_upload(call: Call) -> Response:
    """Convert a file of any type that pulpie reads."""
    return _convert(call)


def _convert(call: Call) -> Response:
    form = format_of(call.service, call.values)
    page = converted(call.service, call.values, call.upload, metadata=form.options.needs_metadata)
    return page_reply(page, form)


MEDIA_TYPES = sorted({format_for(FormatOptions(format=name)).media_type for name in FORMATS})
ENDPOINTS = (
    Endpoint(
        "GET",
        "/api",
        convert_url,
        MEDIA_TYPES,
        parameters_of(Named, "url") | _OPTIONS,
        required=("url",),
    ),
    Endpoint("POST", "/api", convert_upload, MEDIA_TYPES, SOURCE | _OPTIONS, takes_upload=True),
)
