"""Fetch a URL as a Resource. The rest of pulpie reaches the web through this module."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self, TypeVar

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, FetchFailed, Refused, TooManyRedirects
from pulpie_cli.version import __version__
from pulpie_cli.web.cancellation import StopSignal
from pulpie_cli.web.credentials import Credentials, parse_headers
from pulpie_cli.web.guard import AddressGuard
from pulpie_cli.web.messages import HttpRequest, ParsedResponse, is_success, status_error
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import Target, parse_url

if TYPE_CHECKING:
    import requests

    from pulpie_cli.web.browser.browser import Browser
    from pulpie_cli.web.client import HttpClient

T = TypeVar("T")

PRODUCT = "pulpie"

HTML_FIRST = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8"
MARKDOWN_FIRST = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
ANY_TYPE = "*/*"

_fetched_urls: ContextVar[list[str]] = ContextVar("fetched_urls")

RedirectHook = Callable[[Redirect, str], None]
"""A hook that is called with each redirect and its destination. It raises to refuse one."""


class Fetcher:
    """Fetches through the address guard, the cache and per-host throttling. Thread-safe.

    `trusted_urls` are those that the user named. Only their origins are sent the options' headers
    and cookies, and the password in such a URL is used for its whole origin. `browser_slot` is held
    while a browser runs, so that a semaphore can limit the browsers of many fetchers.
    """

    def __init__(
        self,
        options: FetchOptions,
        *,
        trusted_urls: Iterable[str] = (),
        browser_slot: AbstractContextManager[object] | None = None,
    ) -> None:
        self.options = options
        self._guard = AddressGuard(options)
        self._credentials = Credentials(options, trusted_urls)
        self._base_headers = parse_headers([f"User-Agent: {_user_agent(options)}"])
        self._lock = threading.Lock()
        self._http_client: HttpClient | None = None
        self._browser: Browser | None = None
        self._browser_slot = browser_slot or nullcontext()
        self._browser_start_lock = threading.Lock()
        self._browser_cleanup = ExitStack()
        self._browser_cleanup_lock = threading.Lock()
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
        """Send the user's credentials to the origin of `url` too, as to the `trusted_urls`."""
        with self._lock:
            self._credentials.trust(url)

    def extend_cookie_file(self, url: str, alias: str) -> None:
        """Let the cookie file serve `alias`, another name of the site, if it serves `url`."""
        with self._lock:
            self._credentials.extend_cookie_file(url, alias)

    def fetch(
        self,
        url: str,
        *,
        accept: str | None = None,
        revalidate: bool = False,
        fresh: bool = False,
        on_redirect: RedirectHook | None = None,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Resource:
        """Fetch `url`, following HTTP redirects and meta refreshes.

        `accept` replaces the default Accept header. `revalidate` asks the site even if the cached
        response is fresh. `on_redirect` is called with each redirect and its destination, and may
        raise to stop it. `headers` are sent only to the origin of `url`. With a `body` the request
        is a POST, which is neither cached nor redirected. A `fresh` request skips the cache and the
        cookies that sites have set.
        """
        accept = accept or (MARKDOWN_FIRST if self.options.prefer_markdown else HTML_FIRST)
        start = target = parse_url(url)
        extra_headers = {name.title(): value for name, value in (headers or {}).items()}
        redirects: list[Redirect] = []
        while len(redirects) <= self.options.max_redirects:
            if redirects and on_redirect:
                on_redirect(redirects[-1], target.url)
            credentials = self._credentials.headers_for(target, start)
            request_headers = self._base_headers | {"Accept": accept} | credentials
            request_headers |= extra_headers if target.origin == start.origin else {}
            if body is not None:
                return self._post(HttpRequest(target, request_headers, "POST", body))
            response = self._get(
                target, request_headers, revalidate, start if redirects else None, fresh=fresh
            )
            resource = Resource(
                target.url,
                response.body,
                response.content_type,
                tuple(redirects),
                is_no_store=response.is_no_store,
            )
            next_target = _redirect_target(response, resource)
            if next_target is None:
                _fetched_urls.get([]).append(target.url)
                return resource
            redirects.append(Redirect(target.url, response.status))
            target = next_target
        raise TooManyRedirects(
            f"{start.url} redirects more than {self.options.max_redirects} times.",
            remedy="Unless it is a loop, raise --max-redirects; a login page may need --cookie.",
        )

    def assemble_page(self, load: Callable[[], Resource]) -> Resource:
        """Return the page that `load` gives, and tie all that it fetched to it in the cache."""
        urls: list[str] = []
        token = _fetched_urls.set(urls)
        try:
            page = load()
        finally:
            _fetched_urls.reset(token)
        if urls and urls != [page.url]:
            self._client().cache.mark_parts(urls, page.url)
        return page

    def _get(
        self,
        target: Target,
        headers: dict[str, str],
        revalidate: bool,
        redirected_from: Target | None,
        *,
        fresh: bool,
    ) -> ParsedResponse:
        try:
            self._guard.check_host(target.host, target.port)
            if fresh:
                return self._client().send_as_new_visitor(HttpRequest(target, headers))
            return self._client().get(target, headers, revalidate=revalidate)
        except Refused as refusal:
            if redirected_from is None:
                raise
            cause = f"{redirected_from.url} redirects to {target.url}, but {refusal.cause}"
            raise Refused(cause, remedy=refusal.remedy) from refusal

    def _post(self, request: HttpRequest) -> Resource:
        target = request.target
        response = self._client().send(request)
        if not is_success(response.status):
            raise status_error(target.url, response.status)
        return Resource(
            target.url, response.body, response.content_type, is_no_store=response.is_no_store
        )

    def set_min_interval(self, url: str, seconds: float) -> None:
        """Keep at least `seconds` between the starts of requests to the host of `url`."""
        self._client().throttles.for_host(parse_url(url).host).set_min_interval(seconds)

    def _client(self) -> "HttpClient":
        with self._lock:
            if self._http_client is None:
                # Imported late, so that converting a local file never imports requests.
                from pulpie_cli.web.client import HttpClient

                self._http_client = HttpClient(self.options, self._guard, self._stop)
                self._http_client.session.headers.update(self._base_headers)
            return self._http_client

    def browser(self) -> "Browser":
        """Return the browser, whose pages fetch under the same rules. Raises MissingExtra."""
        with self._browser_start_lock:
            self._browser = self._browser or self._start_browser()
            return self._browser

    def _start_browser(self) -> "Browser":
        from pulpie_cli.web.browser.chromium import require_chromium

        program = require_chromium(self.options)
        from pulpie_cli.web.browser.browser import Browser
        from pulpie_cli.web.browser.network import BrowserNetwork

        client = self._client()
        network = BrowserNetwork(self.options, client, self._credentials, self._base_headers)
        self._stop.call(lambda: self._enter_until_closed(self._browser_slot))
        return self._enter_until_closed(closing(Browser(program, network, self.options)))

    def _enter_until_closed(self, context: AbstractContextManager[T]) -> T:
        """Enter `context`, and exit it when the fetcher is closed, which may be at once."""
        with ExitStack() as stack:
            entered = stack.enter_context(context)
            with self._browser_cleanup_lock:
                self._stop.raise_if_set()
                self._browser_cleanup.push(stack.pop_all())
        return entered

    def close(self) -> None:
        """Stop all requests, waits and renders: each raises FetchFailed at once in its thread.

        It may be called from any thread, and more than once. It returns when Chromium has exited.
        """
        self._stop.set()
        with self._browser_cleanup_lock:
            self._browser_cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _user_agent(options: FetchOptions) -> str:
    contact = f"; +{options.contact}" if options.contact else ""
    return options.user_agent or f"{PRODUCT}/{__version__} (web pages to Markdown{contact})"


def _redirect_target(response: ParsedResponse, resource: Resource) -> Target | None:
    """Return where `response` redirects, or None if it is the page. Raise for an error status."""
    # Imported late, so that converting a local file never imports html.parser.
    from pulpie_cli.web.refresh import find_refresh_location

    if is_success(response.status):
        if not (location := find_refresh_location(resource)):
            return None
        try:
            target = parse_url(location, resource.url)
        except (BadInput, Refused):
            return None
        return target if target.url != resource.url else None
    if not response.location:
        raise status_error(resource.url, response.status)
    try:
        return parse_url(response.location, resource.url)
    except (BadInput, Refused) as error:
        error_type = Refused if isinstance(error, Refused) else FetchFailed
        raise error_type(
            f"{resource.url} redirects, but {error.cause}", remedy="Open it in a browser instead."
        ) from error
