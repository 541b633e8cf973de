"""Fetching and reading one page. It runs on many threads, and decides nothing about the crawl."""

import time
from dataclasses import dataclass
from http import HTTPStatus

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import (
    EmptyPage,
    HttpError,
    LibraryError,
    ModelUnavailable,
    PulpieError,
    UnsupportedType,
)
from pulpie_cli.core.files import digest
from pulpie_cli.core.pool import LazyPool, WorkerFailed
from pulpie_cli.extract.engines import conversion_key
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.cache import Reading, Store
from pulpie_cli.pipeline.interstitials import check_redirect
from pulpie_cli.readers.common.empty_pages import Shell
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import names_document
from pulpie_cli.sources.crawl.access import Access, Skipped
from pulpie_cli.sources.crawl.journal import Answer, Journal, Problem
from pulpie_cli.sources.crawl.reading import read_into
from pulpie_cli.sources.crawl.scope import NOT_A_PAGE, Scope
from pulpie_cli.web.fetcher import HTML_FIRST, Allow
from pulpie_cli.web.page_keys import is_markdown, normalize_url, split_url

_AS_HTML = "HTML of "
_PAGE_TYPES = ("text/html", "text/markdown", "text/plain")


class Outside(Skipped):
    """A redirect leaves the crawl."""


class Unwanted(Skipped):
    """A document, by its name and its bytes, that the options do not take."""


@dataclass(frozen=True, slots=True)
class Visit:
    url: str
    answer: Answer
    reading: Reading
    error: PulpieError | None = None
    """The failure itself, unless the journal gave the answer."""


class Visitor:
    def __init__(
        self,
        access: Access,
        pool: LazyPool,
        store: Store,
        journal: Journal,
        options: ExtractOptions,
    ) -> None:
        self._access = access
        self._pool = pool
        self._store = store
        self._journal = journal
        self._options = options
        self._conversion_key = conversion_key(options)
        self._began: dict[str, float] = {}

    def visit(self, url: str, scope: Scope | None = None, *, needs_menus: bool = True) -> Visit:
        """`scope` says which redirects and files to take. Markdown has no menus, so if the crawl
        `needs_menus` to find pages, a page that comes as Markdown is fetched as HTML too."""
        if earlier := self._recall(url):
            return earlier
        self._began[url] = time.monotonic()
        visit = self._ask(url, scope, needs_menus)
        self._journal.answers[url] = visit.answer
        del self._began[url]
        return visit

    def give_up_on_slow(self, seconds: float) -> None:
        """Record as failed what has taken this long, or it would use up the next call too."""
        for url, began in self._began.copy().items():
            if time.monotonic() - began > seconds:
                cause = f"{url} did not answer within {seconds:g} seconds."
                self._journal.answers[url] = Answer(
                    url, problem="failed", cause=cause, remedy="Try again later."
                )

    @property
    def stored_names(self) -> list[str]:
        return [name for url in self._journal.answers for name in (url, _AS_HTML + url)]

    def _recall(self, url: str) -> Visit | None:
        answer = self._journal.answers.get(url)
        if answer is None or answer.problem:
            return answer and Visit(url, answer, Reading())
        reading = self._store.reading(url, answer.key)
        if reading and answer.links_key:
            html = self._store.reading(_AS_HTML + url, answer.links_key)
            reading = html and _with_links(reading, html)
        return reading and Visit(url, answer, reading)

    def _ask(self, url: str, scope: Scope | None, needs_menus: bool) -> Visit:
        trail, statuses = [url], list[int]()

        def allow(hop: Redirect, target: str) -> None:
            trail.append(normalize_url(target))
            statuses.append(hop.status)
            check_redirect(url, hop, target)
            if scope and (reason := scope.refusal(trail[-1])):
                raise Outside(f"It redirects to {trail[-1]}.", remedy=reason)

        try:
            resource, key, reading = self._obtain(url, scope, allow)
            links_key = ""
            if needs_menus and "markdown" in resource.content_type and not _names_markdown(url):
                links_key, html = self._html(url, resource.url)
                reading = _with_links(reading, html)
        except PulpieError as error:
            failed = Answer(
                trail[-1],
                tuple(statuses),
                problem=_problem(error),
                cause=error.cause,
                remedy=error.remedy,
            )
            return Visit(url, failed, Reading(), error)
        # A route is a page of its own only where scripts have run.
        source = (
            normalize_url(resource.url) if resource.is_rendered else trail[-1].partition("#")[0]
        )
        answer = Answer(source, tuple(statuses), key, digest(resource.body), links_key)
        return Visit(url, answer, reading)

    def _obtain(self, url: str, scope: Scope | None, allow: Allow) -> tuple[Resource, str, Reading]:
        attempts: list[tuple[Resource, str, Reading]] = []

        def read(resource: Resource) -> None:
            if scope:
                _check_wanted(resource, scope)
            key, reading = self._read(url, resource)
            attempts.append((resource, key, reading))
            if reading.is_shell:
                raise Shell(reading.empty[0], remedy=reading.empty[1])

        try:
            self._access.obtain(url, self._options, read, allow)
        except EmptyPage as empty:
            if not attempts:
                raise
            resource, key, reading = attempts[-1]
            return resource, key, reading._replace(empty=(empty.cause, empty.remedy))
        return attempts[-1]

    def _html(self, url: str, source: str) -> tuple[str, Reading]:
        try:
            return self._read(_AS_HTML + url, self._access.fetch(source, accept=HTML_FIRST))
        except PulpieError:
            return "", Reading()

    def _read(self, name: str, resource: Resource) -> tuple[str, Reading]:
        causes = self._conversion_key, resource.url, resource.content_type, digest(resource.body)
        key = digest(ascii((*causes, resource.warnings)))
        if reading := self._store.reading(name, key):
            return key, reading
        work = self._store, name, key, resource, self._options, self._access.fetch_options
        return key, self._pool.run(read_into, *work, size=len(resource.body))


def _check_wanted(resource: Resource, scope: Scope) -> None:
    """Before the cost of reading it. Plain text may be a page's stand-in, and is judged later."""
    kind = media_type(resource)
    if kind not in _PAGE_TYPES and not scope.takes_file(url := normalize_url(resource.url), kind):
        refusal = Unwanted if names_document(split_url(url)[1]) else Skipped
        raise refusal(NOT_A_PAGE, remedy="")


def _names_markdown(url: str) -> bool:
    return is_markdown(split_url(url)[1])


def _with_links(markdown: Reading, html: Reading) -> Reading:
    links = (*html.links, *markdown.links)
    return markdown._replace(links=links, following=html.following, language=html.language)


def _problem(error: PulpieError) -> Problem:
    match error:
        case HttpError(status=HTTPStatus.NOT_FOUND | HTTPStatus.GONE):
            return "missing"
        case Outside():
            return "outside"
        case Unwanted():
            return "unwanted"
        case Skipped() | UnsupportedType():
            return "skipped"
        case LibraryError() | ModelUnavailable() | WorkerFailed():
            return "local"
    return "failed"
