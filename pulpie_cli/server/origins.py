"""Keeping another site's page from driving the server through its user's browser."""

from starlette.requests import Request

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.server.address import Address
from pulpie_cli.server.failures import Denied
from pulpie_cli.web.urls import Target, parse_url

_OWN_DOING = ("same-origin", "none")


def check_host(request: Request, address: Address) -> None:
    asked = _asked(request)
    if not (asked and address.answers_to(asked.host)):
        raise Denied(
            403,
            "The Host header does not name this server.",
            remedy="To be called by that name, start the server with --public-url.",
        )


def check_origin(request: Request, address: Address) -> None:
    """An image or a link sends no Origin, but the browser still says whose doing it is."""
    origin = request.headers.get("origin")
    own = {each.origin for each in (_asked(request), address.public) if each}
    is_own = origin is None or origin in own
    if not is_own or request.headers.get("sec-fetch-site", "none") not in _OWN_DOING:
        raise Denied(
            403,
            "The request came from another site's page.",
            remedy="Use this server's own page, or call it from a program.",
        )


def _asked(request: Request) -> Target | None:
    try:
        target = parse_url(f"http://{request.headers.get('host', '')}")
    except PulpieError:
        return None
    return target if target.path == "/" and not target.userinfo else None
