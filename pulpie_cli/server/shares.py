"""Share links: /s/<id> gives one conversion to anyone who has the link."""

import logging
import time
from dataclasses import dataclass
from email.utils import formatdate

from starlette.responses import Response

from pulpie_cli.core.errors import BadInput, PulpieError, unforeseen
from pulpie_cli.formats.options import FormatOptions
from pulpie_cli.server import convert, site
from pulpie_cli.server.endpoints import Call, Endpoint, json_reply
from pulpie_cli.server.failures import Denied
from pulpie_cli.server.parameters import READING, WRITING, parameters_of
from pulpie_cli.server.service import Service
from pulpie_cli.server.share_store import FRESH_SECONDS, Share
from pulpie_cli.text.strings import timestamp
from pulpie_cli.web.urls import without_userinfo

_log = logging.getLogger(__name__)

_DAY_SECONDS = 86_400
_MOST_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Link:
    id: str
    url: str
    expires: str


def add_share(call: Call) -> Response:
    """Make a link to the conversion of a URL or of an upload. Reading it takes no token."""
    # A URL's parser passes over tabs and line ends.
    service, url = call.service, "".join(call.values.get("url", "").split())
    if without_userinfo(url) != url:
        raise BadInput(
            "A share link would have to store the password in this URL.",
            remedy="Convert the page, and share the result as an upload.",
        )
    share = service.shares.add(
        call.values,
        convert.converted(service, call.values, call.upload),
        seconds=min(service.options.share_days, _MOST_DAYS) * _DAY_SECONDS,
        refreshes=call.upload is None,
    )
    public = service.address.public
    origin = public.origin if public else str(call.request.base_url).rstrip("/")
    return json_reply(Link(share.id, f"{origin}/s/{share.id}", timestamp(share.expires)), 201)


def read_share(call: Call) -> Response:
    """Read a share link. It is refreshed when over an hour old, if its source is up."""
    share = call.service.shares.find(call.request.path_params["id"])
    is_browser = "text/html" in call.request.headers.get("accept", "")
    if share is None:
        if is_browser:
            return site.notice_page(_no_such_link())
        raise _no_such_link()
    if time.time() - share.fetched > FRESH_SECONDS:
        share = _refreshed(share, call.service)
    values = {**share.query, **call.values}
    if is_browser and "format" not in values:
        reply = site.shared_page(share)
    else:
        reply = convert.page_reply(share.page, convert.format_of(call.service, values))
    reply.headers["Last-Modified"] = formatdate(share.fetched, usegmt=True)
    reply.headers["X-Robots-Tag"] = "noindex"
    return reply


def remove_share(call: Call) -> Response:
    """End a share link before its time."""
    if not call.service.shares.remove(call.request.path_params["id"]):
        raise _no_such_link()
    return Response(status_code=204)


def _refreshed(share: Share, service: Service) -> Share:
    try:
        if service.shares.claim_refresh(share.id):
            return service.shares.refresh(share, convert.converted(service, share.query))
    except Exception as error:  # noqa: BLE001 (whatever went wrong, there is a copy to give)
        told = error if isinstance(error, PulpieError) else unforeseen(error, "its source")
        _log.warning("A share link keeps its last good copy: %s", told.cause)
    return share


def _no_such_link() -> Denied:
    return Denied(404, "This link does not exist, or has expired.", remedy="Ask for a new one.")


ENDPOINTS = (
    Endpoint(
        "POST",
        "/api/shares",
        add_share,
        Link,
        convert.SOURCE | WRITING | READING,
        takes_upload=True,
        statuses=(201,),
    ),
    Endpoint("DELETE", "/api/shares/{id}", remove_share, statuses=(204,)),
    Endpoint(
        "GET",
        "/s/{id}",
        read_share,
        [*convert.MEDIA_TYPES, "text/html"],
        parameters_of(FormatOptions),
    ),
)
