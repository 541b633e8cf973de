"""Share links: /s/<id> gives one conversion to anyone who has the link."""

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from email.utils import formatdate
from functools import cache
from html import escape
from posixpath import dirname, join
from typing import Any
from urllib.parse import unquote

from starlette.responses import Response

from pulpie_cli.commands.cat import cat
from pulpie_cli.commands.get import Page
from pulpie_cli.commands.share_store import MAX_AGE_SECONDS, NewShare, Share, ShareSummary
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.core.options import Options, option
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.library.links import replace_url
from pulpie_cli.library.pages import read_head
from pulpie_cli.pipeline.body import link_url, parse_body
from pulpie_cli.readers.common.naming import WEB_SCHEMES
from pulpie_cli.server.errors import RequestRejected
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import CONVERSION_PARAMETERS, OUTPUT_PARAMETERS, parameters_of
from pulpie_cli.server.preview import render_preview
from pulpie_cli.server.routes import convert
from pulpie_cli.server.routes.conversions import CONVERSION_ID_PARAMETER, find_requested_conversion
from pulpie_cli.server.routes.library import find_saved_file, list_shares_of
from pulpie_cli.server.routes.web_page import inert_page
from pulpie_cli.server.service import Service
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.strings import timestamp
from pulpie_cli.web.urls import without_userinfo

_log = logging.getLogger(__name__)

_SECONDS_PER_DAY = 86_400
_MAX_DAYS = 36_500
# Any other source of a saved page is a path on this machine.
_PUBLIC_SCHEMES = (*WEB_SCHEMES, "git+", "npm:", "pypi:")


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedPageQuery(Options):
    """The parameter that names a saved page."""

    path: str = option("", "A saved page, by its path in the library.")


@dataclass(frozen=True, slots=True)
class Link:
    """A share link."""

    id: str
    url: str
    expires: str
    refreshes: bool
    """Whether it follows its source, or else stays as it was shared."""


@dataclass(frozen=True, slots=True)
class ListedLink(ShareSummary):
    """A live share link, and what it shows."""

    url: str


@dataclass(frozen=True, slots=True)
class LinkListing:
    """The live share links."""

    links: list[ListedLink]


def add_share(request: ParsedRequest) -> Response:
    """Make or renew the link to a URL, upload, conversion or saved page. Reading needs no token."""
    service = request.service
    new = _find_what_to_share(request)
    lifetime = min(service.options.share_days, _MAX_DAYS) * _SECONDS_PER_DAY
    share, is_new = service.shares.put(new, lifetime=lifetime)
    link = Link(share.id, _url_of(share.id, request), timestamp(share.expires), new.refreshes)
    return json_response(link, 201 if is_new else 200)


def list_shares(request: ParsedRequest) -> Response:
    """List the live share links: all, or those that show a saved page."""
    service, path = request.service, request.values.get("path")
    links = (
        list_shares_of(service, find_saved_file(service, path))
        if path
        else service.shares.list_live()
    )
    return json_response(
        LinkListing([ListedLink(**asdict(link), url=_url_of(link.id, request)) for link in links])
    )


def _find_what_to_share(request: ParsedRequest) -> NewShare:
    """Return what a request shares. Only a link to a `url` follows its source."""
    service, values = request.service, request.values
    if held := find_requested_conversion(request):
        _refuse_password(held.query)
        if held.is_upload:
            return NewShare(held.query, held.page, is_upload=True)
        # Marked, or it would take over the link of an upload that says it came from this URL.
        return NewShare({**held.query, "is_snapshot": True}, held.page)
    if "path" in values:
        if request.upload or len(values) > 1:
            raise BadInput("A saved page is shared as it is.", remedy="Give only its path.")
        path = service.relative_path(find_saved_file(service, values["path"]))
        return NewShare({"path": path}, _read_saved_page(service, path))
    _refuse_password(values)
    page, is_upload = convert.convert_source(service, values, request.upload), bool(request.upload)
    return NewShare(values, page, refreshes=not is_upload, is_upload=is_upload)


def _refuse_password(query: Mapping[str, Any]) -> None:
    # URL parsers ignore tabs and line breaks, which could hide a password from this check.
    url = "".join(query.get("url", "").split())
    if without_userinfo(url) != url:
        raise BadInput(
            "A share link would have to store the password in this URL.",
            remedy="Download the result, and share it as an upload.",
        )


def _read_saved_page(service: Service, path: str) -> Page:
    """Read a page for someone without the library: links to other pages lead to their sites."""

    @cache
    def find_site_url(url: str) -> str:
        with suppress(BadInput):
            if url.endswith(".md") and ":" not in url:
                head = read_head(service.library.to_read(join(dirname(path), unquote(url))))
                return head.source if head and head.source.startswith(WEB_SCHEMES) else ""
        return ""

    def rewrite(destination: str) -> str:
        url = find_site_url(link_url(destination))
        return replace_url(destination, format_destination(url)) if url else destination

    saved = cat(service.library.root / path, directory=service.library.root)
    markdown = parse_body(saved.markdown).relink(rewrite)
    return Page(
        input=saved.path.name,
        source=saved.source if saved.source.startswith(_PUBLIC_SCHEMES) else "",
        title=saved.title,
        markdown=markdown,
        engine=None,
        metadata={},
        warnings=(),
        next_offset=None,
        total_chars=len(markdown),
        omitted=(),
    )


def _url_of(id: str, request: ParsedRequest) -> str:
    public = request.service.address.public
    origin = public.origin if public else str(request.http.base_url).rstrip("/")
    return f"{origin}/s/{id}"


def read_share(request: ParsedRequest) -> Response:
    """Read a share link. One to a URL is refreshed when over an hour old, if its source is up."""
    share = request.service.shares.find(request.http.path_params["id"])
    is_browser = "text/html" in request.http.headers.get("accept", "")
    if share is None:
        error = _not_found_error()
        if is_browser:
            return inert_page("pulpie", "pulpie", f"<p>{escape(str(error))}</p>", error.status)
        raise error
    if time.time() - share.fetched > MAX_AGE_SECONDS:
        share = _refresh(share, request.service)
    values = {**share.query, **request.values}
    if is_browser and "format" not in values:
        response = _share_page(share)
    else:
        response = convert.page_response(share.page, convert.parse_format(request.service, values))
    response.headers["Last-Modified"] = formatdate(share.fetched, usegmt=True)
    response.headers["X-Robots-Tag"] = "noindex"
    return response


def remove_share(request: ParsedRequest) -> Response:
    """End a share link before it expires."""
    if not request.service.shares.remove(request.http.path_params["id"]):
        raise _not_found_error()
    return Response(status_code=204)


def _share_page(share: Share) -> Response:
    source = escape(share.page.source or share.page.input)
    if share.page.source.startswith(WEB_SCHEMES):
        source = f'<a href="{source}" rel="noopener noreferrer">{source}</a>'
    fetched = datetime.fromtimestamp(share.fetched, UTC).strftime("%Y-%m-%d %H:%M UTC")
    about = f'{source} · as of {fetched} · <a href="?format=markdown">Markdown</a>'
    return inert_page(share.page.title, about, render_preview(share.page.markdown))


def _refresh(share: Share, service: Service) -> Share:
    """Convert the source again if that is due. On any failure, return the stored copy."""
    store = service.shares
    try:
        if store.claim_refresh(share.id):
            return store.update(share, convert.convert_source(service, share.query))
    except Exception as error:  # noqa: BLE001 (the stored copy is served whatever went wrong)
        failure = error if isinstance(error, PulpieError) else internal_error(error, "its source")
        _log.warning("A share link keeps its last good copy: %s", failure.cause)
    return share


def _not_found_error() -> RequestRejected:
    return RequestRejected(
        404, "This link does not exist, or has ended.", remedy="Ask for a new one."
    )


OPERATIONS = (
    Operation(
        "POST",
        "/api/shares",
        add_share,
        Link,
        convert.SOURCE_PARAMETERS
        | CONVERSION_ID_PARAMETER
        | parameters_of(SavedPageQuery)
        | OUTPUT_PARAMETERS
        | CONVERSION_PARAMETERS,
        accepts_upload=True,
        statuses=(200, 201),
    ),
    Operation("GET", "/api/shares", list_shares, LinkListing, parameters_of(SavedPageQuery)),
    Operation("DELETE", "/api/shares/{id}", remove_share, statuses=(204,)),
    Operation(
        "GET",
        "/s/{id}",
        read_share,
        [*convert.MEDIA_TYPES, "text/html"],
        parameters_of(FormatOptions),
    ),
)
