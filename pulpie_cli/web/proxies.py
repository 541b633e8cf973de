"""Which proxy a request goes through, and what can still be checked when it does."""

from contextlib import suppress
from urllib.request import getproxies

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.web import sockets
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.urls import Target, parse_url, without_userinfo

# Behind a proxy, outside names often do not resolve at all; do not wait long to learn that.
_LOOK_UP_SECONDS = 2.0


def choose_proxy(target: Target, named: str | None, guard: Guard) -> Target | None:
    """The proxy for `target`: `named`, else the environment's. None for no proxy."""
    written = named or _from_environment(target)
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
    return proxy


def _from_environment(target: Target) -> str | None:
    proxies = getproxies()
    if not (written := proxies.get(target.scheme) or proxies.get("all")):
        return None
    # Slow to import, but unlike urllib it knows the address ranges in NO_PROXY.
    from requests.utils import should_bypass_proxies

    return None if should_bypass_proxies(target.url, None) else written
