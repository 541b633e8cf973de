"""From a URL to a Resource: the way in to the network for the rest of pulpie."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import TYPE_CHECKING, Self, TypeVar

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, FetchFailed, Refused, TooManyRedirects
from pulpie_cli.version import __version__
from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.credentials import Credentials, parse_headers
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.reply import Reply, Request, is_success, status_error
from pulpie_cli.web.urls import Target, parse_url

if TYPE_CHECKING:
    import requests

    from pulpie_cli.web.browser.browser import Browser
    from pulpie_cli.web.client import Client

T = TypeVar("T")

PRODUCT = "pulpie"
USER_AGENT = f"{PRODUCT}/{__version__} (web pages to Markdown)"

HTML_FIRST = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8"
MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
ANY_TYPE = "*/*"

Allow = Callable[[Redirect, str], None]


class Fetcher:
    """Fetches through the address guard, the cache and each host's pace. Thread-safe.

    `given_for` are the URLs that the user named. Only their origins are sent the options'
    headers and cookies, and the password of such a URL serves its whole origin. `browser_turn` is
    held for as long as there is a browser, so that a semaphore can bound those of many fetchers.
    """

    def __init__(
        self,
        options: FetchOptions,
        *,
        given_for: Iterable[str] = (),
        browser_turn: AbstractContextManager[object] | None = None,
    ) -> None:
        self.options = options
        self._guard = Guard(options)
        self._credentials = Credentials(options, given_for)
        self._identity = parse_headers([f"User-Agent: {options.user_agent or USER_AGENT}"])
        self._lock = threading.Lock()
        self._started_client: Client | None = None
        self._started_browser: Browser | None = None
        self._browser_turn = browser_turn or nullcontext()
        self._starting_browser = threading.Lock()
        self._browser_life = ExitStack()
        self._browser_life_lock = threading.Lock()
        self._stop = StopSignal()

    @property
    def session(self) -> "requests.Session":
        """The requests Session behind this fetcher, which is safe to hand to another library.

        Its requests and their redirects obey the address guard, the proxy, the certificates, the
        timeout and the size limits, and end when the fetcher is closed. They skip the cache,
        throttling and retries, and carry none of the user's credentials.
        """
        return self._client().session

    def trust(self, url: str) -> None:
        """Add `url` to those that the user named."""
        with self._lock:
            self._credentials.trust(url)

    def fetch(
        self,
        url: str,
        *,
        accept: str | None = None,
        revalidate: bool = False,
        allow: Allow | None = None,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Resource:
        """Get `url`, following HTTP redirects and meta refreshes.

        `accept` replaces the usual Accept header. `revalidate` asks the site however young the
        cached reply is. `allow` is called with each hop and the URL it leads to, and may raise.
        `headers` go to the origin of `url` alone. With a `body` it is a POST, which is neither
        cached nor redirected.
        """
        accept = accept or (HTML_FIRST if self.options.prefer_html else MARKDOWN_FIRST)
        start = target = parse_url(url)
        own = {name.title(): value for name, value in (headers or {}).items()}
        hops: list[Redirect] = []
        while len(hops) <= self.options.max_redirects:
            if hops and allow:
                allow(hops[-1], target.url)
            personal = self._credentials.headers_for(target, start)
            sent = self._identity | {"Accept": accept} | personal
            sent |= own if target.origin == start.origin else {}
            if body is not None:
                return self._post(Request(target, sent, "POST", body))
            reply = self._get(target, sent, revalidate, start if hops else None)
            resource = Resource(
                target.url,
                reply.body,
                reply.content_type,
                tuple(hops),
                is_no_store=reply.is_no_store,
            )
            following = _following(reply, resource)
            if following is None:
                return resource
            hops.append(Redirect(target.url, reply.status))
            target = following
        raise TooManyRedirects(
            f"{start.url} redirects more than {self.options.max_redirects} times.",
            remedy="If it is no loop, raise --max-redirects; a login page may need --cookie.",
        )

    def _get(
        self, target: Target, headers: dict[str, str], revalidate: bool, came_from: Target | None
    ) -> Reply:
        try:
            self._guard.check_host(target.host, target.port)
            return self._client().get(target, headers, revalidate=revalidate)
        except Refused as refusal:
            if came_from is None:
                raise
            cause = f"{came_from.url} redirects to {target.url}, but {refusal.cause}"
            raise Refused(cause, remedy=refusal.remedy) from refusal

    def _post(self, request: Request) -> Resource:
        target = request.target
        reply = self._client().send(request)
        if not is_success(reply.status):
            raise status_error(target.url, reply.status)
        return Resource(target.url, reply.body, reply.content_type, is_no_store=reply.is_no_store)

    def pace(self, url: str, seconds: float) -> None:
        """Keep at least `seconds` between the starts of requests to the host of `url`."""
        self._client().host(parse_url(url)).pace(seconds)

    def _client(self) -> "Client":
        with self._lock:
            if self._started_client is None:
                # Not before now, so that converting a local file never imports requests.
                from pulpie_cli.web.client import Client

                self._started_client = Client(self.options, self._guard, self._stop)
                self._started_client.session.headers.update(self._identity)
            return self._started_client

    def browser(self) -> "Browser":
        """The one Chromium, whose pages fetch as this fetcher does. Raises MissingExtra."""
        with self._starting_browser:
            self._started_browser = self._started_browser or self._start_browser()
            return self._started_browser

    def _start_browser(self) -> "Browser":
        from pulpie_cli.web.browser.program import require_chromium

        program = require_chromium(self.options)
        from pulpie_cli.web.browser.browser import Browser
        from pulpie_cli.web.browser.network import Network

        client = self._client()
        network = Network(self.options, client, self._credentials, self._identity)
        self._stop.call(lambda: self._enter_until_closed(self._browser_turn))
        return self._enter_until_closed(closing(Browser(program, network, self.options)))

    def _enter_until_closed(self, context: AbstractContextManager[T]) -> T:
        """Enter `context`, and exit it when the fetcher is closed, which may be at once."""
        with ExitStack() as stack:
            entered = stack.enter_context(context)
            with self._browser_life_lock:
                self._stop.raise_if_set()
                self._browser_life.push(stack.pop_all())
        return entered

    def close(self) -> None:
        """Stop all requests, waits and renders: each raises FetchFailed at once in its thread.

        It may be called from any thread, and more than once. It returns when Chromium has exited.
        """
        self._stop.set()
        with self._browser_life_lock:
            self._browser_life.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _following(reply: Reply, resource: Resource) -> Target | None:
    """Where `reply` leads; None if it is the page itself."""
    from pulpie_cli.web.refresh import refresh_location  # Not needed to convert a file.

    if is_success(reply.status):
        if not (location := refresh_location(resource)):
            return None
        try:
            target = parse_url(location, resource.url)
        except (BadInput, Refused):
            return None
        return target if target.url != resource.url else None
    if not reply.location:
        raise status_error(resource.url, reply.status)
    try:
        return parse_url(reply.location, resource.url)
    except (BadInput, Refused) as error:
        kind = Refused if isinstance(error, Refused) else FetchFailed
        raise kind(
            f"{resource.url} redirects, but {error.cause}", remedy="Open it in a browser instead."
        ) from error
