"""Convert one page of a crawl, and note what the crawler needs to know about it.

This runs on many threads, so it decides nothing that depends on another page.
"""

import html
import re
import time
from collections.abc import Collection, Container
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from pulpie_cli.core.document import PERMANENT_STATUSES, Redirect, Resource
from pulpie_cli.core.errors import (
    ConnectionFailed,
    EmptyPage,
    FetchFailed,
    FetchTimeout,
    HttpError,
    Interstitial,
    LibraryError,
    ModelUnavailable,
    PulpieError,
    SoftNotFound,
    UnsupportedType,
)
from pulpie_cli.core.files import digest
from pulpie_cli.core.pool import WorkerFailed
from pulpie_cli.pipeline.body import Body, is_plain_text
from pulpie_cli.pipeline.checkpoint import Checkpoint
from pulpie_cli.pipeline.convert import convert, is_web_page, read_with_cache
from pulpie_cli.pipeline.items import Conversion, NeedsJavaScript
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import is_document_path
from pulpie_cli.sources.crawl.politeness import Excluded, PoliteFetcher
from pulpie_cli.sources.crawl.scope import NOT_A_PAGE, CrawlScope
from pulpie_cli.sources.interstitials import (
    MAX_INTERSTITIAL_CHARS,
    PageSummary,
    is_login_redirect,
    login_redirect_error,
    summarize,
)
from pulpie_cli.sources.recheck import Recheck
from pulpie_cli.sources.url import Fetch, UrlItem
from pulpie_cli.text.comparison import are_alike, mask_ids, sample_lines
from pulpie_cli.text.links import UrlResolver
from pulpie_cli.web.fetcher import HTML_FIRST
from pulpie_cli.web.page_keys import is_markdown, normalize_url, split_url
from pulpie_cli.web.query_parameters import redact, remove_parameters, remove_values, site_tokens

Problem = Literal[
    "not_found",
    "soft_not_found",
    "forbidden",
    "login_required",
    "unavailable",
    "out_of_scope",
    "excluded",
    "unwanted_document",
    "failed",
    "local",
]
"""Why a URL gave no page. `unavailable` may pass by itself, and `local` is this machine's."""

_PAGE_TYPES = ("text/html", "text/markdown", "text/plain")
_TEMPORARY_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_HEAD_BYTES = 32_000
_LINK_ELEMENT = rb"""<link\s(?=[^<>]*\brel=["']?%s\b)[^<>]*\bhref=["']?([^"'\s<>]+)"""
_NEXT_LINK = re.compile(_LINK_ELEMENT % b"next")
_CANONICAL_LINK = re.compile(_LINK_ELEMENT % b"canonical")
_SITEMAP_START = re.compile(
    rb"\A\W*(?:<[?!][^<>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex)[\s>]|\A\W*(?:https?://\S+\s*\n){2}"
)
# pulpie serializes a rendered page itself, so its attributes are always quoted in this way.
# A route's query is left off, because it most often names a heading.
_ROUTE_LINK = re.compile(r'<a\s[^>]*?(?<=\s)href="([^"#]*#!?/[^"?]*)')
_ROUTE_LIKE_ID = re.compile(r'\sid="(/[^"]*)"')
# Its routes only unfold the parts of one page.
_SWAGGER_UI = b'class="swagger-ui'


class Visit(NamedTuple):
    """The result of requesting one URL."""

    url: str
    source: str
    """Where its redirects led."""
    redirect_statuses: tuple[int, ...] = ()
    problem: Problem | None = None
    cause: str = ""
    """Why there is a problem, or why the page is empty."""
    remedy: str = ""
    response_hash: str = ""
    text_hash: str = ""
    """A hash of the Markdown that is the same at each of the page's addresses."""
    words_hash: str = ""
    """A hash of the Markdown without its link destinations."""
    notice_hash: str = ""
    """For a short page, a hash of its title and words that ignores ids and times."""
    sample: tuple[int, ...] = ()
    """A few hashes of its lines, by which a page that contains it can be found."""
    summary: PageSummary = PageSummary()
    language: str = ""
    links: tuple[str, ...] = ()
    next_url: str = ""
    """The target of its `<link rel="next">`."""
    canonical: str = ""
    images: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_plain_text: bool = False
    is_feed: bool = False
    is_sitemap: bool = False
    is_web_page: bool = False
    recipe: str = ""
    """The name of the recipe or layout that found its content."""

    @property
    def is_permanent(self) -> bool:
        """Whether every redirect was permanent, if there were any."""
        return all(status in PERMANENT_STATUSES for status in self.redirect_statuses)

    @property
    def message(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    def raise_if_empty(self) -> None:
        if self.summary.is_empty:
            raise EmptyPage(self.cause, remedy=self.remedy)


class RedirectOutOfScope(Excluded):
    """A redirect leaves the crawl."""


class UnwantedDocument(Excluded):
    """Both its name and its bytes show a URL to be a document that the options do not take."""


@dataclass(kw_only=True)
class CrawlItem(UrlItem):
    """A URL of a crawl. It is fetched politely, and remembers its redirects and its response."""

    fetcher: PoliteFetcher
    scope: CrawlScope | None
    """Which redirects and files to take; None for all."""
    ignored_parameters: Container[str]
    redirects: list[tuple[int, str]] = field(default_factory=list, init=False)
    """The status and target of each."""
    resource: Resource | None = field(default=None, init=False)

    def load(self, runtime: Runtime) -> Resource:
        self.fetcher.prepare_request(self.url)
        return self._accept(super().load(runtime))

    def render(self, page: Resource, problem: NeedsJavaScript, runtime: Runtime) -> Resource:
        return self._accept(super().render(page, problem, runtime))

    def fetch_function(self, runtime: Runtime) -> Fetch:
        return partial(self.fetcher.fetch, fresh=self.is_fresh)

    def on_redirect(self, redirect: Redirect, target: str) -> None:
        url = remove_parameters(normalize_url(target), self.ignored_parameters)
        self.redirects.append((redirect.status, url))
        if self.scope and (reason := self.scope.skip_reason(url)):
            # Within the scope, the page that it leads to will show whether it is a login page.
            if not self.force and is_login_redirect(self.url, redirect, target):
                raise login_redirect_error(self.url, target)
            raise RedirectOutOfScope(f"It redirects to {url}.", remedy=reason)
        self.fetcher.prepare_request(target)

    def to_visit(self) -> Visit:
        """Return a Visit with the facts that the request alone gives."""
        source = self.redirects[-1][1] if self.redirects else self.url
        visit = Visit(self.url, source, tuple(status for status, _ in self.redirects))
        if not (page := self.resource):
            return visit
        # A route is a page of its own only where scripts have run.
        source = normalize_url(page.url) if page.is_rendered else source.partition("#")[0]
        source = remove_parameters(source, self.ignored_parameters)
        return visit._replace(source=source, response_hash=digest(page.body))

    def _accept(self, resource: Resource) -> Resource:
        """Refuse an unwanted file before the cost of reading it. Plain text is judged later."""
        kind = media_type(resource)
        if self.scope and kind not in _PAGE_TYPES:
            url = normalize_url(resource.url)
            if not self.scope.takes_file(url, kind):
                error = UnwantedDocument if is_document_path(split_url(url)[1]) else Excluded
                raise error(NOT_A_PAGE, remedy="")
        self.resource = resource
        return resource


class Visitor:
    """Visits URLs. Their Markdown waits in the checkpoint, so that memory stays flat.

    A persistent checkpoint also keeps each Visit, so that a resumed crawl repeats no request.
    """

    def __init__(
        self, runtime: Runtime, fetcher: PoliteFetcher, checkpoint: Checkpoint, *, force: bool
    ) -> None:
        self._runtime = runtime
        self._fetcher = fetcher
        self._checkpoint = checkpoint
        self._force = force
        self._samples: dict[str, Visit] = {}
        self._start_times: dict[str, float] = {}
        self._has_progressed = False
        self.ignored_parameters = set(fetcher.credentials)
        """The query parameters that are no part of a page's address."""

    def visit(self, url: str, scope: CrawlScope, *, needs_nav_links: bool = True) -> Visit:
        """Visit a URL. An error is returned as the Visit's `problem`.

        Markdown has no menus, so if the crawl `needs_nav_links`, a page that comes as Markdown
        is fetched as HTML too.
        """
        return self._visit(url, scope, needs_nav_links)[0]

    def visit_start_page(self, url: str, *, needs_nav_links: bool = True) -> Visit:
        """Visit the URL that the user named. An error is raised."""
        visit, error = self._visit(url, None, needs_nav_links, is_sample=True)
        if visit.problem:
            raise error or FetchFailed(visit.cause, remedy=visit.remedy)
        return visit

    def visit_sample(self, url: str, scope: CrawlScope) -> Visit:
        """Visit a URL ahead of the crawl, and keep its response for `read_again`."""
        return self._visit(url, scope, True, is_sample=True)[0]

    @property
    def samples(self) -> list[Visit]:
        return list(self._samples.values())

    def load_sample(self, url: str) -> Resource | None:
        """Return the response to the start page or a sample, if it is a web page."""
        if not (note := self._checkpoint.get(f"page {url}")):
            return None
        final_url, body, content_type, is_rendered, warnings, is_no_store = note
        return Resource(
            final_url,
            body.encode("latin-1"),
            content_type,
            is_rendered=is_rendered,
            warnings=tuple(warnings),
            is_no_store=is_no_store,
        )

    def read_again(self, visit: Visit) -> Visit:
        """Read a sample with the runtime's present layouts, and without another request."""
        if page := self.load_sample(visit.url):
            with suppress(EmptyPage):
                result = read_with_cache(self._make_item(visit.url, None), page, self._runtime)
                if isinstance(result, Conversion):
                    visit = self._record(self._keep_page(visit, result), is_sample=True)
        return visit

    def probe(self, url: str, scope: CrawlScope) -> Visit:
        """Visit a URL now, to learn how the site behaves. The crawl's own thread may call this."""
        return self._runtime.executor.call(partial(self._request, url, scope, False))[0]

    def have_same_text(self, visit: Visit, other: Visit) -> bool:
        """Tell whether two visits gave nearly the same page. Each may name its own address."""
        if not (visit.words_hash and other.words_hash):
            return False
        texts = [
            self.load_body(page.url).text.replace(split_url(page.url)[1], "")
            for page in (visit, other)
        ]
        return are_alike(*texts)

    def recheck(self, url: str) -> Recheck:
        """Return the means to request a visited URL again."""
        return Recheck(self._make_item(url, None), self._runtime)

    def load_body(self, url: str) -> Body:
        """Return the Markdown of a page that was visited."""
        return Body._make(self._checkpoint.get(f"body {url}"))

    def fail_stalled_visit(self, seconds: float) -> None:
        """Record the oldest request as failed if a whole call of `seconds` has finished no visit.

        Otherwise it would use up every later call too.
        """
        waiting = sorted((started, url) for url, started in self._start_times.copy().items())
        for started, url in [] if self._has_progressed else waiting[:1]:
            if time.monotonic() - started > seconds / 2:
                cause = f"{url} did not answer within {seconds:g} seconds."
                visit = Visit(url, url, (), "unavailable", cause, "Allow more time, or try later.")
                self._checkpoint.put(f"visit {url}", visit)

    def _visit(
        self, url: str, scope: CrawlScope | None, needs_nav_links: bool, *, is_sample: bool = False
    ) -> tuple[Visit, PulpieError | None]:
        if url in self._samples:
            return self._samples[url], None
        if self._checkpoint.is_resumed and (note := self._checkpoint.get(f"visit {url}")):
            earlier = Visit._make(note)
            earlier = earlier._replace(summary=PageSummary._make(earlier.summary))
            if is_sample:
                self._samples[url] = earlier
            return earlier, None
        self._start_times[url] = time.monotonic()
        visit, failure = self._request(url, scope, needs_nav_links, is_sample=is_sample)
        visit = self._record(visit, is_sample=is_sample)
        del self._start_times[url]
        return visit, failure

    def _request(
        self, url: str, scope: CrawlScope | None, needs_nav_links: bool, *, is_sample: bool = False
    ) -> tuple[Visit, PulpieError | None]:
        item = self._make_item(url, scope)
        try:
            visit = self._convert(item, needs_nav_links)
        except PulpieError as error:
            return _describe_error(item, error), error
        if is_sample and visit.is_web_page and (page := item.resource):
            response = page.url, page.body.decode("latin-1"), page.content_type
            self._checkpoint.put(
                f"page {url}", (*response, page.is_rendered, page.warnings, page.is_no_store)
            )
        return visit, None

    def _keep_page(self, visit: Visit, conversion: Conversion) -> Visit:
        """Store a page's Markdown, and describe the page. Neither has a token of its site."""
        url, links = conversion.resource.url, (*conversion.links, *conversion.body.images)
        tokens = site_tokens(url, (url, *links))
        for link in (url, *links) if tokens else ():
            self.ignored_parameters.update(self._fetcher.remember_tokens(link, tokens))
        secrets = (*self._fetcher.credentials.values(), *tokens)
        self._checkpoint.put(f"body {visit.url}", conversion.body.without_secrets(secrets))
        visit = _describe_page(visit, conversion)
        return _redact_visit(visit, secrets) if secrets else visit

    def _make_item(self, url: str, scope: CrawlScope | None) -> CrawlItem:
        return CrawlItem(
            id=url,
            url=url,
            is_trusted=False,
            force=self._force,
            fetcher=self._fetcher,
            scope=scope,
            ignored_parameters=self.ignored_parameters,
        )

    def _convert(self, item: CrawlItem, needs_nav_links: bool) -> Visit:
        conversion = convert(item, self._runtime)
        visit = self._keep_page(item.to_visit(), conversion)
        is_negotiated_markdown = "markdown" in conversion.resource.content_type and not is_markdown(
            split_url(item.url)[1]
        )
        if needs_nav_links and is_negotiated_markdown:
            return self._add_html_links(visit, item, conversion.resource.url)
        return visit

    def _add_html_links(self, visit: Visit, item: CrawlItem, url: str) -> Visit:
        page = Visit(url, url)
        try:
            resource = self._fetcher.fetch(url, accept=HTML_FIRST)
            result = read_with_cache(item, resource, self._runtime)
            if isinstance(result, Conversion):
                page = _describe_page(page, result)
            else:
                page = page._replace(links=result.links)
        except EmptyPage as empty:
            page = page._replace(links=empty.links)
        except PulpieError:
            return visit
        links = (*page.links, *visit.links)
        return visit._replace(
            links=links,
            next_url=page.next_url,
            language=page.language,
            summary=visit.summary._replace(has_links=bool(links)),
        )

    def _record(self, visit: Visit, *, is_sample: bool) -> Visit:
        """Remember a visit for as long as it may be needed, and return it without secrets."""
        if secrets := self._fetcher.credentials.values():
            visit = _redact_visit(visit, secrets)
        if is_sample:
            self._samples[visit.url] = visit
        # A page that was unavailable may be back by the next call.
        if self._checkpoint.is_persistent and visit.problem != "unavailable":
            self._checkpoint.put(f"visit {visit.url}", visit)
            self._has_progressed = True
        return visit


def _describe_page(visit: Visit, conversion: Conversion) -> Visit:
    resource, document = conversion.resource, conversion.document
    links = (*_find_routes(resource), *conversion.links)
    words = conversion.body.words
    return visit._replace(
        words_hash=digest(words),
        notice_hash=digest(document.title + mask_ids(words))
        if len(words) <= MAX_INTERSTITIAL_CHARS
        else "",
        sample=tuple(sample_lines(words)),
        canonical=_find_link(_CANONICAL_LINK, resource),
        is_web_page=is_web_page(resource),
        recipe=str(document.metadata.get("recipe", "")),
        is_sitemap=_SITEMAP_START.match(resource.body, 0, _HEAD_BYTES) is not None,
        text_hash=digest(conversion.markdown.replace(resource.url, "")),
        summary=summarize(conversion, has_links=bool(links)),
        language=str(document.metadata.get("language", "")),
        links=links,
        next_url=_find_link(_NEXT_LINK, resource),
        images=tuple(conversion.body.images),
        warnings=document.warnings,
        is_plain_text=document.is_passthrough and is_plain_text(resource),
        is_feed=document.engine is None and document.metadata.get("page_type") == "feed",
    )


def _describe_error(item: CrawlItem, error: PulpieError) -> Visit:
    visit = item.to_visit()._replace(cause=error.cause, remedy=error.remedy)
    if isinstance(error, EmptyPage) and item.resource:  # Its links are still worth following.
        links = (*_find_routes(item.resource), *error.links)
        return visit._replace(links=links, summary=PageSummary(is_empty=True))
    return visit._replace(problem=_classify(error))


def _redact_visit(visit: Visit, secrets: Collection[str]) -> Visit:
    def clean(url: str) -> str:
        return remove_values(url, secrets)

    return visit._replace(
        source=clean(visit.source),
        cause=redact(visit.cause, secrets),
        summary=visit.summary._replace(title=redact(visit.summary.title, secrets)),
        links=tuple(map(clean, visit.links)),
        images=tuple(map(clean, visit.images)),
        next_url=clean(visit.next_url),
        canonical=clean(visit.canonical),
    )


def _classify(error: PulpieError) -> Problem:
    match error:
        case HttpError(status=HTTPStatus.NOT_FOUND | HTTPStatus.GONE):
            return "not_found"
        case SoftNotFound():
            return "soft_not_found"
        case HttpError(status=HTTPStatus.FORBIDDEN):
            return "forbidden"
        case HttpError(status=HTTPStatus.UNAUTHORIZED) | Interstitial():
            return "login_required"
        case HttpError(status=status) if (
            status in _TEMPORARY_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        ):
            return "unavailable"
        case FetchTimeout() | ConnectionFailed():
            return "unavailable"
        case RedirectOutOfScope():
            return "out_of_scope"
        case UnwantedDocument():
            return "unwanted_document"
        case Excluded() | UnsupportedType():
            return "excluded"
        case LibraryError() | ModelUnavailable() | WorkerFailed():
            return "local"
    return "failed"


def _find_link(element: re.Pattern[bytes], page: Resource) -> str:
    """Return the URL of a `<link>` in a page's head, if it has one."""
    if found := element.search(page.body, 0, _HEAD_BYTES):
        with suppress(ValueError):
            return normalize_url(urljoin(page.url, html.unescape(found[1].decode())))
    return ""


def _find_routes(page: Resource) -> tuple[str, ...]:
    """Return the links of an app that keeps its paths in the fragment, as in `/docs/#/guide`.

    Only a page whose scripts have run has any. On others, `#/a` is a place in the page.
    """
    if not page.is_rendered or _SWAGGER_UI in page.body:
        return ()
    text, resolve = page.text(), UrlResolver(page.url)
    ids = set(_ROUTE_LIKE_ID.findall(text))
    routes = (link for link in _ROUTE_LINK.findall(text) if link.partition("#")[2] not in ids)
    return tuple(dict.fromkeys(resolve(html.unescape(link)) for link in routes))
