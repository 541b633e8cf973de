"""Which proxy a request goes through, and what can still be checked when it does."""

from contextlib import suppress

import requests.utils

from pulpie_cli.errors import BadInput, PulpieError
from pulpie_cli.web import sockets
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.urls import Target, parse_url, without_userinfo

# Behind a proxy, outside names often do not resolve at all; do not wait long to learn that.
_LOOK_UP_SECONDS = 2.0


def choose_proxy(target: Target, named: str | None, guard: Guard) -> str | None:
    """The URL of the proxy for `target`: `named`, else the environment's. None for no proxy."""
    environment = requests.utils.get_environ_proxies(target.url)
    written = named or environment.get(target.scheme) or environment.get("all")
    if not written:
        return None
    url = written if "://" in written else f"http://{written}"
    try:
        proxy = parse_url(url)
    except PulpieError:
        raise BadInput(
            f"The proxy {without_userinfo(url)} is not an http or https URL.",
            remedy="Give --proxy, HTTP_PROXY or HTTPS_PROXY as http://HOST:PORT.",
        ) from None
    guard.check_proxied_name(target.host, target.port)
    with suppress(OSError):
        for address in sockets.look_up(target.host, _LOOK_UP_SECONDS):
            guard.check_address(target.host, target.port, address)
    return proxy.origin.replace("//", f"//{proxy.userinfo}@") if proxy.userinfo else proxy.origin
