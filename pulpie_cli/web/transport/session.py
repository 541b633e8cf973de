"""A requests Session that is safe to hand to another library."""

from typing import Any

import requests

from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.transport.adapter import GuardedAdapter
from pulpie_cli.web.transport.cookies import SiteCookieJar
from pulpie_cli.web.transport.responses import redirect_location
from pulpie_cli.web.urls import parse_url

# The only headers that follow a redirect to another origin: any other may be a credential.
_CROSS_ORIGIN_HEADERS = frozenset(
    {"accept", "accept-encoding", "accept-language", "connection", "range", "user-agent"}
    | {"content-length", "content-type", "transfer-encoding"}
)


class GuardedSession(requests.Session):
    """Sends every request and redirect through one GuardedAdapter, whatever is mounted.

    Failures are raised as PulpieError. `close` only drops idle connections, so a library that
    closes the session does not disturb its other users; setting `stop` ends them all.
    """

    def __init__(self, options: FetchOptions, guard: Guard, stop: StopSignal) -> None:
        super().__init__()
        self.trust_env = False  # Otherwise .netrc would replace the Authorization header.
        self.max_redirects = options.max_redirects
        self.cookies = SiteCookieJar()
        self.adapter = GuardedAdapter(options, guard, stop)

    def get_adapter(self, url: str) -> GuardedAdapter:
        return self.adapter

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        """Prepare `request` under our cookie policy, which requests drops when it copies a jar."""
        prepared = super().prepare_request(request)
        jar: Any = prepared._cookies  # type: ignore[attr-defined]
        jar.set_policy(self.cookies.get_policy())
        if "cookie" not in {name.lower() for name in (*request.headers, *self.headers)}:
            prepared.headers.pop("Cookie", None)
            prepared.prepare_cookies(jar)
        return prepared

    def resolve_redirects(self, *args: Any, **kwargs: Any) -> Any:
        """Follow redirects, but do not parse one that the caller chose not to follow."""
        if kwargs.get("yield_requests"):
            return iter(())
        return super().resolve_redirects(*args, **kwargs)

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        return parse_url(redirect_location(resp), resp.url).url if resp.is_redirect else None

    def rebuild_auth(
        self, prepared_request: requests.PreparedRequest, response: requests.Response
    ) -> None:
        """Drop the caller's own headers on leaving an origin; requests drops only Authorization."""
        if self.should_strip_auth(response.url, prepared_request.url):  # type: ignore[no-untyped-call]
            for name in list(prepared_request.headers):
                # By now requests has replaced Cookie with the jar's cookies for the new URL.
                if name.lower() not in _CROSS_ORIGIN_HEADERS | {"cookie"}:
                    del prepared_request.headers[name]

    def close(self) -> None:
        self.adapter.close()
