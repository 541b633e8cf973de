"""Share links: /s/<id> gives one conversion to anyone who has the link."""

import json
import logging
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import formatdate
from html import escape
from pathlib import Path
from typing import Any

from starlette.responses import Response

from pulpie_cli.commands.get import Page
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.formats.json import to_json_line
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.server.database import transaction
from pulpie_cli.server.errors import RequestRejected
from pulpie_cli.server.operations import Operation, ParsedRequest, json_response
from pulpie_cli.server.parameters import CONVERSION_PARAMETERS, OUTPUT_PARAMETERS, parameters_of
from pulpie_cli.server.routes import convert
from pulpie_cli.server.routes.web_page import inert_page, render_preview
from pulpie_cli.server.service import Service
from pulpie_cli.text.strings import timestamp
from pulpie_cli.web.urls import without_userinfo

_log = logging.getLogger(__name__)

_MAX_AGE_SECONDS = 3600
# While a source is down it is fetched this often, however many people read the link.
_RETRY_SECONDS = 60
_ID_BYTES = 16
_SECONDS_PER_DAY = 86_400
_MAX_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Share:
    """A stored share link: the query that made it, and the last good conversion."""

    id: str
    query: Mapping[str, Any]
    expires: float
    fetched: float
    page: Page


@dataclass(frozen=True, slots=True)
class ShareStore:
    """The share links in the database at `path`."""

    path: Path

    def add(
        self, query: Mapping[str, Any], page: Page, *, lifetime: float, refreshes: bool
    ) -> Share:
        """Store a link for `lifetime` seconds. One that `refreshes` is fetched again when old."""
        now = time.time()
        share = Share(secrets.token_urlsafe(_ID_BYTES), query, now + lifetime, now, page)
        refresh_after = now + _MAX_AGE_SECONDS if refreshes else None
        row = share.id, json.dumps(query), share.expires, refresh_after, now, _dump_page(page)
        self.purge_expired()
        with transaction(self.path) as database:
            database.execute("INSERT INTO shares VALUES (?, ?, ?, ?, ?, ?)", row)
        return share

    def find(self, id: str) -> Share | None:
        """Return the link with this id, unless it has expired."""
        with transaction(self.path) as database:
            row = database.execute(
                "SELECT query, expires, fetched, page FROM shares WHERE id = ? AND expires > ?",
                [id, time.time()],
            ).fetchone()
        if row is None:
            return None
        query, expires, fetched, page = row
        return Share(id, _load_json(query), expires, fetched, Page(**_load_json(page)))

    def claim_refresh(self, id: str) -> bool:
        """Return whether the caller should fetch the source. One of concurrent callers wins."""
        now = time.time()
        with transaction(self.path) as database:
            claim = "UPDATE shares SET refresh_after = ? WHERE id = ? AND refresh_after < ?"
            return bool(database.execute(claim, [now + _RETRY_SECONDS, id, now]).rowcount)

    def update(self, share: Share, page: Page) -> Share:
        """Store a new conversion for a link."""
        now = time.time()
        with transaction(self.path) as database:
            database.execute(
                "UPDATE shares SET refresh_after = ?, fetched = ?, page = ? WHERE id = ?",
                [now + _MAX_AGE_SECONDS, now, _dump_page(page), share.id],
            )
        return Share(share.id, share.query, share.expires, now, page)

    def remove(self, id: str) -> bool:
        """Delete a link, and return whether it existed."""
        with transaction(self.path) as database:
            return bool(database.execute("DELETE FROM shares WHERE id = ?", [id]).rowcount)

    def purge_expired(self) -> None:
        with transaction(self.path) as database:
            database.execute("DELETE FROM shares WHERE expires <= ?", [time.time()])


def _dump_page(page: Page) -> str:
    """Return a page as JSON, with any lone surrogate replaced, since SQLite refuses those."""
    return to_json_line(page).encode(errors="replace").decode()


def _load_json(text: str) -> dict[str, Any]:
    """Parse a JSON object, with tuples for the lists in its values."""
    loaded: dict[str, Any] = json.loads(text, object_hook=_lists_to_tuples)
    return loaded


def _lists_to_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if type(value) is list else value for key, value in values.items()}


@dataclass(frozen=True, slots=True)
class Link:
    """A new share link."""

    id: str
    url: str
    expires: str


def add_share(request: ParsedRequest) -> Response:
    """Make a link to the conversion of a URL or of an upload. Reading it takes no token."""
    service = request.service
    # URL parsers ignore tabs and line breaks, which could hide a password from this check.
    url = "".join(request.values.get("url", "").split())
    if without_userinfo(url) != url:
        raise BadInput(
            "A share link would have to store the password in this URL.",
            remedy="Convert the page, and share the result as an upload.",
        )
    share = ShareStore(service.database).add(
        request.values,
        convert.convert_source(service, request.values, request.upload),
        lifetime=min(service.options.share_days, _MAX_DAYS) * _SECONDS_PER_DAY,
        refreshes=request.upload is None,
    )
    public = service.address.public
    origin = public.origin if public else str(request.http.base_url).rstrip("/")
    return json_response(Link(share.id, f"{origin}/s/{share.id}", timestamp(share.expires)), 201)


def read_share(request: ParsedRequest) -> Response:
    """Read a share link. It is refreshed when over an hour old, if its source is up."""
    share = ShareStore(request.service.database).find(request.http.path_params["id"])
    is_browser = "text/html" in request.http.headers.get("accept", "")
    if share is None:
        error = _not_found_error()
        if is_browser:
            return inert_page("pulpie", "pulpie", f"<p>{escape(str(error))}</p>", error.status)
        raise error
    if time.time() - share.fetched > _MAX_AGE_SECONDS:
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
    """Remove a share link before it expires."""
    if not ShareStore(request.service.database).remove(request.http.path_params["id"]):
        raise _not_found_error()
    return Response(status_code=204)


def _share_page(share: Share) -> Response:
    source = escape(share.page.source or share.page.input)
    fetched = datetime.fromtimestamp(share.fetched, UTC).strftime("%Y-%m-%d %H:%M UTC")
    about = f'{source} · as of {fetched} · <a href="?format=markdown">Markdown</a>'
    return inert_page(share.page.title, about, render_preview(share.page.markdown))


def _refresh(share: Share, service: Service) -> Share:
    """Convert the source again if that is due. On any failure, return the stored copy."""
    store = ShareStore(service.database)
    try:
        if store.claim_refresh(share.id):
            return store.update(share, convert.convert_source(service, share.query))
    except Exception as error:  # noqa: BLE001 (the stored copy is served whatever went wrong)
        failure = error if isinstance(error, PulpieError) else internal_error(error, "its source")
        _log.warning("A share link keeps its last good copy: %s", failure.cause)
    return share


def _not_found_error() -> RequestRejected:
    return RequestRejected(
        404, "This link does not exist, or has expired.", remedy="Ask for a new one."
    )


OPERATIONS = (
    Operation(
        "POST",
        "/api/shares",
        add_share,
        Link,
        convert.SOURCE_PARAMETERS | OUTPUT_PARAMETERS | CONVERSION_PARAMETERS,
        accepts_upload=True,
        statuses=(201,),
    ),
    Operation("DELETE", "/api/shares/{id}", remove_share, statuses=(204,)),
    Operation(
        "GET",
        "/s/{id}",
        read_share,
        [*convert.MEDIA_TYPES, "text/html"],
        parameters_of(FormatOptions),
    ),
)
